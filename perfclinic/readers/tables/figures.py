"""The figure in one cell, in base units, or an error with the cell's row and column."""

import re
from collections.abc import Sequence

from perfclinic.model import units
from perfclinic.model.errors import InputError
from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.model.units.numbers import Mark, in_range, quoted, split_figure
from perfclinic.model.units.paces import split_pace
from perfclinic.readers.tables.body import place_of
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.correction import COUNTS, TIMED, Correction
from perfclinic.readers.tables.decimal_marks import decimal_mark, is_ambiguous, readings_of
from perfclinic.readers.tables.finding import Table
from perfclinic.readers.tables.headers import meaning_of
from perfclinic.readers.tables.roles import Column
from perfclinic.readers.tables.sizes import extent_of
from perfclinic.readers.tables.words import words_of

UNIT_HEADERS = (["unit"], ["units"], ["time", "unit"])
_MULTIPLES = {"": 1, "x": 1, "×": 1, "k": 10**3, "K": 10**3, "M": 10**6, "million": 10**6, "billion": 10**9}
_SPREAD = re.compile(r" ?(?:±|\+/?-) ?[\d.,]+")
LARGEST_RATIO = 8  # Caches give no more. A column of efficiencies with a larger value holds percentages.


class Figures:
    def __init__(
        self, table: Table, columns: Sequence[Column], rows: Sequence[Row], correction: Correction | None
    ):
        """Without a correction, the table has no preview to which an error could point."""
        self._table, self._rows, self._correction = table, rows, correction
        # Of the ignored columns, only a speed-up is surely a figure and not, say, a version.
        read = [
            c.index for c in columns if c.role not in ("ignored", "status") or "speed" in c.header.lower()
        ]
        self._marks = {index: decimal_mark(rows, index, read, table.delimiter) for index in read}
        self._unit_column = next((c for c in columns if words_of(c.header) in UNIT_HEADERS), None)

    def error(self, row: Row, column: Column, message: str) -> InputError:
        return InputError(f"{place_of(self._table, row)}, column {column.name}: {message}")

    def value(self, row: Row, column: Column) -> float:
        """A count, size, time or memory, which must be more than zero. A rate gives a time."""
        text = row.cell(column.index)
        try:
            if row.kinds.get(column.index) == "formula":
                raise InputError(
                    "this formula has no saved value. Open the workbook in a spreadsheet and save it."
                )
            if not text:
                raise InputError("the cell is empty. Fill it in, or leave the row out.")
            value = self._parse(text, row, column)
            if value <= 0:
                cure = (
                    "Leave it empty if the run failed."
                    if column.role in TIMED
                    else "Correct it, or leave the row out."
                )
                raise InputError(f"{quoted(text)} must be more than zero. {cure}")
        except InputError as error:
            raise self.error(row, column, str(error)) from error
        return value

    def efficiencies(self, column: Column) -> dict[int, float]:
        """Ratios by line, for the cells that hold one."""
        written = {}
        for row in self._rows:
            try:
                value, unit = split_figure(row.cell(column.index), self._mark(row, column, ratio=True))
            except InputError:
                continue
            if unit in ("", "%") and value >= 0:
                written[row.line] = value, unit
        percentages = {unit for value, unit in written.values() if value > LARGEST_RATIO}
        return {
            line: value / 100 if unit in percentages or (unit and percentages) else value
            for line, (value, unit) in written.items()
        }

    def _cure(self, cure: str, setting: str) -> str:
        return f"{cure}, or set the {setting} in the preview." if self._correction else f"{cure}."

    def _mark(self, row: Row, column: Column, *, ratio: bool = False) -> Mark | None:
        text = row.cell(column.index)
        if column.index in row.kinds:
            return "."
        if not is_ambiguous(text):
            return None
        if ratio:  # No efficiency is in the thousands.
            return "," if "," in text else "."
        mark = (self._correction and self._correction.decimal_mark) or self._marks[column.index]
        if mark is None and not (column.role in COUNTS and re.fullmatch(r"\d+,(?!000)\d+", text)):
            either = " or ".join(readings_of(text).values())
            cure = self._cure("Write it without a thousands separator", "decimal mark")
            raise InputError(f"{quoted(text)} could mean {either}. {cure}")
        return mark

    def _parse(self, text: str, row: Row, column: Column) -> float:
        mark = self._mark(row, column)
        if column.role == "time":
            return units.parse_duration(_SPREAD.sub("", text), mark, self._time_unit(row, column))
        if pace := column.pace:
            rate, unit = split_figure(_SPREAD.sub("", text), mark)
            if unit and (split_pace(unit)[0] != pace or not pace.is_known):
                raise InputError(f"{quoted(text)} has a unit of its own. Keep the unit in the header alone.")
            return pace.time_at(rate) if rate > 0 else rate
        if column.role == "memory":
            return units.parse_size(text if text[-1].isalpha() else f"{text} {column.unit}", mark)
        if column.role == "size":
            return _problem_size(text, mark)
        number, _, noun = text.rpartition(" ")
        return units.parse_count(number if number and meaning_of(noun).role == column.role else text, mark)

    def _time_unit(self, row: Row, column: Column) -> str:
        if self._unit_column and (unit := TIME_UNITS.get(row.cell(self._unit_column.index).lower())):
            return unit
        if row.kinds.get(column.index) == "hours" and not column.unit:
            # A spreadsheet takes a typed 16:40 for hours and minutes, which is often not what was meant.
            cure = self._cure("Add (h:mm) or (mm:ss) to the header", "time unit")
            raise InputError(
                f"{quoted(row.cell(column.index))} could start with hours or with minutes. {cure}"
            )
        return column.unit or "s"


def _problem_size(text: str, mark: Mark | None) -> float:
    """A number, perhaps written as 2M, 4 GB, 128^3 or 256x256x64."""
    if (extent := extent_of(text)) is not None:
        return in_range(extent, text)
    value, suffix = split_figure(text, mark)
    if suffix in _MULTIPLES:
        return value * _MULTIPLES[suffix]
    return units.parse_size(text, mark) if suffix.endswith("B") else units.parse_number(text, mark)
