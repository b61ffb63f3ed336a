"""A file as readers see it: numbered lines, streamed, in whichever encoding it was saved."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from perfclinic.files.text import HEAD, decode, encoding_of
from perfclinic.model.inputs import EvidenceFile

CHUNK = 2**20
LONGEST_LINE = 2**15
COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Document:
    def __init__(self, file: EvidenceFile) -> None:
        self.file = file

    @cached_property
    def head(self) -> bytes:
        with self.file.open() as stream:
            return stream.read(HEAD)

    @cached_property
    def is_text(self) -> bool:
        return decode(self.head) is not None

    @cached_property
    def _encoding(self) -> str:
        return encoding_of(self.head)

    def stream(self) -> io.TextIOWrapper:
        """The text as it is, with universal newlines. Faster than `lines`, for bulk formats."""
        return io.TextIOWrapper(self.file.open(), self._encoding, "replace")

    def lines(self, longest: int = LONGEST_LINE) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without line ends or colours. A very long line is cut."""
        with self.stream() as stream:
            for number, line in enumerate(iter(partial(stream.readline, longest), ""), start=1):
                rest = line
                while len(rest) == longest and rest[-1] != "\n":
                    rest = stream.readline(longest)
                yield number, (COLOURS.sub("", line) if "\x1b" in line else line).rstrip("\n")

    def marks_among(self, marks: Iterable[str], *, ends_only: bool = False) -> set[str]:
        """Those of the marks that the text holds."""
        wanted, carried = set(marks), ""
        found: set[str] = set()
        for chunk in self._ends() if ends_only else self._chunks():
            text = carried + (COLOURS.sub("", chunk) if "\x1b" in chunk else chunk)
            found |= {mark for mark in wanted - found if mark in text}
            carried = text[-200:]
        return found

    @property
    def ends_in_mid_line(self) -> bool:
        tail = self._tail(8).rstrip(b"\0 \x1a")
        return not tail.endswith((b"\n", b"\r"))

    def _chunks(self) -> Iterator[str]:
        with self.stream() as stream:
            yield from iter(partial(stream.read, CHUNK), "")

    def _ends(self) -> Iterator[str]:
        with self.stream() as stream:
            yield stream.read(CHUNK)
        if self.file.size > CHUNK:
            yield decode(self._tail(CHUNK)) or ""

    def _tail(self, size: int) -> bytes:
        with self.file.open() as stream:
            stream.seek(max(0, self.file.size - size))
            return stream.read(size)
