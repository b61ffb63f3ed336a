"""The table of `strace -c`. Its seconds are those inside system calls, and never the runtime."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import number_in
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

HEADING = re.compile(r"% time|seconds|usecs/call|calls|errors|syscall|shortest|longest")
NAME = re.compile(r"[a-z_]\w{0,60}")
KINDS = {
    "opens": re.compile(r"open(?:at2?)?|creat"),
    "reads": re.compile(r"p?read(?:v2?|64)?"),
    "writes": re.compile(r"p?write(?:v2?|64)?"),
}


class Row(NamedTuple):
    line: int
    texts: dict[str, str]  # By heading.

    def number(self, heading: str) -> float | None:
        return number_in(self.texts.get(heading, ""))

    def cells(self, heading: str) -> list[Cell]:
        return [Cell(self.line, heading, self.texts[heading])] if heading in self.texts else []


def read(document: Document, out: Collector) -> None:
    for line, rows in _tables(document):
        if rows and rows[-1].texts["syscall"] == "total":
            _add_table(out, line, rows[:-1], rows[-1])
        else:
            out.warn("strace's table has no total, so it was cut short. Write it to a file with -o.", line)


def _tables(document: Document) -> Iterator[tuple[int, list[Row]]]:
    """-U chooses the columns. Errors are blank where there were none, as is an old total's usecs/call."""
    start, headings, rows = 0, list[str](), list[Row]()
    for number, line in document.lines():
        if "syscall" in line and "calls" in line and not HEADING.sub("", line).strip():
            if start:
                yield start, rows
            start, headings, rows = number, HEADING.findall(line), []
        elif start and (words := line.split()):
            blank = ["errors"] if "total" not in words else _blank_in_total(line, headings, rows)
            names = headings if len(words) == len(headings) else [h for h in headings if h not in blank]
            texts = dict(zip(names, words, strict=False))
            if len(words) == len(names) and NAME.fullmatch(texts["syscall"]) and texts["calls"].isdecimal():
                rows.append(Row(number, texts))
                if texts["syscall"] == "total":
                    yield start, rows
                    start = 0
    if start:
        yield start, rows


def _blank_in_total(line: str, headings: list[str], rows: list[Row]) -> list[str]:
    blank = [] if any(row.number("errors") for row in rows) else ["errors"]
    return blank if len(line.split()) >= len(headings) - len(blank) else [*blank, "usecs/call"]


def _add_table(out: Collector, line: int, rows: list[Row], total: Row) -> None:
    run = out.run("profile", line, label="time in system calls only")
    out.values.setdefault("calls", int(total.texts["calls"][:18]))
    functions = []
    for row in rows:
        if (share := row.number("% time")) is not None and 0 <= share <= 100:
            own = {"self_time": row.cells("seconds"), "calls": row.cells("calls")}
            figures = share / 100, row.number("seconds"), row.number("calls")
            functions.append(Function(row.texts["syscall"], row.line, *figures, 1, row.cells("% time"), own))
    if any(function.share for function in functions):
        add_functions(out, run, functions)
    for kind, pattern in KINDS.items():
        if alike := [row for row in rows if pattern.fullmatch(row.texts["syscall"])]:
            count = sum((row.number("calls") or 0) - (row.number("errors") or 0) for row in alike)
            cells = [cell for row in alike for cell in (*row.cells("calls"), *row.cells("errors"))]
            out.add(run, f"traced_{kind}", count, place="calls − errors", cells=cells)


READER = Reader(
    "strace-summary",
    "strace -c",
    "strace -f -c -o calls.txt ./app",
    "The leading system calls, and counts beside the I/O questions",
    read,
    marks=("errors syscall", "calls syscall", "usecs/call", "calls    errors"),
)
