"""Further measurements. A report asks only for those that could change its advice."""

from collections.abc import Iterable, Iterator, Sequence

from perfclinic.model.diagnosis import Measurement
from perfclinic.model.result import Result
from perfclinic.summary.finding_out import telling_measurements
from reports.blocks import (
    Block,
    Entry,
    Items,
    Link,
    Paragraph,
    Script,
    Section,
    Slot,
    Text,
    WalkLink,
    joined,
    strong,
)
from reports.sections import phrases

INTRO = (
    "Each of these could change or sharpen the advice. Where a command has ./app or words in "
    "capitals, put your "
    "own run and values in their place."
)


def sections(result: Result) -> Iterator[Section]:
    telling = telling_measurements(result)
    others = [each for each in result.diagnosis.measurements if each not in telling]
    blocks: list[Block] = [Paragraph(INTRO, "intro")] if telling else []
    for rank, recommended in enumerate(result.summary.kept, start=1):
        if served := [each for each in telling if each.commands and each.commands == recommended.commands]:
            blocks.append(_served(result, served, rank, recommended.anchor))
            telling = [each for each in telling if each not in served]
    blocks += entries(result, telling)
    yield Section(
        "measurements", "Further measurements", [*blocks, Slot("measurements", list(entries(result, others)))]
    )


def entries(result: Result, wanted: Iterable[Measurement]) -> Iterator[Entry]:
    for each in wanted:
        kernels = joined((phrases.kernel(result, name) for name in each.subjects), ", ")
        unknown = "; ".join(each.missing)
        about: list[Text] = [
            strong(each.tool, ".") if each.tool else None,
            ["For ", kernels, "."] if kernels else None,
            f"Not known yet: {unknown}." if unknown else f"Yes when: {each.question.yes_when}",
        ]
        blocks: list[Block] = [Paragraph(joined(about, " "))]
        if each.commands:
            blocks.append(Script("\n".join(each.commands)))
        yield Entry(
            _question(each), [*blocks, *_notes(result, each)], each.anchor, "wanted", each.question.id
        )


def _served(result: Result, served: Sequence[Measurement], rank: int, anchor: str) -> Entry:
    """The command is printed with its recommendation, and not again."""
    link = Link(f"recommendation {rank}", f"recommendation-{rank}", with_page=True)
    blocks = [Items([_question(each) for each in served]), *_notes(result, served[0])]
    is_target = any(each.anchor == anchor for each in served)
    return Entry(
        ["What the command in ", link, " would answer"], blocks, anchor if is_target else "", "wanted"
    )


def _question(wanted: Measurement) -> WalkLink:
    return WalkLink(wanted.question.asks, wanted.graph, next(iter(wanted.subjects), ""), wanted.question.id)


def _notes(result: Result, wanted: Measurement) -> list[Block]:
    return [Paragraph(note, "aside")] if (note := _note(result, wanted)) else []


def _note(result: Result, wanted: Measurement) -> str:
    """What must be done or known before the commands will work."""
    tool = next((tool for tool in wanted.question.tools if tool.name == wanted.tool), None)
    if tool is None:
        return wanted.obstacle
    if recipe := result.diagnosis.graphs[wanted.graph].recipe_of(tool):
        return recipe.note
    return "" if tool.commands else tool.reading
