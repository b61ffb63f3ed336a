"""A table's rows to runs."""

import re
from collections.abc import Iterator

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.tables.cells import Row, is_figure
from perfclinic.readers.tables.headers import meaning_of
from perfclinic.readers.tables.outcomes import EMPTY, REMARKS, holds_statuses, says_failed, succeeded
from perfclinic.readers.tables.words import words_of
from perfclinic.studies.comparison.columns import Columns, columns_of, size_unit
from perfclinic.studies.comparison.figures import Figures
from perfclinic.studies.comparison.runs import UNNAMED, Clocks, Figure, Run, Runs, key_of
from perfclinic.studies.comparison.sheet import Sheet, find_sheet

_MISSING = {*EMPTY, "na", "n/a", "#n/a", "nan", "null", "none"}
_BARE = re.compile(r"[\d.,eE+-]*")
_SUMMARY = re.compile(r"(?:(?:grand |sub)?totals?|mean|average|avg|median|std\.? ?dev|sum|min|max):?", re.I)


def read_table(file: EvidenceFile, runs: Runs) -> None:
    sheet = find_sheet(file)
    columns = _as_earlier(columns_of(sheet.header.cells), sheet, runs.clocks)
    warnings = [sheet.warning] if sheet.warning else []
    sheet = sheet._replace(body=list(_run_rows(sheet, columns, warnings)))
    if not sheet.body:
        raise InputError("the table has no runs. Add a row with a time for each run.")
    columns = _checked(sheet, columns, warnings)
    _note_clock(file.name, sheet, columns, runs.clocks)
    roles = [("task", columns.task), ("input", columns.input), ("memory", columns.memory)]
    for role, column in (*(("time", at) for at in columns.times), *roles):
        if column is not None and sheet.header.line:
            runs.take(role, sheet.header.cell(column))
    taken = {*columns.times, *columns.statuses, columns.task, columns.input, columns.memory, columns.unit}
    labels = {
        at: runs.describe(name) for at, name in enumerate(sheet.header.cells) if name and at not in taken
    }
    words = [set(words_of(header)) for header in sheet.header.cells]
    remarks = [at for at in labels if words[at] and words[at] <= REMARKS]
    figures = Figures(sheet, columns)
    if columns.task is None:
        runs.aliases[UNNAMED] = ""
    for row in sheet.body:
        task = _task(sheet, row, columns)
        failed = any(says_failed(row.cell(at)) and " " not in row.cell(at) for at in remarks) or any(
            _failed(sheet, row, at, words[at]) for at in columns.statuses
        )
        given = "" if columns.input is None else row.cell(columns.input)
        described = {key: row.cell(at) for at, key in labels.items()}
        for at in columns.times:
            if failed or row.cell(at).lower() in _MISSING or says_failed(row.cell(at)):
                runs.fail(task)
            else:
                runs.usable.append(
                    Run(task, figures.at(row, at), _memory(row, columns, figures), given, described)
                )
    runs.warnings += [f"{file.name}: {warning}" for warning in warnings]


def _as_earlier(columns: Columns, sheet: Sheet, clocks: Clocks) -> Columns:
    """Of several times, the one that the earlier tables gave, in whatever order the columns come."""
    candidates = [*columns.times, *columns.other_times]
    known = [at for at in candidates if key_of(sheet.header.cell(at)) in clocks.keys]
    if not (columns.other_times and known):
        return columns
    return columns._replace(times=known[:1], other_times=[at for at in candidates if at != known[0]])


def _note_clock(name: str, sheet: Sheet, columns: Columns, clocks: Clocks) -> None:
    header = sheet.header.cell(at := columns.times[0])
    clocks.keys.add(key_of(header))
    place, unit = f"{quoted(header)} in {name}", meaning_of(header).unit
    if unit and unit != "s" and ":" not in unit:
        clocks.scaled = place
    elif not unit and columns.unit is None and all(_BARE.fullmatch(row.cell(at)) for row in sheet.body):
        clocks.bare = place
    if clocks.bare and clocks.scaled:
        fault = f"{clocks.bare} has no unit, while {clocks.scaled} is not in seconds"
        raise InputError(f"{fault}. Give both a unit, as in “time (s)”.")


