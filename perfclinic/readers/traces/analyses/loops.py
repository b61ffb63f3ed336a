"""The repeating loop that takes most of the run."""

from collections import defaultdict
from dataclasses import dataclass

from perfclinic.model.trace import Location, Loop, Summary

LEAST_SHARE = 0.1  # Of its threads' time. A loop that takes less does not describe the run.


@dataclass(frozen=True)
class MainLoop:
    parent: str | None  # The function that makes the calls, if the trace names one.
    body: tuple[str, ...]  # What one iteration calls directly.
    iterations: int  # On the median thread.
    iterations_range: tuple[int, int]
    runs: int  # Into how many stretches that thread's iterations fall.
    iteration_time: float
    share: float  # Of the time of the threads that run it.
    threads: int


def loop(summary: Summary) -> MainLoop | None:
    """Threads run the same loop if they make the same calls from the same function, in whatever order."""
    alike = defaultdict[tuple[int | None, tuple[int, ...]], list[tuple[Location, Loop]]](list)
    for thread in summary.locations:
        if thread.loop and not thread.accelerator:
            alike[thread.loop.parent, tuple(sorted(thread.loop.body))].append((thread, thread.loop))
    found = max(alike.values(), key=lambda group: sum(each.ticks for _, each in group), default=[])
    loops = sorted((each for _, each in found), key=lambda each: each.iterations)
    ticks = sum(each.ticks for each in loops)
    share = ticks / max(1, sum(thread.end - thread.start for thread, _ in found))
    if share < LEAST_SHARE:
        return None
    typical = loops[(len(loops) - 1) // 2]
    parent = None if typical.parent is None else summary.regions[typical.parent]
    return MainLoop(
        parent=parent.name if parent and not parent.placeholder else None,
        body=tuple(summary.regions[region].name for region in typical.body),
        iterations=typical.iterations,
        iterations_range=(loops[0].iterations, loops[-1].iterations),
        runs=typical.runs,
        iteration_time=summary.seconds(ticks / sum(each.iterations for each in loops)),
        share=share,
        threads=len(loops),
    )
