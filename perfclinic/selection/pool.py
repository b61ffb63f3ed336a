"""The facts of one assessment, as rubrics and checks draw on them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import hypot
from statistics import median
from typing import Any, NamedTuple, TypeVar

from perfclinic.model import formatting, margins
from perfclinic.model.arithmetic import outcome
from perfclinic.model.call_tree import CallTree, Quote
from perfclinic.model.decisions import Decision
from perfclinic.model.facts import Fact, Purpose, Run, Term, Working, derive
from perfclinic.model.method import Method
from perfclinic.model.result import Choice, Option, Series
from perfclinic.model.verdicts import exceeds

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
MOST_OPTIONS, MOST_WORKED_DIGITS = 30, 9


class Rivals(NamedTuple):
    """Two sources for one quantity."""

    used: Fact
    other: Fact
    rubric: str


@dataclass(frozen=True)
class Ambiguity:
    """Something that the evidence leaves open, and that a person can settle with a choice."""

    key: str
    label: str
    options: Sequence[Option]  # The likeliest first.
    why: str  # Why that one is.
    rubrics: tuple[str, ...]  # Those whose verdict it may change.
    question: str
    because: str  # Completes "Not assessed, because". Empty to keep the rubric's own reason and next step.
    is_open: bool = True  # Every option is a reading. Otherwise the first holds until somebody says no.
    defaults: tuple[str, ...] = ()  # The options that may be reported unasked, if not all may.
    readings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By rubric, if not all options.
    has_more: bool = False  # There are too many readings to try them all.
    are_repeats: bool = False  # The first option's score stands for all that give its verdict.
    needed_by: str = ""  # A rubric that asks even if no answer gives it a verdict.

    def options_for(self, rubric: str) -> Sequence[str]:
        return self.readings.get(rubric) or [option.id for option in self.options]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


class _Index:
    """Every fact of an assessment. All readings of its evidence share this."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.by_id = {fact.id: fact for fact in facts}
        self.errors: dict[str, float] = {}  # Of medians, by id.
        self.by_metric = grouped(self.by_id.values(), lambda fact: fact.metric)
        # By metric and then run, since a dictionary for each run would double the memory of a long listing.
        self.whole: dict[str, dict[str, Fact]] = defaultdict(dict)
        self.scoped: dict[tuple[str, str], dict[str, Fact]] = defaultdict(dict)
        for fact in self.by_id.values():
            if fact.scope:
                self.scoped[fact.run, fact.metric][fact.scope] = fact
            else:
                self.whole[fact.metric][fact.run] = fact


