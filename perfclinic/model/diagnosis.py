"""What the walks come to, in the form that page, report and command line print."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from decision_trees.conditions import Comparison
from decision_trees.graph import Graph, Need, Outcome, Question
from decision_trees.walking import Place, Step, Walk, landing
from perfclinic.model.facts import Term
from perfclinic.model.formatting import counted
from perfclinic.model.time_spent import Spot

KERNEL_CHOICE = "gpu.kernel"  # Its value names the kernel that answers and figures without a name are about.
STATES = ("Answers in doubt", "In progress", "Needs a measurement", "Finished")  # The least advanced first.


@dataclass(frozen=True)
class Layout:
    """What a run was on. A count is 0 where the run does not state it."""

    cores: int
    nodes: int = 0
    ranks_by_threads: str = ""

    def __str__(self) -> str:
        return (
            counted(self.nodes, "node") if self.nodes > 1 or not self.cores else counted(self.cores, "core")
        )

    def size(self) -> tuple[int, int]:
        return self.nodes or 1, self.cores

    def is_smaller_than(self, other: "Layout") -> bool:
        if self.cores and other.cores:
            return self.cores < other.cores
        return 0 < self.nodes < other.nodes


@dataclass(frozen=True)
class Conclusion:
    """An outcome that a walk reaches, for the whole run or for one kernel."""

    outcome: Outcome
    graph: str
    subject: str
    question: Question  # The one that leads to it.
    # What decides that question, after what the outcome rests on; empty where a person's judgement did.
    evidence: tuple[Comparison, ...]
    by_evidence: bool  # Every answer on the way is the one that the evidence gives.
    confirmed: bool  # The assessor has given or accepted every one.
    assumes: tuple[str, ...] = ()  # Questions on the way that are not decided.
    assumptions: tuple[str, ...] = ()  # What the evidence cannot show of those that are.
    remark: str = ""
    gain: float | None = None  # A ceiling, as a speed-up. Gains are never added or multiplied.
    gain_term: Term | None = None
    contradicted: tuple[str, ...] = ()  # Questions on the way whose answer is in doubt, by the evidence.
    where: tuple[Spot, ...] = ()  # Ranked.
    fitted_remedy: str = ""  # Where the outcome has one for this kind of code.
    is_note: bool = False  # By the graph's own test, whatever the gain.

    @property
    def remedy(self) -> str:
        return self.fitted_remedy or self.outcome.remedy


@dataclass(frozen=True)
class Measurement:
    """The one that would take a walk further."""

    graph: str
    question: Question
    subjects: tuple[str, ...]
    missing: tuple[str, ...]  # The figures that would decide it.
    tool: str = ""
    commands: tuple[str, ...] = ()
    obstacle: str = ""  # Why no tool is named, and what would measure it.

    @property
    def anchor(self) -> str:
        return f"measure-{self.graph}-{self.question.id}"

    @property
    def means(self) -> str:
        """The tool, within a sentence."""
        first, space, rest = self.tool.partition(" ")
        return (first.lower() if first in ("A", "An", "The") else first) + space + rest


@dataclass(frozen=True)
class Unplaced:
    """What was given before any kernel was known. It counts once the assessor says which kernel was meant."""

    graph: str
    given: tuple[str, ...]  # Such as "the answer to G6".
    kernels: tuple[str, ...]  # Those that it could be about.


@dataclass(frozen=True)
class Refused:
    """A typed figure that cannot be true, and so is not used."""

    place: Place  # A question that compares it.
    why: str


@dataclass(frozen=True)
class Diagnosis:
    walks: tuple[Walk, ...] = ()  # Every graph's, begun or not, the worst verdict first.
    findings: tuple[Conclusion, ...] = ()  # Ranked.
    leads: tuple[Conclusion, ...] = ()
    notes: tuple[Conclusion, ...] = ()  # Flaws that are known to cost too little to matter.
    measurements: tuple[Measurement, ...] = ()
    support: dict[str, tuple[Term, ...]] = field(default_factory=dict)  # A sentence, by "graph/question".
    kernels: dict[str, Term] = field(default_factory=dict)  # The share of kernel time of each one walked.
    # The walked kernel for each other name that a profile or a decision gives it, the empty one too.
    spellings: dict[str, str] = field(default_factory=dict)
    unplaced: Unplaced | None = None
    refused: tuple[Refused, ...] = ()
    ruled_out: tuple[Need, ...] = ()  # What tools may need, and this code or machine lacks.
    layouts: dict[str, Layout] = field(default_factory=dict)  # Of gains and questions' figures, by fact.

    def layout_of(self, found: Conclusion) -> Layout | None:
        """That which its gain is for, or without one, that on which it was seen."""
        of_gain = self.layouts.get(found.gain_term.fact) if found.gain_term else None
        return of_gain or self.layout_behind(found.evidence)

    def layout_behind(self, comparisons: Iterable[Comparison]) -> Layout | None:
        known = filter(None, (self.layouts.get(each.figure.fact) for each in comparisons))
        return max(known, key=Layout.size, default=None)

    @property
    def graphs(self) -> dict[str, Graph]:
        return {walk.id: walk.graph for walk in self.walks}

    @property
    def kernel_names(self) -> list[str]:
        offered = self.unplaced.kernels if self.unplaced else ()
        return list(dict.fromkeys([*(walk.subject for walk in self.walks if walk.subject), *offered]))

    @property
    def meant(self) -> str:
        """The kernel that answers and figures without a name are taken to be about."""
        return self.spellings.get("", "")

    @property
    def doubted(self) -> dict[Place, Step]:
        """Answers that the evidence now contradicts, or no longer supports."""
        return {
            Place(walk.id, step.question.id, step.subject): step
            for walk in self.walks
            for step in walk.steps
            if step.doubt
        }

    def rubric_of(self, found: Conclusion) -> str:
        """The one that it explains. Ranks on one node reach the MPI causes from the intra-node score."""
        walks = (walk for walk in self.walks if walk.id == found.graph)
        reached = next(filter(None, (walk.finding_at(found.outcome.id) for walk in walks)), None)
        return reached.route.refines[0].graph if reached and reached.route.refines else found.graph

    def state_of(self, graph: str) -> str:
        """A graph is finished only if it is so for every kernel, and beyond every jump."""
        walks = [walk for walk in self.walks if walk.id == graph]
        states = {walk.state for walk in walks}
        if self.unplaced and self.unplaced.graph == graph:
            states.add("In progress")
        if states == {"Not started"}:
            return "Not started"
        seen: set[Place] = set()
        for found in (found for walk in walks for found in walk.findings + walk.refined):
            if found.outcome.kind == "jump":
                states.update(self._states_from(landing(self.graphs, found.outcome.id), seen))
            elif found.further:
                states.update(self._states_from(found.further, seen))
        return min(("In progress" if each == "Not started" else each for each in states), key=STATES.index)

    def _states_from(self, place: Place | None, seen: set[Place]) -> Iterator[str]:
        if place is None:  # The graph is not installed.
            yield "In progress"
        elif place not in seen:
            seen.add(place)
            walks = [walk for walk in self.walks if walk.id == place.graph]
            for found in filter(None, (walk.finding_at(place.node) for walk in walks)):
                yield from self._states_from(found.further, seen) if found.further else ()
            for step in filter(None, (walk.step_at(place.node) for walk in walks)):
                if step.doubt or not (step.answer or step.is_passed):
                    yield "In progress"
                elif step.answer and step.answer.reply == "unknown" and not step.is_passed:
                    yield "Needs a measurement"
                for target in (branch.target for branch in step.branches):
                    onward = landing(self.graphs, target) if "/" in target else Place(place.graph, target)
                    yield from self._states_from(onward, seen)
