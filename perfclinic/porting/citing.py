"""Arithmetic that leaves a trail: each step is a fact, and a line of the working."""

from perfclinic.model.facts import Fact, Term, Working
from perfclinic.model.fields import FIELDS
from perfclinic.model.formatting import BOUNDS, number, plain
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection


def field_name(key: str) -> str:
    """For the site's form and for assessment.toml alike."""
    return f"“{FIELDS[f'porting.{key}'].label}” (porting.{key})"


def times(speed_up: float) -> str:
    return f"{number(speed_up, 3)}×"


def cite(pool: Pool, fact: Fact) -> Term:
    """With the few digits that an estimate deserves, unless the figure is already printed elsewhere."""
    if fact.id not in pool.figures:
        pool.term(fact)
        text = times(fact.value) if fact.metric == "speed_up" else plain(fact.value, fact.unit)
        pool.figures[fact.id] = BOUNDS[fact.bound] + text
    return pool.term(fact)


class Sheet:
    """The working of one subject: the code itself, or a target."""

    def __init__(self, pool: Selection, subject: str = "") -> None:
        self.pool, self.subject = pool, subject
        self.workings: list[Working] = []
        self.assumptions: list[str] = []
        self.to_measure: list[str] = []

    def step(self, metric: str, value: float, label: str, formula: str, *parts: Fact | str) -> Fact:
        parents = [part for part in parts if isinstance(part, Fact)]
        terms = tuple(cite(self.pool, part) if isinstance(part, Fact) else Term(part) for part in parts)
        scope = ": ".join(filter(None, [self.subject, label[0].lower() + label[1:]]))
        fact = self.pool.derive(metric, value, formula, parents, scope)
        self.workings.append(Working(label, formula, terms, cite(self.pool, fact)))
        return fact

    def show(self, fact: Fact | None, label: str) -> None:
        if fact:
            self.workings.append(Working(label, "", (), cite(self.pool, fact)))

    def stated(self, metric: str, value: float, origin: str, scope: str = "") -> Fact:
        """A figure from outside the evidence: the register of machines, or the method."""
        return self.pool.derive(metric, value, origin, [], scope)
