"""Lines of the form `Label: value`, which LIKWID and the node descriptions share."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.readers.document import Document
from perfclinic.readers.reading import Cell

NUMBER = re.compile(r"\d{1,25}(\.\d{0,25})?([eE][-+]?\d{1,2})?")
SIZE = re.compile(r"(\d{1,15}(?:[.,]\d{1,9})?) ?([kKMGT]?)(iB|B)?(?![\w.])")
TASK_LABEL = re.compile(r" *\d+: ")  # From srun --label.


class Entry(NamedTuple):
    line: int
    label: str
    text: str

    @property
    def cell(self) -> Cell:
        return Cell(self.line, self.label, self.text[:60])

    @property
    def number(self) -> float | None:
        return number_in(self.text.partition(" ")[0])

    @property
    def size(self) -> float | None:
        """In bytes. All of these tools count in powers of 1024, whatever they call the unit."""
        match = SIZE.match(self.text)
        if not (match and (match[2] or match[3])):
            return None
        return float(match[1].replace(",", ".")) * (1 << 10 * " KMGT".index(match[2].upper() or " "))


def number_in(text: str) -> float | None:
    """None for whatever stands in for a figure, such as `-` or `nan`."""
    return float(text) if NUMBER.fullmatch(text) else None


def model_named(name: str) -> str:
    """Empty for what LIKWID prints where the kernel names no model, as on Arm."""
    return "" if name == "nil" or name.startswith("ARMv") else " ".join(name.split())[:200]


def stripped_lines(document: Document) -> Iterator[tuple[int, str]]:
    """Without a last line that stops in a figure, which may have lost digits."""
    held = None
    for number, line in document.lines():
        if held:
            yield held
        label = TASK_LABEL.match(line)
        held = number, line[label.end() if label else 0 :].strip()
    if held and not (document.ends_in_mid_line and re.search(r"[\d.]([eE][-+]?)?$", held[1][-4:])):
        yield held


def entry_in(number: int, line: str) -> Entry | None:
    label, colon, text = line.partition(":")
    return Entry(number, label.strip(), text.strip(" \t,")) if colon else None


def entries(document: Document) -> Iterator[Entry]:
    return (entry for number, line in stripped_lines(document) if (entry := entry_in(number, line)))
