"""Where each figure came from: briefly for the report's table, and in full as CSV."""

import csv
import re
from collections.abc import Iterable, Sequence
from io import StringIO

from perfclinic.model.facts import Fact, Source
from perfclinic.model.fields import FIELDS
from perfclinic.model.formatting import listed
from perfclinic.model.names import shortened
from perfclinic.model.result import FileSummary, Result

FIGURES, FILES = "sources.csv", "files.csv"
FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
LIKE_A_VALUE = re.compile(r"(?i)[(.]?\d[\d\s.,:/%)e+-]*|true|false")
MOST_PARENTS = 500  # Named in one cell, which a spreadsheet cuts at 32,767 characters.


def origin(result: Result, fact: Fact) -> str:
    if fact.source.kind != "derived":
        return shortened(_place(fact.source), 200)
    return f"{shortened(fact.source.name, 160)}, from {listed(rests_on(result, fact.id), 3)}"


def rests_on(result: Result, fact_id: str) -> list[str]:
    """The files, with their lines, and the entries behind a figure."""
    lines: dict[str, set[int]] = {}
    for source in (result.facts[each].source for each in _with_parents(result, [fact_id])):
        if source.kind != "derived":
            lines.setdefault(source.name if source.kind == "file" else "what was typed", set()).add(
                source.line or 0
            )
    return [_lines_of(shortened(name, 80), sorted(numbers - {0})) for name, numbers in lines.items()] or [
        "derived"
    ]


def figures_csv(result: Result) -> bytes:
    """Every figure with its exact value, each after those that it rests on."""
    rows = {
        fact_id: row
        for row, fact_id in enumerate(
            _with_parents(result, sorted(result.facts, key=lambda each: _order(result.facts[each]))), start=2
        )
    }
    heads = [
        "Figure",
        "Exact value",
        "Unit",
        "File",
        "Line",
        "Place",
        "As written",
        "Derived as",
        "From rows",
        "SHA-256",
    ]
    return _csv([heads, *(_figure(result, result.facts[fact_id], rows) for fact_id in rows)])


def files_csv(result: Result) -> bytes:
    rows = (
        [f.name, f.size, use_of(f), " ".join(filter(None, [f.error, *f.warnings, *f.remarks])), f.sha256]
        for f in result.files
    )
    return _csv([["File", "Bytes", "Use", "Remarks", "SHA-256"], *rows])


def use_of(file: FileSummary) -> str:
    if file.exclusion:
        return "Set aside"
    return (
        "Not usable" if file.error or not file.format else f"Read as {', '.join(file.tools) or file.format}"
    )


def _order(fact: Fact) -> tuple[object, ...]:
    """A stored result does not keep the order of its keys."""
    return fact.source.kind == "derived", fact.source.name, fact.metric, fact.source.line or 0, fact.id


def _figure(result: Result, fact: Fact, rows: dict[str, int]) -> list[object]:
    source = fact.source
    value = [fact.meaning, fact.value, fact.unit]
    written = f"“{source.text}”" if source.text else ""  # Quoted, or 1.50 and 1-02:03:04 would not stay so.
    if source.kind == "derived":
        parents = sorted({rows[parent] for parent in source.parents if parent in rows})
        return [*value, "", "", "", "", source.name, _ranges(parents), ""]
    if source.kind == "entry":
        return [*value, "", "", _place(source), written, "", "", ""]
    return [*value, source.name, source.line or "", source.place, written, "", "", source.sha256]


def _ranges(numbers: Sequence[int]) -> str:
    """Begins with a word, or a spreadsheet would take “3, 4” for a number and “3-4” for a date."""
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    texts = [str(first) if first == last else f"{first} to {last}" for first, last in spans]
    return f"row{'s' if numbers[1:] else ''} {listed(texts, MOST_PARENTS)}" if texts else ""


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    """The byte-order mark tells Excel that it is UTF-8."""
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from taking text for a formula (OWASP), a number or a date."""
    if not isinstance(cell, str):
        return cell
    # Where the list separator is a semicolon, a spreadsheet splits there and ignores the quotes.
    parts = " ".join(cell.split()).split(";")
    return ";".join(f"'{part}" if _would_change(part.lstrip(' "')) else part for part in parts)


def _would_change(text: str) -> bool:
    return text.startswith(FORMULA_SIGNS) or bool(LIKE_A_VALUE.fullmatch(text))


def _with_parents(result: Result, cited: Iterable[str]) -> list[str]:
    """Each once, after what it rests on."""
    ordered: dict[str, None] = {}

    def add(fact_id: str) -> None:
        if fact_id in result.facts and fact_id not in ordered:
            for parent in result.facts[fact_id].source.parents:
                add(parent)
            ordered[fact_id] = None

    for fact_id in cited:
        add(fact_id)
    return list(ordered)


def _lines_of(name: str, lines: Sequence[int]) -> str:
    if len(lines) > 3:
        return f"{name}, {len(lines):,} lines from {lines[0]} to {lines[-1]}"
    return f"{name}, line{'s' if lines[1:] else ''} {listed(lines)}" if lines else name


def _place(source: Source) -> str:
    if source.kind == "entry" and source.name in FIELDS:
        return f"Typed as “{source.text}” ({source.name})"
    if source.kind == "entry" and source.name.startswith("figure."):
        return f"Typed at a question as “{source.text}”" + (f": {source.place}" if source.place else "")
    return str(source)
