"""Who counts as a worker, and how much of each one's time is useful."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perfclinic.model.trace import Kind, Location, Region, Summary

Process = Sequence[Location]  # Its CPU threads.
Workers = list[tuple[Location, int]]  # Each with its useful ticks.

START_AND_END = re.compile(r"MPI_(?:Init|Init_thread|Finalize)_*$", re.IGNORECASE)
OPENMP = re.compile(r"!\$omp |OpenMP |GOMP_")
JOIN = re.compile(r"(?:pthread|thrd)_\w*join")
POLL = re.compile(r"P?MPIF?_(?:Test(?:all|any|some)?|Im?probe|Request_get_status)_*$", re.IGNORECASE)
FEWEST_POLLS, POLLS_PER_CALL = 100, 5  # Fewer are a look at whether a transfer is done, not a wait for it.
ONLY_WAITS = 0.9  # A main thread that waits for so much of its workers' lives is not one of them.


@dataclass(frozen=True)
class Stretch:
    """The part of a thread's life that counts."""

    thread: Location
    length: int
    time: dict[Kind, int]


def main_stretch(summary: Summary, process: Process, *, windowed: bool) -> Stretch:
    main = next((thread for thread in process if thread.window), process[0])
    if windowed and main.window:
        return Stretch(main, main.window.end - main.window.start, main.window.time)
    # A trace may hold one of the two calls without the other.
    ends = _ticks_in(summary, main, lambda region: region.kind == "mpi" and START_AND_END.match(region.name))
    ends = min(ends, mpi := main.time.get("mpi", 0))
    return Stretch(main, main.end - main.start - ends, {**main.time, "mpi": mpi - ends})


def outside_mpi(summary: Summary, stretch: Stretch) -> int:
    """MPI-IO is I/O in the breakdown, but to POP it is time in MPI like any other."""
    files, time = _ticks_in(summary, stretch.thread, _is_mpi_io), stretch.time
    return stretch.length - time.get("mpi", 0) - time.get("overhead", 0) - min(files, time.get("io", 0))


def outside_regions(thread: Location) -> int:
    return max(0, thread.end - thread.start - sum(thread.time.values()))


def placeholder_time(summary: Summary, thread: Location) -> int:
    rows = zip(thread.profile.regions, thread.profile.exclusive, strict=True)
    return sum(ticks for region, ticks in rows if summary.regions[region].placeholder)


def has_mpi(summary: Summary) -> bool:
    return any(region.kind == "mpi" for region in summary.regions)


def has_openmp(summary: Summary) -> bool:
    return any(region.kind == "openmp" or OPENMP.match(region.name) for region in summary.regions)


def polls(summary: Summary, thread: Location) -> bool:
    """Whether it asks MPI again and again, so that its waiting may lie between the calls."""
    asking = others = 0
    for index, calls in zip(thread.profile.regions, thread.profile.calls, strict=True):
        if POLL.match(summary.regions[index].name):
            asking += calls
        elif summary.regions[index].kind == "mpi":
            others += calls
    return asking >= max(FEWEST_POLLS, POLLS_PER_CALL * others)


def unseen_waiting(summary: Summary) -> str | None:
    """Why the threads' waiting would pass for work, if it would."""
    if summary.ranks > 1 and not has_mpi(summary):
        return "the trace does not show when they wait in MPI. Record MPI too."
    if not has_openmp(summary):
        # Threads that nobody joins belong to a runtime, which waits in calls of its own.
        if not any(JOIN.match(region.name) for region in summary.regions):
            return "the trace does not show when they wait. Record OpenMP, or POSIX threads that are joined."
    elif not any(region.wait and "implicit" in region.name.lower() for region in summary.regions):
        return (
            "the trace does not show when they wait at the end of a parallel region. Build with eztrace_cc."
        )
    return None


def team_of(summary: Summary, process: Process, main: Stretch, *, openmp: bool) -> Workers:
    others = [thread for thread in process if thread is not main.thread]
    team = [(thread, _worker_useful(summary, thread, openmp=openmp)) for thread in others]
    if others and not openmp:
        waited = _ticks_in(summary, main.thread, lambda region: region.wait == "barrier")
        if waited >= ONLY_WAITS * max(thread.end - thread.start for thread in others):
            return team
    return [(main.thread, _useful(summary, main)), *team]


def _useful(summary: Summary, stretch: Stretch) -> int:
    return outside_mpi(summary, stretch) - stretch.time.get("openmp", 0) - stretch.time.get("threads", 0)


def _worker_useful(summary: Summary, thread: Location, *, openmp: bool) -> int:
    useful = _useful(summary, Stretch(thread, thread.end - thread.start, thread.time))
    # Between parallel regions an OpenMP worker idles, whereas any other thread runs untraced code.
    return useful - placeholder_time(summary, thread) - outside_regions(thread) if openmp else useful


def _is_mpi_io(region: Region) -> bool:
    return region.kind == "io" and region.name.lower().startswith("mpi_")


def _ticks_in(summary: Summary, thread: Location, chosen: Callable[[Region], object]) -> int:
    rows = zip(thread.profile.regions, thread.profile.inclusive, strict=True)
    return sum(ticks for region, ticks in rows if chosen(summary.regions[region]))
