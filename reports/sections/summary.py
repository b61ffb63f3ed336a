"""The first page: four questions, the verdicts, and how far to trust them."""

from collections.abc import Iterator
from dataclasses import replace

from perfclinic.model.formatting import counted, listed
from perfclinic.model.names import shortened
from perfclinic.model.result import Result
from perfclinic.model.summary import WHAT_FIRST, Recommendation, Reply, Summary
from reports.blocks import (
    Beside,
    Block,
    Charts,
    Column,
    Entry,
    Heading,
    Link,
    Paragraph,
    Prose,
    Row,
    Script,
    Section,
    Slot,
    Table,
    Text,
    joined,
    plain,
    quiet,
    strong,
)
from reports.charts import spider
from reports.charts.flame import WIDTH
from reports.charts.time_budget import budget_chart
from reports.sections import phrases

QUESTIONS = {
    "core": "Is each core well used?",
    "intra_node": "Do more cores speed it up?",
    "inter_node": "Does it scale to many nodes?",
    "gpu": "Is the GPU well used?",
    "io": "Is little time lost to files?",
}
# So that the page stays one page. Lengths are in characters, and lines have about LINE of them.
LINE, LINES, LONGEST_NOTE, MOST_IN_FULL = 100, 29, 600, 3
NARROW = 380  # A chart that a phone shows at about its own size.


def sections(result: Result) -> Iterator[Section]:
    shown = in_full(result)
    yield Section("summary", "Summary", list(_first_page(result, shown)))
    if result.summary_note.strip() and not _has_short_note(result):
        yield Section("note", "The assessor’s summary", [Prose(result.summary_note)])
    if further := result.summary.kept[len(shown) :]:
        entries = [_recommendation(rank, each) for rank, each in enumerate(further, start=len(shown) + 1)]
        yield Section("recommendations", "Further recommendations", entries)


def in_full(result: Result) -> list[Recommendation]:
    """As many recommendations as the first page has room for, and at least one."""
    shown = result.summary.kept[:MOST_IN_FULL]
    while len(shown) > 1 and _room_after(result, shown) < 0:
        shown.pop()
    return shown


def budget_charts(result: Result) -> Charts:
    budgets = result.time_spent.budgets
    return Charts(lambda: [budget_chart(budgets, WIDTH)], "wide", lambda: [budget_chart(budgets, NARROW)])


def draws_the_budget(result: Result) -> bool:
    """Where there is room, the chart is on the first page instead of in its section."""
    budgets = result.time_spent.budgets
    return bool(budgets) and _room_after(result, in_full(result)) >= 3.5 * len(budgets) + 3


def _room_after(result: Result, shown: list[Recommendation]) -> float:
    texts = [" ".join(result.since_last)]
    for reply in result.summary.replies:
        is_listed = reply.topic == "meanwhile" and not reply.wording
        texts += [plain(phrases.statement(each)) for each in reply.statements] if is_listed else [reply.text]
    if _has_short_note(result):
        texts += result.summary_note.splitlines()
    boxes = bool(result.since_last) + bool(result.summary_note.strip())
    return LINES - sum(map(_lines, texts)) - 2.5 * boxes - sum(map(_height, shown))


