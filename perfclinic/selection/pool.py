"""The facts of one assessment, as rubrics and checks draw on them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

from perfclinic.model import formatting
from perfclinic.model.decisions import Decision
from perfclinic.model.facts import Fact, Purpose, Run, Term, derive
from perfclinic.model.method import Method
from perfclinic.model.result import Choice, Option, Series


class Rivals(NamedTuple):
    """Two sources for one quantity."""

    used: Fact
    other: Fact
    rubric: str


class Pool:
    """Remembers every fact that is cited, so that the result can trace each number to its source."""

    def __init__(
        self,
        method: Method,
        typed: Mapping[str, Any],
        facts: Iterable[Fact],
        runs: Iterable[Run],
        chosen: Mapping[str, Decision],
    ) -> None:
        self.method = method
        self.typed = typed
        self.runs = {run.id: run for run in runs}
        self.cited: dict[str, Fact] = {}
        self.figures: dict[str, str] = {}
        self.rivals: list[Rivals] = []
        self.scored_series: dict[str, Series] = {}  # By rubric, for the questions to ask about.
        self._chosen = chosen
        self._known = {fact.id: fact for fact in facts}
        self._by_metric: dict[str, list[Fact]] = defaultdict(list)
        self._by_run: dict[tuple[str, str, str], Fact] = {}
        for fact in self._known.values():
            self._by_metric[fact.metric].append(fact)
            self._by_run[fact.run, fact.metric, fact.scope] = fact

    def all(self, metric: str) -> list[Fact]:
        return self._by_metric[metric]

    def of(self, run: Run, metric: str, scope: str = "") -> Fact | None:
        return self._by_run.get((run.id, metric, scope))

    def runs_with(self, metric: str, *purposes: Purpose) -> list[Run]:
        """The runs that have this figure at any scope, in the order of files and lines."""
        runs = (self.runs[run] for run in dict.fromkeys(fact.run for fact in self.all(metric)) if run)
        return [run for run in runs if not purposes or run.purpose in purposes]

    def scoped(self, run: Run, metric: str) -> dict[str, Fact]:
        """A run's figure for each of its kernels, functions or ranks."""
        return {fact.scope: fact for fact in self.all(metric) if fact.run == run.id and fact.scope}

    def choose_run(
        self, key: str, label: str, ranked: Sequence[Run], why: str
    ) -> tuple[Run, tuple[Choice, ...]]:
        """The first run unless the assessor chose another, and the choice to show if there is one."""
        options = [Option(run.id, run.title) for run in ranked]
        choice = self.choose(key, label, options, why)
        return self.runs[choice.chosen], (choice,) * (len(options) > 1)

    def entry(self, metric: str) -> Fact | None:
        """The typed figure. Of two, the later section's: the assessor's outranks the owner's."""
        return next((fact for fact in reversed(self.all(metric)) if fact.source.kind == "entry"), None)

    def pick(self, metric: str, rubric: str = "") -> Fact | None:
        """The figure that counts: a typed one outranks one read from a file."""
        return self.prefer([self.entry(metric), *self.all(metric)], rubric)

    def prefer(self, candidates: Iterable[Fact | None], rubric: str = "") -> Fact | None:
        """The first that exists. The others are noted, in case they disagree with it."""
        facts = [fact for fact in candidates if fact]
        self.rivals += [Rivals(facts[0], fact, rubric) for fact in facts if fact != facts[0]]
        return facts[0] if facts else None

    def choose(self, key: str, label: str, options: Sequence[Option], why: str) -> Choice:
        """The assessor's option while it is still on offer, else the first."""
        decision = self._chosen.get(key)
        if decision and decision.value in [option.id for option in options]:
            why = f"Chosen by {decision.author or 'the assessor'}" + (
                f": {decision.reason}" if decision.reason else "."
            )
            return Choice(key, label, tuple(options), decision.value, why, by_assessor=True)
        return Choice(key, label, tuple(options), options[0].id, why)

    def derive(self, metric: str, value: float, how: str, parents: Sequence[Fact], scope: str = "") -> Fact:
        self._known |= {parent.id: parent for parent in parents}
        return derive(metric, value, how, parents, scope)

    def median(self, facts: Sequence[Fact], scope: str = "") -> Fact:
        if len(facts) == 1:
            return facts[0]
        middle = median(fact.value for fact in facts)
        return self.derive(facts[0].metric, middle, f"median of {len(facts)} repeats", facts, scope)

    def term(self, fact: Fact, thresholds: Iterable[float] = ()) -> Term:
        """Cite a fact and all that it rests on."""
        if fact.id not in self.cited:
            for parent in fact.source.parents:
                self.term(self._known[parent], thresholds)
            self.cited[fact.id] = fact
        if thresholds or fact.id not in self.figures:
            self.figures[fact.id] = formatting.figure(fact, thresholds)
        return Term(self.figures[fact.id], fact.id)

    def terms(self, *parts: Fact | Term | str) -> tuple[Term, ...]:
        return tuple(
            self.term(p) if isinstance(p, Fact) else Term(p) if isinstance(p, str) else p for p in parts
        )
