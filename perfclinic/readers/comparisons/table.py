"""A table's rows to the runs of one side."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.comparisons.runs import UNNAMED, Clocks, Figure, Run, Runs, key_of
from perfclinic.readers.tables.body import SUMMARY, place_of
from perfclinic.readers.tables.cells import Row, is_figure
from perfclinic.readers.tables.correction import Correction
from perfclinic.readers.tables.figures import UNIT_HEADERS, Figures
from perfclinic.readers.tables.finding import Table, find_table
from perfclinic.readers.tables.headers import MEMORY_WORDS, meaning_of
from perfclinic.readers.tables.likeness import Likeness, Sought
from perfclinic.readers.tables.outcomes import EMPTY, REMARKS, holds_statuses, says_failed, succeeded
from perfclinic.readers.tables.roles import Column, columns_of
from perfclinic.readers.tables.words import word_set, words_of

NO_TABLE = (
    "this is not a table of runs, nor the output of sacct or hyperfine. A table needs a header with a column "
    "such as “time (s)”, and a row for each run."
)
# The earlier name wins where a table has several.
_TASK = (
    "task", "taskname", "tasklabel", "benchmark", "benchmarkname", "jobname", "stage", "phase", "kernel",
    "test", "testname", "function", "routine", "region", "command", "name", "program", "step", "job",
)  # fmt: skip
_INPUT = (
    "input", "inputs", "inputfile", "inputname", "inputid", "dataid", "dataset", "case", "testcase",
    "problem", "workload",
)  # fmt: skip
_NOT_USED = word_set("requested req request limit available free bandwidth bw virtual node alloc allocated")
_MISSING = {*EMPTY, "na", "n/a", "#n/a", "nan", "null", "none"}
_ZERO = re.compile(r"[0.,]+ ?[a-zA-Z]*")  # Accounting shows it for a job too short to be sampled.
_BARE = re.compile(r"[\d.,eE+-]*")
_LAST_DIGIT = re.compile(r"[0-9](?=(?:[eEdD][+-]?[0-9]+)?[^0-9±]*(?:$|±|\+/?-))")
_SHAPE = str.maketrans("123456789", "000000000")


class _Roles(NamedTuple):
    times: list[Column]  # Several, if repeats lie side by side as "Run 1" and "Run 2".
    task: Column | None
    input: Column | None
    memory: Column | None


def _named(headers: Sequence[str]) -> int:
    if any(map(is_figure, headers)) or not any(meaning_of(cell).role == "time" for cell in headers):
        return 0
    keys = set(map(key_of, headers))
    return 1 + sum(not keys.isdisjoint(names) for names in (_TASK, _INPUT))


def _timed(headers: Sequence[str], above: Sequence[Row], body: Sequence[Row]) -> Likeness:
    """A title can name a time too, but has none under that word."""
    if not _named(headers):
        return Likeness.NONE
    times = [at for at, header in enumerate(headers) if meaning_of(header).role == "time"]
    timed = any(is_figure(row.cell(at)) for row in body[:100] for at in times)
    return Likeness.HEADED if timed else Likeness.PARTIAL


def _lone_times(data: Sequence[Row], width: int, text_rows: int) -> Likeness:
    plain = all(row.width == 1 and "," not in row.cells[0] for row in data)  # "4,100" could be two columns.
    return Likeness.BARE if plain and not text_rows else Likeness.NONE


def read_table(file: EvidenceFile, runs: Runs) -> None:
    table = find_table(file, Correction(), Sought(_named, with_header=_timed, without_header=_lone_times))
    if not (table and table.layout.likeness) or table.fault:
        raise InputError((table and table.fault) or NO_TABLE)
    warnings = list(table.warnings)
    if not table.layout.header_row:
        warnings.append("it has no header, so it was read as runtimes.")
    columns = columns_of(table.layout, Correction(roles={} if table.layout.header_row else {"1": "time"}))
    times = _times(columns, runs.clocks, warnings)
    if not (rows := list(_run_rows(table, times, warnings))):
        raise InputError("the table has no runs. Add a row with a time for each run.")
    roles = _Roles(times, _task(columns, rows), _first(columns, _INPUT), _memory(columns, rows, warnings))
    units = [column for column in columns if words_of(column.header) in UNIT_HEADERS]
    _note_clock(file.name, times[0], [] if units else rows, runs.clocks)
    named = [("task", roles.task), ("input", roles.input), ("memory", roles.memory)]
    taken = [*(("time", column) for column in times), *named]
    for role, column in taken:
        if column and column.header:
            runs.take(role, column.header)
    numbers = {column.number for _, column in taken if column}
    others = [column for column in columns if column.number not in numbers and column not in units]
    figures = Figures(table, [*times, *units, *filter(None, [roles.memory])], rows, None)
    _add_runs(rows, roles, others, _Precise(figures, units), runs)
    runs.warnings += [f"{file.name}: {warning}" for warning in warnings]


class _Precise:
    """Times and sizes, each with the precision to which it was written."""

    def __init__(self, figures: Figures, units: Sequence[Column]) -> None:
        self.error, self._value, self._units = figures.error, figures.value, units
        self._steps: dict[tuple[object, ...], float] = {}

    def at(self, row: Row, column: Column) -> Figure:
        value, text = self._value(row, column), row.cell(column.index)
        shape = text if "e" in text.lower() else text.translate(_SHAPE)
        kind = (column.index, shape, *(row.cell(unit.index) for unit in self._units))
        if kind not in self._steps:
            # In any notation, a change of one in the last digit shows what that digit is worth.
            cells = list(row.cells)
            cells[column.index] = _LAST_DIGIT.sub(lambda digit: "1234567898"[int(digit[0])], text, count=1)
            self._steps[kind] = abs(self._value(row._replace(cells=tuple(cells)), column) - value)
        return Figure(value, self._steps[kind])


def _add_runs(
    rows: Sequence[Row], roles: _Roles, others: Sequence[Column], figures: _Precise, runs: Runs
) -> None:
    words = {column: set(words_of(column.header)) for column in others}
    statuses = [
        column
        for column in others
        if column.role == "status" or holds_statuses(words[column], {row.cell(column.index) for row in rows})
    ]
    labels = {c.index: runs.describe(c.header) for c in others if c.header and c not in statuses}
    remarks = [column.index for column in others if words[column] and words[column] <= REMARKS]
    if roles.task is None:
        runs.aliases[UNNAMED] = ""
    for row in rows:
        task = row.cell(roles.task.index) if roles.task else UNNAMED
        if roles.task and not task:
            raise figures.error(row, roles.task, "the cell is empty. Name the task in every row.")
        failed = any(says_failed(row.cell(at)) and " " not in row.cell(at) for at in remarks) or any(
            _failed(row, column, words[column], figures) for column in statuses
        )
        given = row.cell(roles.input.index) if roles.input else ""
        described = {key: row.cell(at) for at, key in labels.items()}
        for time in roles.times:
            if failed or row.cell(time.index).lower() in _MISSING or says_failed(row.cell(time.index)):
                runs.fail(task)
            else:
                memory = figures.at(row, roles.memory) if roles.memory and _has(row, roles.memory) else None
                runs.usable.append(Run(task, figures.at(row, time), memory, given, described))


def _times(columns: Sequence[Column], clocks: Clocks, warnings: list[str]) -> list[Column]:
    if not (times := [column for column in columns if column.role == "time"]):
        raise InputError(NO_TABLE)
    whole = [column for column in times if not meaning_of(column.header).qualified] or times
    if len(repeats := [column for column in whole if meaning_of(column.header).repeat]) > 1:
        return repeats
    # Of several times, the one that the earlier tables gave, in whatever order the columns come.
    known = [column for column in whole if key_of(column.header) in clocks.keys]
    time = (known or [column for column in whole if not meaning_of(column.header).average] or whole)[0]
    if others := [column.name for column in whole if column != time]:
        warnings.append(f"{time.name} was taken for the runtime, not {listed(others)}.")
    return [time]


def _first(columns: Sequence[Column], names: Sequence[str]) -> Column | None:
    by_key = {key_of(column.header): column for column in reversed(columns)}
    return next((by_key[name] for name in names if name in by_key), None)


def _task(columns: Sequence[Column], rows: Sequence[Row]) -> Column | None:
    """A column "Job" or "Step" holds the task's name in some tables, and a number in others."""
    task = _first(columns, _TASK)
    if task and task.header.lower() in ("job", "step") and all(is_figure(r.cell(task.index)) for r in rows):
        return None
    return task


