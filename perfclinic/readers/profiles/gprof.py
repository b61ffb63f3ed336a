"""gprof's flat profile."""

import re
from collections.abc import Iterator

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import number_in
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

HEADER = re.compile(r"\s*time\s+seconds\s+seconds\s+calls\s")
FIGURE = r"\d{1,12}[.,]\d\d"
ROW = re.compile(
    rf"\s*({FIGURE}) +({FIGURE}) +({FIGURE}) +(?:(\d{{1,20}}) +{FIGURE} +{FIGURE} +)?([^\d\s].*)"
)
INDEX = re.compile(r" \[\d+\]$")  # The traditional layout adds the call graph's index to each name.
Rows = list[tuple[int, re.Match[str]]]


def read(document: Document, collector: Collector) -> None:
    for start, rows in _tables(document):
        _add_profile(collector, start, rows)


def _tables(document: Document) -> Iterator[tuple[int, Rows]]:
    start = 0
    rows: Rows = []
    for number, line in document.lines():
        if HEADER.match(line) or not line.strip():
            if start:
                yield start, rows
            start, rows = number if line.strip() else 0, []
        elif start and (row := ROW.match(line)):
            rows.append((number, row))
    if start:
        yield start, rows


def _add_profile(collector: Collector, start: int, rows: Rows) -> None:
    functions = [_function(number, row) for number, row in rows]
    covered = sum(function.share for function in functions)
    if not covered:
        collector.warn(
            "gprof lists no time, so there are no hotspots. Profile a longer run, built and linked with -pg.",
            start,
        )
        return
    is_first = not collector.values
    run = collector.run("profile", start, label="flat profile")
    add_functions(collector, run, functions)
    is_whole = covered + 0.00005 * len(rows) >= 0.99
    if not is_whole:
        collector.warn(
            f"The rows cover only {covered:.0%} of the time: the profile is cut or filtered.", start
        )
    line, last = rows[-1]
    total = number_in(last[2])
    collector.add(run, "cpu_time", total, line, text=last[2], bound="exact" if is_whole else "lower")
    if is_first and is_whole:
        collector.headline(run, "cpu_time")


def _function(number: int, row: re.Match[str]) -> Function:
    share = min(1, (number_in(row[1]) or 0) / 100)  # gprof's rounding can give 100.17%.
    name, seconds, calls = INDEX.sub("", row[5].strip()), row[3], row[4] or ""
    own = {"self_time": [Cell(number, "self seconds", seconds)], "calls": [Cell(number, "calls", calls)]}
    cells = [Cell(number, "% time", row[1])]
    return Function(name, number, share, number_in(seconds), number_in(calls), cells=cells, own_cells=own)


READER = Reader(
    "gprof",
    "gprof",
    "gprof -b -p ./app gmon.out",
    "Hotspots",
    read,
    marks=("seconds   seconds", "Flat profile", "Each sample counts as"),
)
