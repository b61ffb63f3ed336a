"""Two assessments in words and rows, for page, PDF and terminal alike."""

from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.model.formatting import counted, listed, percent, plain, ratio
from perfclinic.model.result import Hotspot, Point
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
    "not_measured_again": "Not measured again",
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


def signed(value: float, decimals: int = 1) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def signed_percent(value: float) -> str:
    return f"{signed(100 * value)}%"


def score_change(score: ScoreChange) -> str:
    if score.change is None:
        return "Not comparable" if score.obstacle else ""
    if abs(score.change) < 1e-12:
        return "None"
    return ("+" if score.change > 0 else "−") + ratio(abs(score.change))


def runtime_row(runtime: RuntimeChange) -> RuntimeRow:
    time = runtime.time
    return RuntimeRow(
        runtime.label,
        *_timed(runtime.before, runtime.failed[0]),
        *_timed(runtime.after, runtime.failed[1]),
        change=signed_percent(time.change),
        interval=" to ".join(map(signed_percent, time.interval)) if time.interval else "",
        verdict=time.verdict,
        shape=SHAPES[time.verdict],
        word=verdict_word(time.verdict).capitalize(),
        advice=f"Try {time.runs_needed} runs a side" if time.runs_needed else "",
    )


def _timed(point: Point, failed: int) -> tuple[str, str]:
    runs = counted(len(point.times) or 1, "run")
    return plain(point.time, "s", 5), ", ".join(
        filter(None, [runs, f"{failed:,} failed" if failed else "", point.layout])
    )


def best_case(pair: SideBySide, change: FindingChange) -> str:
    """What the first lines do not give: the predictions for findings that have not gone."""
    if change.fate == "gone":
        return ""
    sides = (("before", pair.before, change.before), ("now", pair.after, change.after))
    said = [
        f"{when}, {each.words}" + (f" on {each.layout}" if each.layout else "")
        for when, result, found in sides
        if found and (each := progress.prediction(result, found))
    ]
    return f"Gain predicted {'; '.join(said)}." if said else ""


def share(spot: Hotspot | None) -> str:
    return percent(spot.share) if spot else "Not listed"


def share_change(move: Move) -> str:
    return "" if move.change is None else f"{signed(100 * move.change)} points"


def doubts(pair: SideBySide) -> Iterator[str]:
    """Why a change may not be the code's."""
    around = pair.circumstances
    if around.confounders:
        yield (
            f"More than the code differed: {listed([d.label.lower() for d in around.confounders])}. "
            "To tell them apart, time the earlier revision again in the later setting."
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
    for side, result in (("earlier", pair.before), ("later", pair.after)):
        if titles := list(dict.fromkeys(f"“{c.title}”" for c in result.checks if not c.dismissal)):
            yield f"The {side} assessment has open checks: {listed(titles, 4)}."


def headlines(pair: SideBySide) -> Iterator[str]:
    """The first lines, then what else stands out."""
    yield from progress.since_last(pair)
    told = progress.leading_runtimes(pair)
    if faster := [r for r in pair.runtimes if r.time.verdict == "faster" and r not in told]:
        changes = sorted(runtime.time.change for runtime in faster)
        span = " to ".join(dict.fromkeys(f"{-change:.0%}" for change in (changes[-1], changes[0])))
        yield f"On {listed([runtime.label for runtime in faster])}, the runtime fell by {span}."
    for score in pair.scores:
        if score.change is not None and score.before.verdict != score.after.verdict:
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
