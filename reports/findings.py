"""Findings, leads and next measurements in the words that the report and the results page share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from decision_trees.answers import Answer
from decision_trees.conditions import WORDS, Comparison
from decision_trees.graph import Graph
from perfclinic.model.diagnosis import Conclusion, Measurement
from perfclinic.model.facts import Term
from perfclinic.model.formatting import listed
from perfclinic.model.metrics import METRICS
from perfclinic.model.names import shortened, told_apart
from perfclinic.model.places import Place, Places
from perfclinic.model.result import Result, Rubric
from perfclinic.rubrics.judging import LOOK_INTO
from reports.sources import rests_on

# By whether the evidence gives every answer on the way, and whether the assessor gave or accepted every one.
BASES = {
    (True, True): "Confirmed by the assessor",
    (True, False): "From the evidence, not yet confirmed",
    (False, True): "The assessor’s judgement",
    (False, False): "Partly judgement, not yet confirmed",
}
OPPOSITES = {WORDS[op]: WORDS[other] for op, other in {">": "<=", ">=": "<", "<": ">=", "<=": ">"}.items()}


class Compared(NamedTuple):
    meaning: str
    figure: Term
    threshold: str  # Empty for a plain yes or no.
    source: str


@dataclass(frozen=True)
class Entry:
    """A finding or a lead. What an earlier entry has said in full, it only refers to."""

    label: str  # Such as "Finding 2".
    found: Conclusion
    graph: Graph
    evidence: list[Compared]
    answer: Answer | None  # To the question that leads to it.
    kernel: str  # Its name, short.
    kernel_share: Term | None
    formula: str  # Of the gain.
    gain_is_open: bool  # It is no ceiling.
    assumptions: list[str]
    assumed_before: list[str]  # The ids of their questions.
    like: str  # The label of an earlier entry with the same outcome.
    places: list[Place]

    @property
    def anchor(self) -> str:
        return self.label.lower().replace(" ", "-")

    @property
    def basis(self) -> str:
        if self.found.contradicted:
            return "Not borne out by the evidence"
        return "Provisional" if self.found.assumes else BASES[self.found.by_evidence, self.found.confirmed]

    @property
    def terms(self) -> list[Term]:
        terms = [self.found.gain_term, self.kernel_share, *(each.figure for each in self.evidence)]
        return [term for term in terms if term] + [place.spot.share_term for place in self.places]


class Wanted(NamedTuple):
    measurement: Measurement
    graph: Graph

    @property
    def anchor(self) -> str:
        return f"measure-{self.graph.id}-{self.measurement.question.id}"

    @property
    def script(self) -> str:
        return "\n".join(self.measurement.commands)

    @property
    def first(self) -> str:
        """What must be done or known before the commands will work."""
        wanted = self.measurement
        tool = next((tool for tool in wanted.question.tools if tool.name == wanted.tool), None)
        if tool is None:
            return wanted.obstacle
        if recipe := self.graph.recipe_of(tool):
            return recipe.note
        return "" if tool.commands else tool.reading


class Findings:
    def __init__(self, result: Result) -> None:
        self._result, self._diagnosis = result, result.diagnosis
        self._graphs = {walk.id: walk.graph for walk in result.diagnosis.walks}
        self._places = Places(result)
        self._said: dict[tuple[str, str], str] = {}
        self.assumed: set[str] = set()
        self.ranked = list(self._entries("Finding", result.diagnosis.findings))
        self.leads = list(self._entries("Lead", result.diagnosis.leads))
        self.notes = result.diagnosis.notes

    @cached_property
    def measurements(self) -> list[Wanted]:
        return [Wanted(each, self._graphs[each.graph]) for each in self._diagnosis.measurements]

    @property
    def terms(self) -> list[Term]:
        slight = [note.gain_term for note in self.notes if note.gain_term]
        return [term for entry in (*self.ranked, *self.leads) for term in entry.terms] + slight

    @property
    def quoted(self) -> list[Place]:
        """The places whose source lines are printed."""
        firsts = (place for entry in (*self.ranked, *self.leads) for place in entry.places[:1])
        return [place for place in firsts if place.spot.source]

    def support(self, rubric: Rubric) -> list[tuple[str, tuple[Term, ...]]]:
        """Sentences that bear on a question of the rubric's graph, each with that question's id."""
        keyed = ((key.partition("/"), terms) for key, terms in sorted(self._diagnosis.support.items()))
        return [(question, terms) for (graph, _, question), terms in keyed if graph == rubric.name]

    def supersede(self, rubric: Rubric) -> bool:
        """The rubric only asks for the cause, and its walk has one or knows what to measure for it."""
        ended = any(walk.findings or walk.refined for walk in self._diagnosis.walks if walk.id == rubric.name)
        wanted = any(each.graph == rubric.name for each in self._diagnosis.measurements)
        return rubric.next_step == LOOK_INTO[rubric.name] and (ended or wanted)

    def pointers(self, rubric: Rubric) -> list[tuple[str, str]]:
        """The anchor and words of whatever takes a rubric further."""
        entries = [e for e in (*self.ranked, *self.leads) if self._explains(e) == rubric.name and not e.like]
        wanted = [each for each in self.measurements if each.graph.id == rubric.name]
        return [(e.anchor, f"{e.label}: {e.found.outcome.title}") for e in entries] + [
            (each.anchor, f"Measure for {each.measurement.question.id}: {each.measurement.question.title}")
            for each in wanted
        ]

    def _explains(self, entry: Entry) -> str:
        """Which rubric. Ranks on one node reach the MPI causes from the intra-node score."""
        walks = (walk for walk in self._diagnosis.walks if walk.id == entry.graph.id)
        found = next(filter(None, (walk.finding_at(entry.found.outcome.id) for walk in walks)), None)
        return found.route.refines[0].graph if found and found.route.refines else entry.graph.id

    def next_step(self, rubric: Rubric) -> str:
        return "" if self.supersede(rubric) else rubric.next_step

    def _entries(self, noun: str, conclusions: Iterable[Conclusion]) -> Iterator[Entry]:
        for rank, found in enumerate(conclusions, start=1):
            label, outcome = f"{noun} {rank}", (found.graph, found.outcome.id)
            gain = self._result.facts[found.gain_term.fact] if found.gain_term else None
            yield Entry(
                label,
                found,
                self._graphs[found.graph],
                evidence=compared(self._result, found.evidence),
                answer=self._answer(found),
                kernel=told_apart(found.subject, self._diagnosis.kernel_names, 40),
                kernel_share=self._diagnosis.kernels.get(found.subject),
                formula=gain.source.name if gain else "",
                gain_is_open=gain is not None and gain.bound == "lower",
                assumptions=[text for text in found.assumptions if text not in self.assumed],
                assumed_before=[text.partition(":")[0] for text in found.assumptions if text in self.assumed],
                like=self._said.get(outcome, ""),
                places=self._places.of(found.where),
            )
            self._said.setdefault(outcome, label)
            self.assumed.update(found.assumptions)

    def _answer(self, found: Conclusion) -> Answer | None:
        walks = (w for w in self._diagnosis.walks if w.id == found.graph and found.subject in ("", w.subject))
        step = next(walks).step_at(found.question.id)
        return step.answer if step else None


def compared(result: Result, comparisons: Iterable[Comparison]) -> list[Compared]:
    """Those that have a figure."""
    return [
        Compared(
            each.figure.meaning,
            Term(each.figure.text, each.figure.fact),
            _threshold(each),
            listed([shortened(source, 80) for source in rests_on(result, each.figure.fact)], 3),
        )
        for each in comparisons
        if each.figure.number is not None
    ]


def _threshold(comparison: Comparison) -> str:
    if METRICS[comparison.name].unit == "flag":
        return ""
    requirement = comparison.figure.requirement
    if comparison.holds is None:
        return f"which may or may not be {requirement}"
    if comparison.holds:
        return f"which is {requirement}"
    words = next(words for words in OPPOSITES if requirement.startswith(words))
    return f"which is {OPPOSITES[words]}{requirement.removeprefix(words)}"
