"""The summary picture: a spoke for each rubric, and the two thresholds as rings."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import wrap

from perfclinic.model.formatting import number
from perfclinic.model.result import Result, Rubric
from perfclinic.model.verdicts import Verdict
from reports.charts import svg
from reports.charts.legend import Entry, legend
from reports.charts.svg import Svg

WIDTH, CENTRE, RADIUS = 390, (195, 158), 104
HUB = 12  # Zero lies on a small ring, so that low scores do not hide one another.
LABELS = ((195, 30), (338, 96), (282, 266), (108, 266), (52, 96))  # Where each spoke's name stands.
COMPACT = (320, 246)  # At 55 mm wide, its names are 8 pt.
COMPACT_LABELS = ((195, 41), (324, 112), (262, 267), (128, 267), (68, 126))
OVERRIDDEN = "(overridden)"
MARKERS = {Verdict.GOOD: "circle", Verdict.POTENTIAL_FLAW: "triangle", Verdict.SERIOUS_FLAW: "square"}


def spider(result: Result, compact: bool = False) -> Svg:
    """The compact one names only the spokes, for a table of the verdicts to stand beside."""
    rubrics = result.ordered_rubrics
    name = "Spider diagram of the five rubrics. " + " ".join(map(_in_words, rubrics))
    if compact:
        drawn = [*web(rubrics, numbered=False), *_outline(rubrics), *_markers(rubrics, 8), *_names(rubrics)]
        cropped = svg.element("g", "".join(drawn), transform="translate(-35 -26)")
        return svg.picture("spider", COMPACT, name, [cropped])
    more_below = max(len(_verdict_lines(rubric)) for rubric in rubrics[2:4]) - 1
    key, height = legend(threshold_entries(rubrics), 30, WIDTH, 293 + 14 * more_below)
    parts = [*web(rubrics), *_outline(rubrics), *_markers(rubrics, 5), *_labels(rubrics), *key]
    return svg.picture("spider", (WIDTH, height), name, parts)


def place_on(spoke: int, score: float) -> svg.XY:
    distance = HUB + (RADIUS - HUB) * min(max(score, 0), 1)
    angle = spoke * math.tau / 5
    return CENTRE[0] + distance * math.sin(angle), CENTRE[1] - distance * math.cos(angle)


def _ring(scores: Sequence[float]) -> list[svg.XY]:
    return [place_on(spoke, score) for spoke, score in enumerate(scores)]


def web(rubrics: Sequence[Rubric], numbered: bool = True) -> Iterator[str]:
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
    if numbered:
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


def _markers(rubrics: Sequence[Rubric], radius: float) -> Iterator[str]:
    for spoke, rubric in enumerate(rubrics):
        if rubric.drawn_score is None:
            continue
        at, colour = place_on(spoke, rubric.drawn_score), paint(rubric.look)
        yield svg.marker(at, MARKERS.get(rubric.look, "diamond"), radius, data_rubric=rubric.name, **colour)
        if rubric.override:
            yield _override_ring(at, radius + 4)


def _override_ring(at: svg.XY, radius: float) -> str:
    return svg.marker(at, "circle", radius, fill="none", stroke=svg.ACCENT, class_="chart-outline")


def paint(verdict: Verdict) -> dict[str, str]:
    if verdict in svg.VERDICT_COLOURS:
        return {"fill": svg.VERDICT_COLOURS[verdict], "class_": f"chart-{verdict}"}
    return {"fill": svg.MUTED, "class_": "chart-muted"}


def _labels(rubrics: Sequence[Rubric]) -> Iterator[str]:
    for spoke, (rubric, (x, y)) in enumerate(zip(rubrics, LABELS, strict=True)):
        beside = spoke in (1, 4)  # There is no room for name and score on one line.
        score = "" if rubric.drawn_score is None else rubric.score_text
        names = [rubric.title, score] if beside and score else [f"{rubric.title} {score}".strip()]
        lines = _verdict_lines(rubric)
        if spoke == 0:
            lines = [" ".join(lines)] if rubric.is_qualified else lines  # There is width, but no height.
        if spoke not in (2, 3):
            y -= 15 * (len(names) + len(lines) - 2)
        for name in names:
            yield svg.text((x, y), name, "middle", font_size=13, font_weight="bold")
            y += 15
        for line in lines:
            if line == OVERRIDDEN:
                yield svg.muted((x, y), line, "middle")
            else:
                yield svg.text((x, y), line, "middle", font_size=12.5, **paint(rubric.look))
            y += 15


def _verdict_lines(rubric: Rubric) -> list[str]:
    lines = wrap(f"{rubric.look.shape} {rubric.label}", 16)
    return [*lines, OVERRIDDEN] if rubric.override else lines


def _names(rubrics: Sequence[Rubric]) -> Iterator[str]:
    """Those without a score are faint. A name beside the web breaks at its hyphen."""
    for spoke, (rubric, (x, y)) in enumerate(zip(rubrics, COMPACT_LABELS, strict=True)):
        write = svg.muted if rubric.drawn_score is None else partial(svg.text, font_weight="bold")
        for index, line in enumerate(wrap(rubric.title, 6) if spoke == 1 else [rubric.title]):
            yield write((x, y + 18 * index), line, "middle", font_size=17)


def threshold_entries(rubrics: Sequence[Rubric]) -> Iterator[Entry]:
    yield _threshold_entry(Verdict.GOOD, {rubric.good for rubric in rubrics})
    yield _threshold_entry(Verdict.POTENTIAL_FLAW, {rubric.potential_flaw for rubric in rubrics})


def _threshold_entry(verdict: Verdict, values: set[float]) -> Entry:
    start = number(min(values)) if len(values) == 1 else "each rubric’s own threshold"
    return Entry(f"{verdict.label} from {start}", lambda *ends: svg.threshold(ends, verdict))


def _in_words(rubric: Rubric) -> str:
    score = "" if rubric.drawn_score is None else f"{rubric.score_text}, "
    overridden = ", overridden by the assessor" if rubric.override else ""
    return f"{rubric.title}: {score}{rubric.label.lower()}{overridden}."
