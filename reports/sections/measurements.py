"""Further measurements. A report asks only for those that could change its advice."""

from collections.abc import Iterable, Iterator

from perfclinic.model.diagnosis import Measurement
from perfclinic.model.result import Result
from perfclinic.summary.recommendations import telling_measurements
from reports.blocks import (
    Block,
    Entry,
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
    others = Slot(
        "measurements", list(entries(result, [m for m in result.diagnosis.measurements if m not in telling]))
    )
    if telling:
        blocks: list[Block] = [Paragraph(INTRO, "intro"), *entries(result, telling), others]
        yield Section("measurements", "Further measurements", blocks)
    elif others.subject:
        yield Section("measurements", "Further measurements", [others])


def entries(result: Result, wanted: Iterable[Measurement], *, stand_alone: bool = False) -> Iterator[Entry]:
    kept = () if stand_alone else result.summary.kept
    recommended = {each.commands: rank for rank, each in enumerate(kept, start=1) if each.commands}
    for each in wanted:
        kernels = joined((phrases.kernel(result, name) for name in each.subjects), ", ")
        about: list[Text] = [
            strong(each.tool, ".") if each.tool else None,
            ["For ", kernels, "."] if kernels else None,
            f"Not known yet: {'; '.join(each.missing)}."
            if each.missing
            else f"Yes when: {each.question.yes_when}",
        ]
        blocks: list[Block] = [Paragraph(joined(about, " "))]
        if rank := recommended.get(each.commands):
            link = Link(f"recommendation {rank}", f"recommendation-{rank}", with_page=True)
            blocks.append(Paragraph(["The command is in ", link, "."]))
        elif each.commands:
            blocks.append(Script("\n".join(each.commands)))
        if note := _note(result, each):
            blocks.append(Paragraph(note, "aside"))
        title = WalkLink(each.question.asks, each.graph, next(iter(each.subjects), ""), each.question.id)
        yield Entry(title, blocks, each.anchor, "wanted", each.question.id)


def _note(result: Result, wanted: Measurement) -> str:
    """What must be done or known before the commands will work."""
    tool = next((tool for tool in wanted.question.tools if tool.name == wanted.tool), None)
    if tool is None:
        return wanted.obstacle
    if recipe := result.diagnosis.graphs[wanted.graph].recipe_of(tool):
        return recipe.note
    return "" if tool.commands else tool.reading
