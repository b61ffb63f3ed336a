"""The trees that were walked, with how each answer came about."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString

from decision_trees.answers import REPLIES
from decision_trees.graph import Graph, Outcome
from decision_trees.walking import Place, Step, Walk, landing
from perfclinic.model.facts import Term
from perfclinic.model.result import Result
from reports.findings import Compared, compared


class Row(NamedTuple):
    step: Step
    basis: str
    evidence_says: str  # Where that differs from the answer.
    evidence: list[Compared]
    assumes: str
    turns: list[str]  # Jumps, and branches other than the answer's own.


class Table(NamedTuple):
    kernel: str  # Empty for the whole run.
    share: Term | None
    rows: list[Row]
    still_open: list[Step]
    passed: list[Step]  # Undecided, with no finding that hangs on them.


class Tree(NamedTuple):
    graph: Graph
    state: str
    pictures: list[tuple[list[str], SafeString]]  # Each with the kernels that took those paths.
    tables: list[Table]
    set_aside: list[str]
    unplaced: tuple[str, ...]  # Given before any kernel was known, and matched to none.

    @property
    def terms(self) -> list[Term]:
        shares = [table.share for table in self.tables if table.share]
        return shares + [each.figure for table in self.tables for row in table.rows for each in row.evidence]


def trees(result: Result, assumed: set[str]) -> list[Tree]:
    """`assumed` holds the assumptions that the report has printed already."""
    by_graph: dict[str, list[Walk]] = {}
    for walk in result.diagnosis.walks:
        if walk.steps:
            by_graph.setdefault(walk.id, []).append(walk)
    said, unplaced = set(assumed), result.diagnosis.unplaced
    return [
        Tree(
            walks[0].graph,
            result.diagnosis.state_of(walks[0].id),
            _pictures(walks),
            list(_tables(result, walks, said)),
            sorted({node for walk in walks for node in walk.set_aside}),
            unplaced.given if unplaced and unplaced.graph == walks[0].id else (),
        )
        for walks in by_graph.values()
    ]


def _pictures(walks: Sequence[Walk]) -> list[tuple[list[str], SafeString]]:
    from decision_trees.drawing import draw_paths  # Many reports have no walk to draw.

    alike: dict[object, list[Walk]] = {}
    for walk in walks:
        path = tuple((s.question.id, s.answer and s.answer.reply, s.branches) for s in walk.steps)
        alike.setdefault(path, []).append(walk)
    return [
        ([walk.subject for walk in group if walk.subject], SafeString(draw_paths(group[0])))
        for group in alike.values()
    ]


def _tables(result: Result, walks: Sequence[Walk], said: set[str]) -> Iterator[Table]:
    """What concerns the whole run comes once, however many kernels pass through it."""
    steps = {(s.subject, s.question.id): s for walk in walks for s in (*walk.steps, *walk.open_questions)}
    for kernel in dict.fromkeys(["", *(walk.subject for walk in walks)]):
        if own := [step for step in steps.values() if step.subject == kernel]:
            rows = [_row(result, walks[0].graph, step, said) for step in own if step.answer]
            still_open = [step for step in own if not (step.answer or step.is_passed)]
            passed = [step for step in own if step.is_passed and not step.answer]
            yield Table(kernel, result.diagnosis.kernels.get(kernel), rows, still_open, passed)


def _row(result: Result, graph: Graph, step: Step, said: set[str]) -> Row:
    side, assumption = step.suggestion.side, f"{step.question.id}: {step.question.assumes}"
    differs = step.overrides or step.contradicted
    is_news = bool(side) and not differs and assumption not in said
    if is_news:
        said.add(assumption)
    return Row(
        step,
        _basis(step),
        REPLIES[side] if side and differs else "",
        compared(result, step.suggestion.comparisons),
        step.question.assumes if is_news else "",
        list(_turns(result, graph, step)),
    )


def _basis(step: Step) -> str:
    if step.doubt and step.answer and step.answer.reply == step.suggestion.typed_side:
        return "From a typed figure that the files contradict"
    if step.answer is None or not step.confirmed:
        return "From the evidence"
    if step.contradicted:
        return "Contradicted by newer evidence"
    if step.overrides:
        return "Overrides the evidence"
    if step.unsupported:
        return "Accepted from evidence that no longer decides it"
    if step.answer.suggested == step.answer.reply:
        return "Accepted from the evidence"
    if step.suggestion.side:
        return "By judgement; the evidence agrees"
    return "" if step.answer.reply == "unknown" else "By judgement"


def _turns(result: Result, graph: Graph, step: Step) -> Iterator[str]:
    titles = {walk.id: walk.title for walk in result.diagnosis.walks}
    if step.route.places and (before := step.route.places[-1]).graph != graph.id:
        yield f"Reached by a jump from {before.node} of the {titles[before.graph]} graph."
    for branch in step.branches:
        target = graph.nodes[branch.target]
        if branch.basis == "provisional":
            yield f"“{REPLIES[branch.side]}” was explored; what follows from it is provisional."
        if branch.basis == "passed":
            yield "The walk went on without it."
        if branch.basis == "more":
            yield f"This leaves time unexplained, so the walk also went on to {branch.target}."
        if branch.basis == "second":
            yield f"“{REPLIES[branch.side]}” was followed too, as a second branch."
        elif isinstance(target, Outcome) and target.kind == "jump":
            lands = landing(result.diagnosis.graphs, target.id)
            name, question = (lands.graph, lands.node) if lands else target.id.split("/")
            yield f"The walk jumps to {question} of the {titles.get(name, name)} graph."
        elif further := _further(result, graph, branch.target):
            yield f"Finer causes are sought from {further.node} of the {titles[further.graph]} graph."


def _further(result: Result, graph: Graph, outcome: str) -> Place | None:
    found = (walk.finding_at(outcome) for walk in result.diagnosis.walks if walk.id == graph.id)
    return next((each.further for each in found if each), None)
