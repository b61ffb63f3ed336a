"""The runs behind a comparison: each task's times, and time against memory."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from perfclinic.model.formatting import number, plain
from perfclinic.studies.comparison.result import Spread, Task
from reports.charts import svg
from reports.charts.axes import Scale, linear_ticks, log_ticks
from reports.charts.frame import frame, margin
from reports.charts.legend import Entry, legend
from reports.charts.plot import COLOURS, Pen
from reports.charts.svg import Svg

WIDTH, LEFT, RIGHT = 320, 52, 312
MOST_DOTS, MOST_TASKS = 60, 200


def duration(seconds: float, beside: float) -> str:
    """In hours where the figure beside it is long, so that the two share a unit."""
    return f"{number(seconds / 3600)} h" if beside >= 36_000 else plain(seconds, "s")


def distribution_chart(task: Task) -> Svg:
    """A box from quartile to quartile, whiskers to the extremes, and the runs as dots."""
    times = (*task.before.quantiles, *task.after.quantiles)
    low, high = min(times), max(times)
    x = Scale(low, high, LEFT + 4, RIGHT - 4, log=high > 10 * low > 0)
    parts = [svg.line([(LEFT, 76), (RIGHT, 76)], stroke=svg.AXIS, class_="chart-axis")]
    for index, (name, spread) in enumerate([("Before", task.before), ("After", task.after)]):
        y = 20 + 34 * index
        parts += [svg.text((1, y + 4), name), Pen(index).group(*_box(spread, x, y))]
    if high > low:
        parts += [
            svg.muted((LEFT, 91), duration(low, high)),
            svg.muted((RIGHT, 91), duration(high, high), "end"),
        ]
    if x.log or high == low:
        parts.append(
            svg.muted(((LEFT + RIGHT) / 2, 91), "log scale" if x.log else duration(low, high), "middle")
        )
    said = f"Times of {task.name}. Before: {_in_words(task.before)}. After: {_in_words(task.after)}."
    return svg.picture("distribution", (WIDTH, 96), said, parts)


def _in_words(spread: Spread) -> str:
    least, _, median, _, most = (plain(time, "s") for time in spread.quantiles)
    return f"median {median}, from {least} to {most}"


def _box(spread: Spread, x: Scale, y: float) -> Iterator[str]:
    least, lower, median, upper, most = map(x, spread.quantiles)
    whiskers = f"M{least:.1f} {y}H{lower:.1f}M{upper:.1f} {y}H{most:.1f}"
    box = f"M{lower:.1f} {y - 11}H{upper:.1f}v22H{lower:.1f}Z"
    yield svg.element("path", d=whiskers + box, fill="currentColor", fill_opacity=0.12, stroke="currentColor")
    yield svg.line([(median, y - 13), (median, y + 13)], stroke="currentColor", stroke_width=2)
    for rank, (time, _) in enumerate(_thinned(spread)):
        scatter = (rank * 0.618 % 1 - 0.5) * 15 if rank else 0  # The golden ratio keeps neighbours apart.
        yield svg.marker((x(time), y + scatter), "circle", 2, fill="currentColor", fill_opacity=0.7)


def _thinned(spread: Spread) -> Sequence[tuple[float, float | None]]:
    last = len(spread.sample) - 1
    if last < MOST_DOTS:
        return spread.sample
    return [spread.sample[round(step * last / (MOST_DOTS - 1))] for step in range(MOST_DOTS)]


def time_and_memory_chart(tasks: Sequence[Task]) -> Svg:
    """Each task moves from a hollow marker to a full one. Empty where no task has its memory."""
    measured = [(task, move) for task in tasks if (move := _move(task))]
    if not (drawn := measured[:MOST_TASKS]):
        return Svg("")
    named, others = drawn[: len(COLOURS)], drawn[len(COLOURS) :]
    points = [point for _, move in drawn for point in move]
    points += [point for task, _ in named for side in (task.before, task.after) for point in _runs(side)]
    across, up = (_ticks(min(each) / 1.02, max(each) * 1.02) for each in zip(*points, strict=True))
    x = Scale(across[0], across[-1], margin(up), 376, log=True)
    y = Scale(up[0], up[-1], 236, 26, log=True)
    parts = [svg.text((1, 13), "Peak memory (GB), log scale", font_weight="bold"), *frame(x, y, across, up)]
    parts.append(svg.muted(((x.start + x.end) / 2, 269), "Time (s), log scale", "middle"))
    for _, move in others:
        ends = [(x(time), y(memory)) for time, memory in move]
        parts += [svg.line(ends, stroke=svg.AXIS, class_="chart-axis"), _grey_dot(ends[1], ends[1])]
    for index, (task, move) in reversed(list(enumerate(named))):
        parts.append(Pen(index).group(*_cloud(task, move, index, x, y)))
    entries = [Entry(task.name, partial(_sample, Pen(index))) for index, (task, _) in enumerate(named)]
    if others:
        some = f" of {len(measured) - len(named)}" if len(measured) > MOST_TASKS else ""
        entries.append(Entry(f"{len(others)}{some} more", _grey_dot))
    key, height = legend(entries, 2, 400, 278)
    return svg.picture("time-memory", (400, height), "Time against peak memory, by task", parts + key)


def _ticks(low: float, high: float) -> list[float]:
    """Even steps where the range is too narrow to hold several of 1, 2 and 5."""
    if high > 2.5 * low:
        return log_ticks(low, high)
    step = linear_ticks(high - low)[1]
    return [step * index for index in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _move(task: Task) -> tuple[svg.XY, svg.XY] | None:
    if task.memory is None or min(task.memory.before, task.memory.after) <= 0:
        return None
    return (task.time.before, task.memory.before / 1e9), (task.time.after, task.memory.after / 1e9)


def _runs(spread: Spread) -> list[svg.XY]:
    return [(time, memory / 1e9) for time, memory in _thinned(spread) if memory]


def _cloud(task: Task, move: Sequence[svg.XY], index: int, x: Scale, y: Scale) -> Iterator[str]:
    dots = (
        Pen(index, 1.8).marker((x(time), y(memory)), hollow=spread is task.before)
        for spread in (task.before, task.after)
        for time, memory in _runs(spread)
    )
    yield svg.element("g", "".join(dots), opacity=0.55)
    start, end = ((x(time), y(memory)) for time, memory in move)
    yield svg.line([start, end], stroke="currentColor", stroke_width=1.6)
    yield Pen(index, 4.5).marker(start, hollow=True) + Pen(index, 4.5).marker(end)


def _sample(pen: Pen, start: svg.XY, end: svg.XY) -> str:
    return pen.group(pen.marker(((start[0] + end[0]) / 2, start[1])))


def _grey_dot(start: svg.XY, end: svg.XY) -> str:
    return svg.marker(((start[0] + end[0]) / 2, start[1]), "circle", 2, fill=svg.MUTED, class_="chart-muted")
