"""Two assessments in words and rows, for page, PDF and terminal alike."""

from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.model.formatting import counted, listed, ratio
from perfclinic.model.result import Hotspot, Point
from perfclinic.model.verdicts import JUDGEMENTS
from perfclinic.studies.comparison import verdict_word
from perfclinic.studies.reassessment import SideBySide, progress
from perfclinic.studies.reassessment.findings import Fate, FindingChange
from perfclinic.studies.reassessment.hotspots import Move
from perfclinic.studies.reassessment.runtimes import RuntimeChange
from perfclinic.studies.reassessment.scores import ScoreChange

FATE_TITLES: dict[Fate, str] = {
    "gone": "Gone",
    "new": "New",
    "remains": "Still there",
    "not_measured_again": "Could not be checked",
    "newly_measured": "Found now, not ruled out before",
}
SHAPES = {"faster": "▼", "slower": "▲", "no_change": "=", "inconclusive": "?"}


class RuntimeRow(NamedTuple):
    label: str
    before: str
    before_runs: str
    after: str
    after_runs: str
    change: str
    interval: str
    verdict: str
    shape: str
    word: str
    advice: str


def _signed(value: float, size: str) -> str:
    return ("−" if value < 0 else "+") + size


def score_change(score: ScoreChange) -> str:
    if score.change is None:
        return "Not comparable" if score.obstacle else ""
    if abs(score.change) < 1e-12:
        return "None"
    return _signed(score.change, ratio(abs(score.change))) if abs(score.change) >= 0.001 else "Under 0.001"


def runtime_row(runtime: RuntimeChange) -> RuntimeRow:
    time, (was, now) = runtime.time, runtime.printed
    change, *ends = (_signed(x, runtime.percentage(abs(x))) for x in (time.change, *(time.interval or ())))
    return RuntimeRow(
        runtime.label,
        was,
        _runs(runtime.before, runtime.failed[0]),
        now,
        _runs(runtime.after, runtime.failed[1]),
        change=change,
        interval=" to ".join(ends),
        verdict=time.verdict,
        shape=SHAPES[time.verdict],
        word=verdict_word(time.verdict).capitalize(),
        advice=f"Try {time.runs_needed} runs a side" if time.runs_needed else "",
    )


def _runs(point: Point, failed: int) -> str:
    runs = counted(len(point.times) or 1, "run")
    return ", ".join(
        filter(None, [runs, f"{failed:,} failed" if failed else "", point.layout if point.count > 1 else ""])
    )


def best_case(pair: SideBySide, change: FindingChange) -> str:
    """What the first lines do not give: the predictions for findings that have not gone."""
    if change.fate == "gone":
        return ""
    sides = (("before", pair.before, change.before), ("now", pair.after, change.after))
    said = [
        when + (f", on {each.layout}" if each.layout else "") + f": {each.words}"
        for when, result, found in sides
        if found and (each := progress.prediction(result, found))
    ]
    return " ".join(f"Gain predicted {each}." for each in said)


def share(spot: Hotspot | None) -> str:
    return spot.share_term.text if spot else "Not listed"


def share_change(move: Move) -> str:
    return "" if move.change is None else _signed(move.change, f"{100 * abs(move.change):.0f} points")


def doubts(pair: SideBySide) -> Iterator[str]:
    """Why a change may not be the code's."""
    around = pair.circumstances
    if around.confounders:
        yield (
            "More than the code differed. To find the code's part, time the earlier revision again in the "
            "later setting."
        )
    told = {runtime.objection for runtime in progress.leading_runtimes(pair)}
    for reason in dict.fromkeys(r.objection for r in pair.runtimes if r.objection not in ("", *told)):
        where = listed([r.label for r in pair.runtimes if r.time.reason == reason])
        yield reason if where in reason else f"{where}: {reason}"
    if one_sided := [d.label.lower() for d in around.differences if not (d.before and d.after)]:
        yield f"Stated on one side only, so it may have differed: {listed(one_sided)}."
    if around.unstated:
        yield f"Stated on neither side, so it may have differed: {listed(around.unstated).lower()}."
    if any(difference.key == "method" for difference in around.differences):
        yield "The methods differ. A score's change is given only where both measure the same thing."
    if around.revisions[0] and around.revisions[0] == around.revisions[1]:
        yield "Both name the same revision, so any change comes from somewhere other than the code."
    old, new = (
        dict.fromkeys(f"“{check.title}”" for check in side.checks if not check.dismissal)
        for side in (pair.before, pair.after)
    )
    for whose, titles in (
        ("both assessments", [title for title in old if title in new]),
        ("the earlier assessment", [title for title in old if title not in new]),
        ("the later assessment", [title for title in new if title not in old]),
    ):
        if titles:
            yield f"Open checks of {whose}: {listed(titles, 4)}."


def shown_scores(pair: SideBySide) -> tuple[list[ScoreChange], str]:
    """The rubrics that have something to show, and a sentence on the others."""
    shown, others = [], []
    for score in pair.scores:
        is_empty = all(side.verdict not in JUDGEMENTS for side in (score.before, score.after))
        if is_empty and score.before.verdict == score.after.verdict and not score.remarks:
            others.append(score.after.title)
        else:
            shown.append(score)
    return shown, f"Scored in neither: {listed(others)}." if others else ""


def headlines(pair: SideBySide) -> Iterator[str]:
    """The first lines, then what else stands out."""
    yield from progress.since_last(pair)
    told = progress.leading_runtimes(pair)
    if faster := [r for r in pair.runtimes if r.time.verdict == "faster" and r not in told]:
        changes = sorted(runtime.time.change for runtime in faster)
        span = " to ".join(dict.fromkeys(f"{-change:.0%}" for change in (changes[-1], changes[0])))
        yield f"On {listed([runtime.label for runtime in faster])}, the runtime fell by {span}."
    for score in pair.scores:
        if score.change is not None and score.before.label != score.after.label:
            old, new = (
                f"{side.label.lower()} ({side.score_text}{', overridden' if side.override else ''})"
                for side in (score.before, score.after)
            )
            yield f"{score.after.title} went from {old} to {new}."
    for score in pair.scores:
        times = [runtime.time.verdict for runtime in pair.runtimes if runtime.rubric == score.after.name]
        if (score.change or 0) < 0 and set(times) == {"faster"}:
            yield (
                f"The {score.after.title.lower()} score fell although every runtime fell: "
                "it measures scaling, and faster code often scales less well."
            )
