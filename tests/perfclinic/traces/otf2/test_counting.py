from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perfclinic.model.trace import Matrix, Region
from perfclinic.readers.traces.otf2 import counting, layout
from perfclinic.readers.traces.otf2.assembling import Traffic
from perfclinic.readers.traces.otf2.definitions import Stream
from perfclinic.readers.traces.otf2.kinds import classify
from perfclinic.readers.traces.otf2.tables import add_to_bin, summed_bins
from perfclinic.readers.traces.otf2.tally import Tally

STREAM = Stream(0, "thread", 0, 0, False, 0)
SPARSE = 536_870_911  # As EZTrace's ids are.


def new_tally():
    regions = [Region(name, "mpi" if name == "a" else "computation") for name in "abcd"]
    positions = {position * SPARSE: position for position in range(4)}
    return Tally(SimpleNamespace(regions=regions, region_positions=positions, ranks=1, communicators={}))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 10**9)), max_size=40))
def test_every_tick_is_counted_once(steps):
    tally, stack, now, exclusive, inclusive = new_tally(), [], 7, Counter(), Counter()
    for region, ticks in steps:
        if region >= 0:
            stack.append(region)
            assert counting.enter(tally.block, now, region * SPARSE) == 0
        elif stack:
            assert counting.leave(tally.block, now, stack.pop() * SPARSE) == 0
        exclusive.update(dict.fromkeys(stack[-1:], ticks))
        inclusive.update(dict.fromkeys(stack, ticks))
        now += ticks
    while stack:
        counting.leave(tally.block, now, stack.pop() * SPARSE)
    draft = tally.take_location(STREAM)
    profile = draft.location.profile
    assert dict(zip(profile.regions, profile.exclusive, strict=True)) == exclusive
    assert dict(zip(profile.regions, profile.inclusive, strict=True)) == inclusive
    assert draft.location.time.get("mpi", 0) == exclusive[0]
    assert {kind: sum(fine) for kind, fine in draft.slices.items()} == draft.location.time
    assert all(sum(cells) <= draft.slice_ticks for cells in zip(*draft.slices.values(), strict=True))


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ("abcd", None),
        ("abab", None),
        ("d" + "abc" * 300 + "d", ("abc", 300, 1)),
        ("aaaab" * 20, ("aaaab", 20, 1)),
        ("abacab" * 9, ("abacab", 9, 1)),
        (("ab" * 100 + "c") * 4, ("ab", 400, 4)),
    ],
)
def test_loops(calls, expected):
    tally = new_tally()
    for moment, name in enumerate(calls):
        counting.enter(tally.block, moment, "abcd".index(name) * SPARSE)
        counting.leave(tally.block, moment + 1, "abcd".index(name) * SPARSE)
    loop = tally.take_location(STREAM).location.loop
    assert (loop and ("".join("abcd"[call] for call in loop.body), loop.iterations, loop.runs)) == expected


@pytest.mark.parametrize(("time", "ref", "fault"), [(9, 1, layout.UNKNOWN_REGION), (4, 0, layout.BACKWARDS)])
def test_a_bad_event_stops_the_reading(time, ref, fault):
    block = new_tally().block
    counting.enter(block, 5, 0)
    assert counting.enter(block, time, ref)
    assert block[layout.FAULT] == fault


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(0, 2**63 - 1))
def test_a_value_lies_in_its_narrow_bin(value):
    block = [0] * 2 * layout.SIZE_BINS
    add_to_bin(block, 0, value, layout.SIZE_BITS)
    (found,) = summed_bins([block], layout.SIZE_BITS)
    assert found.low <= value == found.total < found.high <= found.low + max(1, found.low // 8)


def test_too_many_pairs_are_gathered_in_blocks():
    traffic = Traffic(most_pairs=4)
    for sender in range(4):
        traffic.add(sender, [(receiver, 1, 10 * sender) for receiver in range(4)])
    assert traffic.matrix() == Matrix((0, 0, 2, 2), (0, 2, 0, 2), (4, 4, 4, 4), (20, 20, 100, 100), block=2)


@pytest.mark.parametrize(
    ("name", "paradigm", "role", "kind", "wait"),
    [
        ("MPI_Allreduce", 1, 1, "mpi", None),
        ("mpi_send_", 1, 1, "mpi", None),
        ("MPI_File_write_all", 4, 1, "io", None),
        ("pwrite", 1, 1, "io", None),
        ("write", 2, 1, "computation", None),
        ("mpi_halo", 2, 1, "computation", None),
        ("Working", 1, 1, "computation", None),
        ("app.exe", 6, 31, "computation", None),
        ("TRACE BUFFER FLUSH", 6, 31, "overhead", None),
        ("OpenMP Parallel", 1, 1, "computation", None),
        ("OpenMP implicit barrier", 1, 1, "openmp", "barrier"),
        ("!$omp for @a.c:3", 3, 3, "computation", None),
        ("!$omp critical @a.c:5", 3, 12, "openmp", "lock"),
        ("!$omp critical sblock @a.c:5", 3, 13, "computation", None),
        ("omp_set_lock", 3, 2, "openmp", "lock"),
        ("pthread_mutex_lock", 1, 1, "threads", "lock"),
        ("pthread_mutex_unlock", 1, 1, "threads", None),
        ("pthread_join", 7, 33, "threads", "barrier"),
        ("hipMalloc", 23, 35, "accelerator", None),
        ("stencil(float*)", 23, 40, "computation", None),
    ],
)
def test_kinds(name, paradigm, role, kind, wait):
    assert classify(name, paradigm, role) == (kind, wait)
