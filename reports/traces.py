"""A trace's analyses as the page and the report both show them."""

from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.model.formatting import counted, listed, number, percent, quantity
from perfclinic.model.names import shortened
from perfclinic.model.trace import Kind, Summary
from perfclinic.readers.traces.analyses import (
    KIND_TITLES,
    Breakdown,
    Communication,
    Distribution,
    Efficiencies,
    Efficiency,
    MainLoop,
    histogram,
)
from reports.charts.svg import Svg
from reports.charts.trace_histogram import Bar, histogram_chart
from reports.charts.trace_matrix import matrix_chart
from reports.charts.trace_time import ranks_chart, run_chart

COLUMNS, SIDE = 128, 64  # The most that the chart of ranks, and the matrix, can show apart.
DEFINITIONS = {
    "load_balance": (
        "Load balance",
        "Mean useful time ÷ the most of any worker. The rest is lost to unequal work.",
    ),
    "communication_efficiency": (
        "Communication efficiency",
        "Most useful time ÷ runtime. The rest is lost to transfers and waiting, even by the busiest worker.",
    ),
    "parallel_efficiency": (
        "Parallel efficiency",
        "Mean useful time ÷ runtime: the product of the other two.",
    ),
}
USEFUL = {
    "rank": "A worker is a rank’s main thread, and its time outside MPI is useful.",
    "thread": "A worker is any thread, and its time outside MPI, OpenMP and the thread library is useful.",
}


class Level(NamedTuple):
    noun: str
    efficiency: Efficiency

    @property
    def title(self) -> str:
        return f"{self.efficiency.workers:,} {self.noun}s"

    @property
    def working(self) -> str:
        found, (rank, thread) = self.efficiency, self.efficiency.busiest
        busiest = f"rank {rank}" + (f", thread {thread}" if self.noun == "thread" else "")
        figures = (
            f"Useful time is {duration(found.mean_useful)} on average and {duration(found.most_useful)} "
            f"at most ({busiest}), in a runtime of {duration(found.runtime)} {found.window}."
        )
        return " ".join([USEFUL[self.noun], figures, *found.notes])


class Metric(NamedTuple):
    title: str
    definition: str
    figures: list[str]  # One for each level.


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995 or not seconds:
            return f"{number(seconds / size, 3)} {unit}"
    return f"{number(seconds * 1e9, 3)} ns"


def size(amount: float) -> str:
    return quantity(amount, "B", 3)


def count(amount: float) -> str:
    return f"{round(amount):,}"


def score(value: float) -> str:
    return "under 0.001" if 0 < value < 0.001 else f"{value:.3f}"


def extent(trace: Summary) -> str:
    threads = sum(not location.accelerator for location in trace.locations)
    workers = counted(trace.ranks, "rank") + (f" with {threads} threads" if threads > trace.ranks else "")
    return f"{trace.events:,} events from {workers}, over {duration(trace.seconds(trace.duration))}"


def levels(found: Efficiencies) -> list[Level]:
    return [Level(noun, each) for noun, each in (("rank", found.ranks), ("thread", found.threads)) if each]


def metrics(found: Efficiencies) -> list[Metric]:
    return [
        Metric(title, definition, [percent(getattr(level.efficiency, name)) for level in levels(found)])
        for name, (title, definition) in DEFINITIONS.items()
    ]


def kind_title(kind: Kind) -> str:
    return KIND_TITLES[kind]


def time_charts(time: Breakdown, ranks: int) -> Iterator[Svg]:
    """Every kind is passed, so that each has the same look in every trace."""
    if not time.total:
        return
    if ranks > 1:
        longest = max(sum(row.seconds.values()) + row.outside for row in time.ranks)
        rows = {row.first: row.seconds for row in time.ranks}
        columns = [rows.get(first, {}) for first in range(0, ranks, time.block)]
        shares = {
            title: [each.get(kind, 0) / longest for each in columns] for kind, title in KIND_TITLES.items()
        }
        yield ranks_chart(shares, ranks, time.block)
    if slices := max(map(len, time.timeline.values()), default=0):
        over_run = {title: time.timeline.get(kind, [0] * slices) for kind, title in KIND_TITLES.items()}
        yield run_chart(over_run, time.slice_length * slices)


