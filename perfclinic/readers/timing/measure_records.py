"""The JSON lines that `perfclinic measure` writes, one for each thing that it did."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import msgspec

from perfclinic.readers.document import Document
from perfclinic.readers.own_records import check_format, decoded_lines
from perfclinic.readers.reader import Collector

FORMAT = 1
PLACEHOLDER = re.compile(r"(?<!\$)\{(cores|ranks|threads)\}")  # ${threads} is a shell's.
Count = Annotated[int, msgspec.Meta(gt=0, lt=10**7)]
Seconds = Annotated[float, msgspec.Meta(gt=1e-12, lt=1e12)]
Step = Literal[
    "machine", "peak", "flops", "io", "gpu", "messages", "opens", "timeline", "talp", "topdown", "cache",
    "profile",
]  # fmt: skip


class Line(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="perfclinic"):
    pass


class Setup(Line, frozen=True, tag="setup"):
    """Whatever must stay the same for two timings to be of one benchmark."""

    format: int
    argv: list[str]
    mpi: bool
    time_pattern: str
    directory: str
    processor: str
    usable_cores: int
    executables: str  # A checksum of those that the command names.
    threads: int = 0  # Of each rank, where --threads gave them.


class Pinning(Line, frozen=True, tag="pinning"):
    """How the runs from here on depart from the usual way of starting them."""

    is_loose: bool = False  # Workers share the run's cores, and are not bound one by one.
    has_no_inner_threads: bool = False  # Workers that the program starts get no threads of their own.
    is_remote: bool = False  # The ranks are not our descendants.
    remark: str = ""  # What was seen, and what was changed.


class Circumstances(Line, frozen=True, tag="circumstances"):
    """Of the runs from here on. It is for people to read, and may change within one benchmark."""

    stated: dict[str, list[str]]  # By aspect of the setup.


class Calls(msgspec.Struct, frozen=True):
    """The kernel's counts of read and write calls, on pipes, sockets and terminals as well as on files."""

    reads: int
    writes: int
    bytes_read: int
    bytes_written: int


class Timing(Line, frozen=True, tag="timing"):
    cores: Count
    wall_time: Seconds
    ranks: Count | None = None
    threads: Count | None = None  # Of each rank.
    reported_time: Seconds | None = None  # What the time pattern found.
    cpu_time: float | None = None
    user_time: float | None = None
    calls: Calls | None = None
    peak_memory: int | None = None  # Of the largest process.
    memory_is_bound: bool = False
    other_load: float | None = None  # Cores that other programs kept busy.
    failure: str = ""
    output: str = ""


class Copies(Line, frozen=True, tag="copies"):
    copies: Count
    cores: Count  # Of each copy.
    times: list[Seconds]
    other_load: float | None = None
    failure: str = ""
    output: str = ""


class ToolStep(Line, frozen=True, tag="tool"):
    step: Step
    obstacle: str = ""  # Why it gave nothing.
    files: dict[str, str] = {}  # Names, with their SHA-256.
    cores: Count | None = None  # Of a step that may be taken at several counts.
    unprofiled_time: Seconds | None = None
    other_load: float | None = None
    # What its probes found of this machine, if they looked.
    counters_work: bool | None = None
    gpus_present: bool | None = None


Record = Setup | Pinning | Circumstances | Timing | Copies | ToolStep
DECODER: msgspec.json.Decoder[Record] = msgspec.json.Decoder(Record)
OPENING = '{"perfclinic":'


def filled(argv: Sequence[str], cores: int, ranks: int, threads: int) -> list[str]:
    counts = {"cores": cores, "ranks": ranks, "threads": threads}
    return [PLACEHOLDER.sub(lambda found: str(counts[found[1]]), word) for word in argv]


def records_in(document: Document, out: Collector) -> Iterator[tuple[int, Record]]:
    for number, record in decoded_lines(document, out, DECODER, OPENING):
        if isinstance(record, Setup):
            check_format(record.format, FORMAT, out, number)
        yield number, record
    if document.head.startswith(OPENING.encode()) and document.ends_in_mid_line:
        out.warn("The file has no last line end, so it may have been cut short. Resume the measurement.")
