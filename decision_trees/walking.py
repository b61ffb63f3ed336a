"""A walk through one graph: the steps taken, and where they lead."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from decision_trees.answers import REPLIES, Answer
from decision_trees.conditions import Suggestion
from decision_trees.graph import Graph, Outcome, Question, Side


@dataclass(frozen=True, order=True)
class Place:
    graph: str
    node: str
    subject: str = ""  # A kernel's name, where the question is asked of each.


def landing(graphs: Mapping[str, Graph], jump: str) -> Place | None:
    """Where a jump leads. A version of that graph which lacks the question is entered at its first."""
    name, _, question = jump.partition("/")
    if not question or name not in graphs:
        return None
    graph = graphs[name]
    return Place(name, question if isinstance(graph.nodes.get(question), Question) else graph.root.id)


@dataclass(frozen=True)
class Branch:
    """An edge that the walk follows."""

    side: Side
    target: str
    # answer: the reply leads here. provisional: not measured. second: opened beside the reply.
    # passed: the question is undecided, and what lies beyond does not hang on it.
    # more: the evidence shows a loss that the reply does not explain.
    basis: Literal["answer", "provisional", "second", "passed", "more"]


@dataclass(frozen=True)
class Route:
    """The best-founded way by which the walk gets to a node."""

    places: tuple[Place, ...] = ()  # The questions before it, through any jumps.
    assumes: tuple[str, ...] = ()  # Those of them that were not decided.
    second_branch: bool = False
    passed: tuple[str, ...] = ()  # Undecided questions that it went by, assuming nothing.
    refines: tuple[Place, ...] = ()  # Coarser outcomes on the way, which a finding here replaces.

    @property
    def provisional(self) -> bool:
        return bool(self.assumes)

    @property
    def doubt(self) -> tuple[int, bool, int, int]:
        graphs = {place.graph for place in self.places} or {""}
        return len(self.assumes), self.second_branch, len(self.passed), len(graphs)

    def along(self, place: Place, branch: Branch) -> "Route":
        assumes = (*self.assumes, place.node) if branch.basis == "provisional" else self.assumes
        passed = (*self.passed, place.node) if branch.basis == "passed" else self.passed
        is_second = self.second_branch or branch.basis == "second"
        return Route((*self.places, place), assumes, is_second, passed, self.refines)

    def beyond(self, outcome: Place) -> "Route":
        return replace(self, refines=(*self.refines, outcome))

    def grounds(self, graph: str, outcome: Outcome) -> list[Place]:
        """The questions on it that this outcome of that graph rests on."""
        names = {name if "/" in name else f"{graph}/{name}" for name in outcome.rests_on}
        return [place for place in self.places if f"{place.graph}/{place.node}" in names]


@dataclass(frozen=True)
class Step:
    """A question that the walk has reached. It is open while neither a person nor the evidence answers it."""

    question: Question
    route: Route
    answer: Answer | None = None
    branches: tuple[Branch, ...] = ()
    suggestion: Suggestion = field(default_factory=Suggestion)
    subject: str = ""

    @property
    def confirmed(self) -> bool:
        return self.answer is not None and self.answer.origin == "assessor"

    @property
    def is_passed(self) -> bool:
        """It is undecided, and the walk has gone on without it."""
        return any(branch.basis == "passed" for branch in self.branches)

    @property
    def goes_on(self) -> bool:
        """Along the other side too, since the evidence shows a further loss."""
        return any(branch.basis == "more" for branch in self.branches)

    @property
    def overrides(self) -> bool:
        """The assessor saw what the evidence says, and answered otherwise."""
        return self._differs and self.answer is not None and self.answer.suggested == self.suggestion.side

    @property
    def contradicted(self) -> bool:
        """Evidence that came later says otherwise. The answer stands until the assessor looks at it."""
        return self._differs and not self.overrides

    @property
    def unsupported(self) -> bool:
        """The evidence on which the answer was accepted no longer decides the question."""
        return (
            self.answer is not None
            and self.answer.suggested == self.answer.reply
            and not self.suggestion.side
        )

    @property
    def doubt(self) -> str:
        """Why the assessor should look again; empty if there is no need."""
        if self.answer is None or not (self.contradicted or self.unsupported):
            return ""
        side, given = self.suggestion.side, self.answer.label
        if self.answer.reply == self.suggestion.typed_side:
            files = f"say {REPLIES[side]}" if side else "give another figure"
            return f"the typed figure says {given}, but the files {files}"
        evidence = f"now says {REPLIES[side]}" if side else "no longer decides it"
        return f"answered {given}, but the evidence {evidence}"

    @property
    def _differs(self) -> bool:
        return self.answer is not None and self.suggestion.side not in (None, self.answer.reply)


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    route: Route
    remark: str = ""  # Print it with the finding: what it assumes, or where the walk goes on.
    subject: str = ""
    further: Place | None = None  # The question at which the walk goes on, to tell its causes apart.
    is_refined: bool = False  # A finer finding has taken its place.
    is_note: bool = False  # The evidence that shows it also shows that it does not matter.


@dataclass(frozen=True)
class Walk:
    """For one subject: the walks of two kernels share the steps that concern the whole run."""

    graph: Graph
    steps: tuple[Step, ...] = ()  # The answered questions, depth first.
    open_questions: tuple[Step, ...] = ()
    findings: tuple[Finding, ...] = ()  # Jumps too.
    leads: tuple[Finding, ...] = ()  # Beyond a question that is not decided.
    set_aside: tuple[str, ...] = ()  # Answered questions that no path reaches now.
    subject: str = ""
    suggestions: dict[str, Suggestion] = field(default_factory=dict)  # For every question, reached or not.
    refined: tuple[Finding, ...] = ()  # Reached, but replaced by finer findings here or in another graph.
    slight: tuple[str, ...] = ()  # Outcomes that are known not to matter, reached or not.

    @property
    def id(self) -> str:
        return self.graph.id

    @property
    def title(self) -> str:
        return self.graph.title

    @property
    def version(self) -> int:
        return self.graph.version

    @property
    def state(self) -> str:
        """Of this walk alone, whatever its jumps or other kernels leave open."""
        if not self.steps:
            return "Not started"
        if any(step.doubt for step in self.steps):
            return "Answers in doubt"
        undecided = (*self.open_questions, *self.unmeasured)
        if (self.findings or self.refined) and all(step.is_passed for step in undecided):
            return "Finished"
        return "In progress" if self.waiting else "Needs a measurement"

    @property
    def waiting(self) -> list[Step]:
        """The open questions at which the walk stops."""
        return [step for step in self.open_questions if not step.is_passed]

    @property
    def unmeasured(self) -> list[Step]:
        return [step for step in self.steps if step.answer and step.answer.reply == "unknown"]

    def step_at(self, node: str) -> Step | None:
        return next((step for step in self.steps + self.open_questions if step.question.id == node), None)

    def finding_at(self, node: str) -> Finding | None:
        reached = self.findings + self.leads + self.refined
        return next((found for found in reached if found.outcome.id == node), None)
