"""Finds the header and the rows of a table of runs, in a text file or a workbook."""

from collections.abc import Sequence
from typing import NamedTuple

from perfclinic.files.text import read_lines
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.tables.aligned import aligned_rows
from perfclinic.readers.tables.cells import Row, delimited_rows, is_figure, stated_delimiter
from perfclinic.readers.tables.workbook import read_sheets
from perfclinic.studies.comparison.columns import columns_of, size_unit

_SAMPLE_LINES, _LONGEST_LINE = 80, 4000
_WAYS = ("\t", ";", "|", ",", "&", "  ", " ")  # The first wins a tie.
NO_TABLE = (
    "this is not a table of runs, nor the output of sacct or hyperfine. A table needs a header with a column "
    "such as “time (s)”, and a row for each run."
)


class Sheet(NamedTuple):
    header: Row
    body: list[Row]
    delimiter: str  # Empty in a workbook.
    warning: str = ""

    def place(self, row: Row, column: int | None = None) -> str:
        line = f"{'line' if self.delimiter else 'row'} {row.line}"
        return line if column is None else f"{line}, column {quoted(self.header.cell(column))}"


def find_sheet(file: EvidenceFile) -> Sheet:
    if (sheets := read_sheets(file)) is not None:
        return _in_workbook(sheets)
    lines = read_lines(file, file.size) or []
    sample = [line[:_LONGEST_LINE] for line in lines[:_SAMPLE_LINES]]
    stated = stated_delimiter(sample)
    merits = {way: _header(_split(sample, way), way) for way in ([stated] if stated else _WAYS)}
    way = max(merits, key=lambda way: merits[way][0])
    if line := merits[way][1]:
        return _below(line, _split(lines, way), way)
    body = [row for row in delimited_rows(lines, "\t") if not row.comment]
    # "4,100" could be two columns.
    if body and all(row.width == 1 and is_figure(row.cells[0]) and "," not in row.cells[0] for row in body):
        return Sheet(Row(0, ("time",)), body, "\t", "it has no header, so it was read as runtimes.")
    raise InputError(NO_TABLE)


def _in_workbook(sheets: dict[str, list[Row]]) -> Sheet:
    found = [(name, line) for name, rows in sheets.items() if (line := _header(rows[:_SAMPLE_LINES], "")[1])]
    if not found:
        raise InputError(NO_TABLE)
    name, line = found[0]
    warning = f"only sheet {quoted(name)} was read. Save any other as a file of its own." if found[1:] else ""
    return _below(line, sheets[name], "")._replace(warning=warning)


def _below(line: int, rows: Sequence[Row], way: str) -> Sheet:
    header = next((row for row in rows if row.line == line), None)
    if header is None:
        raise InputError(NO_TABLE)
    body = [row for row in rows if row.line > line]
    if body and not any(map(is_figure, body[0].cells)) and all(map(_is_unit, body[0].filled)):
        units = (body[0].cell(at).strip("()[]") for at in range(len(header.cells)))
        cells = (f"{name} ({unit})" if unit else name for name, unit in zip(header.cells, units, strict=True))
        return Sheet(header._replace(cells=tuple(cells)), body[1:], way)
    return Sheet(header, body, way)


def _is_unit(cell: str) -> bool:
    unit = cell.strip("()[]")
    return unit.lower() in TIME_UNITS or size_unit(unit).lower() == unit.lower()


def _split(lines: Sequence[str], way: str) -> list[Row]:
    return delimited_rows(lines, way) if way.strip(" ") else aligned_rows(lines, widely=way == "  ")


def _header(rows: Sequence[Row], way: str) -> tuple[tuple[int, ...], int]:
    """How well the likeliest header fits the rows below it, and its line; 0 if there is none."""
    best: tuple[tuple[int, ...], int] = ((), 0)
    for at, row in enumerate(rows):
        if any(map(is_figure, row.cells)) or not (columns := columns_of(row.cells)).times:
            continue
        timed = [below for below in rows[at + 1 :] if any(is_figure(below.cell(t)) for t in columns.times)]
        fitting = sum(below.width <= len(row.cells) for below in timed)
        named = sum(role is not None for role in (columns.task, columns.input, columns.memory))
        delimited = bool(way.strip(" ")) and row.width > 1
        merit = (bool(timed), named, delimited, fitting, not row.comment, row.width * delimited)
        # Of a title and a header that fit equally, the header comes later; a repeated header fits fewer rows.
        if merit >= best[0] and (timed or row.width > 1):
            best = (merit, row.line)
    return best
