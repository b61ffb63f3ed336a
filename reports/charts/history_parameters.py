"""A benchmark's newest values against one of its parameters."""

import math
from collections.abc import Callable, Iterator, Sequence

from perfclinic.model.history import Benchmark, Series
from reports.charts import svg
from reports.charts.axes import Scale
from reports.charts.history_scales import LARGEST, ValueAxis, in_unit, quantity_of
from reports.charts.legend import Entry, legend, shortened, text_width
from reports.charts.plot import BOTTOM, COLOURS, RIGHT, TOP, WIDTH, Pen
from reports.charts.svg import Svg

Figure = Callable[[Series], float | None]
MOST_LINES = len(COLOURS)


def unquoted(param: str) -> str:
    """asv stores a parameter's repr."""
    return param[1:-1] if len(param) > 2 and param[0] == param[-1] and param[0] in "'\"" else param


def variety(benchmark: Benchmark) -> list[int]:
    """How many values each parameter takes."""
    positions = range(len(benchmark.param_names))
    return [len({one.params[at : at + 1] for one in benchmark.series}) for at in positions]


def case_names(benchmark: Benchmark, without: int | None = None) -> list[str]:
    """By the parameters that tell the cases apart."""
    varying = {at for at, count in enumerate(variety(benchmark)) if count > 1} - {without}
    return [_settings(benchmark, one, varying) for one in benchmark.series]


def common_settings(benchmark: Benchmark) -> str:
    fixed = {at for at, count in enumerate(variety(benchmark)) if count == 1}
    return _settings(benchmark, benchmark.series[0], fixed)


def _settings(benchmark: Benchmark, series: Series, positions: set[int]) -> str:
    pairs = enumerate(zip(benchmark.param_names, series.params, strict=False))
    return ", ".join(f"{name}={unquoted(param)}" for at, (name, param) in pairs if at in positions)


def newest_commit(benchmark: Benchmark) -> int | None:
    return max((one.latest_commit for one in benchmark.series if one.latest_commit is not None), default=None)


def parameter_charts(benchmark: Benchmark, along: int, chosen: int) -> list[Svg]:
    """The value and, where known, the throughputs. All are from one commit, so that they can be compared."""
    newest, names = newest_commit(benchmark), case_names(benchmark, without=along)
    named = zip(names, benchmark.series, strict=True)
    cases = [(name, one) for name, one in named if one.latest_commit == newest and len(one.params) > along]
    figures: list[tuple[str, str, Figure]] = [
        (quantity_of(benchmark.unit), benchmark.unit, lambda one: one.latest),
        ("Throughput", "bytes/s", lambda one: one.throughput),
        ("Throughput per thread", "bytes/s", lambda one: one.throughput_per_thread),
    ]
    charts = []
    for title, unit, figure in figures:
        lines: dict[str, dict[str, float]] = {names[chosen]: {}}
        for name, one in cases:
            if (value := figure(one)) is not None:
                lines.setdefault(name, {})[unquoted(one.params[along])] = value
        if drawn := [(name, line) for name, line in lines.items() if line]:
            charts.append(_chart(title, unit, benchmark.param_names[along], drawn))
    return charts


def _chart(title: str, unit: str, parameter: str, every: list[tuple[str, dict[str, float]]]) -> Svg:
    lines = every[:MOST_LINES]
    y = ValueAxis([value for _, line in lines for value in line.values()], unit, BOTTOM, TOP)
    x = _Across(list(dict.fromkeys(param for _, line in lines for param in line)), y.left)
    caption = shortened(parameter, 220) + (", log scale" if x.log else "")
    parts = [
        svg.text((1, 13), y.title(title, WIDTH - 30), font_weight="bold"),
        *y.grid(RIGHT),
        *x.labels(),
        svg.muted(((y.left + RIGHT) / 2, BOTTOM + 33), caption, "middle"),
    ]
    for index, (_, line) in reversed(list(enumerate(lines))):
        aside = 0 if x.numeric else (index - (len(lines) - 1) / 2) * min(9, x.room / 8)
        pen, places = Pen(index), sorted((x.places[param] + aside, y(value)) for param, value in line.items())
        parts.append(pen.group(pen.line(places) if x.numeric else "", *map(pen.marker, places)))
    entries = [_entry(name, Pen(index)) for index, (name, _) in enumerate(lines) if name]
    if more := len(every) - len(lines):
        entries.append(Entry(f"and {more} more, not drawn", lambda start, end: ""))
    key, height = legend(entries, 2, WIDTH, BOTTOM + 42)
    first = list(lines[0][1].items())
    course = " and ".join(f"{in_unit(value, unit)} at {param}" for param, value in first[:1] + first[1:][-1:])
    return svg.picture("parameters", (WIDTH, height), f"{title} against {parameter}: {course}.", parts + key)


class _Across:
    """Numbers lie on a scale and are joined by lines. Names lie side by side."""

    def __init__(self, params: Sequence[str], left: float) -> None:
        numbers = {param: value for param in params if (value := _number(param)) is not None}
        self.numeric, self.log = len(numbers) == len(params), False
        self.room = (RIGHT - left) / len(params)
        self.places = {param: left + (index + 0.5) * self.room for index, param in enumerate(params)}
        if self.numeric:
            low, high = min(numbers.values()), max(numbers.values())
            self.log = low > 0 and high >= 8 * low
            scale = Scale(low, high, left + 14, RIGHT - 14, self.log)
            self.places = {param: scale(value) for param, value in numbers.items()}

    def labels(self) -> Iterator[str]:
        free = 0.0
        for param, x in sorted(self.places.items(), key=lambda pair: pair[1]):
            yield svg.line([(x, BOTTOM), (x, BOTTOM + 4)], stroke=svg.AXIS, class_="chart-axis")
            words = shortened(param, 100 if self.numeric else max(self.room - 8, 56))
            half = text_width(words) / 2
            middle = min(max(x, half), WIDTH - half)
            if middle - half >= free:
                free = middle + half + 6
                yield svg.muted((middle, BOTTOM + 17), words, "middle")


def _number(param: str) -> float | None:
    try:
        value = float(param)
    except ValueError:
        return None
    return value if math.isfinite(value) and abs(value) < LARGEST else None


def _entry(name: str, pen: Pen) -> Entry:
    return Entry(name, lambda start, end: pen.group(pen.marker((end[0] - 6, end[1]))))
