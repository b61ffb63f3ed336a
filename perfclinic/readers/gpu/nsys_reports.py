"""What the reports of one Nsight Systems run add up to."""

import re
from collections import defaultdict

from perfclinic.model.facts import Run
from perfclinic.readers.collector import Collector
from perfclinic.readers.gpu.kernels import Kernels
from perfclinic.readers.gpu.timeline import Timeline

LAUNCHES = re.compile(r"cu(da)?(Graph)?Launch(?!HostFunc)")
# A plain copy blocks the host too.
WAITS = re.compile(r"cu(da)?(Device|Stream|Event|Ctx|Thread)Synchronize|cu(da)?Memcpy(?!.*Async)")


class Reports:
    def __init__(self, line: int) -> None:
        self.line = line
        self.kinds: set[str] = set()
        self.summed, self.traced = Kernels(), Kernels()
        self._timeline: Timeline | None = None
        self._medians: dict[str, tuple[float, int, int]] = {}
        self._sums: dict[tuple[str, str], float] = defaultdict(float)
        self._lines: dict[str, int] = {}

    def kernel(self, name: str, time: float, count: int, middle: float | None, line: int) -> None:
        self.summed.named(name, line).add(time, {}, count)
        if middle:
            self._medians[name] = middle, count, line

    def copy(self, name: str, time: float, line: int, kind: str = "memory") -> None:
        self._add(
            kind, line, gpu_copy_time=time * _is_copy(name), gpu_migration_time=time * ("Unified" in name)
        )

    def call(self, name: str, time: float, count: int, line: int) -> None:
        if re.match("cu(da)?[A-Z]", name):  # The system's calls are reported under the same header.
            waits, launches = bool(WAITS.match(name)), bool(LAUNCHES.match(name))
            self._add(
                "api",
                line,
                gpu_launch_calls=count * launches,
                gpu_sync_calls=count * waits,
                gpu_sync_time=time * waits,
            )

    def event(self, name: str, device: str, start: float, time: float, line: int) -> None:
        self._timeline = self._timeline or Timeline(line)
        is_kernel = not name.startswith("[CUDA ")
        self.copy("" if is_kernel else name, time, line, "trace")
        if is_kernel:
            self.traced.named(name, line).add(time, {})
            self.traced.devices.add(device)
        if is_kernel or _is_copy(name):
            self._timeline.add(device, start, start + time, is_copy=not is_kernel)

    def report(self, collector: Collector) -> None:
        kernels = self.summed if self.summed.tallies else self.traced
        if not (kernels.tallies or self._sums):
            return
        run = collector.run("profile", self.line, label=kernels.label() if kernels.tallies else "")
        first = not collector.values
        if kernels.tallies:
            kernels.devices = self.traced.devices
            kernels.report(collector, run)
        self._report_medians(collector, run)
        summed, traced = (sum(t.launches for t in k.tallies.values()) for k in (self.summed, self.traced))
        partial = self.traced.cut or 0 < traced < summed
        if partial:
            collector.warn("The trace lacks some launches, so nothing is taken from its timeline.")
        elif self._timeline:
            self._timeline.report(collector, run, with_copies=True)
        for (kind, metric), value in self._sums.items():
            if kind != "trace" or not (partial or "memory" in self._lines):
                collector.add(run, metric, value, self._lines[kind], place="sum over the report's rows")
        if first:
            collector.headline(
                run, "median_kernel_time", "gpu_busy_time", "gpu_exposed_copy_time", "gpu_copy_time"
            )
            collector.headline(run, "gpu_migration_time", "gpu_launch_calls", "gpu_sync_calls")

    def _report_medians(self, collector: Collector, run: Run) -> None:
        remaining = sum(count for _, count, _ in self._medians.values()) / 2
        for name, (middle, count, line) in sorted(self._medians.items(), key=lambda item: item[1]):
            if collector.value(run, "calls", name):
                collector.add(run, "median_kernel_time", middle, line, scope=name)
            if 0 < remaining <= count:
                place = "estimated as the median of the kernel that holds the middle launch"
                collector.add(run, "median_kernel_time", middle, line, place=place)
            remaining -= count

    def _add(self, kind: str, line: int, **figures: float) -> None:
        self._lines.setdefault(kind, line)
        for metric, value in figures.items():
            self._sums[kind, metric] += value


def _is_copy(name: str) -> bool:
    return "memcpy" in name.lower()
