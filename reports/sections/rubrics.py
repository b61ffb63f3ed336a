"""A section for each rubric that has something to show, and a line for each of the others."""

from collections.abc import Iterator

from perfclinic.model.formatting import number
from perfclinic.model.result import Result, Rubric
from perfclinic.model.verdicts import Verdict
from perfclinic.rubrics.judging import LOOK_INTO
from reports import charts
from reports.blocks import (
    Block,
    Charts,
    Entry,
    Fields,
    Heading,
    Items,
    Link,
    Paragraph,
    Prose,
    Section,
    Slot,
    Text,
    Workings,
    joined,
    quiet,
    strong,
)
from reports.sections import insights, phrases
from reports.sections.series import series_table

MOST_SERIES = 6  # Further ones are only counted.


def sections(result: Result) -> Iterator[Section]:
    empty = [rubric for rubric in result.ordered_rubrics if _is_empty(rubric)]
    for rubric in result.ordered_rubrics:
        if rubric not in empty:
            yield Section(rubric.name, rubric.title, list(_blocks(result, rubric)))
    if empty:
        yield Section("not-assessed", "Not assessed", [_line(rubric) for rubric in empty])


def _is_empty(rubric: Rubric) -> bool:
    shown = (rubric.score_text, rubric.question, rubric.series, rubric.workings, rubric.override, rubric.note)
    return not any(shown)


def _line(rubric: Rubric) -> Entry:
    needs: Text = [" ", quiet("To assess it: ", rubric.next_step)] if rubric.next_step else None
    said = Paragraph([rubric.summary, needs])
    blocks = [said, *_remarks(rubric), *_choices(rubric), Slot("rubric", rubric)]
    return Entry(rubric.title, blocks, rubric.name, "line")


def _blocks(result: Result, rubric: Rubric) -> Iterator[Block]:
    score = [" · score ", phrases.score(rubric)] if rubric.score_text else None
    yield Entry(
        [phrases.verdict(rubric), score], list(_verdict(result, rubric)), tone=f"panel {rubric.look.value}"
    )
    insight = next((each for each in result.insights if each.id == rubric.name), None)
    if insight:
        yield from insights.statements(result, insight)
    yield from _scaling(result, rubric)
    for table in insight.tables if insight else ():
        if table.id != "cost":
            yield from insights.table(table)
    yield from _remarks(rubric)
    yield from _choices(rubric)
    if rubric.note:
        yield Heading("The assessor’s note")
        yield Prose(rubric.note)
    yield Workings(rubric.title, _workings(result, rubric))
    yield Slot("rubric", rubric)


def _verdict(result: Result, rubric: Rubric) -> Iterator[Block]:
    yield Paragraph(rubric.summary)
    if override := rubric.override:
        method = (
            f" The method alone gives “{rubric.computed_verdict.label}”." if rubric.computed_verdict else ""
        )
        why: Text = [strong("Why it was overridden:"), " ", override.reason]
        yield Paragraph([why, phrases.signed(override.author, override.time), method])
    if question := rubric.question:
        answers = Items(
            [[f"{each.label}: ", strong(each.outcome)] for each in question.answers], can_be_long=True
        )
        yield Slot("question", rubric, [Paragraph(strong(question.text)), answers])
    is_recommended = any(each.advice == rubric.next_step for each in result.summary.kept)
    if rubric.next_step not in ("", LOOK_INTO[rubric.name]) and not (rubric.only_asks or is_recommended):
        label = "To assess it:" if rubric.verdict == Verdict.NOT_ASSESSED else "Next:"
        yield Paragraph([strong(label), " ", rubric.next_step])
    if pointers := list(_pointers(result, rubric)):
        yield Paragraph(["See ", joined(pointers, "; "), "."])


def _pointers(result: Result, rubric: Rubric) -> Iterator[Text]:
    diagnosis, named = result.diagnosis, set()
    for noun, conclusions in (("finding", diagnosis.findings), ("lead", diagnosis.leads)):
        for rank, found in enumerate(conclusions, start=1):
            if diagnosis.rubric_of(found) == rubric.name and found.outcome.id not in named:
                named.add(found.outcome.id)
                yield Link(f"{noun} {rank}, “{found.outcome.title}”", f"{noun}-{rank}", with_page=True)
    if raised := [f"“{check.title}”" for check in result.checks_on(rubric.name) if not check.dismissal]:
        doubts = ", ".join(dict.fromkeys(raised))
        yield Link(f"the doubt{'s' if raised[1:] else ''} {doubts}", "checks", with_page=True)


def _scaling(result: Result, rubric: Rubric) -> Iterator[Block]:
    timed = sorted(
        (series for series in rubric.series if series.points), key=lambda series: not series.scored
    )
    if not timed:
        return
    yield Charts(lambda: [charts.runtime_chart(rubric), charts.efficiency_chart(rubric, result.method)])
    yield Paragraph(
        "Efficiency is the ideal runtime divided by the measured one. At 1, every added "
        f"{timed[0].unit} pays off in full.",
        "guide",
    )
    tables = (table for each in result.insights if each.id == rubric.name for table in each.tables)
    cost = next((table for table in tables if table.id == "cost"), None)
    for series in timed[:MOST_SERIES]:
        title = f"Runs: {series.name}" + (" (scored)" if series.scored and timed[1:] else "")
        costed = cost if series is timed[0] else None
        yield series_table(series, result.method, title, costed)
        if costed:
            yield Paragraph(costed.note, "aside")
    if others := timed[MOST_SERIES:]:
        tabled = (series_table(each, result.method, f"Runs: {each.name}", None) for each in others)
        yield Slot("series", tabled, [Paragraph(f"{len(others):,} more series are not printed.", "aside")])


def _remarks(rubric: Rubric) -> Iterator[Block]:
    if rubric.remarks:
        yield Items(rubric.remarks)


def _choices(rubric: Rubric) -> Iterator[Block]:
    """Paper prints here those that the assessor made, and the others in the workings."""
    for choice in rubric.settled_choices:
        text: Text = [
            f"{choice.label}: ",
            strong(choice.chosen_label),
            " (the assessor’s choice). ",
            choice.why,
        ]
        yield Slot("choice", (rubric, choice), [Paragraph(text)] if choice.by_assessor else [])


def _workings(result: Result, rubric: Rubric) -> Iterator[Block]:
    measure = rubric.measure or result.method.measure_title(rubric.name)
    bands = f"Good from {number(rubric.good)}, and a potential flaw from {number(rubric.potential_flaw)}."
    rows: list[tuple[Text, Text]] = [("Measure", f"{measure}. {bands}"), ("Rule", rubric.rule)]
    for key, terms in sorted(result.diagnosis.support.items()):
        if key.partition("/")[0] == rubric.name:
            rows.append((f"For question {key.partition('/')[2]}", terms))
    yield Fields([*rows[:1], *phrases.arithmetic(rubric.workings).rows, *rows[1:]])
    picked = [(c.label, f"{c.chosen_label}. {c.why}") for c in rubric.settled_choices if not c.by_assessor]
    yield Slot("picked", None, [Fields(picked)])
