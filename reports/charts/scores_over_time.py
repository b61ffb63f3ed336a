"""A code's scores from one assessment to the next."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from perfclinic.model.result import Result
from perfclinic.model.verdicts import RUBRICS
from perfclinic.studies.reassessment.scores import score_changes
from reports.charts import svg
from reports.charts.axes import Scale, linear_ticks
from reports.charts.frame import grid_line
from reports.charts.legend import legend, shortened
from reports.charts.plot import BOTTOM, RIGHT, TOP, WIDTH, Pen
from reports.charts.svg import Svg

LEFT, MOST_LABELS = 32, 4


def scores_over_time(results: Sequence[tuple[str, Result]]) -> Svg:
    """Labelled results, oldest first. A line breaks where a score is missing or means something else."""
    scores = {name: [result.rubrics[name].score for _, result in results] for name in RUBRICS}
    if not (known := [score for row in scores.values() for score in row if score is not None]):
        return Svg("")
    ticks = linear_ticks(max(1, *known))
    x, y = Scale(0, len(results) - 1, LEFT + 34, RIGHT - 34), Scale(0, ticks[-1], BOTTOM, TOP)
    steps = [score_changes(old, new) for (_, old), (_, new) in pairwise(results)]
    parts, entries = list(_frame([label for label, _ in results], ticks, x, y)), []
    for index, (name, row) in enumerate(scores.items()):
        pen, places = Pen(index), {i: (x(i), y(score)) for i, score in enumerate(row) if score is not None}
        joined = (i for i, step in enumerate(steps) if step[index].change is not None)
        lines = (pen.line([places[i], places[i + 1]]) for i in joined)
        parts.append(pen.group(*lines, *map(pen.marker, places.values())))
        entries += [pen.entry(RUBRICS[name])] if places else []
    key, height = legend(entries, 2, WIDTH, BOTTOM + 28)
    name = "The score of each rubric, by assessment. The table gives the figures."
    return svg.picture("scores", (WIDTH, height), name, [*parts, *key])


def _frame(labels: Sequence[str], ticks: Sequence[float], x: Scale, y: Scale) -> Iterator[str]:
    yield svg.text((1, 13), "Score", font_weight="bold")
    for tick in ticks:
        yield grid_line((LEFT, y(tick)), (RIGHT, y(tick)))
        yield svg.muted((LEFT - 6, y(tick) + 4), f"{tick:g}", "end")
    marks = "".join(f"M{x(i):.1f} {BOTTOM}v4" for i in range(len(labels)))
    yield svg.element("path", d=marks, fill="none", stroke=svg.AXIS, class_="chart-axis")
    stride = -(-len(labels) // MOST_LABELS)
    for i in range(len(labels) - 1, -1, -stride):
        yield svg.muted((x(i), BOTTOM + 17), shortened(labels[i], 64), "middle")