def _memory(columns: Sequence[Column], rows: Sequence[Row], warnings: list[str]) -> Column | None:
    used = [c for c in columns if (words := set(words_of(c.header))) & MEMORY_WORDS and not words & _NOT_USED]
    if (memory := max(used, key=lambda column: column.role == "memory", default=None)) is None:
        return None
    # Nobody gives memory in bits, so the "Gb" of a header in title case is gigabytes.
    unit = re.sub("b$", "B", meaning_of(memory.header).unit)
    if not unit and any(_has(row, memory) and row.cell(memory.index)[-1].isdigit() for row in rows):
        warnings.append(f"{memory.name} has no unit, so it is not used. Add one, such as (GB).")
        return None
    return replace(memory, role="memory", unit=unit)


def _has(row: Row, memory: Column) -> bool:
    return row.cell(memory.index).lower() not in _MISSING and not _ZERO.fullmatch(row.cell(memory.index))


def _note_clock(name: str, time: Column, rows: Sequence[Row], clocks: Clocks) -> None:
    clocks.keys.add(key_of(time.header))
    place = f"{quoted(time.header or 'time')} in {name}"
    if time.unit not in ("", "s"):
        clocks.scaled = place
    elif not time.unit and rows and all(_BARE.fullmatch(row.cell(time.index)) for row in rows):
        clocks.bare = place
    if clocks.bare and clocks.scaled:
        fault = f"{clocks.bare} has no unit, while {clocks.scaled} is not in seconds"
        raise InputError(f"{fault}. Give both a unit, as in “time (s)”.")


