"""Facts and runs: what readers and forms produce, each with its source; and the terms that cite them."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from perfclinic.model.metrics import METRICS, Unit
from perfclinic.model.setup import Detail

Purpose = Literal["scaling", "counters", "calibration", "profile", "machine"]
# A job's or script's name stands in for a program's. A setting is anything else that was chosen for a run.
Part = Literal["program", "input", "build", "machine", "job", "setting"]
Bound = Literal["exact", "lower", "upper"]


def short_id(*parts: object) -> str:
    return sha256("\x1f".join(map(str, parts)).encode(errors="replace")).hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class Source:
    """Where a figure came from: a place in a file, a person's entry, or other facts."""

    kind: Literal["file", "entry", "derived"]
    name: str  # The file's name, the entry's key ("core.peak"), or how it was derived.
    sha256: str = ""
    line: int | None = None  # From 1; a spreadsheet's row.
    place: str = ""  # Within the line, such as: column “Time (s)”.
    text: str = ""  # The figure as it was written.
    parents: tuple[str, ...] = ()  # Ids of the facts it was derived from.

    def __str__(self) -> str:
        if self.kind == "entry":
            return f"typed as {self.name}"
        return ", ".join(filter(None, [self.name, f"line {self.line}" if self.line else "", self.place]))


@dataclass(frozen=True, slots=True)
class Fact:
    """One figure in its metric's base unit. What was not measured has no fact, so it is never zero."""

    metric: str
    value: float
    source: Source
    run: str = ""  # Id of the run it belongs to.
    scope: str = ""  # A region, kernel or rank; empty for the whole run.
    bound: Bound = "exact"
    id: str = ""
    error: float = 0  # Of a figure that comes from samples: half the width of its 95% interval.

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise KeyError(f"{self.metric} is not in the catalogue of metrics")
        object.__setattr__(self, "value", float(self.value))  # A flag may come as a bool, which JSON keeps.
        if not self.id:
            # A file counts by its checksum, so that decisions survive renaming and reading it again.
            source = self.source
            place = (source.sha256 or source.name, source.line, source.place, *source.parents)
            object.__setattr__(self, "id", short_id(*place, self.metric, self.scope))

    @property
    def meaning(self) -> str:
        return METRICS[self.metric].meaning + (f" ({self.scope})" if self.scope else "")

    @property
    def unit(self) -> Unit:
        return METRICS[self.metric].unit


def derive(metric: str, value: float, how: str, parents: Iterable[Fact], scope: str = "") -> Fact:
    return Fact(metric, value, Source("derived", how, parents=tuple(p.id for p in parents)), scope=scope)


@dataclass(frozen=True, slots=True)
class Trait:
    """One thing that a file states of a run's workload: of its program, input, build or machine."""

    part: Part
    name: str  # Where it is stated, such as "job name" or a column's header. Only namesakes are compared.
    value: str


@dataclass(frozen=True, slots=True)
class Run:
    """One execution of a program. Counts are None where the source does not give them."""

    id: str
    purpose: Purpose
    source: Source
    cores: int | None = None  # Over all nodes.
    nodes: int | None = None
    ranks: int | None = None  # Over all nodes.
    threads: int | None = None  # Per rank.
    size: float | None = None
    failure: str = ""  # Why the run does not count, such as "marked FAILED".
    format: str = "table"
    label: str = ""  # What people know it by. It is for showing, and never parsed.
    command: str = ""
    traits: tuple[Trait, ...] = ()  # What the file states of its workload, besides the command.
    setup: tuple[Detail, ...] = ()  # What it takes to repeat the run.
    region: str = ""  # The marked part of the run that was measured; empty for the whole.
    device: str = ""  # The model of the processor or GPU that it describes or ran on.
    gpu_maker: Literal["", "nvidia", "amd"] = ""  # Of the GPU that it ran on.
    allocated: bool = False  # The counts are what the job was given, which it may not all have used.
    anonymous: bool = False  # A scheduler's summary that names neither job nor program.
    serial: bool = False  # Of a serial build.
    tabulated: bool = False  # A row of a table, so somebody has vouched for its counts.
    self_timed: bool = False  # From the log of the program itself, so its time may leave out the start.
    piece: str = ""  # Where its time comes from a rate: the work that the time is for, such as a step.
    about: str = ""  # Of a record of another measurement: that file's checksum, or the rubric that lacks it.
    remark: str = ""  # How its purpose or counts were settled, where the file does not state them.

    @property
    def workers(self) -> int:
        """The cores in all; 0 where the run does not say."""
        return self.cores or ((self.ranks or 1) * (self.threads or 1) if self.ranks or self.threads else 0)

    @property
    def ranks_by_threads(self) -> str:
        return f"{self.ranks} × {self.threads}" if self.ranks and self.threads else ""

    @property
    def title(self) -> str:
        return f"{self.source.name}: {self.label}" if self.label else str(self.source)


@dataclass(frozen=True)
class Term:
    """A piece of a formula or sentence. A number names the fact behind it."""

    text: str
    fact: str = ""


@dataclass(frozen=True)
class Working:
    """One line of arithmetic: label = formula = terms = result. Formula and terms may be empty."""

    label: str
    formula: str
    terms: tuple[Term, ...]
    result: Term
