"""The frame that both scaling charts share, and how a series is drawn in it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from perfclinic.model.result import Point, Series
from reports.charts import svg
from reports.charts.axes import Scale, count_ticks, label
from reports.charts.legend import Entry, text_width

WIDTH, RIGHT, TOP, BOTTOM = 360, 352, 26, 196
COLOURS = (svg.ACCENT, "#b4531a", "#7b3f9e", "#0f7b7b", "#a8326e", "#5c6b1f")
MOST_NAMED = 10  # A longer legend would dwarf the chart; the tables name every series.
MOST_DRAWN, MOST_POINTS = 24, 240  # Series, and their points in all: more would only blot the chart.
DASHES = ("", "7 3", "2 3", "8 3 2 3")


@dataclass(frozen=True)
class Pen:
    """Series differ in marker and dashes as well as colour."""

    index: int
    radius: float = 3.4

    def group(self, *parts: str) -> str:
        index = self.index % len(COLOURS)
        return svg.element("g", "".join(parts), color=COLOURS[index], class_=f"chart-series-{index}")

    def line(self, points: Sequence[svg.XY]) -> str:
        dashes = DASHES[self.index % len(DASHES)]
        return svg.line(
            points, stroke="currentColor", stroke_width=1.6, stroke_linejoin="round", stroke_dasharray=dashes
        )

    def sample(self, *ends: svg.XY) -> str:
        return self.group(self.line(ends))

    def marker(self, at: svg.XY, hollow: bool = False) -> str:
        shape = list(svg.SHAPES)[self.index % len(svg.SHAPES)]
        if hollow:
            return svg.marker(
                at, shape, self.radius, fill=svg.PAPER, stroke="currentColor", class_="chart-hollow"
            )
        return svg.marker(at, shape, self.radius, fill="currentColor")

    def entry(self, name: str) -> Entry:
        return _entry(name, self, lambda pen, at: pen.marker(at), with_line=True)

    def ring(self, at: svg.XY) -> str:
        return svg.marker(at, "circle", 7, fill="none", stroke="currentColor", class_="chart-jump")

    def spread(self, x: float, top: float, bottom: float) -> str:
        data = f"M{x - 5:.1f} {top:.1f}h10m-5 0V{bottom:.1f}m-5 0h10"
        return svg.element("path", d=data, fill="none", stroke="currentColor", class_="chart-spread")


class Plot:
    """Counts along the bottom, and a value that follows from each runtime up the side."""

    def __init__(self, series: Sequence[Series], ticks: Sequence[float], log: bool) -> None:
        self.series = sorted(series, key=lambda one: not one.scored)
        self.drawn = self.series[:MOST_DRAWN]
        self.points = [point for one in series for point in one.points]
        self.counts = sorted({point.count for point in self.points})
        self.ticks = ticks
        self.left = max(text_width(label(tick)) for tick in ticks) + 10
        low, high = self.counts[0], self.counts[-1]
        self.x = Scale(low, high, self.left + 12, RIGHT - 12, log=log or high >= 8 * low)
        self.y = Scale(ticks[0], ticks[-1], BOTTOM, TOP, log)

    def frame(self, quantity: str) -> Iterator[str]:
        yield svg.text((1, 13), quantity + (", log scale" if self.y.log else ""), font_weight="bold")
        for tick in self.ticks:
            yield svg.line(self.across(tick), stroke=svg.GRID, stroke_width=0.8, class_="chart-grid")
            yield svg.muted((self.left - 6, self.y(tick) + 4), label(tick), "end")
        places = {round(self.x(count) / 2): self.x(count) for count in self.counts}.values()
        marks = "".join(f"M{x:.1f} {BOTTOM}v4" for x in places)
        data = svg.path_data(self.across(self.ticks[0])) + marks
        yield svg.element("path", d=data, fill="none", stroke=svg.AXIS, class_="chart-axis")
        for count in count_ticks(self.counts, self.x):
            yield svg.muted((self.x(count), BOTTOM + 17), str(count), "middle")
        unit = f"{self.series[0].unit.capitalize()}s" + (", log scale" if self.x.log else "")
        yield svg.muted(((self.left + RIGHT) / 2, BOTTOM + 33), unit, "middle")

    def across(self, value: float) -> list[svg.XY]:
        return [(self.left, self.y(value)), (RIGHT, self.y(value))]

    def thinned(self, points: Sequence[Point], value: Callable[[Point], float], most: int) -> list[Point]:
        """Of too many, the ends and each strip's lowest and highest, so that no dip or spike is lost."""
        if len(points) <= most:
            return list(points)
        width, kept = 2 * WIDTH / most, {0, len(points) - 1}
        for _, strip in groupby(range(len(points)), lambda n: self.x(points[n].count) // width):
            ranked = sorted(strip, key=lambda n: value(points[n]))
            kept |= {ranked[0], ranked[-1]}
        return [points[n] for n in sorted(kept)]

    def curves(self, value: Callable[[Point, float], float]) -> Iterator[str]:
        """`value` turns one of a point's runtimes into what is plotted. The scored series lies on top."""
        for index, series in reversed(list(enumerate(self.drawn))):
            most = MOST_POINTS if index == 0 else max(24, MOST_POINTS // len(self.drawn))
            points = self.thinned(series.points, lambda point: value(point, point.time), most)
            pen = Pen(index, 3.4 if len(series.points) <= 24 else 2)
            places = [(self.x(point.count), self.y(value(point, point.time))) for point in points]
            parts = [pen.line(places)]
            for point, at in zip(points, places, strict=True):
                if len(point.times) > 1:
                    heights = [self.y(value(point, time)) for time in point.times]
                    parts.append(pen.spread(at[0], min(heights), max(heights)))
                parts += [pen.marker(at, hollow=not point.counts), pen.ring(at) if point.jump else ""]
            yield pen.group(*parts)

    def entries(self) -> Iterator[Entry]:
        several = len(self.series) > 1
        for index, series in enumerate(self.series[:MOST_NAMED]):
            name = series.name + (" (scored)" if series.scored else "") if several else "Measured"
            yield Pen(index).entry(name)
        if unnamed := len(self.series[MOST_NAMED:]):
            hidden = len(self.series) - len(self.drawn)
            words = f"and {unnamed} more series" + (f", {hidden} of them not drawn" if hidden else "")
            yield Entry(words, lambda start, end: "")
        if any(len(point.times) > 1 for point in self.points):
            yield _entry("Range of repeats", Pen(0), lambda pen, at: pen.spread(at[0], at[1] - 5, at[1] + 5))
        if any(point.jump for point in self.points):
            yield _entry("Problem enlarged", Pen(0), lambda pen, at: pen.marker(at) + pen.ring(at))
        if not all(point.counts for point in self.points):
            yield _entry("Smaller size, not scored", Pen(0), lambda pen, at: pen.marker(at, hollow=True))


def _entry(name: str, pen: Pen, symbol: Callable[[Pen, svg.XY], str], with_line: bool = False) -> Entry:
    def draw(start: svg.XY, end: svg.XY) -> str:
        middle = ((start[0] + end[0]) / 2, start[1])
        return pen.group(pen.line([start, end]) if with_line else "", symbol(pen, middle))

    return Entry(name, draw)
