"""Tells a table's runs from the notes, totals and repeated headers among them."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.tables.cells import Row, is_figure
from perfclinic.readers.tables.correction import COUNTS, TIMED, Correction
from perfclinic.readers.tables.finding import Table
from perfclinic.readers.tables.likeness import SERIAL, is_data, names_count_and_time
from perfclinic.readers.tables.roles import Column
from perfclinic.readers.tables.words import words_of

_STATISTIC = r"mean|average|avg|median|std\.? ?(?:dev)?|stdev"
SUMMARY = re.compile(
    rf"(?:{_STATISTIC}|(?:grand |sub)?totals?|sum|min(?:imum)?|max(?:imum)?|best):?", re.IGNORECASE
)


def place_of(table: Table, row: Row) -> str:
    return f"{'row' if table.sheet else 'line'} {row.line}"


def run_rows(table: Table, columns: Sequence[Column], correction: Correction) -> tuple[list[Row], list[str]]:
    """The rows that are runs, and a warning about the others."""
    layout, left_out = table.layout, set(correction.leave_out)
    body = [
        row for row in layout.body if not (row.line in left_out or row.comment or _is_job_step(row, columns))
    ]
    rows: list[Row] = []
    passed_over, note = [], None
    for row, following in zip_longest(body, body[1:]):
        if row.cells == layout.headers and not note:
            continue  # Appending one file to another repeats the header.
        if following and names_count_and_time(row.cells) and is_data(following):
            raise InputError(
                f"{place_of(table, row)}: a second table starts here. Give each table its own file."
            )
        if _is_summary(row, columns):
            passed_over.append(row.line)
        elif _is_note(row, columns):
            passed_over.append(row.line)
            note = note or (row if rows or len(row.filled) > 1 else None)
        elif note:
            # What follows a heading may be another case or another quantity, and no repeat of the above.
            cure = "Give each table its own file, or leave this row out, or start it with #."
            raise InputError(f"{place_of(table, note)}: {quoted(' '.join(note.filled))} is not a run. {cure}")
        else:
            _check_width(table, row, len(columns))
            rows.append(row)
    if not rows:
        raise InputError("the table has no runs. Add a row with a count and a time for each run.")
    noun = ("row" if table.sheet else "line") + ("s" if len(passed_over) > 1 else "")
    return rows, [f"Notes or totals in {noun} {listed(passed_over)} were passed over."] if passed_over else []


def _is_job_step(row: Row, columns: Sequence[Column]) -> bool:
    """sacct lists a job's steps, such as 12.batch, under the job itself; they are not further runs."""
    jobs = [row.cell(column.index) for column in columns if column.header in ("JobID", "JobIDRaw")]
    return any(re.fullmatch(r"[\d_+]+\.\w+\+?", job) for job in jobs)


def _is_summary(row: Row, columns: Sequence[Column]) -> bool:
    counts = [row.cell(column.index) for column in columns if column.role in COUNTS]
    if not any(map(is_figure, counts)):
        return bool(SUMMARY.fullmatch(row.filled[0]))
    labels = [
        row.cell(column.index) for column in columns if words_of(column.header) in (["run"], ["repeat"], [])
    ]
    return any(SUMMARY.fullmatch(label) for label in labels)


def _is_note(row: Row, columns: Sequence[Column]) -> bool:
    """Words where the counts should be. "eight, 12.5" is no note but a fault, which gets its own message."""
    counts = [row.cell(column.index) for column in columns if column.role in COUNTS]
    if any(SERIAL.fullmatch(cell) for cell in counts) or not re.search(r"[^\W\d_]{2}", " ".join(row.cells)):
        return False
    if any(map(is_figure, counts)):
        # Parted at its spaces, a sentence can put a number anywhere.
        return row.width > len(columns) and sum(cell.isalpha() for cell in row.cells) > max(2, len(columns))
    first = row.filled[0]
    if first[0].isdigit() and any(map(is_figure, row.filled)) and row.width <= len(columns):
        return False
    prose = len(first.split()) > 2 or first.endswith(":") or row.width > len(columns)
    timed = any(is_figure(row.cell(column.index)) for column in columns if column.role in TIMED)
    return (prose or not timed) and not re.match(r"[\d.]+[\s,;|]+[\d.]", first)


def _check_width(table: Table, row: Row, width: int) -> None:
    extra = [cell for cell in row.cells[width:] if cell]
    # A sheet's cells cannot slip into the next column, and a remark after a row shifts nothing.
    if extra and not table.sheet and (is_figure(extra[0]) or width > 2):
        if extra[0].startswith("#"):
            return
        cures = {
            ",": "Put numbers that hold a comma in quotes, or part the columns with semicolons.",
            " ": "Part the columns with two or more spaces, or with commas.",
        }
        cure = cures.get(table.delimiter[0], "Give every column a header.")
        raise InputError(
            f"{place_of(table, row)}: it has {row.width} cells, but the table has {width} columns. {cure}"
        )
