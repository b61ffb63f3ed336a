"""A question's condition in words, and the facts that a condition may name."""

from typing import NamedTuple

from decision_trees.graph import Condition
from perfclinic.model.metrics import METRICS, QUESTION_METRICS
from perfclinic.rubrics.figures import requirement_of

UNITS = {"ratio": "share, 0 to 1", "flag": "1 (yes) or 0 (no)", "s": "seconds", "B": "bytes"}


class Clause(NamedTuple):
    text: str
    requirement: str = ""
    parts: "tuple[Clause, ...]" = ()


def in_words(condition: Condition) -> Clause:
    if not condition.fact:
        parts = tuple(map(in_words, condition.all + condition.any))
        return Clause("All of these" if condition.all else "Any of these", parts=parts)
    unmeasured = {None: "", True: ", or not known", False: ""}[condition.if_unmeasured]
    return Clause(METRICS[condition.fact].meaning, requirement_of(condition) + unmeasured)


def nameable_facts() -> list[tuple[str, str, str]]:
    """Name, meaning, and the unit of a threshold."""
    metrics = {name: METRICS[name] for name in sorted(QUESTION_METRICS)}
    return [(name, each.meaning, UNITS.get(each.unit, each.unit)) for name, each in metrics.items()]
