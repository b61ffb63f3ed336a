"""A table of commit, date, benchmark and value, with one result in each row."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.history import Status
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units import parse_duration
from perfclinic.model.units.numbers import Mark, quoted, split_figure
from perfclinic.readers.histories.columns import HistoryTable, history_tables, other_columns, split_header
from perfclinic.readers.histories.dates import is_day_first, parse_date
from perfclinic.readers.histories.quantities import SECONDS, standard_unit
from perfclinic.readers.histories.results import Findings, Result, Subject
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.decimal_marks import decimal_mark, is_ambiguous
from perfclinic.readers.tables.outcomes import EMPTY, says_failed

_SKIPPED = (*EMPTY, "–", "nan", "na", "n/a", "#n/a", "n.a.", "skip", "skipped", "none", "?")
_NO_RESULT = ("null", "inf", "infinity", "#div/0!", "#num!", "#value!", "#ref!")


def read_history_table(file: EvidenceFile, findings: Findings) -> bool:
    """Whether the file holds such a table. Raises InputError for a cell that cannot be read."""
    try:
        tables = history_tables(file)
        results = [result for table in tables for result in _RowReader(table).results()]
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from error
    findings.results += results
    for table in tables:
        if unused := [quoted(table.headers[index]) for index, used in other_columns(table) if not used]:
            cure = "To keep series apart by a column, start its header with “param”"
            findings.warnings.append(f"{file.name}: not taken as parameters: {listed(unused)}. {cure}.")
        if "date" not in table.roles:
            findings.warnings.append(f"{file.name}: it has no dates, so the first row counts as the oldest.")
    return bool(tables)


class _RowReader:
    def __init__(self, table: HistoryTable) -> None:
        self.table, value = table, table.roles["value"]
        self.mark = decimal_mark(table.rows, value, [value], table.found.delimiter)
        self.day_first = is_day_first(table.cell(row, "date") for row in table.rows)
        self.header_unit = split_header(table.headers[value])[1]
        self.dates: dict[str, datetime] = {}
        # Benchmarks in one table need not have the same parameters.
        self.parameters = defaultdict[str, list[int]](list)
        for index in (index for index, is_parameter in other_columns(table) if is_parameter):
            for name in {table.cell(row, "benchmark") for row in table.rows if row.cell(index)}:
                self.parameters[name].append(index)

    def results(self) -> list[Result]:
        """Oldest first where the rows run the other way, since rows give the order within a day."""
        results = list(self._results())
        dates = [result.date for result in results if result.date]
        return results[::-1] if dates and dates[0] > dates[-1] else results

    def _results(self) -> Iterator[Result]:
        for row in self.table.rows:
            try:
                yield self._result(row)
            except InputError as error:
                sheet = self.table.found.sheet
                place = f"sheet {quoted(sheet)}, row {row.line}" if sheet else f"line {row.line}"
                raise InputError(f"{place}: {error}") from error

    def _result(self, row: Row) -> Result:
        table = self.table
        if row.width > len(table.headers):
            raise InputError("it has more cells than the header. Put cells with a comma in quotes.")
        for role in ("commit", "date", "benchmark"):
            if role in table.roles and not table.cell(row, role):
                raise InputError(f"it has no {role}. Fill it in, or delete the row.")
        name, (value, unit, status) = table.cell(row, "benchmark"), self._value(row)
        names = tuple(table.headers[index] for index in self.parameters[name])
        subject = Subject(name, table.cell(row, "machine"), table.cell(row, "environment"), unit, names)
        params = tuple(row.cell(index) for index in self.parameters[name])
        return Result(subject, params, table.cell(row, "commit"), self._date(row), value, status)

    def _date(self, row: Row) -> datetime | None:
        if (text := self.table.cell(row, "date")) and text not in self.dates:
            self.dates[text] = parse_date(text, day_first=self.day_first)
        return self.dates.get(text)

    def _value(self, row: Row) -> tuple[float | None, str, Status]:
        text, state = self.table.cell(row, "value"), self.table.cell(row, "status")
        unit, factor = standard_unit(self.table.cell(row, "unit") or self.header_unit)
        if says_failed(text) or says_failed(state) or text.lower() in _NO_RESULT:
            return None, unit, "failed"
        if text.lower() in _SKIPPED or state.lower() in ("skip", "skipped"):
            return None, unit, "skipped"
        mark: Mark | None
        if self.table.roles["value"] in row.kinds:
            mark = "." if is_ambiguous(text) else None
        else:
            mark = self.mark if is_ambiguous(text) else None
            if is_ambiguous(text) and not mark:
                cure = "Write it without thousands separators, and with one decimal mark throughout"
                raise InputError(f"{quoted(text)} may be a decimal or a number of thousands. {cure}.")
        if ":" in text:
            return parse_duration(text, mark, "h" if factor == 3600 else "s"), SECONDS, "ok"
        value, own = split_figure(text, mark)
        if own.startswith(("±", "+/-", "+-")):
            own = split_figure(own.lstrip("±+/- "), mark)[1]
        if any(character.isdigit() for character in own):
            return parse_duration(text, mark), SECONDS, "ok"
        unit, factor = standard_unit(own) if own else (unit, factor)
        return value * factor, unit, "ok"
