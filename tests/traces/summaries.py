"""Small summaries, built without a trace."""

from collections import Counter, defaultdict
from dataclasses import replace

from perfclinic.model.trace import Bin, Location, Profile, Region, Summary

REGIONS = (
    Region("main", "computation"),
    Region("solve", "computation"),
    Region("Working", "computation", placeholder=True),
    Region("MPI_Init", "mpi"),
    Region("MPI_Recv", "mpi"),
    Region("MPI_File_write", "io"),
    Region("write", "io"),
    Region("implicit_barrier", "openmp", "barrier"),
    Region("critical", "openmp", "lock"),
    Region("lock", "threads", "lock"),
    Region("pthread_join", "threads", "barrier"),
    Region("flush", "overhead"),
)
UNUSED = Region("unused", "computation")


def region(name):
    return [each.name for each in REGIONS].index(name)


def thread(rank, number=0, *, start=0, end=None, **calls):
    """A thread that makes the calls of these durations, none inside another."""
    sums, time = tuple(map(sum, calls.values())), Counter()
    for name, durations in calls.items():
        time[REGIONS[region(name)].kind] += sum(durations)
    counts, least = tuple(map(len, calls.values())), tuple(map(min, calls.values()))
    profile = Profile(tuple(map(region, calls)), counts, sums, sums, sums, least)
    return Location("thread", rank, number, start, end or start + sum(sums), dict(time), profile)


def summary(*threads, **changes):
    """With a clock of ten ticks a second."""
    entered = {index for each in threads for index in each.profile.regions}
    regions = tuple(each if index in entered else UNUSED for index, each in enumerate(REGIONS))
    locations = tuple(sorted(threads, key=lambda each: (each.rank, each.thread)))
    duration, ranks = max((each.end for each in threads), default=0), len({each.rank for each in threads})
    return replace(Summary("otf2", "Tracer", 10, duration, ranks, 0, regions, locations), **changes)


def binned(values):
    """Four bins to a doubling."""
    bins = defaultdict(list)
    for value in values:
        width = 2 ** max(0, value.bit_length() - 3)
        bins[value - value % width, value - value % width + width].append(value)
    return tuple(Bin(low, high, len(inside), sum(inside)) for (low, high), inside in sorted(bins.items()))
