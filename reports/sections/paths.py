"""The decision graphs that were walked, with how each answer came about."""

from collections.abc import Iterator, Sequence

from decision_trees.answers import REPLIES, Answer
from decision_trees.graph import Graph, Outcome
from decision_trees.walking import Place, Step, Walk, landing
from perfclinic.model.result import Result
from reports.blocks import (
    Block,
    Charts,
    Column,
    Heading,
    Paragraph,
    Prose,
    Row,
    Section,
    Table,
    Text,
    joined,
    quiet,
    strong,
)
from reports.sections import phrases
from reports.sections.findings import compared

INTRO = "The questions that led to the findings. An answer is the evidence’s, unless it says otherwise."
PROPOSAL = "Questions and findings are Perfclinic’s proposal unless marked as published."


def sections(result: Result) -> Iterator[Section]:
    by_graph: dict[str, list[Walk]] = {}
    for walk in result.diagnosis.walks:
        if walk.steps:
            by_graph.setdefault(walk.id, []).append(walk)
    # The workings of a finding have its assumptions.
    said = {
        text for found in (*result.diagnosis.findings, *result.diagnosis.leads) for text in found.assumptions
    }
    if blocks := [block for walks in by_graph.values() for block in _graph(result, walks, said)]:
        yield Section("paths", "Paths walked", [Paragraph(INTRO, "intro"), *blocks])


def _graph(result: Result, walks: Sequence[Walk], said: set[str]) -> Iterator[Block]:
    graph, diagnosis = walks[0].graph, result.diagnosis
    yield Heading(
        [graph.title, quiet(f" · {diagnosis.state_of(graph.id)} · version {graph.version} of the graph")]
    )
    yield Paragraph(graph.credit or PROPOSAL, "aside")
    # Where the evidence alone led the way, the table says all that a picture would.
    if any(step.confirmed for walk in walks for step in walk.steps):
        yield from _pictures(result, walks)
    # What concerns the whole run comes once, however many kernels pass through it.
    steps = {(s.subject, s.question.id): s for walk in walks for s in (*walk.steps, *walk.open_questions)}
    for kernel in dict.fromkeys(["", *(walk.subject for walk in walks)]):
        if own := [step for step in steps.values() if step.subject == kernel]:
            if kernel:
                share = diagnosis.kernels.get(kernel)
                about: Text = [
                    strong("Kernel"),
                    " ",
                    phrases.kernel(result, kernel, 160),
                    share and [", ", share, " of kernel time"],
                ]
                yield Paragraph(about, "intro")
            yield from _answers(result, graph, own, said)
    if diagnosis.unplaced and diagnosis.unplaced.graph == graph.id:
        unused = (
            "Given before any kernel was known, and not used because the assessor has not said which was "
            "meant"
        )
        yield Paragraph(f"{unused}: {', '.join(diagnosis.unplaced.given)}.", "aside")
    if set_aside := sorted({node for walk in walks for node in walk.set_aside}):
        yield Paragraph(f"Answered, but no longer on a path: {', '.join(set_aside)}.", "aside")


def _pictures(result: Result, walks: Sequence[Walk]) -> Iterator[Block]:
    from decision_trees.drawing import draw_paths  # Many reports have no walk to draw.

    alike: dict[object, list[Walk]] = {}
    for walk in walks:
        path = tuple((s.question.id, s.answer and s.answer.reply, s.branches) for s in walk.steps)
        alike.setdefault(path, []).append(walk)
    for group in alike.values():
        if kernels := joined(
            (phrases.kernel(result, walk.subject, 100) for walk in group if walk.subject), ", "
        ):
            yield Paragraph(["For ", kernels], "intro")
        yield Charts([draw_paths(group[0])].copy, "tall")


def _answers(result: Result, graph: Graph, steps: Sequence[Step], said: set[str]) -> Iterator[Block]:
    answered = [(step, step.answer) for step in steps if step.answer]
    if rows := [_row(result, graph, step, answer, said) for step, answer in answered]:
        columns = [Column("Question", is_roomy=True), Column("Answer"), Column("Grounds")]
        yield Table(f"Answers in the {graph.title} graph", columns, rows, shows_title=False)
    for step, answer in answered:
        if answer.note:
            yield Paragraph(strong(f"The assessor’s note on {step.question.id}"), "intro")
            yield Prose(answer.note)
    for label, is_passed in (("Still open:", False), ("Passed without an answer:", True)):
        if left := [step.question for step in steps if not step.answer and step.is_passed == is_passed]:
            yield Paragraph([strong(label), *(f" {question.id} {question.title}" for question in left)])


def _row(result: Result, graph: Graph, step: Step, answer: Answer, said: set[str]) -> Row:
    question, side = step.question, step.suggestion.side
    assumption, differs = f"{question.id}: {question.assumes}", step.overrides or step.contradicted
    is_news = bool(side and question.assumes) and not differs and assumption not in said
    if is_news:
        said.add(assumption)
    published: Text = ["\n", quiet(f"Published by {graph.publisher}")] if question.published else None
    basis = _basis(step)
    grounds: list[Text] = [
        (strong if differs else quiet)(basis, ".") if basis else None,
        strong(f"The evidence says {REPLIES[side]}.") if side and differs else None,
        compared(result, step.suggestion.comparisons),
        quiet("Assumed: ", question.assumes) if is_news else None,
        *_turns(result, graph, step),
        phrases.signed(answer.author, answer.time),
    ]
    return Row(
        [[strong(question.id), " ", question.title, published], strong(answer.label), joined(grounds, " ")],
        is_key=True,
    )


def _basis(step: Step) -> str:
    if step.doubt and step.answer and step.answer.reply == step.suggestion.typed_side:
        return "From a typed figure that the files contradict"
    if step.answer is None or not step.confirmed:
        return ""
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
