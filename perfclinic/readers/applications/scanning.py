"""Splits a file into the logs of single runs, and keeps of each only the lines that its program names."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar, NamedTuple

from perfclinic.model.facts import Bound
from perfclinic.model.setup import Aspect, Detail
from perfclinic.readers.days import day_in
from perfclinic.readers.document import CHUNK, COLOURS, Document
from perfclinic.readers.reading import MOST_CELLS, Cell

COUNT = r"(\d{1,12})(?!\d)"
NUMBER = r"(\d{1,12}(?:\.\d{0,20})?(?:[eE][-+]\d\d)?)(?![\d.])"
LONGEST = 1000  # None of the lines that are looked for is longer.
MOST_TIMERS = 5000


@dataclass
class Figure:
    """A value, and the cells that it was read or worked out from."""

    value: float = 0
    cells: list[Cell] = field(default_factory=list)
    how: str = ""
    bound: Bound = "exact"

    def add(self, other: "Figure") -> None:
        self.value += other.value
        self.cells += other.cells[: MOST_CELLS + 1 - len(self.cells)]

    def share_of(self, whole: "Figure") -> "Figure":
        return Figure(self.value / whole.value, [*self.cells, *whole.cells], "share of the run time")


class Line(NamedTuple):
    number: int
    match: re.Match[str]

    def text(self, group: int = 1) -> str:
        return (self.match[group] or "").strip()

    def figure(self, label: str, group: int = 1, per: float = 1) -> Figure:
        return Figure(float(self.text(group)) / per, [Cell(self.number, label, self.text(group))])

    def one(self, label: str) -> Figure:
        """Of a line that says in words that there is just one."""
        return Figure(1, [Cell(self.number, label, self.text(0))])


class Timer(NamedTuple):
    """Timers of one list never overlap."""

    name: str
    share: Figure
    seconds: Figure | None = None


@dataclass
class Account:
    """What the log says of its run."""

    program: str
    elapsed: Figure | None = None
    failure: str = ""
    ranks: Figure | None = None
    threads: Figure | None = None
    nodes: Figure | None = None
    cores: Figure | None = None  # Where they are not ranks × threads.
    problem: dict[str, str] = field(default_factory=dict)  # Only what no layout changes.
    settings: dict[str, str] = field(default_factory=dict)
    machine: dict[str, str] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=lambda: {"ranks": "MPI", "threads": "OpenMP"})
    timers: list[Timer] = field(default_factory=list)
    figures: dict[tuple[str, str], Figure | None] = field(default_factory=dict)  # By metric and scope.
    values: dict[str, float] = field(default_factory=dict)  # For `perfclinic read`, besides the usual ones.
    remark: str = ""

    def note_communication(self, timers: list[Timer]) -> None:
        """Of timers that are communication. Others hide more of it, so their sum is a lower bound."""
        if self.ranks and self.ranks.value > 1:
            self.figures |= {("communication_timer", t.name): t.share for t in timers if t.share.value}
            shares = [timer.share for timer in timers]
            self.figures["mpi_fraction", ""] = total(shares, "sum of the timers of communication", "lower")


class Log:
    """One run's lines. A subclass names them, and makes an account of them."""

    PROGRAM: ClassVar[str]
    # Patterns for the start of a line, after its indent; the first that fits counts. These keys mean the
    # same for every program: banner (with the version), ranks, threads, nodes, atoms, elapsed, stop and end.
    LINES: ClassVar[Mapping[str, str]]
    SETUP: ClassVar[Mapping[str, Aspect]] = {}  # The keys of lines that say how the run was made.

    def __init__(self, line: int) -> None:
        self.line = line
        self.last: dict[str, Line] = {}
        self.seen: Counter[str] = Counter()
        self.sums: dict[str, dict[str, Figure]] = {}  # By table, then by row.

    def is_over_at(self, key: str, line: Line) -> bool:
        """Whether this line is another run's."""
        return key == "banner" or (key == "ranks" and "elapsed" in self.last)

    def see(self, key: str, line: Line) -> None:
        self.last[key] = line
        self.seen[key] += 1

    def account(self) -> Account | None:
        """None where the lines turn out to be no run's."""
        raise NotImplementedError

    def details(self) -> Iterator[Detail]:
        for key, aspect in self.SETUP.items():
            if line := self.last.get(key):
                text = day_in(line.match.string) if aspect == "date" else " ".join(line.text().split())
                yield Detail(aspect, text, line.number)

    def add(self, table: str, row: str, figure: Figure) -> None:
        rows = self.sums.setdefault(table, {})
        if row in rows or len(rows) < MOST_TIMERS:
            rows.setdefault(row, Figure()).add(figure)

    def text(self, key: str, group: int = 1) -> str:
        return self.last[key].text(group) if key in self.last else ""

    def figure(self, key: str, group: int = 1, per: float = 1) -> Figure | None:
        return self.last[key].figure(key, group, per) if self.text(key, group) else None

    def tally(self, key: str) -> Figure | None:
        if key not in self.last:
            return None
        line = self.last[key]
        return Figure(self.seen[key], [Cell(line.number, key, line.text(0))], "such lines, up to this one")

    def timers(self, table: str, whole: Figure | None) -> list[Timer]:
        if not (whole and whole.value):
            return []
        return [Timer(name, time.share_of(whole), time) for name, time in self.sums.get(table, {}).items()]

    def usual_account(self) -> Account:
        """From the keys that all programs share."""
        account = Account(self.PROGRAM, self.figure("elapsed"), problem={"atoms": self.text("atoms")})
        account.ranks, account.threads, account.nodes = map(self.figure, ("ranks", "threads", "nodes"))
        if "stop" in self.last:
            account.failure = f"it stopped with “{self.last['stop'].match.string.strip(' *')[:120]}”"
        return account


def total(figures: list[Figure], how: str, bound: Bound = "exact") -> Figure | None:
    whole = Figure(how=how, bound=bound)
    for figure in figures:
        whole.add(figure)
    return whole if figures else None


def logs_in(document: Document, kind: type[Log]) -> Iterator[Log]:
    log = None
    for key, line in _named_lines(document, kind.LINES):
        if log and log.is_over_at(key, line):
            yield log
            log = None
        log = log or kind(line.number)
        if "end" not in log.last:  # What follows is another program's output.
            log.see(key, line)
    if log:
        yield log


def _named_lines(document: Document, named: Mapping[str, str]) -> Iterator[tuple[str, Line]]:
    patterns = {key: re.compile(pattern) for key, pattern in named.items()}
    # One search of a whole block passes over the other lines far faster than a loop could.
    any_of_them = re.sub(r"(?<![\\\[])\((?!\?)", "(?:", "|".join(named.values()))
    sieve, number = re.compile(rf"\n *+(?=(?:{any_of_them}))(.*)", re.MULTILINE), 0
    for block in _blocks(document):
        counted = 0
        for found in sieve.finditer(block):
            number += block.count("\n", counted, found.start(1))
            counted, text = found.start(1), found[1][:LONGEST]
            for key, pattern in patterns.items():
                if match := pattern.match(text):
                    yield key, Line(number, match)
                    break
        number += block.count("\n", counted)


def _blocks(document: Document) -> Iterator[str]:
    """Whole lines, each after a line end."""
    rest = "\n"
    with document.stream() as stream:
        for chunk in iter(partial(stream.read, CHUNK), ""):
            text = rest + chunk
            block, rest = text[: (end := text.rfind("\n"))], text[end : end + LONGEST]
            yield COLOURS.sub("", block) if "\x1b" in block else block
    yield rest
