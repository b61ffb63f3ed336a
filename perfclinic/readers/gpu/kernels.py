"""Adds up launches by kernel as they stream past, and turns the totals into facts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from perfclinic.model.facts import Bound, Run
from perfclinic.model.formatting import counted, listed
from perfclinic.model.metrics import METRICS
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell

MOST_KERNELS, LEADING = 10_000, 200
MOST_CITED = 1000  # Rows whose cells are kept. After them, only each kernel's first row has its cells.
TIME, LAUNCHES = "time", "launches"
Cited = Mapping[str, Iterable[Cell]]  # A row's cells, by metric or one of these two.
# The method's weights, which make single-precision equivalents.
PRECISIONS = {"gpu_flops_double": 2.0, "gpu_flops_single": 1.0, "gpu_flops_half": 0.5}
WEIGHTED = "mean weighted by duration"
MADE_OF = {
    "calls": [LAUNCHES],
    "kernel_launches": [LAUNCHES],
    "self_time": [TIME],
    "kernel_time": [TIME],
    "gpu_flops": list(PRECISIONS),
}
# How cuBLAS, cuDNN, CUTLASS, FlashAttention and Tensile name the kernels that use tensor or matrix cores.
TENSOR_KERNEL = re.compile(
    r"nvjet_|tensorop|wmma|gmma|_tensor\d+x|warpgroupsize|_[hsdi](884|1688|8816|16816|16832)"
    r"|flash_(fwd|bwd)|^Cijk_\w*?_MI\d"
)


class Stream(NamedTuple):
    """A queue of launches, which run one after another."""

    device: object
    process: str
    name: str


class Listing:
    """The times and percentages of a table's rows, which show whether it was shortened."""

    def __init__(self) -> None:
        self.time, self._longest, self._step = 0.0, (0.0, 0.0), 1.0

    def add(self, time: float, percent: float | None) -> None:
        self.time += time
        self._longest = max(self._longest, (time, percent or 0.0))
        if percent and not percent.is_integer():  # Some versions of nsys round down to whole numbers.
            self._step = 0.1

    @property
    def covered(self) -> float:
        """The rows' share of the time that the tool took its percentages of."""
        time, percent = self._longest
        if not (time and percent) or 100 * time / self.time <= percent + self._step:
            return 1.0
        return self.time / time * percent / 100

    @property
    def warning(self) -> str:
        return f"The rows hold {100 * self.covered:.3g}% of the time, so the totals are lower bounds."


class Tally:
    """The launches of one kernel, or of all."""

    def __init__(self, line: int) -> None:
        self.line, self.launches, self.timed, self.time = line, 0, 0, 0.0
        # For each metric: launches that have it, its sum, their time, its sum weighted by time.
        self.figures: dict[str, list[float]] = {}
        self.cells: dict[str, list[Cell]] = defaultdict(list)
        self.has_more = False  # Than the cells of its first rows.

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

    def cite(self, cells: Cited) -> None:
        for key, some in cells.items():
            self.cells[key] += some

    def absorb(self, other: "Tally") -> None:
        self.cite(other.cells)
        self.has_more |= other.has_more
        self.launches += other.launches
        self.timed += other.timed
        self.time += other.time
        for metric, sums in other.figures.items():
            ours = self.figures.get(metric, [0.0] * 4)
            self.figures[metric] = [a + b for a, b in zip(ours, sums, strict=True)]


