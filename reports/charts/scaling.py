"""Efficiency and runtime against cores or nodes. Both are empty for a rubric without runs."""

from collections.abc import Iterable, Iterator, Sequence

from perfclinic.model.formatting import counted, percent
from perfclinic.model.method import Method
from perfclinic.model.result import Point, Rubric, Series
from perfclinic.model.verdicts import Verdict
from reports.charts import svg
from reports.charts.axes import linear_ticks, log_ticks
from reports.charts.legend import Entry, legend
from reports.charts.plot import BOTTOM, MOST_POINTS, WIDTH, Plot
from reports.charts.svg import Svg


def efficiency_chart(rubric: Rubric, method: Method) -> Svg:
    if not (series := [one for one in rubric.series if one.points]):
        return Svg("")
    highest = max(_efficiency(point, min(_times(point))) for one in series for point in one.points)
    plot = Plot(series, linear_ticks(max(1, highest)), log=False)
    high, low = method.efficiency_high, method.efficiency_low
    parts = [
        *plot.frame("Parallel efficiency (1 is ideal)"),
        _ideal(plot.across(1)),
        svg.threshold(plot.across(high), Verdict.GOOD),
        svg.threshold(plot.across(low), Verdict.POTENTIAL_FLAW),
        *plot.curves(_efficiency),
    ]
    thresholds = [
        Entry(f"{percent(high)} efficient", lambda *ends: svg.threshold(ends, Verdict.GOOD)),
        Entry(f"{percent(low)} efficient", lambda *ends: svg.threshold(ends, Verdict.POTENTIAL_FLAW)),
    ]
    ends = [(point.efficiency_term.text, point.count) for point in _ends(plot.series[0])]
    return _chart("efficiency", rubric, plot, parts, ends, thresholds)


def runtime_chart(rubric: Rubric) -> Svg:
    if not (series := [one for one in rubric.series if one.points]):
        return Svg("")
    points = [point for one in series for point in one.points]
    times = [time for point in points for time in (*_times(point), point.time * point.efficiency)]
    log = max(times) > 3 * min(times)
    plot = Plot(series, log_ticks(min(times), max(times)) if log else linear_ticks(max(times)), log)
    # One workload's series of cores share a baseline, and so an ideal. Any other series has its own.
    lead = plot.series[0]
    shared = sorted((p for one in series if not one.is_aside for p in one.points), key=lambda p: p.count)
    ideals = [
        shared if lead.unit == "core" else lead.points,
        *(one.points for one in plot.drawn if one.is_aside),
    ]
    parts = [
        *plot.frame("Runtime in seconds"),
        *(_ideal(_along(plot, each)) for each in ideals if each),
        *plot.curves(lambda point, time: time),
    ]
    return _chart("runtime", rubric, plot, parts, [(p.time_term.text, p.count) for p in _ends(lead)])


def _along(plot: Plot, points: Sequence[Point]) -> Iterator[svg.XY]:
    for point in plot.thinned(points, lambda point: point.time * point.efficiency, MOST_POINTS):
        yield plot.x(point.count), plot.y(point.time * point.efficiency)


def _times(point: Point) -> tuple[float, ...]:
    return (point.time, *point.times)


def _efficiency(point: Point, time: float) -> float:
    return point.efficiency * point.time / time


def _ends(series: Series) -> Sequence[Point]:
    return series.points[:1] + series.points[1:][-1:]


def _ideal(points: Iterable[svg.XY]) -> str:
    return svg.line(points, stroke=svg.AXIS, stroke_width=1.2, class_="chart-ideal")


def _chart(
    kind: str,
    rubric: Rubric,
    plot: Plot,
    parts: list[str],
    ends: list[tuple[str, int]],
    extra: Iterable[Entry] = (),
) -> Svg:
    entries = [*plot.entries(), Entry("Ideal", lambda *ends: _ideal(ends)), *extra]
    key, height = legend(entries, 2, WIDTH, BOTTOM + 42)
    lead = plot.series[0]
    course = " and ".join(f"{value} on {counted(count, lead.unit)}" for value, count in ends)
    which = f", {lead.name} (one of {len(plot.series)} series)" if len(plot.series) > 1 else ""
    name = f"{rubric.title} {kind} against {lead.unit}s{which}: {course}."
    return svg.picture(kind, (WIDTH, height), name, [*parts, *key])
