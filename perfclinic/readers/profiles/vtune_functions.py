"""VTune's tables of functions: aligned under dashes, or as CSV with any delimiter."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from perfclinic.model.facts import Run
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import number_in
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell

HEADER = re.compile(r'\s*"?(?:Source )?Function"?(?:([^\w\s"]|\t)| {2})')
PARTS = {"spin_time": "CPU Time:Spin Time", "overhead_time": "CPU Time:Overhead Time"}
OTHERS = "[Others]"
TWO_SAMPLES = 0.025  # Seconds, at the usual interval of about 10 ms.


@dataclass
class Table:
    line: int
    title: str  # Only the tables within a summary have one.
    columns: list[str]
    split: Callable[[str], list[str]]
    functions: list[Function] = field(default_factory=list)
    parts: dict[str, float] = field(default_factory=dict)
    cells: dict[str, list[Cell]] = field(default_factory=dict)  # Of the parts, and of the CPU time.
    skipped: int = 0  # The first line that looks like a row and is none.


def tables_in(document: Document) -> Iterator[Table]:
    """Those that give each function's own CPU time."""
    table: Table | None = None
    title = previous = ""
    for number, line in document.lines():
        header = HEADER.match(line) if "CPU Time" in line else None
        if table and (header or not line.strip()):
            yield table
            table = None
        if header and header[1]:
            table = _table(number, "", line, partial(_delimited, header[1]))
        elif line.lstrip().startswith("---") and HEADER.match(previous):
            spans = [dashes.span() for dashes in re.finditer("-+", line)]
            table = _table(number - 1, title, previous, partial(_aligned, spans))
        elif table:
            _add_row(table, number, line)
        title, previous = previous.strip() if previous.lstrip().startswith(("Top ", "Hottest ")) else "", line
    if table:
        yield table


def _delimited(delimiter: str, line: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter), [])
    except csv.Error:
        return []


def _aligned(spans: list[tuple[int, int]], line: str) -> list[str]:
    return [line[start:end] for start, end in spans if start < len(line)]


def _table(number: int, title: str, header: str, split: Callable[[str], list[str]]) -> Table | None:
    columns = [cell.strip().removesuffix(":Self") for cell in split(header)]
    is_flat = "CPU Time" in columns and "Function Stack" not in columns
    return Table(number, title, columns, split) if is_flat else None


def _add_row(table: Table, number: int, line: str) -> None:
    cells = table.split(line)
    row = dict(zip(table.columns, cells, strict=False))
    seconds = _seconds(row.get("CPU Time", ""))
    if seconds is None or seconds < 0:
        if len(cells) >= len(table.columns) > 2 and not table.title and not line.startswith("vtune:"):
            table.skipped = table.skipped or number
        return
    cell = Cell(number, "CPU Time", row["CPU Time"].strip())
    table.functions.append(Function(cells[0].strip(), number, 0, seconds, cells=[cell]))
    table.cells.setdefault("cpu_time", []).append(cell)
    for metric, column in PARTS.items():
        if (part := _seconds(row.get(column, ""))) is not None:
            table.parts[metric] = table.parts.get(metric, 0) + part
            table.cells.setdefault(metric, []).append(Cell(number, column, row[column].strip()))


def _seconds(cell: str) -> float | None:
    return number_in(cell.strip().removesuffix("s"))


def add_shares(collector: Collector, run: Run, table: Table, total: float, *, is_whole: bool = True) -> None:
    functions = [function for function in table.functions if function.name != OTHERS]
    for function in functions:
        function.share = (function.seconds or 0) / total
    add_functions(collector, run, functions, bound="exact" if is_whole else "upper")


def add_listing(collector: Collector, table: Table) -> Run | None:
    """The hotspots report, which has no total but the sum of its rows."""
    times = [function.seconds or 0 for function in table.functions]
    total = sum(times)
    if not total:
        collector.warn("VTune's table of functions holds no CPU time. Profile a longer run.", table.line)
        return None
    # A whole listing runs down to functions that were sampled once or twice.
    is_whole = not table.skipped and min(times) <= max(TWO_SAMPLES, total / 100_000)
    if table.skipped:
        collector.warn("This row has no CPU time, so the total may be too low.", table.skipped)
    elif not is_whole:
        collector.warn(
            f"The list ends at a function of {min(times):g} s, so it may be cut or limited, "
            "and the shares are upper bounds. Export it without -limit.",
            table.functions[-1].line,
        )
    run = collector.run("profile", table.line, label="functions")
    for metric, value in {"cpu_time": total, **table.parts}.items():
        place = f"sum of {len(times)} rows"
        collector.add(
            run, metric, value, place=place, bound="exact" if is_whole else "lower", cells=table.cells[metric]
        )
    add_shares(collector, run, table, total, is_whole=is_whole)
    return run
