"""How each rubric's score changed, where the two scores mean the same."""

from collections.abc import Iterator
from dataclasses import dataclass

from perfclinic.model.result import Point, Result, Rubric, Series
from perfclinic.model.verdicts import RUBRICS

SCALING = ("intra_node", "inter_node")


@dataclass(frozen=True)
class ScoreChange:
    before: Rubric
    after: Rubric
    change: float | None  # After less before. None unless both are exact scores of the same thing.
    obstacle: str = ""  # Why two scores cannot be subtracted.
    remarks: tuple[str, ...] = ()


def score_changes(before: Result, after: Result) -> tuple[ScoreChange, ...]:
    return tuple(_change(before, after, name) for name in RUBRICS)


def compared_series(rubric: Rubric) -> Series | None:
    """The one that was scored, or else the only one. Among several, the benchmark is not known."""
    timed = [series for series in rubric.series if series.points]
    return next((series for series in timed if series.scored or len(timed) == 1), None)


def paired_series(before: Result, after: Result) -> Iterator[tuple[str, Series, Series]]:
    """With their rubric's name."""
    for name in SCALING:
        old, new = (compared_series(r.rubrics[name]) or r.rubrics[name].lone for r in (before, after))
        if old and new and same_scaling(before.rubrics[name], after.rubrics[name]):
            yield name, old, new


def paired_points(old: Series, new: Series) -> list[tuple[Point, Point]]:
    earlier = {(point.count, point.size): point for point in old.points}
    return [(match, point) for point in new.points if (match := earlier.get((point.count, point.size)))]


def same_scaling(old: Rubric, new: Rubric) -> bool:
    kinds = {series.kind for rubric in (old, new) if (series := compared_series(rubric))}
    return len(kinds) < 2


def _change(before: Result, after: Result, name: str) -> ScoreChange:
    old, new = before.rubrics[name], after.rubrics[name]
    if old.score is None or new.score is None:
        return ScoreChange(old, new, None, remarks=tuple(_overrides(old, new)))
    obstacle = _obstacle(before, after, name)
    remarks = (*_yardsticks(old, new), *_overrides(old, new))
    return ScoreChange(old, new, None if obstacle else new.score - old.score, obstacle, remarks)


def _obstacle(before: Result, after: Result, name: str) -> str:
    old, new = before.rubrics[name], after.rubrics[name]
    if old.measure != new.measure:
        return f"The measures differ: “{old.measure}” before, “{new.measure}” after."
    if name in SCALING and before.method.content["efficiency"] != after.method.content["efficiency"]:
        return "The methods ask for different parallel efficiencies."
    if not same_scaling(old, new):
        return "The kind of scaling differs, so the runs solved different problems."
    if name == "inter_node" and (most := [_most(old), _most(new)])[0] != most[1]:
        return "The score depends on the nodes tried: up to {} before, and up to {} after.".format(*most)
    if any(rubric.score_text.startswith(("≥", "≤")) for rubric in (old, new)):
        return "A score that is only a bound gives no change."
    return ""


def _most(rubric: Rubric) -> int:
    return max(_counts(rubric), default=0)


def _counts(rubric: Rubric) -> set[int]:
    series = compared_series(rubric)
    return {point.count for point in series.points} if series else set()


def _yardsticks(old: Rubric, new: Rubric) -> Iterator[str]:
    if (old.good, old.potential_flaw) != (new.good, new.potential_flaw):
        yield "The verdicts have different thresholds."
    if _counts(old) != _counts(new):
        yield "Different counts were timed, which can move the score by itself."


def _overrides(old: Rubric, new: Rubric) -> Iterator[str]:
    for side, rubric in (("before", old), ("after", new)):
        if rubric.override:
            yield f"The verdict {side} is the assessor's, in place of the rule's."
