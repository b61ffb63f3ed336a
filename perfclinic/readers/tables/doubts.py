"""Warnings about a table that can be read, but may not mean what it was taken to mean."""

import re
from collections.abc import Iterator, Sequence

from perfclinic.model.facts import Run
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.correction import Correction
from perfclinic.readers.tables.headers import meaning_of
from perfclinic.readers.tables.outcomes import says_failed
from perfclinic.readers.tables.roles import Column
from perfclinic.readers.tables.words import words_of

_MISHAP = re.compile(
    r"fail|crash|kill|abort|cancel|timed? ?out|out of mem|\boom\b"
    r"|diverg|not converg|wrong|incorrect|mismatch",
    re.IGNORECASE,
)
# Success, a time-out, and the deaths by signal that shells and launchers report.
_EXIT_CODES = {"0", "124", "134", "135", "136", "137", "139", "143", "255", "-6", "-9", "-11"}


def doubts(
    columns: Sequence[Column], rows: Sequence[Row], runs: Sequence[Run], correction: Correction
) -> Iterator[str]:
    for column in columns:
        is_guessed, meaning = str(column.number) not in correction.roles, meaning_of(column.header)
        if is_guessed and column.role == "cores" and words_of(column.header) == ["n"]:
            yield f"Column {column.name} was taken for cores. If that is wrong, correct it in the preview."
        if is_guessed and column.role == "time" and meaning.qualified:
            yield f"Column {column.name} was taken for the runtime. If it is only a part, add the whole."
        if column.role == "time" and column.unit not in ("", "s", meaning.unit, correction.time_unit):
            yield f"Column {column.name} was read in {column.unit}, as the text around the table says."
        if column.role == "ignored" and (row := _first_mishap(column, rows, runs)):
            remark = quoted(row.cell(column.index))
            yield f"Line {row.line} counts, but says {remark}. Leave it out if it failed."
    for run in runs:
        if run.cores and run.ranks and run.threads and run.cores != run.ranks * run.threads:
            yield (
                f"In line {run.source.line}, {run.ranks} ranks × {run.threads} threads is not {run.cores} "
                "cores. The cores were used; to use the product, ignore their column in the preview."
            )
            break


def _first_mishap(column: Column, rows: Sequence[Row], runs: Sequence[Run]) -> Row | None:
    counted = {run.source.line for run in runs if not run.failure}
    cells = {row.cell(column.index) for row in rows}
    codes = cells - {"0"} if "0" in cells and cells <= _EXIT_CODES else set()
    if {"error", "residual"}.intersection(words_of(column.header)):
        codes |= {cell for cell in cells if cell.lower().lstrip("-") in ("nan", "inf")}
    bad = codes | {cell for cell in cells if _MISHAP.search(cell) or says_failed(cell)}
    return next((row for row in rows if row.line in counted and row.cell(column.index) in bad), None)
