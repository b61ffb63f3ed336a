"""The page that stands alone. Its texts are cut to a budget of lines, so that it stays one page."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from perfclinic.model.description import as_text
from perfclinic.model.fields import FIELDS
from perfclinic.model.result import Result, Rubric
from reports import headlines
from reports.charts.legend import text_width
from reports.document import Edition
from reports.findings import Findings
from reports.headlines import Item

QUESTIONS = {
    "core": "Is each core well used?",
    "intra_node": "Do more cores speed it up?",
    "inter_node": "Does it scale to many nodes?",
    "gpu": "Is the GPU well used?",
    "io": "Is little time lost to files?",
}
# Widths are in the units of text_width.
LINE, TITLE_LINE, DETAIL_LINE = 680, 240, 330
LINES = 22  # For the details, findings and next steps together, gaps included.


@dataclass(frozen=True)
class Items:
    shown: list[Item]
    left_out: int


@dataclass(frozen=True)
class FirstPage:
    name: str
    long_name: bool
    roomy: bool  # There is little to say, so it is set larger.
    running_name: str
    details: list[tuple[str, str]]
    verdicts: list[tuple[Rubric, str]]
    findings: Items
    next_steps: Items
    reasons: str  # For the outcome of the pre-assessment.


def first_page(result: Result, edition: Edition, found: Findings) -> FirstPage:
    findings = _fitted(headlines.main_findings(result, found))
    kept = _fitted([*headlines.porting(result), *headlines.doubts(result)])
    steps = _fitted(headlines.next_steps(result, found))
    details = [(label, _cut(text, DETAIL_LINE)) for label, text in _details(result, edition) if text]
    long_name = text_width(result.name) > TITLE_LINE
    room = LINES - 2 * long_name - math.ceil(sum(text_width(text) for _, text in details) / DETAIL_LINE)
    shown = _within(findings, max(room / 2, room - sum(map(_lines, steps))), always=kept)
    checklist = result.description.get("pre_assessment", {})
    return FirstPage(
        name=_cut(result.name, 3 * TITLE_LINE),
        long_name=long_name,
        roomy=sum(map(_roomy_lines, findings + kept + steps)) + 1.5 <= room,
        running_name=_cut(result.name, 400),
        details=details,
        verdicts=[(rubric, QUESTIONS[rubric.name]) for rubric in result.ordered_rubrics],
        findings=shown,
        next_steps=_within(steps, room - sum(map(_lines, shown.shown))),
        reasons=as_text(FIELDS["pre_assessment.reasons"], checklist.get("reasons")),
    )


def _details(result: Result, edition: Edition) -> Iterator[tuple[str, str]]:
    code, machine = (result.description.get(section, {}) for section in ("code", "machine"))
    yield "Revision", str(code.get("revision") or "")
    yield "Benchmark", str(code.get("benchmark") or "")
    yield "Machine", str(machine.get("name") or "")
    yield "Assessor", edition.author


def _fitted(items: Iterable[Item]) -> list[Item]:
    leads = ((_cut(item.lead.rstrip("."), LINE), item) for item in items)
    return [Item(lead, _cut(item.text, 2.9 * LINE - text_width(lead)), item.target) for lead, item in leads]


def _lines(item: Item, size: float = 1, gap: float = 0.2) -> float:
    return math.ceil(size * text_width(f"{item.lead}. {item.text} (p. 00)") / LINE) * size + gap


def _roomy_lines(item: Item) -> float:
    return _lines(item, size=1.1, gap=0.45)


def _within(items: list[Item], lines: float, always: Sequence[Item] = ()) -> Items:
    shown = list(items)
    while len(shown) > 1 and sum(map(_lines, [*shown, *always])) > lines:
        shown.pop()
    return Items([*shown, *always], len(items) - len(shown))


def _cut(text: str, room: float) -> str:
    """On one line and within `room`, ending at a whole word where that loses little."""
    text = " ".join(text.split())
    width = 0.0
    for index, letter in enumerate(text):
        if (width := width + text_width(letter)) > room:
            space = text.rfind(" ", max(index - 20, 0), index)
            return text[: space if space > 0 else index] + "…"
    return text
