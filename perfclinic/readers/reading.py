"""What the readers make of one file."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from perfclinic.model.call_tree import CallTree, Quote
from perfclinic.model.facts import Fact, Run
from perfclinic.model.trace import Summary

MOST_CELLS = 200  # That are kept of one figure.


class Cell(NamedTuple):
    """A value as it stands in the file."""

    line: int
    label: str
    text: str
    column: int | None = None  # From 0, in a line of comma-separated values.


class Cells(NamedTuple):
    """What a figure was worked out from."""

    kept: tuple[Cell, ...]
    has_more: bool = False


@dataclass(frozen=True)
class Output:
    """One tool's share of a file. A job's log may hold several."""

    format: str
    version: str = ""
    values: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading:
    format: str | None  # That of the first output; None where the file was not recognised.
    facts: tuple[Fact, ...] = ()
    runs: tuple[Run, ...] = ()
    values: dict[str, Any] = field(default_factory=dict)  # The first output's headline figures.
    warnings: tuple[str, ...] = ()
    error: str | None = None  # One line with the file, the place and the cure. Then nothing in it counts.
    outputs: tuple[Output, ...] = ()
    is_evidence: bool = True  # A kit's own files are not.
    is_unknown: bool = False  # Nothing is known of it, so its error says no more than any other such file's.
    may_be_log: bool = False  # It is text in which no reader found the program's run, so a recipe may.
    trace: Summary | None = None  # All that is kept of an execution trace.
    tree: CallTree | None = None  # Of the file's one profiled run.
    quotes: tuple[Quote, ...] = ()  # Lines of the code's source.
    cells: dict[str, Cells] = field(default_factory=dict)  # By fact, unless its source's text says it all.