class Kernels:
    def __init__(self) -> None:
        self.tallies: dict[str, Tally] = {}
        self.devices: dict[object, list[Cell]] = {}  # With the first launch on each.
        self.cut = False  # Launches are missing, so every sum is a lower bound.
        self.covered = 1.0  # Their share of the time in all kernels, where a shortened list gives it.
        self.flops_bound: Bound = "exact"
        self.count_bound: Bound = "exact"
        self._occupancies: set[float] = set()  # The lowest and the highest.
        self._streams: dict[Stream, Tally] = {}
        self._rows = 0

    def cites(self, name: str) -> bool:
        """Whether the cells of its next row would be kept, so that a reader need not gather others."""
        return self._rows < MOST_CITED or (name not in self.tallies and len(self.tallies) < MOST_KERNELS)

    def launched(
        self,
        name: str,
        line: int,
        time: float | None,
        figures: Mapping[str, float],
        cells: Cited,
        launches: int = 1,
        *,
        stream: Stream | None = None,
    ) -> None:
        """One row: a launch, or the sum of several."""
        is_cited, tally = self.cites(name), self._named(name, line)
        self._rows += 1
        tally.add(time, figures, launches)
        if is_cited:
            tally.cite(cells)
        else:
            tally.has_more = True
        if stream and time and (stream in self._streams or len(self._streams) < MOST_KERNELS):
            queued = self._streams.get(stream) or self._streams.setdefault(stream, Tally(line))
            queued.add(time, {})
            queued.cite({TIME: cells[TIME]} if is_cited else {})
            queued.has_more |= not is_cited
        if (occupancy := figures.get("gpu_occupancy")) is not None:
            seen = (*self._occupancies, occupancy)
            self._occupancies = {min(seen), max(seen)}

    def ran_on(self, device: object, launch: Iterable[Cell]) -> None:
        if device not in self.devices:
            self.devices[device] = list(launch)

    def _named(self, name: str, line: int) -> Tally:
        if name not in self.tallies and len(self.tallies) >= MOST_KERNELS:
            name = ""  # Counts towards the run alone.
        return self.tallies.get(name) or self.tallies.setdefault(name, Tally(line))

    def forget_times(self) -> None:
        self._streams.clear()
        for tally in self.tallies.values():
            tally.timed, tally.time = 0, 0.0
            for sums in tally.figures.values():
                sums[2:] = 0.0, 0.0

    def report(self, collector: Collector, run: Run) -> None:
        whole = Tally(min(tally.line for tally in self.tallies.values()))
        for tally in self.tallies.values():
            whole.absorb(tally)
        self._totals(collector, run, whole, "")
        self._occupancy_range(collector, run, whole)
        self._busiest_streams(collector, run)
        place, firsts = "devices, by the first launch on each", chain(*self.devices.values())
        collector.add(run, "gpu_count", len(self.devices), place=place, bound=self.count_bound, cells=firsts)
        if 0 < whole.timed < whole.launches:
            lacking = f"{whole.launches - whole.timed} of {whole.launches}"
            collector.warn(f"{lacking} launches have no duration, so they count in no time or mean.")
        named = [name for name in self.tallies if name]
        leading = sorted(named, key=lambda name: -self.tallies[name].time)[:LEADING]
        all_time = whole.time / self.covered
        bound: Bound = "upper" if self.cut and self.covered == 1 else "exact"
        for name in leading:
            tally = self.tallies[name]
            self._totals(collector, run, tally, name)
            if whole.time and tally.timed:
                share, place = tally.time / all_time, "share of the time in kernels"
                collector.add(
                    run,
                    "time_share",
                    share,
                    tally.line,
                    place=place,
                    scope=name,
                    bound=bound,
                    cells=tally.cells[TIME],
                    has_more=tally.has_more,
                )
            if TENSOR_KERNEL.search(name[:500]):
                collector.add(run, "gpu_tensor_kernel", True, tally.line, place="its name", scope=name)
        if "kernel_launches" not in collector.values:
            collector.headline(run, "kernel_launches", "kernel_time", "gpu_flops", "gpu_peak")
            if (occupancy := collector.value(run, "gpu_occupancy")) is not None:
                collector.values["occupancy"] = occupancy
            if whole.time and leading:
                share = self.tallies[leading[0]].time / all_time
                collector.values |= {"top_function": leading[0], "top_function_fraction": share}

    def _busiest_streams(self, collector: Collector, run: Run) -> None:
        """Counters make kernels run one by one, but without them those of different streams may overlap."""
        by_time = sorted(self._streams, key=lambda stream: self._streams[stream].time)
        busiest, total = {stream.device: stream for stream in by_time}.values(), Tally(0)
        for stream in busiest:
            total.absorb(self._streams[stream])
        collector.add(
            run,
            "gpu_stream_time",
            total.time,
            run.source.line,
            place=f"sum over {total.launches} {'launch' if total.launches == 1 else 'launches'}",
            scope=listed(sorted({stream.name for stream in busiest})) if busiest else "",
            cells=sorted(total.cells[TIME], key=lambda cell: cell.line),
            has_more=total.has_more,
        )

    def _occupancy_range(self, collector: Collector, run: Run, whole: Tally) -> None:
        """Where a launch lacks its duration or its occupancy, the weighted mean is only bounded."""
        if not self._occupancies:
            return
        count, _, time, weighted = whole.figures["gpu_occupancy"]
        is_timed = whole.timed == whole.launches and whole.time
        if count == whole.launches:
            if is_timed:
                return
            least, most = min(self._occupancies), max(self._occupancies)
        elif is_timed:
            least, most = weighted / whole.time, (weighted + whole.time - time) / whole.time
        else:
            least, most = 0, 1
        for metric, value in (("least_gpu_occupancy", least), ("most_gpu_occupancy", most)):
            collector.add(
                run,
                metric,
                value,
                place="whatever the launches lack",
                cells=whole.cells["gpu_occupancy"],
                has_more=whole.has_more,
            )

    def _totals(self, collector: Collector, run: Run, tally: Tally, scope: str) -> None:
        def add(metric: str, value: float, how: str, count: float, bound: Bound = "exact") -> None:
            place = f"{how} over {count:.0f} {'launch' if count == 1 else 'launches'}"
            made_of = (cell for key in MADE_OF.get(metric, [metric]) for cell in tally.cells[key])
            cells = sorted(dict.fromkeys(made_of), key=lambda cell: cell.line)
            if how == WEIGHTED:
                cells[1:] = sorted([*cells[1:], *tally.cells[TIME]], key=lambda cell: cell.line)
            collector.add(
                run,
                metric,
                value,
                tally.line,
                place=place,
                scope=scope,
                bound=bound,
                cells=cells,
                has_more=tally.has_more,
            )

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
                add(metric, weighted / time, WEIGHTED, count)
            elif not tally.time:
                add(metric, total / count, "plain mean", count)
            if metric == "gpu_occupancy" and count < tally.launches and not scope:
                collector.warn(f"The occupancy is known for only {count:.0f} of {tally.launches} launches.")
        if present := [metric for metric in PRECISIONS if metric in tally.figures]:
            count = min(tally.figures[metric][0] for metric in present)
            total = sum(tally.figures[metric][1] * PRECISIONS[metric] for metric in present)
            add("gpu_flops", total, "sum", count, bound_of(count, self.flops_bound))
            if self.flops_bound == "upper" and bound_of(count) == "lower" and not scope:
                add("gpu_flops_unbounded", True, "sum", count)

    def label(self, *names: str) -> str:
        return ", ".join([*filter(None, names), counted(len(self.tallies), "kernel")])
