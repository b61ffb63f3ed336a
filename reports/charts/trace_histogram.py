"""How many calls took how long, or how many messages had which size."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from reports.charts import svg
from reports.charts.axes import Scale, linear_ticks, log_ticks
from reports.charts.frame import frame, margin
from reports.charts.legend import text_width
from reports.charts.plot import Pen
from reports.charts.svg import Svg

WIDTH, RIGHT, TOP, BOTTOM = 360, 340, 28, 170
THINNEST, LOWEST = 2.5, 1.5  # A single slow call among millions must still show.
EMPTY = 26  # Room for a bar of zeros, which a log scale has no place for.


class Bar(NamedTuple):
    low: float
    high: float
    amount: float


def histogram_chart(bars: Sequence[Bar], title: str, across: str, written: Callable[[float], str]) -> Svg:
    y_ticks = linear_ticks(max(4, *(bar.amount for bar in bars)))
    y, left = Scale(0, y_ticks[-1], BOTTOM, TOP), margin(y_ticks)
    placed = [bar for bar in bars if bar.low > 0] or [Bar(bars[0].high, 10 * bars[0].high, 0)]
    zeros = sum(bar.amount for bar in bars if bar.low <= 0)
    ticks = log_ticks(placed[0].low, placed[-1].high)
    x = Scale(ticks[0], ticks[-1], left + 10 + (EMPTY + 10 if zeros else 0), RIGHT, log=True)
    spans = [(x(bar.low), x(bar.high), bar.amount) for bar in placed if bar.amount]
    powers_first = sorted(ticks, key=lambda tick: not f"{tick:e}".startswith("1"))
    labels = [(x(tick), written(tick)) for tick in powers_first]
    if zeros:
        spans.append((left + 4, left + 14, zeros))
        labels.insert(0, (left + 9, "0"))
    data = "".join(_bar(start, end, y(amount)) for start, end, amount in spans)
    parts = [
        svg.text((1, 13), title, font_weight="bold"),
        *frame(Scale(0, 1, left, RIGHT), y, [], y_ticks),
        Pen(0).group(svg.element("path", d=data, fill="currentColor")),
        *_labelled(labels),
        svg.muted(((left + RIGHT) / 2, BOTTOM + 33), f"{across}, log scale", "middle"),
    ]
    tallest = max(bars, key=lambda bar: bar.amount)
    name = f"{title}. The tallest bar lies between {written(tallest.low)} and {written(tallest.high)}."
    return svg.picture("histogram", (WIDTH, BOTTOM + 40), name, parts)


def _bar(start: float, end: float, top: float) -> str:
    width = max(THINNEST, end - start - 0.5)
    return f"M{start:.1f} {BOTTOM}V{min(top, BOTTOM - LOWEST):.1f}h{width:.1f}V{BOTTOM}Z"


def _labelled(ticks: Sequence[tuple[float, str]]) -> Iterator[str]:
    marks = "".join(f"M{x:.1f} {BOTTOM}v4" for x, _ in ticks)
    yield svg.element("path", d=marks, stroke=svg.AXIS, class_="chart-axis")
    taken: list[tuple[float, float]] = []
    for x, words in ticks:
        half = text_width(words) / 2
        if x + half <= WIDTH + 4 and all(abs(x - other) > half + room + 4 for other, room in taken):
            taken.append((x, half))
            yield svg.muted((x, BOTTOM + 17), words, "middle")
