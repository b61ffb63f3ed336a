"""When kernels and copies ran, for the figures that count overlaps once."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from math import inf
from statistics import fmean

from perfclinic.model.facts import Run
from perfclinic.readers.gpu.kernels import MOST_CITED
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell


class Intervals:
    def __init__(self) -> None:
        self.starts, self.ends, self.lines = array("d"), array("d"), array("q")


class Timeline:
    def __init__(self) -> None:
        self._kernels: dict[str, Intervals] = defaultdict(Intervals)
        self._copies: dict[str, Intervals] = defaultdict(Intervals)
        # The cells of the first rows of each kind, by line.
        self._kernel_cells: dict[int, Sequence[Cell]] = {}
        self._copy_cells: dict[int, Sequence[Cell]] = {}
        self._first: tuple[float, Sequence[Cell]] = inf, ()
        self._last: tuple[float, Sequence[Cell]] = -inf, ()

    def add(
        self, device: str, start: float, end: float, cells: Sequence[Cell], *, is_copy: bool = False
    ) -> None:
        """`cells` are the start, then the end or the duration. A database has none."""
        line = cells[0].line if cells else 0
        intervals = (self._copies if is_copy else self._kernels)[device]
        intervals.starts.append(start)
        intervals.ends.append(end)
        intervals.lines.append(line)
        if len(kept := self._copy_cells if is_copy else self._kernel_cells) < MOST_CITED:
            kept[line] = cells
        if start < self._first[0]:
            self._first = start, cells[:1]
        if end > self._last[0]:
            self._last = end, cells

    def report(self, collector: Collector, run: Run, *, with_copies: bool) -> None:
        if not self._kernels:
            return
        self._median(collector, run)
        busy = fmean(map(_covered, self._kernels.values()))
        kernels = [cell for cells in self._kernel_cells.values() for cell in cells]
        place = "time that the launches cover, with overlaps counted once"
        collector.add(run, "gpu_busy_time", busy, place=place, cells=kernels)
        span, ends = self._last[0] - self._first[0], dict.fromkeys([*self._first[1], *self._last[1]])
        collector.add(run, "gpu_span", span, place="last end − first start", cells=ends)
        if with_copies:
            active = fmean(_covered(each, self._copies[device]) for device, each in self._kernels.items())
            copies = [cell for cells in self._copy_cells.values() for cell in cells]
            place = "time that the copies cover and the launches do not"
            exposed = max(0.0, active - busy)
            collector.add(run, "gpu_exposed_copy_time", exposed, place=place, cells=[*copies, *kernels])

    def _median(self, collector: Collector, run: Run) -> None:
        every = self._kernels.values()
        durations = array(
            "d", (end - start for e in every for start, end in zip(e.starts, e.ends, strict=True))
        )
        lines = array("q", (line for each in every for line in each.lines))
        ordered = sorted(durations)
        middle = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
        rows = list(dict.fromkeys(lines[durations.index(duration)] for duration in middle))
        is_kept = all(line in self._kernel_cells for line in rows)
        cells = [cell for line in rows for cell in self._kernel_cells[line][::-1]] if is_kept else []
        place = "duration of the middle launch"
        collector.add(run, "median_kernel_time", fmean(middle), rows[0], place=place, cells=cells)


def _covered(*groups: Intervals) -> float:
    """Sorting starts and ends apart leaves the union of the intervals as it was."""
    starts = sorted(start for group in groups for start in group.starts)
    ends = sorted(end for group in groups for end in group.ends)
    total, reached = 0.0, starts[0]
    for start, end in zip(starts, ends, strict=True):
        total += end - max(start, reached)
        reached = end
    return total
