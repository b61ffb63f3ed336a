"""A forest plot, drawn a row at a time on one scale, so that a table can hold any number of tasks."""

import math
from collections.abc import Sequence

from perfclinic.model.formatting import number
from perfclinic.model.verdicts import Verdict
from perfclinic.studies.comparison.result import Change
from reports.charts import svg
from reports.charts.axes import Scale
from reports.charts.legend import text_width
from reports.charts.spider_diagram import paint
from reports.charts.svg import Svg

WIDTH, LEFT, RIGHT, HEIGHT = 320, 22, 298, 30
MIDDLE = HEIGHT / 2
# The verdict whose colour it takes, and its marker.
LOOKS = {
    "faster": (Verdict.GOOD, "wedge"),
    "slower": (Verdict.SERIOUS_FLAW, "triangle"),
    "no_change": (Verdict.NOT_ASSESSED, "circle"),
    "inconclusive": (Verdict.POTENTIAL_FLAW, "diamond"),
}
# Changes worth a tick, the roundest first.
TICKS = (
    0,
    9,
    -0.9,
    1,
    -0.5,
    99,
    -0.99,
    4,
    -0.75,
    0.5,
    0.2,
    -0.2,
    0.1,
    -0.1,
    -0.3,
    -0.4,
    0.05,
    -0.05,
    0.02,
    -0.02,
)


def signed(change: float) -> str:
    """A change in per cent."""
    size = round(abs(100 * change), 2)
    return f"{'−' if change < 0 else '+'}{number(size, 3)}%" if size else "0%"


class Forest:
    """The scale is of after ÷ before and logarithmic, so that halving and doubling are equally far."""

    def __init__(self, changes: Sequence[Change], tolerance: float) -> None:
        self.tolerance = tolerance
        points = [_log(value) for value in (-tolerance, tolerance, *(each.change for each in changes))]
        ends = [_log(end) for each in changes for end in each.interval or ()]
        # One very wide interval is cut short, rather than squeezing all the others.
        reach = max(0.2, max(points) - min(points))
        low = max(min(points + ends), min(points) - reach)
        high = min(max(points + ends), max(points) + reach)
        room = max(0.012, (high - low) * 0.06)
        self._scale = Scale(low - room, high + room, LEFT, RIGHT)
        self._ticks: list[float] = []
        for tick in TICKS:
            if LEFT < self.x(tick) < RIGHT and all(self._apart(tick, other) for other in self._ticks):
                self._ticks.append(tick)

    def x(self, change: float) -> float:
        return min(RIGHT, max(LEFT, self._scale(_log(change))))

    def axis(self) -> Svg:
        parts = [svg.muted((self.x(tick), 13), signed(tick), "middle") for tick in self._ticks]
        return svg.picture("forest", (WIDTH, 18), "Change in time, on a log scale", parts)

    def row(self, change: Change) -> Svg:
        verdict, shape = LOOKS[change.verdict]
        start, end = self.x(-self.tolerance), self.x(self.tolerance)
        band = {"x": start, "y": 0, "width": end - start, "height": HEIGHT, "fill_opacity": 0.16}
        parts = [svg.element("rect", fill=svg.ACCENT, class_="chart-area", **band)]
        for tick in self._ticks:
            colour, kind = (svg.GRID, "chart-grid") if tick else (svg.AXIS, "chart-axis")
            parts.append(svg.line([(self.x(tick), 0), (self.x(tick), HEIGHT)], stroke=colour, class_=kind))
        said = "no interval"
        if change.interval:
            parts.append(svg.element("path", d=self._bar(*change.interval), **paint(verdict)))
            said = "95% interval " + " to ".join(map(signed, change.interval))
        parts.append(svg.marker((self.x(change.change), MIDDLE), shape, 5, **paint(verdict)))
        return svg.picture("forest", (WIDTH, HEIGHT), f"{signed(change.change)}, {said}", parts)

    def _bar(self, low: float, high: float) -> str:
        """An end that lies beyond the scale gets an arrowhead."""
        start, end = self.x(low), self.x(high)
        data = f"M{start:.1f} {MIDDLE - 1.2}H{end:.1f}v2.4H{start:.1f}Z"
        data += f"M{LEFT} {MIDDLE - 4}v8l-8 -4Z" if start == LEFT else ""
        return data + (f"M{RIGHT} {MIDDLE - 4}v8l8 -4Z" if end == RIGHT else "")

    def _apart(self, tick: float, other: float) -> bool:
        return abs(self.x(tick) - self.x(other)) >= text_width(signed(tick) + signed(other)) / 2 + 6


def _log(change: float) -> float:
    return math.log(max(1 + change, 1e-9))
