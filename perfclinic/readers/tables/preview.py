"""How a table was understood, and its rows as text, for an assessor to check."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from perfclinic.files.text import read_lines
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.correction import Correction, correction_from
from perfclinic.readers.tables.finding import MOST_BYTES, Table, find_table
from perfclinic.readers.tables.roles import Column, columns_of
from perfclinic.readers.tables.runs import reading_of
from perfclinic.readers.tables.workbook import read_sheets

ROWS_SHOWN = 20


@dataclass(frozen=True)
class PreviewRow:
    line: int
    cells: tuple[str, ...]  # One for each column.
    left_out: bool  # By the correction.


@dataclass(frozen=True)
class Preview:
    columns: tuple[Column, ...]
    rows: tuple[PreviewRow, ...]  # The first ones.
    row_count: int
    header_row: int  # 0 without a header.
    sheet: str
    sheets: tuple[str, ...]
    recognised: bool  # False for figures in columns that count only once they are given roles.
    error: str | None


def preview_table(
    file: EvidenceFile, correction: Correction | Mapping[str, Any] | None = None
) -> Preview | None:
    """None for a file without figures in columns."""
    table, corrected = _found(file, correction)
    if table is None:
        return None
    columns = columns_of(table.layout, corrected)
    body = [row for row in table.layout.body if not row.comment]
    rows = [
        PreviewRow(
            row.line, tuple(row.cell(column.index) for column in columns), row.line in corrected.leave_out
        )
        for row in body[:ROWS_SHOWN]
    ]
    reading = reading_of(file, table, corrected)
    return Preview(
        tuple(columns), tuple(rows), len(body), table.layout.header_row, table.sheet, table.sheets,
        recognised=reading.format is not None, error=reading.error,
    )  # fmt: skip


def source_rows(
    file: EvidenceFile, correction: Correction | Mapping[str, Any] | None = None
) -> list[tuple[int, str]]:
    """The numbered lines of a text file's first 2 MB, or the rows of the sheet that was read."""
    try:
        sheets = read_sheets(file)
    except InputError:
        return []
    if sheets is None:
        return list(enumerate(read_lines(file, MOST_BYTES), start=1))
    table, _ = _found(file, correction)
    rows: list[Row] = sheets[table.sheet] if table else next(iter(sheets.values()), [])
    return [(row.line, " | ".join(row.cells[: row.width])) for row in rows]


def _found(
    file: EvidenceFile, correction: Correction | Mapping[str, Any] | None
) -> tuple[Table | None, Correction]:
    """A correction that does not fit is set aside, so that the preview can still be used to replace it."""
    for attempt in (correction, None):
        try:
            corrected = correction_from(attempt)
            if table := find_table(file, corrected):
                return table, corrected
        except InputError:
            continue
    return None, Correction()
