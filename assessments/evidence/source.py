"""One page of a file's numbered lines, with the values that a figure comes from marked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from assessments.evidence.listing import Listed
from assessments.scoring.readings.current import SMALL
from assessments.scoring.readings.keeping import as_file
from perfclinic.readers.document import Document
from perfclinic.readers.gpu.ncu import LONGEST_ROW
from perfclinic.readers.reading import Cell
from perfclinic.readers.tables.preview import source_rows

PAGE_LINES = 500
# In characters: the most that is shown of a line, and of the text between marked values in a longer one.
LONGEST, LONGEST_WHOLE, BESIDE_A_MARK = 2000, 300, 40
CSV_CELL = re.compile(r' *+(?:"((?:[^"]|"")*+)"|([^,]*+))(?:,|$)')
Span = tuple[int, int]


class Piece(NamedTuple):
    text: str
    is_marked: bool = False


class Line(NamedTuple):
    number: int
    pieces: list[Piece]
    is_cited: bool


class SourcePage(NamedTuple):
    lines: list[Line]
    previous: int | None
    next: int | None


def numbered_lines(file: Listed) -> Iterable[tuple[int, str]]:
    """Numbered as the file's reader numbered them, and streamed unless it is a table."""
    document = Document(as_file(file.evidence))
    if file.is_table or (file.may_be_table and file.evidence.size <= SMALL):
        return source_rows(document.file, file.correction)
    return document.lines(LONGEST_ROW) if document.is_text else ()


def page_holding(line: int) -> int:
    return (line - 1) // PAGE_LINES + 1


def source_page(rows: Iterable[tuple[int, str]], page: int, cells: Iterable[Cell] = ()) -> SourcePage:
    """Reads no further than it must. A sheet's row numbers can have gaps, so pages may be skipped."""
    by_line = defaultdict(list)
    for cell in cells:
        by_line[cell.line].append(cell)
    lines: list[Line] = []
    previous = None
    for number, text in rows:
        if (found := page_holding(number)) > page:
            return SourcePage(lines, previous, found)
        if found == page:
            spans = {span for cell in by_line.get(number, ()) if (span := span_of(cell, text))}
            lines.append(Line(number, list(_pieces(text, sorted(spans))), number in by_line))
        else:
            previous = found
    return SourcePage(lines, previous, None)


def span_of(cell: Cell, line: str) -> Span | None:
    """None where it cannot be told from another value in the line, since a wrong mark would mislead."""
    if not cell.text.strip():
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, cell.text.split())))
    if cell.column is not None:
        whole = next(islice(CSV_CELL.finditer(line), cell.column, None), None)
        found = pattern.search(line, *whole.span()) if whole else None
        return found.span() if found else None
    spans = [found.span() for found in pattern.finditer(line)]
    alone = [span for span in spans if not _is_within_a_word(line, span)] or spans
    return alone[0] if len(alone) == 1 else None


def _is_within_a_word(line: str, span: Span) -> bool:
    start, end = span
    return bool(re.match(r"[\w.]", line[start - 1 : start]) or re.match(r"\.?\w", line[end : end + 2]))


def _pieces(text: str, spans: Sequence[Span]) -> Iterator[Piece]:
    if not spans:
        yield Piece(text if len(text) <= LONGEST else f"{text[:LONGEST]}…")
        return
    reached = 0
    for start, end in spans:
        if start >= reached:
            yield Piece(_between(text[reached:start], text))
            yield Piece(text[start:end], True)
            reached = end
    yield Piece(_between(text[reached:], text))


def _between(gap: str, line: str) -> str:
    if len(line) <= LONGEST_WHOLE or len(gap) <= 3 * BESIDE_A_MARK:
        return gap
    return f"{gap[:BESIDE_A_MARK]} … {gap[-BESIDE_A_MARK:]}"