def _run_rows(sheet: Sheet, columns: Columns, warnings: list[str]) -> Iterator[Row]:
    header, passed_over = sheet.header, []
    # A task may well be called "sum" or "max"; a summary is one row, and ends the table.
    ending = {row.line for row in sheet.body[-5:]}
    firsts = [row.filled[0] for row in sheet.body]
    for row, first in zip(sheet.body, firsts, strict=True):
        if row.cells == header.cells or (row.comment and not row.cell(columns.times[0])):
            continue  # Appending one file to another repeats the header.
        lone = len(row.filled) == 1 and not is_figure(first) and header.width > 1
        timed = any(is_figure(row.cell(at)) for at in columns.times)
        prose = not timed and not sheet.delimiter.strip() and row.width > header.width
        summary = row.line in ending and _SUMMARY.fullmatch(first) and firsts.count(first) == 1
        if row.comment or prose or (summary and firsts[0] != first) or (lone and _is_note(row, first)):
            passed_over.append(row.line)
        elif sheet.delimiter and row.width > len(header.cells):
            fault = f"it has {row.width} cells, but the header has {len(header.cells)}"
            raise InputError(f"{sheet.place(row)}: {fault}. Put cells that hold the separator in quotes.")
        else:
            yield row
    if passed_over:
        warnings.append(f"notes or totals were passed over, in row {listed(passed_over)}.")


def _is_note(row: Row, text: str) -> bool:
    """A task's name alone, with its separators, is a run that has no time."""
    return len(row.cells) == 1 or " " in text


def _checked(sheet: Sheet, columns: Columns, warnings: list[str]) -> Columns:
    """The roles, once the cells have had their say."""
    headers = sheet.header.cells
    if columns.other_times:
        others = listed([quoted(headers[at]) for at in columns.other_times])
        warnings.append(f"{quoted(headers[columns.times[0]])} was taken for the runtime, not {others}.")
    memory, task = columns.memory, columns.task
    if memory is not None and _lacks_unit(sheet, memory):
        warnings.append(f"{quoted(headers[memory])} has no unit, so it is not used. Add one, such as (GB).")
        columns = columns._replace(memory=None)
    if task is not None and _is_serial(sheet, task):
        columns = columns._replace(task=None)
    statuses = [
        at
        for at, header in enumerate(headers)
        if at not in (*columns.times, columns.task, columns.input)
        and holds_statuses(set(words_of(header)), {row.cell(at) for row in sheet.body})
    ]
    return columns._replace(statuses=sorted({*columns.statuses, *statuses}))


def _lacks_unit(sheet: Sheet, column: int) -> bool:
    cells = (row.cell(column) for row in sheet.body)
    return not size_unit(sheet.header.cell(column)) and any(c[-1:].isdigit() and c != "0" for c in cells)


def _is_serial(sheet: Sheet, column: int) -> bool:
    """A column "Job" or "Step" holds the task's name in some tables, and a number in others."""
    either = sheet.header.cell(column).lower() in ("job", "step")
    return either and all(is_figure(row.cell(column)) for row in sheet.body)


def _task(sheet: Sheet, row: Row, columns: Columns) -> str:
    if columns.task is None:
        return UNNAMED
    if not row.cell(columns.task):
        raise InputError(f"{sheet.place(row, columns.task)}: the cell is empty. Name the task in every row.")
    return row.cell(columns.task)


def _failed(sheet: Sheet, row: Row, column: int, header: set[str]) -> bool:
    text = row.cell(column)
    good = text in EMPTY or succeeded(text.lower().rstrip(".!"), header)
    if good is None:
        fault = f"{quoted(text)} does not say whether the run succeeded"
        raise InputError(f"{sheet.place(row, column)}: {fault}. Write OK or FAILED, or rename the column.")
    return not good


def _memory(row: Row, columns: Columns, figures: Figures) -> Figure | None:
    if columns.memory is None or row.cell(columns.memory).lower() in _MISSING:
        return None
    figure = figures.at(row, columns.memory)
    return figure if figure.value else None  # Accounting shows 0 for a job too short to be sampled.
