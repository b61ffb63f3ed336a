"""Folded stacks, as py-spy, FlameGraph's collapsers and many others write them: root;...;leaf COUNT."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell
from perfclinic.readers.samples.stacks import KERNEL, Call
from perfclinic.readers.samples.weighed_stacks import WeighedStacks, add_samples

LONGEST_LINE = 2**20
COUNT = re.compile(r"\d{1,18}(?:\.\d{1,18})?")
# A table with semicolons has cells that are numbers or empty, and prose has a space after each.
NO_FRAME = re.compile(r"(?:^|;)(?:[-+\d.,:% ]*(?:;|$)|\s)")
LABELS = re.compile(r'(?:process \d+:".*?"(?:;|$))*(?:thread \(\w+\)[^;]*(?:;|$))?')
WITH_FILE = re.compile(r"(.+?) \(([^()]+\.\w+|<.*>)(?::(\d{1,9}))?\)")
ANNOTATION = re.compile(r"_\[[kwij01]\]$")  # Kernel, waker, inlined, or compiled at run time.


def _split(line: str) -> tuple[str, str] | None:
    stack, space, count = line.rstrip().rpartition(" ")
    return (stack, count) if space and COUNT.fullmatch(count) else None


def _has_calls(stack: str) -> bool:
    stack = _without_labels(stack) if stack.startswith("process ") else stack
    return ";" in stack and not NO_FRAME.search(stack)


def _without_labels(stack: str) -> str:
    return stack[labels.end() :] if (labels := LABELS.match(stack)) else stack


def resembles(head: str) -> bool:
    whole = head.split("\n")[:-1]  # The last is cut, and any line may be cut after a number.
    lines = [line for line in whole[:200] if line.strip() and not line.startswith("#")]
    return 3 * sum(_has_calls(row[0]) for row in map(_split, lines) if row) > len(lines)


def _rows(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    """A program's own line may end in a number too, so only those next to a stack with calls count."""
    for is_row, block in groupby(((n, _split(line)) for n, line in lines), lambda each: bool(each[1])):
        waiting, has_calls = [], False
        for number, row in block if is_row else ():
            if row and not row[0].startswith("#"):
                waiting.append((number, *row))
                has_calls = has_calls or _has_calls(row[0])
            if has_calls:
                yield from waiting
                waiting.clear()


def read(document: Document, out: Collector) -> None:
    stacks, call_of, has_two_counts = WeighedStacks("a sampler"), cache(_call), True
    for number, text, count in _rows(document.lines(LONGEST_LINE)):
        stack = tuple(map(call_of, filter(None, _without_labels(text).split(";"))))
        stacks.add(stack, float(count), Cell(number, "samples", count))
        has_two_counts = has_two_counts and bool(_split(text))
    if not stacks.total:
        return
    if has_two_counts:
        raise out.fault("each stack has two counts, as in a difference of two profiles. Add each by itself.")
    run = out.run("profile", None)
    add_samples(out, run, stacks.total)
    stacks.report(out, run)


def _call(frame: str) -> Call:
    if len(frame) < 2000 and (placed := WITH_FILE.fullmatch(frame)):
        return Call(placed[1], file=placed[2], line=int(placed[3] or 0))
    return Call(ANNOTATION.sub("", frame), KERNEL if frame.endswith("_[k]") else "")


READER = Reader(
    "folded-stacks",
    "Folded stacks",
    "py-spy record --format raw --full-filenames -o stacks.txt -- python app.py",
    "Hotspots and a flame graph",
    read,
    resembles=resembles,
)
