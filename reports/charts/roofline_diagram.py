"""The roofline: what each machine allows at an arithmetic intensity, and where the code lies.

Roofs carry a letter and the code's points a number, which the key spells out: names are too long to stand
in the plot, and roofs of similar machines lie close together.
"""

import math
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from perfclinic.model.formatting import number, quantity
from perfclinic.model.porting import Porting, Roof, RooflinePoint
from reports.charts import svg
from reports.charts.axes import Scale
from reports.charts.frame import frame, grid_line, margin
from reports.charts.legend import Entry, legend, shortened, text_width
from reports.charts.plot import Pen
from reports.charts.svg import Svg

WIDTH, RIGHT, TOP, BOTTOM = 400, 372, 28, 232
GIGA = 1e9
LETTER = 13  # The height that a roof's letter needs.
MOST_ROOFS, MOST_POINTS = 10, 9


def roofline_chart(porting: Porting) -> Svg:
    """Empty without a roof."""
    distinct = _distinct(porting.roofs)
    left_out = len(distinct[MOST_ROOFS:]) + len(porting.points[MOST_POINTS:])
    roofs = sorted(distinct[:MOST_ROOFS], key=lambda roof: -roof.peak)
    points = porting.points[:MOST_POINTS]
    if not roofs:
        return Svg("")
    intensities = [roof.ridge for roof in roofs] + [point.intensity for point in points]
    x_ticks = _decades(min(intensities) / 2.5, max(intensities) * 2.5)
    rates = [rate for roof in roofs for rate in (roof.peak, _allowed(roof, x_ticks[0]))]
    rates += [point.rate for point in points] + [
        roof.scalar_peak for roof in roofs if roof.scalar_peak and roof.assessed
    ]
    y_ticks = _decades(min(rates) / GIGA / 1.3, max(rates) / GIGA * 1.1)
    x = Scale(x_ticks[0], x_ticks[-1], margin(y_ticks), RIGHT, log=True)
    y = Scale(y_ticks[0], y_ticks[-1], BOTTOM, TOP, log=True)
    more = [Entry(f"and {left_out} more, not drawn", lambda *ends: "")] * bool(left_out)
    key, height = legend([*_roof_entries(roofs), *_point_entries(points), *more], 2, WIDTH, BOTTOM + 42)
    parts = [
        svg.text((1, 13), "GFLOP/s, log scale", font_weight="bold"),
        svg.muted((RIGHT, 13), f"{porting.precision} precision" if porting.precision else "", "end"),
        *(grid_line((x(tick), TOP), (x(tick), BOTTOM)) for tick in x_ticks),
        *frame(x, y, x_ticks, y_ticks),
        svg.muted(
            ((x.start + RIGHT) / 2, BOTTOM + 33), "FLOP per byte of memory traffic, log scale", "middle"
        ),
        *_roofs(roofs, x, y),
        *_points(points, x, y),
        *key,
    ]
    said = [f"{roof.name}: {_limits(roof)}." for roof in roofs] + [f"{m.name}: {_place(m)}." for m in points]
    return svg.picture("roofline", (WIDTH, height), " ".join(["Roofline.", *said]), parts)


def _distinct(roofs: Sequence[Roof]) -> list[Roof]:
    """The assessed hardware first. A run that filled its node has the node's roof, which is drawn once."""
    assessed = {(roof.peak, roof.bandwidth): roof for roof in roofs if roof.assessed}
    return [*assessed.values(), *(roof for roof in roofs if not roof.assessed)]


def _decades(low: float, high: float) -> list[float]:
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    stride = math.ceil((last - first) / 9)
    return [10.0**power for power in range(first, last + stride, stride)]


