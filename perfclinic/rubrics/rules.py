"""From a score to a verdict, with the sentence that says why."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from perfclinic.model.facts import Fact
from perfclinic.model.result import Check, Rubric
from perfclinic.model.verdicts import Verdict, reaches
from perfclinic.selection.pool import Pool


class Scored(NamedTuple):
    rubric: Rubric
    checks: Sequence[Check] = ()
    has_evidence: bool = True


def grade(score: float, bands: tuple[float, float]) -> Verdict:
    good, potential_flaw = bands
    if reaches(score, good):
        return Verdict.GOOD
    return Verdict.POTENTIAL_FLAW if reaches(score, potential_flaw) else Verdict.SERIOUS_FLAW


def judged(pool: Pool, name: str, score: Fact, measure: str, summary: str) -> Rubric:
    good, potential_flaw = bands = pool.method.bands(name)
    verdict, text = grade(score.value, bands), pool.term(score, bands).text
    where = {
        Verdict.GOOD: f"{good:g} or more",
        Verdict.POTENTIAL_FLAW: f"under {good:g} but at least {potential_flaw:g}",
        Verdict.SERIOUS_FLAW: f"under {potential_flaw:g}",
    }[verdict]
    rule = f"{verdict.label}, because the score of {text} is {where}."
    rubric = Rubric(name, verdict, rule, summary, good=good, potential_flaw=potential_flaw)
    return replace(rubric, score=score.value, score_text=text, measure=measure)


def withheld(pool: Pool, rubric: Rubric, because: str, next_step: str) -> Rubric:
    """No verdict and no score, with the figures and charts still shown."""
    blank = not_assessed(pool, rubric.name, because, next_step)
    return replace(
        blank, workings=rubric.workings, remarks=rubric.remarks, series=rubric.series, choices=rubric.choices
    )


def not_assessed(pool: Pool, name: str, because: str, next_step: str) -> Rubric:
    good, potential_flaw = pool.method.bands(name)
    rule, summary = f"Not assessed, because {because}.", f"Not known: {because}."
    return Rubric(
        name, Verdict.NOT_ASSESSED, rule, summary, next_step, good=good, potential_flaw=potential_flaw
    )
