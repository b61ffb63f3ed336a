"""What a thread called, picked out of a trace's summary by name."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from perfclinic.model.trace import Location, Region, Summary
from perfclinic.readers.traces.analyses.useful_time import JOIN

SUPERVISING = 0.9  # Of the longest life of the other threads.


class Call(NamedTuple):
    """All calls of one region on one thread. Times are in seconds."""

    region: Region
    visits: int
    inclusive: float
    exclusive: float


def calls_of(trace: Summary, thread: Location) -> Iterator[Call]:
    own = thread.profile
    for region, count, inclusive, exclusive in zip(
        own.regions, own.calls, own.inclusive, own.exclusive, strict=True
    ):
        yield Call(trace.regions[region], count, trace.seconds(inclusive), trace.seconds(exclusive))


def time_in(trace: Summary, thread: Location, names: re.Pattern[str]) -> float:
    return sum(call.inclusive for call in calls_of(trace, thread) if names.match(call.region.name))


def life_of(trace: Summary, thread: Location) -> float:
    return trace.seconds(thread.end - thread.start)


def teams_of(trace: Summary) -> Iterator[list[Location]]:
    """Each rank's CPU threads, less a main thread that only waits for the others to end."""
    threads = (location for location in trace.locations if not location.accelerator)
    for _, (main, *others) in groupby(threads, lambda thread: thread.rank):
        longest = max((life_of(trace, thread) for thread in others), default=0)
        yield others if longest and time_in(trace, main, JOIN) >= SUPERVISING * longest else [main, *others]
