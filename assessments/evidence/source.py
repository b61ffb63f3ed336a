"""One page of a file's numbered lines."""

from collections.abc import Iterable
from typing import NamedTuple

from assessments.evidence.listing import Listed
from assessments.scoring.readings.current import SMALL
from assessments.scoring.readings.keeping import as_file
from perfclinic.readers.document import Document
from perfclinic.readers.tables.preview import source_rows

PAGE_LINES = 500


class SourcePage(NamedTuple):
    lines: list[tuple[int, str]]
    previous: int | None
    next: int | None


def numbered_lines(file: Listed) -> Iterable[tuple[int, str]]:
    """Numbered as the file's reader numbered them, and streamed unless it is a table."""
    document = Document(as_file(file.evidence))
    if file.is_table or (file.may_be_table and file.evidence.size <= SMALL):
        return source_rows(document.file, file.correction)
    return document.lines() if document.is_text else ()


def page_holding(line: int) -> int:
    return (line - 1) // PAGE_LINES + 1


def source_page(rows: Iterable[tuple[int, str]], page: int) -> SourcePage:
    """Reads no further than it must. A sheet's row numbers can have gaps, so pages may be skipped."""
    lines: list[tuple[int, str]] = []
    previous = None
    for number, text in rows:
        if (found := page_holding(number)) > page:
            return SourcePage(lines, previous, found)
        if found == page:
            lines.append((number, text))
        else:
            previous = found
    return SourcePage(lines, previous, None)
