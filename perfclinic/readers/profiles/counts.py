"""The few counts that `perfclinic` keeps of a trace or log too large to keep."""

from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec

from perfclinic.model.facts import Bound
from perfclinic.readers.document import Document
from perfclinic.readers.own_records import check_format, decoded_lines
from perfclinic.readers.reader import Collector, Reader

FORMAT = 1
MARKS = ('{"perfclinic":"counted"', '{"perfclinic":"count"')
Workers = Annotated[int, msgspec.Meta(gt=0, lt=10**7)]
Metric = Literal[
    "messages", "message_bytes", "middle_message_size", "collective_calls", "collective_bytes", "mpi_calls",
    "files_used", "file_opens",
]  # fmt: skip


class Counted(msgspec.Struct, frozen=True, tag_field="perfclinic", tag="counted"):
    """A run on one node. Its counts follow, one on each line."""

    format: int
    tool: str
    command: str
    ranks: Workers
    threads: Workers


class Count(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="perfclinic", tag="count"):
    metric: Metric
    value: int | float
    scope: str = ""
    bound: Bound = "exact"


DECODER: msgspec.json.Decoder[Counted | Count] = msgspec.json.Decoder(Counted | Count)


def as_text(run: Counted, counts: Iterable[Count]) -> str:
    return msgspec.json.Encoder().encode_lines([run, *counts]).decode()


def read(document: Document, out: Collector) -> None:
    run = None
    for number, record in decoded_lines(document, out, DECODER, *MARKS):
        if isinstance(record, Counted):
            check_format(record.format, FORMAT, out, number)
            run = out.run("profile", number, label=record.tool, command=record.command)
            run = out.amend(run, nodes=1, ranks=record.ranks, threads=record.threads)
            out.state(run, "tools", record.tool)
        elif not run:
            raise out.fault("the record of what was run is missing. Add the file unchanged.", number)
        else:
            out.add(
                run,
                record.metric,
                record.value,
                number,
                place="value",
                scope=record.scope,
                bound=record.bound,
            )
            out.headline(run, record.metric)


READER = Reader(
    "perfclinic-counts",
    "perfclinic's counts",
    "perfclinic diagnose --out DIR -- ./app",
    "Counts of MPI calls, messages and opened files",
    read,
    marks=MARKS,
)
