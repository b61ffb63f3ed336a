"""Two assessments side by side, as the body of a page and as a PDF."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from django.utils.safestring import SafeString

from perfclinic.model.places import Place, Places
from perfclinic.studies.reassessment import SideBySide, wording
from perfclinic.studies.reassessment.findings import FindingChange
from perfclinic.studies.reassessment.scores import SCALING, compared_series, same_scaling
from reports.charts.overlays import efficiency_overlay, runtime_overlay, spider_overlay
from reports.html import render_template
from reports.pdf import typeset

FEWEST_FOR_A_SPIDER = 3  # Fewer scores enclose no shape.


@dataclass(frozen=True)
class Heading:
    before: str  # What each side is: a report's version, or a folder's name.
    after: str
    is_draft: bool = False
    date: datetime = field(default_factory=lambda: datetime.now(UTC))


def render_body(pair: SideBySide, heading: Heading, marking: str = "") -> SafeString:
    """`marking` is the site's form, which goes under the differences."""
    values = _values(pair, heading) | {"marking": marking}
    return SafeString(render_template("reports/side_by_side/body.html", values))


def render_pdf(pair: SideBySide, heading: Heading) -> bytes:
    values = {"result": pair.after, "edition": heading, "body": render_body(pair, heading)}
    return typeset(render_template("reports/side_by_side/document.html", values))


def _values(pair: SideBySide, heading: Heading) -> dict[str, Any]:
    scores, unscored = wording.shown_scores(pair)
    return {
        "heading": heading,
        "result": pair.after,
        "around": pair.circumstances,
        "headlines": list(wording.headlines(pair)),
        "doubts": list(wording.doubts(pair)),
        "spider": spider_overlay(pair.scores) if len(scores) >= FEWEST_FOR_A_SPIDER else "",
        "scores": [(score, (score.before, score.after), wording.score_change(score)) for score in scores],
        "unscored": unscored,
        "scalings": list(_scalings(pair)),
        "findings": [
            (wording.FATE_TITLES[c.fate], c, wording.best_case(pair, c), _places(pair, c))
            for c in pair.findings
        ],
        "has_moves": any(profile.moves for profile in pair.profiles),
        "profiles": [
            (
                profile,
                [(move, (move.before, move.after), wording.share_change(move)) for move in profile.moves],
            )
            for profile in pair.profiles
        ],
    }


def _places(pair: SideBySide, change: FindingChange) -> list[tuple[str, Place]]:
    """The first place on each side that has the finding."""
    sides = (("Before: in", pair.before, change.before), ("After: in", pair.after, change.after))
    places = [
        (when, place)
        for when, result, found in sides
        if found
        for place in Places(result).of(found.where[:1])
    ]
    if len(places) == 2 and places[0][1].in_words == places[1][1].in_words:
        return [("Both times in", places[1][1])]
    return places


def _scalings(pair: SideBySide) -> Iterator[dict[str, Any]]:
    for name in SCALING:
        old, new = pair.before.rubrics[name], pair.after.rubrics[name]
        title = f"{new.title} scaling"
        sides = {"earlier": old, "later": new}
        timed = [side for side, rubric in sides.items() if any(series.points for series in rubric.series)]
        rows = [wording.runtime_row(runtime) for runtime in pair.runtimes if runtime.rubric == name]
        if rows and (old.lone or new.lone):
            yield {"title": "Runtime", "rows": rows}
        elif len(timed) == 1:
            yield {"title": title, "obstacle": f"Only the {timed[0]} assessment has these timings."}
        elif unsettled := [side for side in timed if not compared_series(sides[side])]:
            obstacle = (
                f"The {unsettled[0]} assessment has several series. Choose its benchmark to compare them."
            )
            yield {"title": title, "obstacle": obstacle}
        elif timed and not same_scaling(old, new):
            yield {
                "title": title,
                "obstacle": "The kind of scaling differs or is not settled, so the curves do not compare.",
            }
        elif timed:
            yield {
                "title": title,
                "charts": [runtime_overlay(old, new), efficiency_overlay(old, new, pair.after.method)],
                "rows": rows,
            }