def _roofs(roofs: Sequence[Roof], x: Scale, y: Scale) -> Iterator[str]:
    levels = [y(roof.peak / GIGA) for roof in roofs]
    for index, (roof, level, place) in enumerate(zip(roofs, levels, _apart(levels), strict=True)):
        pen = Pen(index)
        corners = [(x(at), y(_allowed(roof, at) / GIGA)) for at in (x.low, roof.ridge, x.high)]
        leader = svg.line([(RIGHT + 2, level), (RIGHT + 12, place)], stroke="currentColor", stroke_width=0.6)
        yield pen.group(pen.line(corners), leader)
        if roof.assessed and roof.scalar_peak:
            start = max(roof.scalar_peak / roof.bandwidth, x.low)
            yield _scalar_ceiling(*((x(at), y(roof.scalar_peak / GIGA)) for at in (start, x.high)))
        yield svg.text((RIGHT + 15, place + 4), ascii_uppercase[index], font_weight="bold", data_roof=index)


def _apart(levels: Sequence[float]) -> list[float]:
    """From the top down, each as near its level as the others and the axis allow."""
    places: list[float] = []
    for index, level in enumerate(levels):
        lowest = BOTTOM - LETTER * (len(levels) - 1 - index)
        places.append(min(max(level, places[-1] + LETTER) if places else level, lowest))
    return places


def _points(points: Sequence[RooflinePoint], x: Scale, y: Scale) -> Iterator[str]:
    places = [(x(point.intensity), y(point.rate / GIGA)) for point in points]
    taken = list(places)
    for index, at in enumerate(places, start=1):
        yield _dot(at, data_point=index)
        if len(points) > 1:
            taken.append(beside := _free_place(at, taken))
            yield svg.text((beside[0], beside[1] + 4), str(index), "middle", font_weight="bold")


def _free_place(at: svg.XY, taken: Sequence[svg.XY]) -> svg.XY:
    around = [
        (at[0] + distance * math.cos(step * math.tau / 8), at[1] + distance * math.sin(step * math.tau / 8))
        for distance in (12, 24, 36)
        for step in (1, 0, 2, 3, 4, 5, 6, 7)
    ]
    free = (place for place in around if all(math.dist(place, other) >= 11.5 for other in taken))
    return next((place for place in free if place[1] < BOTTOM - 5), around[0])


def _dot(at: svg.XY, **attributes: float) -> str:
    return svg.marker(at, "circle", 4.2, fill=svg.INK, class_="chart-text", **attributes)


def _allowed(roof: Roof, intensity: float) -> float:
    return min(roof.peak, roof.bandwidth * intensity)


def _scalar_ceiling(*ends: svg.XY) -> str:
    return svg.line(ends, stroke=svg.AXIS, stroke_dasharray="1.5 2.5", class_="chart-ideal")


def _roof_entries(roofs: Sequence[Roof]) -> Iterator[Entry]:
    for index, roof in enumerate(roofs):
        yield Entry(_fitted(f"{ascii_uppercase[index]}: {roof.name}", _limits(roof)), Pen(index).sample)
        if roof.assessed and roof.scalar_peak:
            peak = quantity(roof.scalar_peak, "FLOP/s", 3)
            yield Entry(f"{ascii_uppercase[index]} without vector instructions ({peak})", _scalar_ceiling)


def _point_entries(points: Sequence[RooflinePoint]) -> Iterator[Entry]:
    for index, point in enumerate(points, start=1):
        words = _fitted(f"{index}: {point.name}" if len(points) > 1 else point.name, _place(point))
        yield Entry(words, _dot_sample)


def _dot_sample(start: svg.XY, end: svg.XY) -> str:
    return _dot(((start[0] + end[0]) / 2, start[1]))


def _fitted(name: str, figures: str) -> str:
    """The name is cut, never the figures."""
    return f"{shortened(name, WIDTH - 45 - text_width(figures))} ({figures})"


def _limits(roof: Roof) -> str:
    return f"{quantity(roof.peak, 'FLOP/s', 3)}, {quantity(roof.bandwidth, 'B/s', 3)}"


def _place(point: RooflinePoint) -> str:
    return f"{number(point.intensity, 3)} FLOP/B, {quantity(point.rate, 'FLOP/s', 3)}"
