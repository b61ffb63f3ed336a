"""cProfile's marshalled file, and the table that pstats prints of it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from perfclinic.readers.child import printed_by
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell
from perfclinic.readers.samples.stacks import Call, Stack
from perfclinic.readers.samples.weighed_stacks import MOST_DEPTH, SEVERAL, WeighedStacks

CHILD = Path(__file__).with_name("pstats_child.py")
MOST_BYTES = 64 * 2**20
# It has no magic number: a dictionary, whose first key is a tuple of three.
START = re.compile(rb"[{\xfb](?:[)\xa9]\x03|[(\xa8]\x03\0\0\0)")
TOTALS = re.compile(
    r"\s*(\d{1,18}) function calls (?:\(\d+ primitive calls\) )?in (\d{1,12}\.\d+) (?:CPU )?seconds"
)
ROW = re.compile(r"\s*(\d{1,18})(?:/\d+)? +(\d{1,12}\.\d+) +(?:\d+\.\d+ +){1,3}(\S.*)")
PLACE = re.compile(r".*?:\d+\((.*)\)")
Seconds = Annotated[float, msgspec.Meta(gt=-1, lt=1e12)]


class Entry(NamedTuple):
    name: str
    file: str
    line: int
    calls: Annotated[int, msgspec.Meta(ge=0, lt=2**62)]
    seconds: Seconds
    callers: list[tuple[int | None, Seconds | None]]  # Each with the own time of its calls.

    @property
    def call(self) -> Call:
        return Call(self.name) if self.file == "~" else Call(self.name, file=self.file, line=self.line)


def claims(head: bytes) -> bool:
    return bool(START.match(head))


def read(document: Document, out: Collector) -> None:
    if claims(document.head):
        _read_binary(document, out)
        return
    for line, totals, functions in _tables(document):
        _add_table(out, line, totals, functions)


def _read_binary(document: Document, out: Collector) -> None:
    cure = "add the table that python -m pstats prints of it"
    if document.file.size > MOST_BYTES:
        raise out.fault(f"this cProfile file is over {MOST_BYTES // 2**20} MB. Instead, {cure}.")
    fault = "this cProfile file is cut short, damaged or from Python 2"
    with printed_by(CHILD, document, out, fault=fault, cure=cure) as printed:
        rows = printed.read(2 * MOST_BYTES)  # A file can refer to one long name many times.
    try:
        entries = msgspec.json.Decoder(Entry).decode_lines(rows)
    except ValueError:
        raise out.fault(f"{fault}. Copy it again, or {cure}.") from None
    if (total := sum(max(0, entry.seconds) for entry in entries)) <= 0:
        raise out.fault("the profile holds no time. Profile a longer run.")
    run = out.run("profile", None)
    out.values |= {"elapsed": total, "calls": sum(entry.calls for entry in entries)}
    add_functions(
        out,
        run,
        [
            Function(e.name, None, max(0, e.seconds) / total, round(max(0, e.seconds), 6), e.calls)
            for e in entries
        ],
    )
    out.tree = _stacks(entries).tree()


def _stacks(entries: Sequence[Entry]) -> WeighedStacks:
    """cProfile keeps only each function's direct callers, so a path goes up only as far as it is certain."""
    callers = [[c for c, _ in each.callers if c not in (n, None)] for n, each in enumerate(entries)]

    def above(number: int | None) -> Stack:
        chain: list[int] = []
        while number is not None and number not in chain and len(chain) < MOST_DEPTH // 2:
            chain.append(number)
            if not callers[number]:
                return tuple(entries[each].call for each in reversed(chain))
            number = None if callers[number][1:] else callers[number][0]
        return (SEVERAL, *(entries[each].call for each in reversed(chain)))

    stacks = WeighedStacks("cProfile")
    for number, entry in enumerate(entries):
        left = entry.seconds
        for caller, seconds in entry.callers:
            if caller not in (None, number) and seconds and seconds > 0:
                stacks.add((*above(caller), entry.call), seconds)
                left -= seconds
        if left > 1e-9:
            stacks.add(above(number), left)
    return stacks


def _tables(document: Document) -> Iterator[tuple[int, re.Match[str], list[Function]]]:
    start, totals = 0, None
    functions: list[Function] = []
    for number, line in document.lines():
        if found := TOTALS.match(line):
            if totals:
                yield start, totals, functions
            start, totals, functions = number, found, []
        elif totals and (row := ROW.fullmatch(line[:2000])):
            place = PLACE.fullmatch(row[3].strip())
            if place or row[3].startswith("{"):
                name = place[1] if place else row[3].strip()
                cells, own = [Cell(number, "tottime", row[2])], {"calls": [Cell(number, "ncalls", row[1])]}
                functions.append(Function(name, number, 0, float(row[2]), int(row[1]), 1, cells, own))
    if totals:
        yield start, totals, functions


def _add_table(out: Collector, line: int, totals: re.Match[str], functions: list[Function]) -> None:
    total, listed = float(totals[2]), sum(function.seconds or 0 for function in functions)
    if not (total and listed):
        out.warn("cProfile lists no time here, so there are no hotspots. Add its binary file.", line)
        return
    run = out.run("profile", line)
    out.values = {"elapsed": total, "calls": int(totals[1])} | out.values
    for function in functions:
        function.share = min(1, (function.seconds or 0) / total)
    # A list that was cut to its first rows by another order may lack the leading function.
    unlisted, most = total - listed - 0.0005 * len(functions), max(f.seconds or 0 for f in functions)
    known = dict(out.values)
    add_functions(out, run, functions)
    if unlisted > most:
        out.values = known
    if unlisted > 0.1 * total:
        out.warn(f"The rows cover only {listed / total:.0%} of the time. Add cProfile's binary file.", line)


READER = Reader(
    "pstats",
    "cProfile",
    "python -m cProfile -o app.prof app.py",
    "Hotspots and, from the binary file, a flame graph",
    read,
    marks=(" function calls in ", " primitive calls) in "),
    claims=claims,
)
