"""The summary picture: a spoke for each rubric, and the two thresholds as rings."""

import math
from collections.abc import Iterator, Sequence

from django.utils.safestring import SafeString

from perfclinic.model.formatting import number
from perfclinic.model.result import Result, Rubric
from perfclinic.model.verdicts import Verdict
from reports.charts import svg
from reports.charts.legend import Entry, legend

WIDTH, CENTRE, RADIUS = 390, (195, 158), 104
HUB = 12  # Zero lies on a small ring, so that low scores do not hide one another.
LABELS = ((195, 30), (338, 96), (282, 266), (108, 266), (52, 96))  # Where each spoke's name stands.
MARKERS = {Verdict.GOOD: "circle", Verdict.POTENTIAL_FLAW: "triangle", Verdict.SERIOUS_FLAW: "square"}


def spider(result: Result) -> SafeString:
    rubrics = result.ordered_rubrics
    overridden_below = any(rubric.override for rubric in rubrics[2:4])
    key, height = legend(threshold_entries(rubrics), 30, WIDTH, 307 if overridden_below else 293)
    parts = [*web(rubrics), *_outline(rubrics), *_markers(rubrics), *_labels(rubrics), *key]
    name = "Spider diagram of the five rubrics. " + " ".join(map(_in_words, rubrics))
    return svg.picture("spider", (WIDTH, height), name, parts)


def place_on(spoke: int, score: float) -> svg.XY:
    distance = HUB + (RADIUS - HUB) * min(max(score, 0), 1)
    angle = spoke * math.tau / 5
    return CENTRE[0] + distance * math.sin(angle), CENTRE[1] - distance * math.cos(angle)


def _ring(scores: Sequence[float]) -> list[svg.XY]:
    return [place_on(spoke, score) for spoke, score in enumerate(scores)]


def web(rubrics: Sequence[Rubric]) -> Iterator[str]:
    rim, hub = _ring([1] * 5), _ring([0] * 5)
    good, fair = _ring([r.good for r in rubrics]), _ring([r.potential_flaw for r in rubrics])
    for verdict, outer, inner in ((Verdict.GOOD, rim, good), (Verdict.POTENTIAL_FLAW, good, fair)):
        yield svg.element(
            "path",
            d=svg.path_data(outer, closed=True) + svg.path_data(reversed(inner), closed=True),
            fill=svg.VERDICT_COLOURS[verdict],
            fill_opacity=0.1,
            class_=f"chart-{verdict}",
        )
        yield svg.threshold(inner, verdict, closed=True)
    for ring in (rim, hub):
        yield svg.line(ring, closed=True, stroke=svg.AXIS, stroke_width=0.8, class_="chart-axis")
    for rubric, *ends in zip(rubrics, hub, rim, strict=True):
        dashes = "1.5 3.5" if rubric.drawn_score is None else ""
        yield svg.line(ends, stroke=svg.AXIS, stroke_width=0.8, stroke_dasharray=dashes, class_="chart-axis")
    yield svg.muted((CENTRE[0], CENTRE[1] + 3.5), "0", "middle", font_size=10)
    yield svg.muted((CENTRE[0], rim[2][1] + 11), "1", "middle", font_size=10)


def _outline(rubrics: Sequence[Rubric]) -> Iterator[str]:
    """Only neighbours that both have a score are joined, so a gap never reads as a zero."""
    places = {
        spoke: place_on(spoke, r.drawn_score) for spoke, r in enumerate(rubrics) if r.drawn_score is not None
    }
    if len(places) == len(rubrics):
        area = svg.path_data(places.values(), closed=True)
        yield svg.element("path", d=area, fill=svg.ACCENT, fill_opacity=0.14, class_="chart-area")
    for spoke, place in places.items():
        if neighbour := places.get((spoke + 1) % 5):
            yield svg.line([place, neighbour], stroke=svg.ACCENT, stroke_width=2, class_="chart-outline")


def _markers(rubrics: Sequence[Rubric]) -> Iterator[str]:
    for spoke, rubric in enumerate(rubrics):
        if rubric.drawn_score is None:
            continue
        at, colour = place_on(spoke, rubric.drawn_score), paint(rubric.verdict)
        yield svg.marker(at, MARKERS.get(rubric.verdict, "diamond"), 5, data_rubric=rubric.name, **colour)
        if rubric.override:
            yield _override_ring(at)


def _override_ring(at: svg.XY) -> str:
    return svg.marker(at, "circle", 9, fill="none", stroke=svg.ACCENT, class_="chart-outline")


def paint(verdict: Verdict) -> dict[str, str]:
    if verdict in svg.VERDICT_COLOURS:
        return {"fill": svg.VERDICT_COLOURS[verdict], "class_": f"chart-{verdict}"}
    return {"fill": svg.MUTED, "class_": "chart-muted"}


def _labels(rubrics: Sequence[Rubric]) -> Iterator[str]:
    for spoke, (rubric, (x, y)) in enumerate(zip(rubrics, LABELS, strict=True)):
        beside = spoke in (1, 4)  # There is no room for name and score on one line.
        score = "" if rubric.drawn_score is None else rubric.score_text
        names = [rubric.title, score] if beside and score else [f"{rubric.title} {score}".strip()]
        if spoke not in (2, 3):
            y -= 15 * (len(names) - 1 + bool(rubric.override))
        for name in names:
            yield svg.text((x, y), name, "middle", font_size=13, font_weight="bold")
            y += 15
        verdict = f"{rubric.verdict.shape} {rubric.verdict.label}"
        yield svg.text((x, y), verdict, "middle", font_size=12.5, **paint(rubric.verdict))
        if rubric.override:
            yield svg.muted((x, y + 15), "(overridden)", "middle")


def threshold_entries(rubrics: Sequence[Rubric]) -> Iterator[Entry]:
    yield _threshold_entry(Verdict.GOOD, {rubric.good for rubric in rubrics})
    yield _threshold_entry(Verdict.POTENTIAL_FLAW, {rubric.potential_flaw for rubric in rubrics})


def _threshold_entry(verdict: Verdict, values: set[float]) -> Entry:
    start = number(min(values)) if len(values) == 1 else "each rubric’s own threshold"
    return Entry(f"{verdict.label} from {start}", lambda *ends: svg.threshold(ends, verdict))


def _in_words(rubric: Rubric) -> str:
    score = "" if rubric.drawn_score is None else f"{rubric.score_text}, "
    overridden = ", overridden by the assessor" if rubric.override else ""
    return f"{rubric.title}: {score}{rubric.verdict.label.lower()}{overridden}."
