"""What the reports of one Nsight Systems run add up to."""

import re
from collections import defaultdict

from perfclinic.model.facts import Bound, Run
from perfclinic.model.metrics import METRICS
from perfclinic.readers.gpu.kernels import LAUNCHES, TIME, Cited, Kernels
from perfclinic.readers.gpu.timeline import Timeline
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import MOST_CELLS, Cell

MEDIAN, START = "median", "start"
LAUNCHING = re.compile(r"cu(da)?(Graph)?Launch(?!HostFunc)")
NUMBERED = re.compile(r"(.+) \(\d+\)")  # A device: its model and its index.
# A plain copy blocks the host too.
WAITS = re.compile(r"cu(da)?(Device|Stream|Event|Ctx|Thread)Synchronize|cu(da)?Memcpy(?!.*Async)")


class Reports:
    def __init__(self, line: int) -> None:
        self.line = line
        self.kinds: set[str] = set()
        self.summed, self.traced = Kernels(), Kernels()
        self._timeline: Timeline | None = None
        self._medians: dict[str, tuple[float, int, list[Cell]]] = {}
        self._sums: dict[tuple[str, str], float] = defaultdict(float)
        self._cells: dict[tuple[str, str], list[Cell]] = defaultdict(list)
        self._lines: dict[str, int] = {}
        self._cut: set[str] = set()  # The kinds of report that lack rows.
        self._graph_launches = 0
        self._graph_cells: list[Cell] = []

    def lacks_rows(self, kind: str, covered: float = 1) -> None:
        self._cut.add(kind)
        if kind == "kernel":
            self.summed.covered = covered

    def kernel(
        self, name: str, time: float, count: int, middle: float | None, line: int, cited: Cited
    ) -> None:
        self.summed.launched(name, line, time, {}, cited, count)
        if middle:
            self._medians[name] = middle, count, list(cited[MEDIAN])

    def copy(self, name: str, time: float, line: int, cited: Cited, kind: str = "memory") -> None:
        copying, migrating = time if _is_copy(name) else 0.0, time if "Unified" in name else 0.0
        self._add(kind, line, cited, gpu_copy_time=copying, gpu_migration_time=migrating)

    def call(self, name: str, time: float, count: int, line: int, cited: Cited) -> None:
        waits, launch = bool(WAITS.match(name)), LAUNCHING.match(name)
        if launch and launch[2]:
            self._graph_launches += count
            self._graph_cells += cited[LAUNCHES]
        launches = count if launch else 0
        self._add(
            "api",
            line,
            cited,
            gpu_launch_calls=launches,
            gpu_sync_calls=count * waits,
            gpu_sync_time=time * waits,
        )

    def event(self, name: str, device: str, start: float, time: float, line: int, cited: Cited) -> None:
        self._timeline = self._timeline or Timeline()
        is_kernel = not name.startswith("[CUDA ")
        self.copy("" if is_kernel else name, time, line, cited, "trace")
        if is_kernel:
            self.traced.launched(name, line, time, {}, cited)
            self.traced.ran_on(device, cited[LAUNCHES])
        if is_kernel or _is_copy(name):
            self._timeline.add(
                device, start, start + time, [*cited[START], *cited[TIME]], is_copy=not is_kernel
            )

    def report(self, collector: Collector) -> None:
        summed, traced = (sum(t.launches for t in k.tallies.values()) for k in (self.summed, self.traced))
        kernels = self.summed if summed else self.traced
        if not (kernels.tallies or self._sums):
            return
        models = {
            named[1] if (named := NUMBERED.fullmatch(str(name))) else "" for name in self.traced.devices
        }
        label, device = kernels.label() if kernels.tallies else "", models.pop() if len(models) == 1 else ""
        run = collector.run("profile", self.line, label=label, device=device, gpu_maker="nvidia")
        first = not collector.values
        if self._lacks_graphs(max(summed, traced)):
            self._cut |= {"kernel", "trace", "memory"}
            collector.add(
                run, "unseen_launches", self._graph_launches, place="GraphLaunch", cells=self._graph_cells
            )
            collector.warn(
                f"The kernels of {self._graph_launches:,} graph launches are not in these reports. "
                "They are recorded only with nsys profile --cuda-graph-trace=node."
            )
        elif "trace" in self._cut or 0 < traced < summed:
            self._cut.add("trace")
            collector.warn("The trace lacks some launches, so nothing is taken from its timeline.")
        self.summed.cut, self.traced.cut = "kernel" in self._cut, "trace" in self._cut
        if kernels.tallies:
            kernels.devices = self.traced.devices
            kernels.report(collector, run)
        self._report_medians(collector, run)
        if self._timeline and not self.traced.cut:
            self._timeline.report(collector, run, with_copies=True)
        for (kind, metric), value in self._sums.items():
            if kind != "trace" or not (self.traced.cut or "memory" in self._lines):
                bound: Bound = "lower" if kind in self._cut else "exact"
                place = "sum over the report's rows"
                collector.add(
                    run,
                    metric,
                    value,
                    self._lines[kind],
                    place=place,
                    bound=bound,
                    cells=self._cells[kind, metric],
                )
        if first:
            collector.headline(
                run, "median_kernel_time", "gpu_busy_time", "gpu_exposed_copy_time", "gpu_copy_time"
            )
            collector.headline(run, "gpu_migration_time", "gpu_launch_calls", "gpu_sync_calls")

    def _lacks_graphs(self, kernels: int) -> bool:
        """By default nsys records a graph as a whole, and its reports list only the other launches."""
        plain = self._sums.get(("api", "gpu_launch_calls"), 0) - self._graph_launches
        return bool(self._graph_launches) and (kernels <= plain or kernels < self._graph_launches)

    def _report_medians(self, collector: Collector, run: Run) -> None:
        remaining = sum(count for _, count, _ in self._medians.values()) / 2
        for name, (middle, count, cells) in sorted(self._medians.items(), key=lambda item: item[1]):
            if collector.value(run, "calls", name):
                collector.add(run, "median_kernel_time", middle, scope=name, cells=cells)
            if 0 < remaining <= count and not self.summed.cut:
                place = "estimated as the median of the kernel that holds the middle launch"
                collector.add(run, "median_kernel_time", middle, place=place, cells=cells)
            remaining -= count

    def _add(self, kind: str, line: int, cited: Cited, **figures: float) -> None:
        self._lines.setdefault(kind, line)
        for metric, value in figures.items():
            self._sums[kind, metric] += value
            if value and len(cells := self._cells[kind, metric]) <= MOST_CELLS:
                cells += cited[TIME if METRICS[metric].unit == "s" else LAUNCHES]


def _is_copy(name: str) -> bool:
    return "memcpy" in name.lower()
