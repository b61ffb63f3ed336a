"""Finds a table of scaling runs, compared runs or a history in a file, in any sheet or way to split lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from perfclinic.files.text import HEAD, read_lines
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.tables.aligned import aligned_rows
from perfclinic.readers.tables.cells import Row, delimited_rows, is_figure, stated_delimiter
from perfclinic.readers.tables.correction import Correction
from perfclinic.readers.tables.layout import Layout, best_layout
from perfclinic.readers.tables.likeness import SCALING, Likeness, Sought
from perfclinic.readers.tables.workbook import read_sheets

MOST_BYTES = 2_000_000
MOST_ROWS = 10_000
TOO_LARGE = f"a table may have at most {MOST_ROWS:,} runs and {MOST_BYTES // 10**6} MB. Keep fewer repeats."
MOST_COLUMNS, MOST_GAPS = 1000, 1_000_000  # Of a table that is not limited as above.
# Only the start of a file is split in every way, so that a long log is dismissed quickly.
_SAMPLE_LINES, _LONGEST_LINE = 250, 4000
_WIDE_SPACES, _SPACES = "  ", " "


class Table(NamedTuple):
    layout: Layout
    delimiter: str = ""  # Empty in a workbook.
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    fault: str = ""  # Why it cannot be read, whatever the roles of its columns.


def find_table(file: EvidenceFile, correction: Correction, sought: Sought = SCALING) -> Table | None:
    """The likeliest, with a warning if other sheets have one too."""
    tables = find_tables(file, correction, sought)
    table = max(tables, key=lambda table: table.layout.likeness, default=None)
    if table is None:
        if row := correction.header_row:
            raise InputError(f"its correction puts the header in row {row}, which is empty. Change it.")
        return None
    if sought.limited and len(table.layout.body) > MOST_ROWS:
        return table._replace(fault=TOO_LARGE)
    if others := [quoted(t.sheet) for t in tables if t is not table and t.layout.likeness >= Likeness.BARE]:
        cure = "Save each as a file of its own, or in an assessment choose another in the preview."
        warning = f"Only sheet {quoted(table.sheet)} was read, not {listed(others)}. {cure}"
        return table._replace(warnings=(warning,))
    return table


def find_tables(file: EvidenceFile, correction: Correction, sought: Sought) -> list[Table]:
    """One at most in a text file, and in each sheet."""
    if (sheets := read_sheets(file)) is None:
        return [table] if (table := _in_text(file, correction, sought)) else []
    if correction.sheet and correction.sheet not in sheets:
        cure = f"Choose among {listed([quoted(name) for name in sheets])} in its correction."
        raise InputError(f"it has no sheet {quoted(correction.sheet)}. {cure}")
    return [
        _unless_sideways(Table(layout, sheet=name, sheets=tuple(sheets)), sought)
        for name, rows in sheets.items()
        if correction.sheet in (None, "", name) and (layout := _layout(rows, correction, sought))
    ]


def _unless_sideways(table: Table, sought: Sought) -> Table:
    layout = table.layout
    if layout.likeness == Likeness.HEADED or len(layout.body) > 10:
        return table
    labels = [row.cell(0) for row in layout.body if row.width > 2 and all(map(is_figure, row.filled[1:]))]
    if not sought.named(labels):
        return table
    fault = "its runs go across. Transpose it, to one row for each run."
    return table._replace(layout=layout._replace(likeness=Likeness.PARTIAL), fault=fault)


def _in_text(file: EvidenceFile, correction: Correction, sought: Sought) -> Table | None:
    sample = read_lines(file, HEAD)[: _SAMPLE_LINES + (correction.header_row or 0)]
    if not sample or sample[0].startswith("#!"):
        return None
    sample = [line[:_LONGEST_LINE] for line in sample]
    tables = [
        _unless_sideways(Table(layout, way), sought)
        for way in _ways(sample)
        if (layout := _layout(_split(sample, way), correction, sought))
    ]
    table = max(tables, key=lambda table: _merit(table, sought), default=None)
    if table is None or not (table.layout.likeness or correction != Correction()):
        return table if table and table.layout.fit > 1 else None
    lines = read_lines(file, MOST_BYTES if sought.limited else file.size)
    if sought.limited and (file.size > MOST_BYTES or len(lines) > 3 * MOST_ROWS):
        return table._replace(fault=TOO_LARGE)
    if sought.limited and max(map(len, lines), default=0) > _LONGEST_LINE:
        return table._replace(fault=f"a line has more than {_LONGEST_LINE:,} characters. Remove long cells.")
    whole = table.layout if lines == sample else _layout(_split(lines, table.delimiter), correction, sought)
    if whole and not sought.limited:
        _check_width(whole)
    return _unless_sideways(table._replace(layout=whole), sought) if whole else None


def _check_width(layout: Layout) -> None:
    """Each column is looked up in every row, so a wide header over short rows costs more than its bytes."""
    place, width = f"line {layout.header_row or 1}", len(layout.headers)
    if width > MOST_COLUMNS:
        raise InputError(f"{place}: there are over {MOST_COLUMNS:,} columns. Remove those not needed.")
    if sum(max(0, width - len(row.cells)) for row in layout.body) > MOST_GAPS:
        raise InputError(f"{place}: the rows lack over {MOST_GAPS:,} cells. Remove the empty columns.")


def _ways(lines: Sequence[str]) -> list[str]:
    """The ways to split the lines that are worth trying, the first winning a tie."""
    if stated := stated_delimiter(lines):
        return [stated]
    text = re.sub("[│┃║]", "|", "\n".join(lines))
    # Spaces come before commas, which "1 100,5" uses as a decimal mark.
    ways = [way for way in ("\t", ";", "|", "&", _WIDE_SPACES, _SPACES, ",") if way in text]
    # A lone column has no delimiter, and tabs may only pad.
    return list(dict.fromkeys([*ways, _WIDE_SPACES if "\t" in text else "\t"]))


def _merit(table: Table, sought: Sought) -> tuple[int, ...]:
    layout = table.layout
    parted = any(len(row.cells) > 1 for row in layout.body)
    delimited = bool(table.delimiter.strip(" ") and layout.header_row and parted)
    # Where rows may be short, nearly any text fits when it is parted at its spaces.
    fit = (layout.fit, delimited) if sought.full else (delimited, layout.fit)
    return bool(layout.fit and layout.likeness), layout.likeness, layout.named, *fit


def _split(lines: Sequence[str], way: str) -> list[Row]:
    return delimited_rows(lines, way) if way.strip(" ") else aligned_rows(lines, widely=way == _WIDE_SPACES)


def _layout(rows: Sequence[Row], correction: Correction, sought: Sought) -> Layout | None:
    left_out = set(correction.leave_out)
    layout = best_layout([row for row in rows if row.line not in left_out], sought, correction.header_row)
    if layout is None:
        return None
    # Rows left out come back for the preview, which offers to restore them.
    start = layout.header_row or (layout.above[-1].line if layout.above else 0)
    restored = [row for row in rows if row.line in left_out and row.line > start]
    return layout._replace(body=sorted([*layout.body, *restored], key=lambda row: row.line))
