"""What the JSON lines that Perfclinic itself writes have in common."""

from collections.abc import Iterator
from typing import TypeVar

import msgspec

from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector

Record = TypeVar("Record")


def decoded_lines(
    document: Document, out: Collector, decoder: "msgspec.json.Decoder[Record]", *openings: str
) -> Iterator[tuple[int, Record]]:
    """Each with its line. One that a crash has torn costs no other."""
    for number, line in document.lines():
        if line.startswith(openings):
            try:
                record = decoder.decode(line)
            except ValueError:
                out.warn("This record is damaged, and is left out.", number)
            else:
                yield number, record


def check_format(stated: int, known: int, out: Collector, line: int) -> None:
    if stated != known:
        raise out.fault(f"this version reads format {known} only. Upgrade Perfclinic.", line)
