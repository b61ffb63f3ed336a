"""Adds up launches by kernel as they stream past, and turns the totals into facts."""

from collections.abc import Mapping

from perfclinic.model.facts import Bound, Run
from perfclinic.model.formatting import counted
from perfclinic.model.metrics import METRICS
from perfclinic.readers.collector import Collector

MOST_KERNELS, LEADING = 10_000, 200
# The method's weights, which make single-precision equivalents.
PRECISIONS = {"gpu_flops_double": 2.0, "gpu_flops_single": 1.0, "gpu_flops_half": 0.5}


class Tally:
    """The launches of one kernel, or of all."""

    def __init__(self, line: int) -> None:
        self.line, self.launches, self.timed, self.time = line, 0, 0, 0.0
        # For each metric: launches that have it, its sum, their time, its sum weighted by time.
        self.figures: dict[str, list[float]] = {}

    def add(self, time: float | None, figures: Mapping[str, float], launches: int = 1) -> None:
        self.launches += launches
        if time is not None:
            self.timed += launches
        weight = time or 0.0
        self.time += weight
        for metric, value in figures.items():
            sums = self.figures.get(metric) or self.figures.setdefault(metric, [0.0] * 4)
            sums[0] += 1
            sums[1] += value
            sums[2] += weight
            sums[3] += value * weight

    def absorb(self, other: "Tally") -> None:
        self.launches += other.launches
        self.timed += other.timed
        self.time += other.time
        for metric, sums in other.figures.items():
            ours = self.figures.get(metric, [0.0] * 4)
            self.figures[metric] = [a + b for a, b in zip(ours, sums, strict=True)]


class Kernels:
    def __init__(self) -> None:
        self.tallies: dict[str, Tally] = {}
        self.devices: set[object] = set()
        self.cut = False  # Launches are missing, so every sum is a lower bound.
        self.flops_bound: Bound = "exact"

    def named(self, name: str, line: int) -> Tally:
        if name not in self.tallies and len(self.tallies) >= MOST_KERNELS:
            name = ""  # Counts towards the run alone.
        return self.tallies.get(name) or self.tallies.setdefault(name, Tally(line))

    def forget_times(self) -> None:
        for tally in self.tallies.values():
            tally.timed, tally.time = 0, 0.0
            for sums in tally.figures.values():
                sums[2:] = 0.0, 0.0

    def report(self, collector: Collector, run: Run) -> None:
        whole = Tally(min(tally.line for tally in self.tallies.values()))
        for tally in self.tallies.values():
            whole.absorb(tally)
        self._totals(collector, run, whole, "")
        collector.add(run, "gpu_count", len(self.devices), whole.line, place="devices named in the launches")
        if 0 < whole.timed < whole.launches:
            lacking = f"{whole.launches - whole.timed} of {whole.launches}"
            collector.warn(f"{lacking} launches have no duration, so they count in no time or mean.")
        named = [name for name in self.tallies if name]
        leading = sorted(named, key=lambda name: -self.tallies[name].time)[:LEADING]
        for name in leading:
            tally = self.tallies[name]
            self._totals(collector, run, tally, name)
            if whole.time and tally.timed:
                place = "share of the time in kernels"
                collector.add(run, "time_share", tally.time / whole.time, tally.line, place=place, scope=name)
        if "kernel_launches" not in collector.values:
            collector.headline(run, "kernel_launches", "kernel_time", "gpu_flops", "gpu_peak")
            if (occupancy := collector.value(run, "gpu_occupancy")) is not None:
                collector.values["occupancy"] = occupancy
            if whole.time and leading:
                share = self.tallies[leading[0]].time / whole.time
                collector.values |= {"top_function": leading[0], "top_function_fraction": share}

    def _totals(self, collector: Collector, run: Run, tally: Tally, scope: str) -> None:
        def add(metric: str, value: float, how: str, count: float, bound: Bound = "exact") -> None:
            place = f"{how} over {count:.0f} launch{'es' * (count != 1)}"
            collector.add(run, metric, value, tally.line, place=place, scope=scope, bound=bound)

        def bound_of(count: float, otherwise: Bound = "exact") -> Bound:
            return "lower" if self.cut or count < tally.launches else otherwise

        add(
            "calls" if scope else "kernel_launches",
            tally.launches,
            "count",
            tally.launches,
            bound_of(tally.launches),
        )
        if tally.timed:
            add(
                "self_time" if scope else "kernel_time", tally.time, "sum", tally.timed, bound_of(tally.timed)
            )
        for metric, (count, total, time, weighted) in tally.figures.items():
            if METRICS[metric].unit not in ("ratio", "number"):
                add(metric, total, "sum", count, bound_of(count))
            elif time:
                add(metric, weighted / time, "mean weighted by duration", count)
            elif not tally.time:
                add(metric, total / count, "plain mean", count)
            if metric == "gpu_occupancy" and count < tally.launches and not scope:
                collector.warn(f"The occupancy is known for only {count:.0f} of {tally.launches} launches.")
        if present := [metric for metric in PRECISIONS if metric in tally.figures]:
            count = min(tally.figures[metric][0] for metric in present)
            total = sum(tally.figures[metric][1] * PRECISIONS[metric] for metric in present)
            add("gpu_flops", total, "sum", count, bound_of(count, self.flops_bound))

    def label(self, *names: str) -> str:
        return ", ".join([*filter(None, names), counted(len(self.tallies), "kernel")])
