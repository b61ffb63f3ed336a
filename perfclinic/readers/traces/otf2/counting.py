"""What each event does to the block. Only integers and indexing, so that numba can compile it."""

from perfclinic.readers.traces.otf2 import layout as at
from perfclinic.readers.traces.otf2.definitions import ITSELF
from perfclinic.readers.traces.otf2.library import INTERRUPTED
from perfclinic.readers.traces.otf2.loops import note_call, note_return
from perfclinic.readers.traces.otf2.tables import Block, add_to_bin, look_up


def enter(block: Block, time: int, ref: int) -> int:
    region, depth = look_up(block, block[at.REGION_IDS], ref), block[at.DEPTH]
    if region < 0:
        return fail(block, at.UNKNOWN_REGION)
    if depth == at.MOST_DEPTH:
        return fail(block, at.TOO_DEEP)
    if time < block[at.NOW]:
        return fail(block, at.BACKWARDS)
    advance(block, time)
    row = block[at.REGIONS] + region * at.REGION_ROW
    if block[row + at.CALLS] == 0 and block[row + at.OPEN] == 0:
        block[block[at.USED_REGIONS] + block[at.REGIONS_USED]] = region
        block[at.REGIONS_USED] += 1
    if block[row + at.ROLE] == at.FINALIZE and block[at.WINDOW_MARKS] == 1:
        mark_window(block, at.WINDOW_END, at.TIME_AT_FINALIZE)
    note_call(block, depth, region, time)
    block[row + at.OPEN] += 1
    block[at.STACK + 2 * depth] = region
    block[at.STACK + 2 * depth + 1] = time
    block[at.DEPTH] = depth + 1
    block[at.ENTERS] += 1
    return 0


def leave(block: Block, time: int, ref: int) -> int:
    named, depth = look_up(block, block[at.REGION_IDS], ref), block[at.DEPTH]
    if named < 0:
        return fail(block, at.UNKNOWN_REGION)
    if time < block[at.NOW]:
        return fail(block, at.BACKWARDS)
    loose = block[block[at.REGIONS] + named * at.REGION_ROW + at.ROLE] == at.LOOSE
    if depth == 0 and not loose:
        return fail(block, at.NOT_ENTERED)
    if depth > 0:
        if named != block[at.STACK + 2 * depth - 2] and not loose:
            return fail(block, at.MISNESTED)
        advance(block, time)
        close_innermost(block)
    block[at.LEAVES] += 1
    return 0


def close_innermost(block: Block) -> None:
    depth = block[at.DEPTH] - 1
    region, duration = block[at.STACK + 2 * depth], block[at.NOW] - block[at.STACK + 2 * depth + 1]
    row = block[at.REGIONS] + region * at.REGION_ROW
    if block[row + at.CALLS] == 0 or duration < block[row + at.LEAST]:
        block[row + at.LEAST] = duration
    block[row + at.CALLS] += 1
    block[row + at.SUMMED] += duration
    block[row + at.OPEN] -= 1
    if block[row + at.OPEN] == 0:
        block[row + at.INCLUSIVE] += duration
    add_to_bin(block, block[at.DURATIONS] + region * 2 * at.DURATION_BINS, duration, at.DURATION_BITS)
    if block[row + at.ROLE] == at.INIT and block[row + at.OPEN] == 0 and block[at.WINDOW_MARKS] == 0:
        mark_window(block, at.WINDOW_START, at.TIME_AT_INIT)
    note_return(block, depth, block[at.NOW])
    block[at.DEPTH] = depth


def send(block: Block, time: int, receiver: int, communicator: int, size: int) -> int:
    if size < 0 or size > at.LARGEST_MESSAGE:
        return fail(block, at.BAD_SIZE)
    if time < block[at.NOW]:
        return fail(block, at.BACKWARDS)
    advance(block, time)
    block[at.SENDS] += 1
    if receiver >= at.PROC_NULL:
        return 0
    block[at.MESSAGES] += 1
    block[at.MESSAGE_BYTES] += size
    add_to_bin(block, at.SIZES, size, at.SIZE_BITS)
    group = look_up(block, block[at.COMMUNICATOR_IDS], communicator)  # Its size, then its world ranks.
    rank = block[group + 1 + receiver] if group >= 0 and receiver < block[group] else -1
    if rank == ITSELF:
        rank = block[at.RANK]
    if rank < 0:
        return 0
    peer = block[at.PEERS] + 2 * rank
    if block[peer] == 0:
        block[block[at.USED_PEERS] + block[at.PEERS_USED]] = rank
        block[at.PEERS_USED] += 1
    block[peer] += 1
    block[peer + 1] += size
    return 0


def fail(block: Block, fault: int) -> int:
    block[at.FAULT] = fault
    return INTERRUPTED


def mark_window(block: Block, moment: int, times: int) -> None:
    block[at.WINDOW_MARKS] += 1
    block[moment] = block[at.NOW]
    for kind in range(at.KIND_COUNT):
        block[times + kind] = block[at.TIME + kind]


def advance(block: Block, time: int) -> None:
    """Give the time since the last event to the innermost open region."""
    if not block[at.STARTED]:
        block[at.STARTED] = 1
        block[at.START] = time
    elif block[at.DEPTH] > 0:
        row = block[at.REGIONS] + block[at.STACK + 2 * block[at.DEPTH] - 2] * at.REGION_ROW
        kind, start = block[row + at.KIND], block[at.START]
        block[row + at.EXCLUSIVE] += time - block[at.NOW]
        add_to_slices(block, kind, block[at.NOW] - start, time - start)
        block[at.TIME + kind] += time - block[at.NOW]
    block[at.NOW] = time


def add_to_slices(block: Block, kind: int, start: int, end: int) -> None:
    """The run's length is not known yet, so slices are 2 ** SHIFT ticks wide, and widen as it goes on."""
    if end >> block[at.SHIFT] >= at.FINE_SLICES:
        widen_slices(block, end)
    shift, slices = block[at.SHIFT], at.SLICED + kind * at.FINE_SLICES
    while start >> shift < end >> shift:
        edge = ((start >> shift) + 1) << shift
        block[slices + (start >> shift)] += edge - start
        start = edge
    block[slices + (start >> shift)] += end - start


def widen_slices(block: Block, end: int) -> None:
    doublings = 1
    while end >> (block[at.SHIFT] + doublings) >= at.FINE_SLICES:
        doublings += 1
    block[at.SHIFT] += doublings
    for kind in range(at.KIND_COUNT):
        slices = at.SLICED + kind * at.FINE_SLICES
        for index in range(1, at.FINE_SLICES if block[at.TIME + kind] else 0):
            block[slices + (index >> doublings)] += block[slices + index]
            block[slices + index] = 0
