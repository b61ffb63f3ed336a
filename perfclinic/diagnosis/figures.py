"""The named figures that questions compare: typed by the assessor, or worked out from the evidence."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from decision_trees.conditions import WORDS, Figure
from decision_trees.graph import Condition
from perfclinic import formatting
from perfclinic.facts import Bound, Fact
from perfclinic.metrics import METRICS
from perfclinic.pool import Pool
from perfclinic.terms import Term

MOST_GAIN = 1000  # A share of 100% would give infinity.


def requirement_of(comparison: Condition) -> str:
    """In words, such as "over 10%"."""
    unit, op = METRICS[comparison.fact].unit, comparison.op or ">"
    if unit == "flag":
        return "yes" if op.startswith(">") else "no"
    return f"{WORDS[op]} {formatting.plain(comparison.threshold or 0.0, unit)}"


class Figures:
    """A figure's scope is the kernel that it describes, or empty for the whole run."""

    def __init__(self, pool: Pool, measured: Iterable[Fact], typed: Iterable[Fact]) -> None:
        self.pool = pool
        self._facts = {(fact.metric, fact.scope): fact for fact in measured}
        for fact in typed:
            pool.prefer([fact, self._facts.get((fact.metric, fact.scope))])
            self._facts[fact.metric, fact.scope] = fact

    def get(self, metric: str, subject: str = "") -> Fact | None:
        return self._facts.get((metric, subject)) or self._facts.get((metric, ""))

    def ask(self, condition: Condition, subject: str) -> Figure:
        metric, threshold = METRICS[condition.fact], condition.threshold or 0.0
        requirement = requirement_of(condition)
        if not (fact := self.get(condition.fact, subject)):
            return Figure(metric.meaning, requirement)
        text = formatting.BOUNDS[fact.bound] + formatting.beside(fact.value, threshold, metric.unit)
        return Figure(metric.meaning, requirement, fact.value, fact.bound, text, self.pool.term(fact).fact)


class Estimate:
    """What a gain formula works with: the figures of one subject, less those that an answer overrules."""

    def __init__(self, figures: Figures, outcome: str, subject: str, overruled: Collection[str] = ()) -> None:
        self._figures, self._outcome, self._subject = figures, outcome, subject
        self._overruled = overruled
        self.withheld = False  # The formula asked for one of them.

    def get(self, metric: str) -> Fact | None:
        if metric in self._overruled:
            self.withheld = True
            return None
        return self._figures.get(metric, self._subject)

    def gain(self, value: float, formula: str, parents: Sequence[Fact], *, bound: Bound = "exact") -> Fact:
        """`bound` is "lower" where the true ceiling may be higher, as with figures from a partial log."""
        scope = " ".join(filter(None, [self._outcome, self._subject]))
        formula += f", cut off at {MOST_GAIN}" if value == MOST_GAIN else ""
        return replace(
            self._figures.pool.derive("gain", max(value, 1.0), formula, parents, scope), bound=bound
        )


class Topic(NamedTuple):
    """The Python behind one graph."""

    measure: Callable[[Pool], Iterable[Fact]]  # Every figure that the evidence gives its questions and gains.
    gains: Mapping[str, Callable[[Estimate], Fact | None]]  # By outcome.
    # Sentences that bear on a question without deciding it, by question.
    support: Callable[[Pool], Mapping[str, tuple[Term, ...]]] = lambda pool: {}


def speed_up(share: float, factor: float = float("inf")) -> float:
    """Amdahl: the gain from making a share of the wall time `factor` times as fast."""
    share = min(max(share, 0.0), 1.0)
    return 1 / max(1 - share + share / max(factor, 1.0), 1 / MOST_GAIN)
