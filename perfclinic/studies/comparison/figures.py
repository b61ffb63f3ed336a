"""A table's times and sizes, each with the precision to which it was written."""

import re
from functools import partial

from perfclinic.model.errors import InputError
from perfclinic.model.units import parse_duration, parse_size
from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.model.units.numbers import Mark, quoted
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.headers import meaning_of
from perfclinic.readers.tables.marks import decimal_mark, is_ambiguous, readings_of
from perfclinic.studies.comparison.columns import Columns, size_unit
from perfclinic.studies.comparison.runs import Figure
from perfclinic.studies.comparison.sheet import Sheet

_LAST_DIGIT = re.compile(r"[0-9](?=(?:[eEdD][+-]?[0-9]+)?[^0-9]*$)")
_PLAIN = re.compile(r"[0-9]{1,6}(?:\.([0-9]{1,6}))?")
_SPREAD = re.compile(r" ?(?:±|\+/?-) ?[\d.,]+")


class Figures:
    def __init__(self, sheet: Sheet, columns: Columns) -> None:
        self._sheet, self._columns = sheet, columns
        self._marks: dict[int, Mark | None] = {}
        self._scales: dict[tuple[int, str], float] = {}  # By column and unit.

    def at(self, row: Row, column: int) -> Figure:
        try:
            return self._plain(row, column) or self._figure(row, column)
        except InputError as error:
            raise InputError(f"{self._sheet.place(row, column)}: {error}") from error

    def _plain(self, row: Row, column: int) -> Figure | None:
        """Most cells are like "12.34", and one such cell shows what the unit is worth in all."""
        plain = _PLAIN.fullmatch(row.cell(column))
        if not plain or column in row.kinds or not (written := float(plain[0])):
            return None
        decimals = len(plain[1] or "")
        if decimals == 3 and self._mark(row, column) == ",":
            return None
        unit = "" if self._columns.unit is None else row.cell(self._columns.unit)
        if (kind := (column, unit)) not in self._scales:
            self._scales[kind] = self._figure(row, column).value / written
        return Figure(written * self._scales[kind], self._scales[kind] / 10**decimals)

    def _figure(self, row: Row, column: int) -> Figure:
        text, header = _SPREAD.sub("", row.cell(column)), self._sheet.header.cell(column)
        if row.kinds.get(column) == "formula":
            raise InputError("this formula has no saved value. Open the workbook and save it.")
        mark = self._mark(row, column)
        if column == self._columns.memory:
            text = text if text[-1:].isalpha() else f"{text} {size_unit(header)}"
            parse = partial(parse_size, mark=mark)
        else:
            parse = partial(parse_duration, mark=mark, unit=self._time_unit(row, column))
        value = parse(text)
        if value < 0 or (value == 0 and column != self._columns.memory):
            raise InputError(f"{quoted(text)} must be more than zero. Leave it empty if the run failed.")
        # In any notation, a change of one in the last digit shows what that digit is worth.
        neighbour = _LAST_DIGIT.sub(lambda digit: str(int(digit[0]) ^ 1), text, count=1)
        return Figure(value, abs(parse(neighbour) - value) if value else 0.0)

    def _time_unit(self, row: Row, column: int) -> str:
        stated = "" if self._columns.unit is None else row.cell(self._columns.unit)
        unit = TIME_UNITS.get(stated.lower()) or meaning_of(self._sheet.header.cell(column)).unit
        if row.kinds.get(column) == "hours" and not unit:
            cure = "Add (h:mm) or (mm:ss) to the header."
            raise InputError(f"{quoted(row.cell(column))} could start with hours or with minutes. {cure}")
        return unit or "s"

    def _mark(self, row: Row, column: int) -> Mark | None:
        text = row.cell(column)
        if column in row.kinds:
            return "."
        if not is_ambiguous(text):
            return None
        if column not in self._marks:
            figures = [at for at in (*self._columns.times, self._columns.memory) if at is not None]
            self._marks[column] = decimal_mark(self._sheet.body, column, figures, self._sheet.delimiter)
        if self._marks[column] is None:
            either = " or ".join(readings_of(text).values())
            cure = "Write it without a thousands separator, or with one more decimal."
            raise InputError(f"{quoted(text)} could mean {either}. {cure}")
        return self._marks[column]
