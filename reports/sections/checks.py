"""Doubts about the measurements, and warnings about the files."""

import re
from collections import Counter
from collections.abc import Iterator

from perfclinic.model.result import UNKNOWN_FILES, Check, Result
from reports.blocks import Block, Entry, Heading, Items, Paragraph, Section, Slot, Text, joined, quiet, strong
from reports.sections import phrases

INTRO = "These are doubts about how something was measured, not about the code. They never change a score."
MOST_FIGURES = 12
MOST_ALIKE = 3  # Of the checks of one kind. The rest are counted.


def sections(result: Result) -> Iterator[Section]:
    blocks: list[Block] = [
        Paragraph(INTRO, "intro") if result.checks else Paragraph("No check raised a doubt.")
    ]
    alike: dict[str, list[Check]] = {}
    for check in sorted(result.checks, key=lambda check: check.dismissal is not None):
        alike.setdefault(check.id, []).append(check)
    for checks in alike.values():
        blocks += (_check(result, check) for check in checks[:MOST_ALIKE])
        if others := checks[MOST_ALIKE:]:
            count = Paragraph(f"{len(others):,} more of this kind are not printed.", "aside")
            blocks.append(Slot("checks", (_check(result, check) for check in others), [count]))
    if doubts := list(_answers_in_doubt(result)):
        blocks += [Heading("Answers to look at again"), Items(doubts)]
    if warnings := list(_warnings(result)):
        blocks += [Heading("Warnings about the files", "warnings"), Slot("files", result, warnings)]
    yield Section("checks", "How far the measurements can be trusted", blocks)


def _check(result: Result, check: Check) -> Entry:
    rubric = result.rubrics.get(check.rubric)
    title = [
        check.title,
        " (dismissed)" if check.dismissal else None,
        quiet(" · ", rubric.title) if rubric else None,
    ]
    if gone := check.dismissal:
        ending: Text = [
            strong("Why it was dismissed:"),
            " ",
            gone.reason,
            phrases.signed(gone.author, gone.time),
        ]
    else:
        ending = [strong("What to do:"), " ", check.advice]
    blocks: list[Block] = [*_message(result, check), Paragraph(ending), Slot("check", check)]
    return Entry(title, blocks, tone="doubt dismissed" if gone else "doubt", key=check.key)


def _message(result: Result, check: Check) -> list[Block]:
    """Its figures lead to their sources. A page also lists those that the message does not print."""
    texts = Counter(term.text for term in check.evidence)
    pattern = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
    pieces = re.split(rf"(?<![\w.,])({pattern})(?![\w%]|[.,]\d)", check.message) if texts else [check.message]
    # A number that occurs twice may stand for two things.
    linked = {term.text: term for term in check.evidence if texts[term.text] == pieces.count(term.text) == 1}
    others = [term for term in check.evidence if term.text not in linked and term.fact in result.facts]
    named = joined(([result.facts[term.fact].meaning, " ", term] for term in others[:MOST_FIGURES]), "; ")
    figures = [Paragraph(["It rests on: ", named, "."], "aside")] if named else []
    return [Paragraph([linked.get(piece, piece) for piece in pieces]), Slot("figures", figures)]


def _answers_in_doubt(result: Result) -> Iterator[Text]:
    doubts = [(place, f"{step.doubt}.") for place, step in result.diagnosis.doubted.items()]
    doubts += [(figure.place, f"Not used. {figure.why}") for figure in result.diagnosis.refused]
    for place, why in doubts:
        kernel = [" in ", phrases.kernel(result, place.subject)] if place.subject else None
        yield [f"Question {place.node}", kernel, f": {why}"]


def _warnings(result: Result) -> Iterator[Block]:
    """Those that stand beside a score are not printed again."""
    told = {remark for rubric in result.ordered_rubrics for remark in rubric.remarks}
    files = [file for file in result.files if not file.exclusion]
    items: list[Text] = [
        [strong("Not counted:"), " ", f.error] for f in files if f.error and not f.is_unknown
    ]
    for file in files:
        warnings = [each for each in file.warnings if f"{file.name}: {each}" not in told]
        if file.warnings:
            items.append(
                [strong(file.name, ":"), " ", " ".join(warnings) or "See the remarks beside the scores."]
            )
    unknown: list[Text] = [[strong("Not recognised:"), " ", file.name] for file in files if file.is_unknown]
    yield from (Items(each, can_be_long=True) for each in (items, unknown) if each)
    if unknown:
        yield Paragraph(UNKNOWN_FILES, "aside")