def _run_rows(table: Table, times: Sequence[Column], warnings: list[str]) -> Iterator[Row]:
    header, body, passed_over = Row(0, table.layout.headers), table.layout.body, []
    # A task may well be called "sum" or "max"; a summary is one row, and ends the table.
    firsts = Counter(row.filled[0] for row in body)
    totals = [r for r in body[1:][-5:] if SUMMARY.fullmatch(r.filled[0]) and firsts[r.filled[0]] == 1]
    for row in body:
        if row.cells == header.cells or (row.comment and not row.cell(times[0].index)):
            continue  # Appending one file to another repeats the header.
        first = row.filled[0]
        # A task's name alone, with its separators, is a run that has no time.
        note = len(row.filled) == 1 and (" " in first or len(row.cells) == 1 < header.width)
        if not table.delimiter.strip(" ") and len(row.filled) > 1:
            # Parted at its spaces, a sentence has cells.
            note = row.width > header.width or (firsts[first] == 1 and not any(map(is_figure, row.cells)))
        time = row.cell(times[0].index)
        is_run = is_figure(time) or time.lower() in _MISSING - {""} or any(map(says_failed, row.cells))
        if row.comment or row in totals or (note and header.width and not is_run):
            passed_over.append(row.line)
        elif table.delimiter and row.width > len(header.cells):
            fault = f"it has {row.width} cells, but the header has {len(header.cells)}"
            raise InputError(f"{place_of(table, row)}: {fault}. Put cells that hold the separator in quotes.")
        else:
            yield row
    if passed_over:
        warnings.append(f"notes or totals were passed over, in row {listed(passed_over)}.")


def _failed(row: Row, column: Column, header: set[str], figures: _Precise) -> bool:
    text = row.cell(column.index)
    good = text in EMPTY or succeeded(text.lower().rstrip(".!"), header)
    if good is None:
        cure = "Write OK or FAILED, or rename the column."
        raise figures.error(row, column, f"{quoted(text)} does not say whether the run succeeded. {cure}")
    return not good
