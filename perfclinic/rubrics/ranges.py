"""A verdict stands only if every score that the evidence leaves open would give it."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, prod
from typing import NamedTuple

from perfclinic.model.facts import Fact
from perfclinic.model.formatting import ratio
from perfclinic.model.result import Check, Rubric
from perfclinic.rubrics.checks import near_threshold, raise_check
from perfclinic.rubrics.rules import Scored, grade, withheld
from perfclinic.selection.pool import Pool

COARSE = 0.005  # A narrower range is not worth a remark.


class Doubt(NamedTuple):
    """The true score could be anything from `least` to `most`: multiples of it, where doubts compound."""

    least: float
    most: float
    because: str
    cure: str  # The measurement that would settle it.
    check: Check | None = None  # One of its own, so that unsettled-verdict would only repeat it.


def compounded(score: Fact, doubts: Sequence[Doubt]) -> tuple[float, float]:
    """The least and the most that the score could be, where each doubt multiplies it."""
    most = prod(doubt.most for doubt in doubts)
    return score.value * prod(doubt.least for doubt in doubts), inf if most == inf else score.value * most


def open_doubt(doubts: Sequence[Doubt], bands: tuple[float, float]) -> Doubt | None:
    return next((doubt for doubt in doubts if grade(doubt.least, bands) != grade(doubt.most, bands)), None)


def within_doubts(pool: Pool, rubric: Rubric, score: Fact, doubts: Sequence[Doubt]) -> Scored:
    bands = pool.method.bands(rubric.name)
    least = max(0, min([score.value, *(doubt.least for doubt in doubts)]))
    most = max([score.value, *(doubt.most for doubt in doubts)])
    low, high = ratio(least, bands), ratio(most, bands)
    if most < 1:
        known = f"between {low} and {high}" if least else f"at most {high}"
    else:
        known = f"at least {low}" if least else ""
    if doubt := open_doubt(doubts, bands):
        because = f"{doubt.because}, so the score is {known}" if known else doubt.because
        blank, message = withheld(pool, rubric, because, doubt.cure), f"The verdict is open: {because}."
        if doubt.check:
            return Scored(blank)
        return Scored(
            blank, [raise_check(pool, "unsettled-verdict", rubric.name, message, doubt.cure, [score])]
        )
    if doubt := next((doubt for doubt in doubts if doubt.most - max(0, doubt.least) > COARSE), None):
        remark = f"The true score is {known}, which gives the same verdict: {doubt.because}."
        rubric = replace(rubric, remarks=(*rubric.remarks, remark))
    return Scored(rubric, list(near_threshold(pool, rubric.name, score)))
