"""A file as readers see it: numbered lines, streamed, in whichever encoding it was saved."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial

from perfclinic.files.text import HEAD, decode, encoding_of
from perfclinic.model.inputs import EvidenceFile

CHUNK = 2**20
LONG = 2**22  # Bytes of a text that is mostly a program's own output, unless it is of a bulk format.
BLOCK = 2**18  # Characters. A long text is searched, and passed over, in blocks of whole lines.
LONGEST_LINE = 2**15
COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Document:
    def __init__(self, file: EvidenceFile) -> None:
        self.file = file
        self._places: dict[
            str, set[int]
        ] = {}  # In a long text, the blocks that hold each word sought so far.
        self._last = 0
        self._kept: set[int] | None = None  # The blocks whose lines are given, unless all are.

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
        return self._all_lines(longest) if self._kept is None else self._kept_lines(self._kept, longest)

    def near(self, words: Iterable[str], *, onward: bool = False) -> "Document":
        """The same file, whose `lines` leave out what is over a block away from the words and from both ends.

        `onward` keeps all that follows the first word. Only a long text, once searched, loses lines.
        """
        if not (wanted := set(words)) or not wanted <= self._places.keys():
            return self
        holding = {block for word in wanted for block in self._places[word]}
        if onward and holding:
            holding = set(range(min(holding), self._last + 1))
        part = copy(self)
        part._kept = {0} | {block + step for block in (*holding, self._last) for step in (-1, 0, 1)}
        return part

    def _kept_lines(self, kept: set[int], longest: int) -> Iterator[tuple[int, str]]:
        first, is_continued = 1, False
        for index, block in enumerate(self._blocks()):
            if index in kept:
                lines = enumerate(block.removesuffix("\n").split("\n"), start=first)
                yield from ((at, line[:longest]) for at, line in lines if at > first or not is_continued)
            first, is_continued = first + block.count("\n"), not block.endswith("\n")

    def _all_lines(self, longest: int) -> Iterator[tuple[int, str]]:
        with self.stream() as stream:
            for number, line in enumerate(iter(partial(stream.readline, longest), ""), start=1):
                rest = line
                while len(rest) == longest and rest[-1] != "\n":
                    rest = stream.readline(longest)
                yield number, (COLOURS.sub("", line) if "\x1b" in line else line).rstrip("\n")

    def marks_among(self, marks: Iterable[str], *, ends_only: bool = False) -> set[str]:
        """Those of the marks that the text holds."""
        wanted = set(marks)
        if self.file.size <= LONG:
            text = "".join(self._blocks())
            return {mark for mark in wanted if mark in text}
        if ends_only:
            return set().union(*map(_finder(sorted(wanted)), self._ends()))
        if new := sorted(wanted - self._places.keys()):
            self._search(new)
        return {mark for mark in wanted if self._places[mark]}

    def _search(self, words: Sequence[str]) -> None:
        find, carried = _finder(words), ""
        places: dict[str, set[int]] = {word: set() for word in words}
        for index, block in enumerate(self._blocks()):
            for word in find(carried + block):
                places[word].add(index)
            carried, self._last = block[-200:], index
        self._places |= places

    @property
    def ends_in_mid_line(self) -> bool:
        tail = self._tail(8).rstrip(b"\0 \x1a")
        return not tail.endswith((b"\n", b"\r"))

    def _blocks(self) -> Iterator[str]:
        with self.stream() as stream:
            while block := stream.read(BLOCK) + stream.readline(2 * CHUNK):
                yield COLOURS.sub("", block) if "\x1b" in block else block

    def _ends(self) -> Iterator[str]:
        with self.stream() as stream:
            yield COLOURS.sub("", stream.read(CHUNK))
        if self.file.size > CHUNK:
            yield decode(self._tail(CHUNK)) or ""

    def _tail(self, size: int) -> bytes:
        with self.file.open() as stream:
            stream.seek(max(0, self.file.size - size))
            return stream.read(size)


def _finder(words: Sequence[str]) -> Callable[[str], set[str]]:
    """One pass finds all the words, however many readers there are."""
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    automaton = BytesAhoCorasick([word.encode() for word in words], implementation=Implementation.DFA)
    return lambda text: {
        words[found[0]] for found in automaton.find_matches_as_indexes(text.encode(), overlapping=True)
    }