class Pool:
    """Remembers every fact that is cited, so that the result can trace each number to its source."""

    def __init__(
        self,
        method: Method,
        typed: Mapping[str, Any],
        facts: "Iterable[Fact] | Pool",
        runs: Iterable[Run],
        chosen: Mapping[str, Decision],
        trees: Mapping[str, CallTree] | None = None,
        quotes: Iterable[Quote] = (),
    ) -> None:
        """Given another pool for facts, it has those of them that are of its own runs or of none."""
        self.method, self.typed, self.chosen = method, typed, chosen
        self.assumed: Mapping[str, str] = {}
        self.doubts: dict[str, Ambiguity] = {}  # Those met so far that nobody has settled.
        self.answered: list[Fact] = []  # Figures that an answer gave.
        self.cited: dict[str, Fact] = {}
        self.figures: dict[str, str] = {}
        self._printed: dict[str, formatting.Printed] = {}
        self.rivals: list[Rivals] = []
        self.scored_series: dict[str, Series] = {}  # By rubric, for the questions to ask about.
        self._index: _Index = facts._index if isinstance(facts, Pool) else _Index(facts)
        self.trees: Mapping[str, CallTree] = (
            facts.trees if isinstance(facts, Pool) else trees or {}
        )  # By run.
        self.quotes: Mapping[tuple[str, int], str] = (
            facts.quotes if isinstance(facts, Pool) else {(q.file, q.line): q.text for q in quotes}
        )
        self.keep(runs)

    def keep(self, runs: Iterable[Run]) -> None:
        self.runs = {run.id: run for run in runs}
        self._by_metric: dict[str, list[Fact]] = {}

    def all(self, metric: str) -> list[Fact]:
        if metric not in self._by_metric:
            facts = (
                *self._index.by_metric.get(metric, ()),
                *(f for f in self.answered if f.metric == metric),
            )
            self._by_metric[metric] = [fact for fact in facts if not fact.run or fact.run in self.runs]
        return self._by_metric[metric]

    def of(self, run: Run, metric: str, scope: str = "") -> Fact | None:
        return self.scoped(run, metric).get(scope) if scope else self._index.whole[metric].get(run.id)

    def value(self, run: Run, metric: str) -> float:
        """For ranking runs only: what was not measured comes out as 0."""
        return fact.value if (fact := self.of(run, metric)) else 0

    def runs_with(self, metric: str, *purposes: Purpose) -> list[Run]:
        """The runs that have this figure at any scope, in the order of files and lines."""
        runs = (self.runs[run] for run in dict.fromkeys(fact.run for fact in self.all(metric)) if run)
        return [run for run in runs if not purposes or run.purpose in purposes]

    def scoped(self, run: Run, metric: str) -> Mapping[str, Fact]:
        """A run's figure for each of its kernels, functions or ranks."""
        return self._index.scoped.get((run.id, metric), {})

    def settled(self, key: str) -> str:
        """The option that the assessor chose, or that is being tried; empty if there is none."""
        return str(self.chosen[key].value) if key in self.chosen else self.assumed.get(key, "")

    def doubt(self, doubt: Ambiguity, earlier: str = "") -> Choice:
        """Notes it for the readings, unless it is settled. `earlier` is what another choice implies."""
        choice = self.choose(doubt.key, doubt.label, doubt.options, doubt.why)
        if choice.by_assessor:
            return choice
        if earlier in (ids := [option.id for option in doubt.options]):
            return replace(choice, chosen=earlier, why="It follows from another choice.", by_assessor=True)
        self.doubts[doubt.key] = doubt
        return (
            replace(choice, chosen=option)
            if (option := self.assumed.get(doubt.key)) in ids and option
            else choice
        )

    def choose_run(
        self,
        key: str,
        label: str,
        ranked: Sequence[Run],
        why: str,
        alike: Callable[[Run], bool] | None = None,
    ) -> tuple[Run, tuple[Choice, ...]]:
        """The first run unless the assessor chose another, and the choice to show if there is one.

        Runs in other files that are `alike` have as good a claim as the first, so their verdicts must agree.
        """
        options, first = [Option(run.id, run.title) for run in ranked], ranked[0]
        by_file = {
            run.source.sha256: run for run in reversed(ranked) if run is first or (alike and alike(run))
        }
        rivals = [run for run in ranked if by_file.get(run.source.sha256) is run][:MOST_OPTIONS]
        rubric = key.partition(".")[0]
        doubt = Ambiguity(
            key,
            label=label,
            options=options,
            why=why,
            rubrics=(rubric,),
            question="Which of these runs is the benchmark's?",
            because="runs that nothing tells apart give different verdicts",
            defaults=(first.id,),
            readings={rubric: [run.id for run in rivals]},
            are_repeats=len({run.source.name.rpartition("/")[0] for run in rivals}) == 1,
        )
        choice = self.doubt(doubt) if rivals[1:] else self.choose(key, label, options, why)
        return self.runs[choice.chosen], (choice,) if options[1:] else ()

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
        decision = self.chosen.get(key)
        if decision and decision.value in [option.id for option in options]:
            why = f"Chosen by {decision.author or 'the assessor'}" + (
                f": {decision.reason}" if decision.reason else "."
            )
            return Choice(key, label, tuple(options), decision.value, why, by_assessor=True)
        return Choice(key, label, tuple(options), options[0].id, why)

    def derive(self, metric: str, value: float, how: str, parents: Sequence[Fact], scope: str = "") -> Fact:
        self._index.by_id |= {parent.id: parent for parent in parents}
        return derive(metric, value, how, parents, scope)

    def median(self, facts: Sequence[Fact], scope: str = "") -> Fact:
        if len(facts) == 1:
            return facts[0]
        values = [fact.value for fact in facts]
        middle = self.derive(facts[0].metric, median(values), f"median of {len(facts)} repeats", facts, scope)
        self._index.errors[middle.id] = margins.error_of_median(values)
        return middle

    def error(self, fact: Fact) -> float:
        """For printing, and 0 where it is not known. Only a fact's own error bears on a question."""
        if known := fact.error or self._index.errors.get(fact.id):
            return known
        if fact.metric in margins.PRODUCTS:
            shares = (self.error(each) / each.value for each in self._parents(fact) if each.value)
            return fact.value * hypot(*shares)
        if fact.metric in margins.SAMPLED_SHARES and (samples := self._samples_behind(fact)):
            return margins.error_of(fact.value, samples.value)
        return 0

    def _parents(self, fact: Fact) -> list[Fact]:
        return [self._index.by_id[parent] for parent in fact.source.parents]

    def _samples_behind(self, fact: Fact) -> Fact | None:
        if not fact.run:
            return next(filter(None, map(self._samples_behind, self._parents(fact)[:1])), None)
        is_counted = fact.run in self.trees and self.trees[fact.run].is_instrumented
        return None if is_counted else self._index.whole["samples"].get(fact.run)

    def term(self, fact: Fact, thresholds: Iterable[float] = ()) -> Term:
        """Cite a fact and all that it rests on."""
        if fact.id not in self.cited:
            for parent in fact.source.parents:
                self.term(self._index.by_id[parent], thresholds)
            self.cited[fact.id] = fact
        if thresholds or fact.id not in self.figures:
            self._printed[fact.id] = formatting.printed(fact, thresholds, self.error(fact))
            self.figures[fact.id] = self._printed[fact.id].text
        return Term(self.figures[fact.id], fact.id)

    def adding_up(self, working: Working) -> Working:
        """With as many more digits as give its result, to within one in the last."""
        facts = {term.fact: self.cited[term.fact] for term in working.terms if term.fact}
        result = self._printed.get(working.result.fact)
        for fewest in range(1, MOST_WORKED_DIGITS):
            shown = {key: formatting.printed(f, (), self.error(f), fewest) for key, f in facts.items()}
            reached = outcome(working.terms, {key: each.value for key, each in shown.items()})
            if result and reached is not None and not exceeds(abs(reached - result.value), result.step):
                terms = (replace(t, text=shown[t.fact].text) if t.fact else t for t in working.terms)
                return replace(working, terms=tuple(terms))
        return working

    def terms(self, *parts: Fact | Term | str) -> tuple[Term, ...]:
        return tuple(
            self.term(p) if isinstance(p, Fact) else Term(p) if isinstance(p, str) else p for p in parts
        )
