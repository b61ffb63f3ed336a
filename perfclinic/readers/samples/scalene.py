"""Scalene's JSON. It charges the time of libraries to the line of the code that calls them."""

import re
import shlex
from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta, Struct

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.samples.stacks import Call
from perfclinic.readers.samples.weighed_stacks import WeighedStacks
from perfclinic.readers.whole_json import object_in

FRAME = re.compile(r"(.*) (\S+):(\d{1,9});?")
HARDLY = 0.1
LEAST_SECONDS = 1  # A hundred samples at Scalene's usual rate.
Percent = Annotated[float, Meta(gt=-1, lt=1e4)]


class Row(Struct):
    line: str  # A function's name, or a line's text.
    n_cpu_percent_python: Percent
    n_cpu_percent_c: Percent
    n_sys_percent: Percent

    @property
    def share(self) -> float:
        return (self.n_cpu_percent_python + self.n_cpu_percent_c + self.n_sys_percent) / 100


class Source(Struct):
    lines: list[Row] = []
    functions: list[Row] = []


class File(Struct):
    elapsed_time_sec: float
    files: dict[str, Source]
    args: list[str] | None = None
    stacks: list[tuple[list[Any], Any]] = []  # Their layout differs between versions.


def read(document: Document, out: Collector) -> None:
    if not (file := object_in(document, File, out)):
        return
    run = out.run("profile", None, command=shlex.join(["python", *file.args]) if file.args else "")
    out.add(run, "elapsed", file.elapsed_time_sec, place="elapsed_time_sec")
    out.headline(run, "elapsed")
    add_functions(
        out, run, [each for name, source in file.files.items() for each in _functions(name, source)]
    )
    rows = [row for source in file.files.values() for row in source.lines]
    native = sum(_native(source) for source in file.files.values())
    # Waiting is left out because a busy machine adds to it. Lines that are not listed may all be Python.
    busy = 1 - sum(row.n_sys_percent for row in rows) / 100
    if rows and 0 <= native <= busy <= 1 and busy * file.elapsed_time_sec >= LEAST_SECONDS:
        how = "1 − time of the functions that are nearly all native ÷ time outside the system"
        out.add(run, "python_share", 1 - native / busy, place=how, bound="upper")
    out.tree = _stacks(file).tree()


def _native(source: Source) -> float:
    """Scalene takes a short call of compiled code for Python, and a loop's small calls for compiled code.

    So a function with hardly any Python is no interpreted loop, but no other is sure to be one.
    """
    parts = [(row.n_cpu_percent_python, row.n_cpu_percent_c) for row in source.functions]
    top_level = (
        sum(row.n_cpu_percent_python for row in source.lines) - sum(python for python, _ in parts),
        sum(row.n_cpu_percent_c for row in source.lines) - sum(native for _, native in parts),
    )
    return sum(native for python, native in (*parts, top_level) if python < HARDLY * (python + native)) / 100


def _functions(name: str, source: Source) -> Iterator[Function]:
    yield from (Function(row.line.strip(), None, min(1, row.share)) for row in source.functions)
    rest = sum(row.share for row in source.lines) - sum(row.share for row in source.functions)
    if rest > 0.005:  # A script's top level has lines, but is not among the functions.
        yield Function(f"[outside the functions of {name.rpartition('/')[2]}]", None, min(1, rest))


def _stacks(file: File) -> WeighedStacks:
    """Only with --stacks. Older versions give a count in place of the times."""
    stacks = WeighedStacks("Scalene")
    for frames, figures in file.stacks:
        weight = figures.get("cpu_samples") if isinstance(figures, dict) else figures
        if isinstance(weight, int | float) and 0 < weight < 1e15:
            found = filter(None, (FRAME.fullmatch(str(frame)[:2000]) for frame in frames))
            stacks.add(tuple(Call(each[2], file=each[1], line=int(each[3])) for each in found), weight)
    return stacks


READER = Reader(
    "scalene",
    "Scalene",
    "scalene run --cpu-only -o profile.json app.py",
    "Hotspots, a flame graph, and a limit on the time in interpreted loops",
    read,
    marks=('"n_cpu_percent_python"',),
    kind="json",
)