def _lines(text: str) -> int:
    return -(-len(text) // LINE)


def _height(each: Recommendation) -> float:
    texts = [each.title, plain(each.why), each.where, each.text, plain(each.gain), *each.commands]
    return sum(map(_lines, texts)) + 1.7


def _has_short_note(result: Result) -> bool:
    note = result.summary_note.strip()
    return 0 < len(note) <= LONGEST_NOTE and note.count("\n") < 6


def _first_page(result: Result, shown: list[Recommendation]) -> Iterator[Block]:
    summary = result.summary
    if result.since_last:
        yield Entry("Since the last assessment", [Paragraph(" ".join(result.since_last))], tone="since")
    if _has_short_note(result):
        yield Entry("The assessor’s summary", [Prose(result.summary_note)], "note", "own")
    elif result.summary_note.strip():
        yield Paragraph(
            ["The assessor has written ", Link("a summary of their own", "note", with_page=True), "."]
        )
    yield from _reply(summary.reply("run"))
    yield from _reply(summary.reply("time"))
    if draws_the_budget(result):
        yield budget_charts(result)
    yield from _what_first(summary, shown)
    yield from _reply(summary.reply("meanwhile"))
    yield Heading("Verdicts", "verdicts")
    yield Beside(
        [Charts(lambda: [spider(result, compact=True)], "small")], [_verdicts(result), *_doubts(result)]
    )
    yield Slot("summary", result)


def _reply(reply: Reply) -> Iterator[Block]:
    yield Heading(reply.question, f"summary-{reply.topic}")
    if own := reply.wording:
        yield Paragraph([own.text, phrases.signed(own.author, "", "the assessor’s words")])
    elif reply.topic == "meanwhile":
        yield from (Paragraph(phrases.statement(each)) for each in reply.statements)
    else:
        yield Paragraph(joined(map(phrases.statement, reply.statements), " "))
    if reply.lapsed:
        yield Slot("lapsed", reply)


def _what_first(summary: Summary, shown: list[Recommendation]) -> Iterator[Block]:
    yield Heading(WHAT_FIRST, "summary-first")
    for rank, each in enumerate(shown, start=1):
        yield replace(_recommendation(rank, each), is_under_a_heading=True)
    if not shown:
        yield Paragraph(
            "The assessor recommends no change." if summary.dropped else "Nothing has been measured yet."
        )
    notes: list[Text] = []
    if further := [shortened(each.title or each.text, 70) for each in summary.kept[len(shown) :]]:
        notes.append(
            [Link("After these", "recommendations", with_page=True), f": {listed(_quoted(further), 3)}."]
        )
    if summary.is_reordered:
        notes.append("The order is the assessor’s.")
    if dropped := [each.title for each in summary.dropped if each.title]:
        notes.append(f"The assessor left out {listed(_quoted(dropped), 3)}.")
    if notes:
        yield Paragraph(joined(notes, " "), "aside")


def _recommendation(rank: int, each: Recommendation) -> Entry:
    title = (
        Link(each.title, each.anchor, with_page=True) if each.anchor else each.title or "From the assessor"
    )
    mark = phrases.signed(each.wording.author, "", "the assessor’s words") if each.wording else None
    blocks: list[Block] = [Paragraph(each.why)] if plain(each.why) else []
    if each.where:
        blocks.append(Paragraph([strong("Where:"), " in ", each.where, "."]))
    blocks.append(
        Paragraph(
            [
                [strong("What to do:"), " "]
                if each.title and (each.anchor or each.kind != "accept")
                else None,
                each.text,
                mark,
            ]
        )
    )
    if each.commands:
        blocks.append(Script("\n".join(each.commands)))
    if each.gain:
        blocks.append(Paragraph([strong("What it could bring:"), " ", each.gain]))
    return Entry([f"{rank}. ", title], blocks, f"recommendation-{rank}", f"recommendation {each.kind}")


def _verdicts(result: Result) -> Table:
    rows = [
        Row(
            [
                Link(strong(each.title), each.name),
                quiet(QUESTIONS[each.name]),
                phrases.score(each),
                phrases.verdict(each),
            ]
        )
        for each in result.ordered_rubrics
    ]
    columns = [Column("Rubric"), Column("Question"), Column("Score", True), Column("Verdict")]
    return Table("Verdicts", columns, rows, shows_title=False)


def _doubts(result: Result) -> Iterator[Block]:
    yield Paragraph(
        "Higher is better. Each score measures something else, so there is no overall grade.", "aside"
    )
    notes: list[Text] = []
    diagnosis = result.diagnosis
    unsound = {diagnosis.rubric_of(each) for each in diagnosis.findings if each.outcome.kind == "redo"}
    for rubric in result.ordered_rubrics:
        if rubric.name in unsound and rubric.score_text:
            notes.append(strong(f"The {rubric.title} verdict rests on runs that must be measured again."))
    if raised := list(dict.fromkeys(check.title for check in result.checks if not check.dismissal)):
        doubts = Link(
            strong(counted(len(raised), "doubt"), " about the measurements"), "checks", with_page=True
        )
        notes.append([doubts, f": {listed(_quoted(raised), 3)}."])
    if warned := sum(bool(file.warnings or file.error) and not file.exclusion for file in result.files):
        notes.append(
            [Link(strong("Warnings about ", counted(warned, "file")), "warnings", with_page=True), "."]
        )
    if notes:
        yield Paragraph(joined(notes, " "), "aside")


def _quoted(titles: list[str]) -> list[str]:
    return [f"“{title}”" for title in titles]
