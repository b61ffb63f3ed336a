"""Two assessments in one chart: the later one solid and blue, the earlier one dashed and orange."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from perfclinic.model.method import Method
from perfclinic.model.result import Rubric, Series
from perfclinic.studies.reassessment.scores import ScoreChange, compared_series
from reports.charts import spider_diagram, svg
from reports.charts.axes import linear_ticks, log_ticks
from reports.charts.legend import legend
from reports.charts.plot import BOTTOM, WIDTH, Pen, Plot
from reports.charts.scaling import efficiency_chart
from reports.charts.svg import Svg

AFTER, BEFORE = Pen(0, 4), Pen(1, 5.5)  # The larger marker shows behind the other where they meet.


def spider_overlay(scores: Sequence[ScoreChange]) -> Svg:
    after = [score.after for score in scores]
    # A score of something else has no place on the spoke.
    before = [None if score.obstacle else score.before.score for score in scores]
    entries = [BEFORE.entry("Before"), AFTER.entry("After"), *spider_diagram.threshold_entries(after)]
    key, height = legend(entries, 30, spider_diagram.WIDTH - 130, 293)
    parts = [*spider_diagram.web(after), _outline(BEFORE, before), _outline(AFTER, [r.score for r in after])]
    name = "Spider diagram of both assessments. " + " ".join(
        f"{s.after.title}: {_course(s)}." for s in scores
    )
    return svg.picture("spider", (spider_diagram.WIDTH, height), name, [*parts, *_labels(scores), *key])


def _outline(pen: Pen, scores: Sequence[float | None]) -> str:
    """Only neighbours that both have a score are joined, so a gap never reads as a zero."""
    places = {i: spider_diagram.place_on(i, score) for i, score in enumerate(scores) if score is not None}
    lines = (pen.line([at, places[(i + 1) % 5]]) for i, at in places.items() if (i + 1) % 5 in places)
    return pen.group(*lines, *map(pen.marker, places.values()))


def _course(score: ScoreChange) -> str:
    if score.obstacle:
        return "not comparable"
    if score.before.score is None and score.after.score is None:
        return "no scores"
    return f"{score.before.score_text or 'none'} → {score.after.score_text or 'none'}"


def _labels(scores: Sequence[ScoreChange]) -> Iterator[str]:
    for spoke, (score, (x, y)) in enumerate(zip(scores, spider_diagram.LABELS, strict=True)):
        y -= 6 * (spoke not in (2, 3))  # Clear of a marker on the rim.
        yield svg.text((x, y), score.after.title, "middle", font_size=13, font_weight="bold")
        yield svg.muted((x, y + 15), _course(score), "middle")


def _both(before: Rubric, after: Rubric) -> tuple[Series, ...]:
    sides = {"After": compared_series(after), "Before": compared_series(before)}
    return tuple(replace(series, name=name, scored=False) for name, series in sides.items() if series)


def efficiency_overlay(before: Rubric, after: Rubric, method: Method) -> Svg:
    return efficiency_chart(replace(after, series=_both(before, after)), method)


def runtime_overlay(before: Rubric, after: Rubric) -> Svg:
    series = _both(before, after)
    times = [time for one in series for point in one.points for time in (point.time, *point.times)]
    log = max(times) > 3 * min(times)
    plot = Plot(series, log_ticks(min(times), max(times)) if log else linear_ticks(max(times)), log)
    key, height = legend(plot.entries(), 2, WIDTH, BOTTOM + 42)
    parts = [*plot.frame("Runtime in seconds"), *plot.curves(lambda point, time: time), *key]
    name = f"{after.title} runtime against {series[0].unit}s, before and after."
    return svg.picture("runtime", (WIDTH, height), name, parts)
