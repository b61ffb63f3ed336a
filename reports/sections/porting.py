"""Would it pay? The estimate for other machines."""

from collections.abc import Iterator

from perfclinic.model.porting import ESTIMATE, Porting, Target
from perfclinic.model.result import Result
from reports.blocks import (
    Badge,
    Block,
    Charts,
    Column,
    Entry,
    Heading,
    Items,
    Paragraph,
    Row,
    Section,
    Slot,
    Table,
    Workings,
    strong,
)
from reports.porting import Advice, Prospect
from reports.sections import phrases


def sections(result: Result) -> Iterator[Section]:
    if result.porting and (advice := Advice(result.porting)).has_estimate:
        purpose = (
            f" They say what moving the code to another node or a GPU might gain. {result.porting.baseline}"
        )
        blocks: list[Block] = [Paragraph([strong(ESTIMATE), purpose], "intro")]
        if advice.prospects:
            blocks.append(_targets(advice))
        yield Section(
            "porting", "Would it pay? An estimate", [*blocks, Slot("porting", result, _details(advice))]
        )


def _targets(advice: Advice) -> Table:
    columns = [Column("Target"), Column("Estimated speed-up"), Column("Limited by"), Column("Verdict")]
    rows = [
        Row(
            [each.target.name, each.target.range or "Not known", each.target.limit_label, _badge(each)],
            each in advice.worked_out,
        )
        for each in advice.prospects
    ]
    return Table("Targets", columns, rows, shows_title=False)


def _badge(prospect: Prospect) -> Badge:
    return Badge(prospect.target.verdict.shape, prospect.target.verdict.label, prospect.tone)


def _details(advice: Advice) -> Iterator[Block]:
    yield Charts(lambda: advice.charts)
    if advice.porting.roofs:
        yield Paragraph(
            "Under the sloping part of a roof, memory bandwidth limits a code; under the flat part, "
            "the peak rate does.",
            "guide",
        )
    yield Workings("What every porting estimate rests on", _grounds(advice.porting))
    for prospect in advice.worked_out:
        target = prospect.target
        said: list[Block] = [Paragraph(" ".join(filter(None, [target.rule, target.compares, prospect.fit])))]
        yield Entry([target.name, " ", _badge(prospect)], said, prospect.anchor, f"panel {prospect.tone}")
        yield Workings(target.name, _grounds(target))
    if advice.summed_up:
        yield Heading("The other targets")
        yield Items(
            [[strong(each.target.name, "."), " ", each.target.rule] for each in advice.summed_up],
            can_be_long=True,
        )
        yield Paragraph("The assessment’s page and perfclinic port show each step of these.", "aside")


def _grounds(grounds: Porting | Target) -> Iterator[Block]:
    yield phrases.arithmetic(grounds.workings)
    for title, lines in (("Assumptions", grounds.assumptions), ("To measure", grounds.to_measure)):
        if lines:
            yield Heading(title)
            yield Items(lines)
