"""Finds loops as the events go by. Only integers and indexing, so that numba can compile it.

Each level of the call stack remembers its latest calls and a period. While each call equals the one
a period earlier, the run goes on. When one differs, the run is added to its loop's row, and the period
that explains the most recent calls takes over.
"""

from perfclinic.readers.traces.otf2 import layout as at
from perfclinic.readers.traces.otf2.tables import SCATTER, Block

RING = at.HISTORY - 1


def note_call(block: Block, depth: int, region: int, time: int) -> None:
    if depth >= at.LOOP_DEPTH:
        return
    level = at.LEVELS + depth * at.LEVEL_ROW
    seen, period = block[level + at.SEEN], block[level + at.PERIOD]
    broken = period == 0 or block[level + at.CALLED + ((seen - period) & RING)] != region
    if broken and period > 0:
        end_run(block, depth)
    block[level + at.CALLED + (seen & RING)] = region
    block[level + at.CALLED_AT + (seen & RING)] = time
    if broken and seen > 0:
        start_run(block, level, seen)
    block[level + at.SEEN] = seen + 1


def note_return(block: Block, depth: int, time: int) -> None:
    """The call at this depth is over, and so is any loop within it."""
    if depth < at.LOOP_DEPTH:
        block[at.LEVELS + depth * at.LEVEL_ROW + at.RUN_END] = time
    if depth + 1 < at.LOOP_DEPTH:
        inner = at.LEVELS + (depth + 1) * at.LEVEL_ROW
        if block[inner + at.PERIOD] > 0:
            end_run(block, depth + 1)
        block[inner + at.SEEN] = 0


def start_run(block: Block, level: int, latest: int) -> None:
    called, remembered, longest = level + at.CALLED, min(latest, RING), 0
    for period in range(1, min(latest, at.LONGEST_BODY) + 1):
        matched = 0
        while (
            matched + period <= remembered
            and block[called + ((latest - matched) & RING)]
            == block[called + ((latest - matched - period) & RING)]
        ):
            matched += 1
        if matched > longest:
            longest, first = matched, latest + 1 - matched - period
            block[level + at.PERIOD] = period
            block[level + at.RUN_FIRST] = first
            block[level + at.RUN_START] = block[level + at.CALLED_AT + (first & RING)]


def end_run(block: Block, depth: int) -> None:
    level = at.LEVELS + depth * at.LEVEL_ROW
    seen, period, first = block[level + at.SEEN], block[level + at.PERIOD], block[level + at.RUN_FIRST]
    block[level + at.PERIOD] = 0
    if seen - first < at.FEWEST_ITERATIONS * period:
        return
    parent = block[at.STACK + 2 * depth - 2] if depth > 0 else -1
    # A sum, so that a loop is recognised wherever in its body it is taken up again.
    key = 1 + period + (parent + 1) * 128
    for call in range(seen - period, seen):
        scattered = ((block[level + at.CALLED + (call & RING)] + 1) * SCATTER) & 0xFFFFFFF
        key += scattered * scattered
    row = loop_row(block, key)
    if block[row + at.KEY] != key:
        for field in range(at.BODY):
            block[row + field] = 0
        block[row + at.KEY] = key
        block[row + at.PARENT] = parent
        block[row + at.LENGTH] = period
        for call in range(seen - period, seen):
            block[row + at.BODY + (call - first) % period] = block[level + at.CALLED + (call & RING)]
    block[row + at.ITERATIONS] += (seen - first) // period
    block[row + at.TICKS] += block[level + at.RUN_END] - block[level + at.RUN_START]
    block[row + at.RUNS] += 1


def loop_row(block: Block, key: int) -> int:
    """The loop's own row, an empty one, or else the nearby one that covers least time."""
    least = -1
    for probe in range(at.LOOP_PROBES):
        row = at.LOOPS + (key % 8191 + probe) % at.LOOP_SLOTS * at.LOOP_ROW
        if block[row + at.KEY] == key or block[row + at.KEY] == 0:
            return row
        if least < 0 or block[row + at.TICKS] < block[least + at.TICKS]:
            least = row
    return least
