"""When kernels and copies ran, for the figures that count overlaps once."""

from array import array
from collections import defaultdict
from statistics import fmean, median

from perfclinic.model.facts import Run
from perfclinic.readers.reader import Collector


class Intervals:
    def __init__(self) -> None:
        self.starts, self.ends = array("d"), array("d")


class Timeline:
    def __init__(self, line: int) -> None:
        self.line = line
        self._kernels: dict[str, Intervals] = defaultdict(Intervals)
        self._copies: dict[str, Intervals] = defaultdict(Intervals)

    def add(self, device: str, start: float, end: float, *, is_copy: bool = False) -> None:
        intervals = (self._copies if is_copy else self._kernels)[device]
        intervals.starts.append(start)
        intervals.ends.append(end)

    def report(self, collector: Collector, run: Run, *, with_copies: bool) -> None:
        if not self._kernels:
            return
        kernels, every = self._kernels.values(), [*self._kernels.values(), *self._copies.values()]
        durations = (
            end - start for each in kernels for start, end in zip(each.starts, each.ends, strict=True)
        )
        busy = fmean(map(_covered, kernels))
        figures = {
            "median_kernel_time": median(durations),
            "gpu_busy_time": busy,
            "gpu_span": max(max(each.ends) for each in every) - min(min(each.starts) for each in every),
        }
        if with_copies:
            active = fmean(_covered(each, self._copies[device]) for device, each in self._kernels.items())
            figures["gpu_exposed_copy_time"] = max(0.0, active - busy)
        for metric, value in figures.items():
            collector.add(run, metric, value, self.line, place="from the whole trace")


def _covered(*groups: Intervals) -> float:
    """Sorting starts and ends apart leaves the union of the intervals as it was."""
    starts = sorted(start for group in groups for start in group.starts)
    ends = sorted(end for group in groups for end in group.ends)
    total, reached = 0.0, starts[0]
    for start, end in zip(starts, ends, strict=True):
        total += end - max(start, reached)
        reached = end
    return total
