"""Doubts about the measurements, and warnings about the files."""

import re
from collections.abc import Iterator

from perfclinic.model.result import UNKNOWN_FILES, Check, Result
from reports.blocks import Block, Entry, Heading, Items, Paragraph, Section, Slot, Text, joined, quiet, strong
from reports.sections import phrases

INTRO = "These are doubts about how something was measured, not about the code. They never change a score."
MOST_FIGURES = 4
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
    blocks: list[Block] = [Paragraph(_cited(result, check)), Paragraph(ending), Slot("check", check)]
    return Entry(title, blocks, tone="doubt dismissed" if gone else "doubt", key=check.key)


def _cited(result: Result, check: Check) -> Text:
    """The message, whose figures lead to their sources. Those that it does not print follow it."""
    terms = {term.text: term for term in check.evidence}
    pattern = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    pieces = re.split(rf"(?<![\w.,])({pattern})(?![\w%]|[.,]\d)", check.message) if terms else [check.message]
    texts = [term.text for term in check.evidence]
    # A number that occurs twice may stand for two things.
    linked = {text for text in terms if pieces.count(text) == 1 and texts.count(text) == 1}
    others = [term for term in check.evidence if term.text not in linked and term.fact in result.facts]
    named = joined(
        ([quiet(result.facts[term.fact].meaning), " ", term] for term in others[:MOST_FIGURES]), "; "
    )
    message = [terms[piece] if piece in linked else piece for piece in pieces]
    return [message, [" ", quiet("It rests on: "), named, "."] if named else None]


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
