"""Arithmetic that leaves a trail: each step is a fact, and a line of the working."""

from perfclinic.model.facts import Fact, Working
from perfclinic.model.fields import FIELDS
from perfclinic.selection.selection import Selection


def field_name(key: str) -> str:
    """For the site's form and for assessment.toml alike."""
    return f"“{FIELDS[f'porting.{key}'].label}” (porting.{key})"


class Sheet:
    """The working of one subject: the code itself, or a target."""

    def __init__(self, pool: Selection, subject: str = "") -> None:
        self.pool, self.subject = pool, subject
        self.workings: list[Working] = []
        self.assumptions: list[str] = []
        self.to_measure: list[str] = []

    def step(self, metric: str, value: float, label: str, formula: str, *parts: Fact | str) -> Fact:
        parents = [part for part in parts if isinstance(part, Fact)]
        terms = self.pool.terms(*parts)
        scope = ": ".join(filter(None, [self.subject, label[0].lower() + label[1:]]))
        fact = self.pool.derive(metric, value, formula, parents, scope)
        self.workings.append(self.pool.adding_up(Working(label, formula, terms, self.pool.term(fact))))
        return fact

    def show(self, fact: Fact | None, label: str) -> None:
        if fact:
            self.workings.append(Working(label, "", (), self.pool.term(fact)))

    def stated(self, metric: str, value: float, origin: str, scope: str = "") -> Fact:
        """A figure from outside the evidence: the register of machines, or the method."""
        return self.pool.derive(metric, value, origin, [], scope)
