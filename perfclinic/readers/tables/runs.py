"""Turns a table's rows into runs and facts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from perfclinic.model.errors import InputError
from perfclinic.model.facts import Fact, Run, Source, Trait, short_id
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.reading import Reading
from perfclinic.readers.tables.body import run_rows
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.correction import TIMED, Correction, correction_from
from perfclinic.readers.tables.descriptions import setup_from, traits_of
from perfclinic.readers.tables.doubts import doubts
from perfclinic.readers.tables.figures import Figures
from perfclinic.readers.tables.finding import MOST_ROWS, TOO_LARGE, Table, find_table
from perfclinic.readers.tables.outcomes import EMPTY, REMARKS, says_failed, succeeded
from perfclinic.readers.tables.resources import Resources, Stated, cores_of
from perfclinic.readers.tables.role_faults import check_roles
from perfclinic.readers.tables.roles import Column, columns_of
from perfclinic.readers.tables.titles import title_doubts
from perfclinic.readers.tables.words import words_of


def read_table(file: EvidenceFile, correction: Correction | Mapping[str, Any] | None = None) -> Reading:
    try:
        corrected = correction_from(correction)
        table = find_table(file, corrected)
    except InputError as error:
        return Reading("table", error=f"{file.name}: {error}")
    return reading_of(file, table, corrected) if table else Reading(None)


def reading_of(file: EvidenceFile, table: Table, correction: Correction) -> Reading:
    if not table.layout.likeness and not correction.roles:
        return Reading(None)
    try:
        if table.fault:
            raise InputError(table.fault)
        columns = columns_of(table.layout, correction)
        check_roles(columns, table.layout, correction)
        rows, passed_over = run_rows(table, columns, correction)
        if len(rows) * sum(column.role in TIMED for column in columns) > MOST_ROWS:
            raise InputError(TOO_LARGE)
        reader = _RowReader(file, table, columns, Figures(table, columns, rows, correction))
        for row in rows:
            reader.read(row)
    except InputError as error:
        sheet = f", sheet {quoted(table.sheet)}" if table.sheet else ""
        placed = str(error).startswith(("line ", "row "))
        return Reading("table", error=f"{file.name}{sheet}{',' if placed else ':'} {error}")
    titles = [table.sheet, *(" ".join(row.filled) for row in table.layout.above)]
    by_line = {row.line: row for row in rows}
    setup = cache(setup_from)  # A long table repeats a few.
    traits = traits_of(columns, [(by_line[run.source.line or 0], run) for run in reader.runs], titles)
    runs = tuple(
        replace(run, traits=own, setup=setup(own)) if own else run
        for run, own in zip(reader.runs, traits, strict=True)
    )
    if pace := reader.times[0].pace:
        timed = Trait("input", "timed for one", pace.piece)
        runs = tuple(
            replace(run, piece=pace.piece, remark=pace.remark, traits=(*run.traits, timed)) for run in runs
        )
    warnings = (
        *table.warnings,
        *passed_over,
        *reader.warnings.values(),
        *doubts(columns, rows, runs, correction),
        *(() if table.layout.header_row or correction.roles else title_doubts(table.layout)),
    )
    values = {"runs": len(runs), "failed_runs": sum(bool(run.failure) for run in runs)}
    return Reading("table", tuple(reader.facts), runs, values, warnings)


class _RowReader:
    def __init__(self, file: EvidenceFile, table: Table, columns: Sequence[Column], figures: Figures):
        self.file, self.sheet, self.columns, self.figures = file, table.sheet, columns, figures
        self.times = [column for column in columns if column.role in TIMED]
        self.by_role = {column.role: column for column in reversed(columns)}
        self.resources = Resources(columns, figures)
        stated = self.by_role.get("efficiency")
        self.efficiencies = figures.efficiencies(stated) if stated else {}
        self.runs: list[Run] = []
        self.facts: list[Fact] = []
        self.warnings: dict[str, str] = {}  # The first of each kind.

    def read(self, row: Row) -> None:
        failure = _failure_of(row, self.columns, self.figures)
        # A row with fewer repeats than the others has empty cells, but no failed runs.
        times = [column for column in self.times if row.cell(column.index) not in EMPTY] or self.times[:1]
        serial = self.resources.is_serial(row)
        stated = self.resources.of_serial(row) if serial else self.resources.of(row)
        for column in times:
            add = self._add_serial if serial else self._add_run
            add(row, column, stated, failure or _failure_in(row, column))

    def _add_serial(self, row: Row, time: Column, stated: Mapping[str, Stated], failure: str) -> None:
        source = self._source(row, [time])
        run_id = short_id(self.file.sha256, self.sheet, row.line, time.number)
        size = stated["size"].value if "size" in stated else None
        self.runs.append(
            Run(run_id, "scaling", source, size=size, failure=failure, serial=True, tabulated=True)
        )
        if not failure:
            self.facts.append(Fact("serial_time", self.figures.value(row, time), source, run_id))

    def _add_run(self, row: Row, time: Column, stated: Mapping[str, Stated], failure: str) -> None:
        source = self._source(row, [time])
        cores, nodes, ranks, threads = (
            int(stated[role].value) if role in stated else None
            for role in ("cores", "nodes", "ranks", "threads")
        )
        size = stated["size"].value if "size" in stated else None
        run_id = short_id(self.file.sha256, self.sheet, row.line, time.number)
        self.runs.append(
            Run(run_id, "scaling", source, cores, nodes, ranks, threads, size, failure, tabulated=True)
        )
        figures = {
            "cores": cores_of(stated),
            "nodes": stated.get("nodes"),
            "problem_size": stated.get("size"),
        }
        if not failure:
            figures["elapsed"] = Stated(self.figures.value(row, time), (time,))
            figures["peak_memory"] = self._memory(row)
            if row.line in self.efficiencies:
                figures["stated_efficiency"] = Stated(
                    self.efficiencies[row.line], (self.by_role["efficiency"],)
                )
        # Repeats in one row share their other cells, so a fact's place alone would not make its id unique.
        self.facts += [
            Fact(
                metric,
                figure.value,
                self._source(row, figure.columns, figure.divisors),
                run_id,
                id=short_id(run_id, metric),
            )
            for metric, figure in figures.items()
            if figure
        ]

    def _memory(self, row: Row) -> Stated | None:
        column = self.by_role.get("memory")
        if column is None or row.cell(column.index) in EMPTY:
            return None
        try:
            return Stated(self.figures.value(row, column), (column,))
        except InputError as error:  # No score rests on it, so the times still count.
            self.warnings.setdefault("memory", f"Peak memory was left out, first in {error}")
            return None

    def _source(self, row: Row, columns: Sequence[Column], divisors: Sequence[Column] = ()) -> Source:
        place = ("columns " if len(columns) > 1 or divisors else "column ") + " × ".join(
            column.name for column in columns
        )
        place += "".join(f" ÷ {column.name}" for column in divisors)
        if len(columns) == 1 and columns[0].header and sum(c.name == columns[0].name for c in self.times) > 1:
            place += f" (number {columns[0].number})"
        if self.sheet:
            place += f" of sheet {quoted(self.sheet)}"
        if pace := columns[0].pace:
            place += f", as the time for one {pace.piece}"
        text = " × ".join(row.cell(column.index) for column in columns)
        text += "".join(f" ÷ {row.cell(column.index)}" for column in divisors)
        return Source("file", self.file.name, self.file.sha256, row.line, place, text)


def _failure_in(row: Row, time: Column) -> str:
    text = row.cell(time.index)
    return "no time given" if text in EMPTY else f"marked {text[:40]}" if says_failed(text) else ""


def _failure_of(row: Row, columns: Sequence[Column], figures: Figures) -> str:
    """Why the row's runs do not count, or nothing."""
    for column in columns:
        text = row.cell(column.index)
        if column.role == "status" and text not in EMPTY:
            good = succeeded(text.lower(), set(words_of(column.header)))
            if good is None:
                cure = "Write OK or FAILED, or ignore the column in the preview."
                raise figures.error(
                    row, column, f"{quoted(text)} does not say whether the run succeeded. {cure}"
                )
            if not good:
                return (
                    f"marked {text[:40]}"
                    if says_failed(text)
                    else f"{column.header[:40] or 'status'} is {text[:40]}"
                )
        elif set(words_of(column.header)) <= REMARKS and says_failed(text) and len(text.split()) == 1:
            return f"marked {text[:40]}"
    remarks = row.cells[len(columns) :]
    return next((f"marked {text[:40]}" for text in remarks if says_failed(text)), "")