def shares_sentence(time: Breakdown) -> str:
    if not time.total:
        return "No CPU thread recorded any time."
    shares = [f"{KIND_TITLES[kind]} {percent(share)}" for kind, share in time.shares.items()]
    shares += [f"no traced function {percent(time.outside / time.total)}"] if time.outside else []
    return f"Of the {duration(time.total)} of all threads: {', '.join(shares)}."


def profile_sentence(trace: Summary) -> str:
    """Names the whole that the shares are of, as the hotspot table has another."""
    streams = any(location.accelerator for location in trace.locations)
    ticks = sum(sum(location.profile.exclusive) for location in trace.locations)
    whose = "all threads and GPU streams" if streams else "all threads"
    sentence = f"Shares are of the {duration(trace.seconds(ticks))} recorded on {whose}."
    if streams or any(location.thread for location in trace.locations):
        sentence += (
            " The hotspot table’s can differ: it leaves out GPU streams, idle OpenMP workers "
            "and a main thread that only waits for the others."
        )
    return sentence


def loop_sentence(loop: MainLoop | None) -> str:
    if loop is None:
        return "No repeating sequence of calls takes a notable share of the run."
    least, most = loop.iterations_range
    spread = f" ({least:,} to {most:,}, by thread)" if least != most else ""
    stretches = f" in {loop.runs:,} stretches" if loop.runs > 1 else ""
    where = f" in {shortened(loop.parent, 80)}" if loop.parent else ""
    calls = listed([shortened(name, 60) for name in loop.body], most=8)
    return (
        f"The loop{where} runs {loop.iterations:,} iterations{spread}{stretches}, "
        f"each of which calls {calls}. "
        f"On the {counted(loop.threads, 'thread')} with this very sequence, it takes {percent(loop.share)} "
        f"of the time, and an iteration lasts {duration(loop.iteration_time)} on average."
    )


def traffic_chart(sent: Communication, by: str = "bytes", corner: tuple[int, int] = (0, 0)) -> Svg:
    grid, title, written = (
        (sent.bytes, "Bytes sent", size) if by == "bytes" else (sent.counts, "Messages sent", count)
    )
    cells = {(row, column): value for row, line in enumerate(grid) for column, value in enumerate(line)}
    title += f", in blocks of {sent.block} ranks" if sent.block > 1 else ""
    return matrix_chart(cells, sent.ranks, sent.block, title, written, corner)


def sizes_sentence(sizes: Distribution) -> str:
    return (
        f"Point-to-point messages: {sizes.count:,}, with {size(sizes.total)} in all. The median size is "
        f"{median(sizes, 'B')}, and the mean {size(sizes.mean)}. Collective operations are not counted here."
    )


def sizes_chart(sizes: Distribution) -> Svg:
    bars = [Bar(bar.low, bar.high, bar.count) for bar in sizes.bars]
    return histogram_chart(bars, "Messages by size", "Size", size)


def durations_of(trace: Summary, function: str) -> Distribution | None:
    is_timed = any(region.name == function and region.durations for region in trace.regions)
    return histogram(trace, function) if is_timed else None


def durations_chart(calls: Distribution) -> Svg:
    bars = [Bar(bar.low, bar.high, bar.count) for bar in calls.bars]
    return histogram_chart(bars, "Calls by duration", "Duration", duration)


def median(spread: Distribution, unit: str) -> str:
    """A summary keeps bins, so this may be known only as a range."""
    return " to ".join(dict.fromkeys(map(size if unit == "B" else duration, spread.median_range)))


FILTERS = (
    *(duration, size, count, percent, median, score, extent, kind_title, levels, metrics),
    *(shares_sentence, profile_sentence, loop_sentence, sizes_sentence),
    *(time_charts, traffic_chart, sizes_chart, durations_chart),
)
