"""The functions and lines of sampled addresses, from what binutils print."""

import os
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from perfclinic.readers.samples.frames import Line, Symbol, is_own_binary
from perfclinic.readers.samples.stacks import KERNEL, Call, Recording

SEGMENT = re.compile(r"^\s*LOAD +0x([0-9a-f]+) 0x([0-9a-f]+) 0x[0-9a-f]+ 0x([0-9a-f]+)", re.MULTILINE)
FUNCTION = re.compile(r"^([0-9a-f]+) ([0-9a-f]+) [TtWi] (.*)$", re.MULTILINE)
POSITION = re.compile(r"(.*):(\d+|\?)(?: \(discriminator \d+\))?")
CALLED = re.compile(r"\b(?:callq?|bl)\s+([0-9a-f]+) <(.*?)(@plt)?>$", re.MULTILINE)
ANSWER = re.compile(r"^0x([0-9a-f]+)\n", re.MULTILINE)
MOST_CALL_SITES, LEAST_SHARE = 12, 0.005


class Answers(Protocol):
    """What binutils print about one file, whether they run here or ran on a cluster."""

    def segments(self) -> str: ...
    def functions(self) -> str: ...
    def lines(self, addresses: Sequence[int]) -> str: ...
    def instruction_before(self, end: int) -> str: ...


class Binary:
    def __init__(self, answers: Answers) -> None:
        self.answers = answers

    def address_of(self, offset: int) -> int:
        """From an offset into the file to the address that its symbols use."""
        within = (at + offset - start for start, at, size in self._segments if start <= offset < start + size)
        return next(within, offset)

    def function_at(self, offset: int) -> str:
        """A stripped library keeps only its exported names, so a name holds only within its size."""
        address, functions = self.address_of(offset), self._functions
        start, size, name = functions[bisect_right(functions, address, key=lambda f: f[0]) - 1]
        return name if start <= address < start + size else ""

    def lines_at(self, addresses: Sequence[int]) -> dict[int, list[Line]]:
        _, *parts = ANSWER.split(self.answers.lines(addresses))
        found = dict(zip(parts[::2], parts[1::2], strict=True))  # Of two answers, the later one holds.
        return {int(address, 16): list(_lines(text))[::-1] for address, text in found.items()}

    def with_callee(self, symbol: Symbol, offset: int) -> Symbol:
        """A function that ends by jumping to another leaves no frame, but the call of it names it."""
        end = self.address_of(offset) + 1  # A caller's address is the last byte of its call.
        found = CALLED.search(self.answers.instruction_before(end))
        if not found or "+0x" in found[2]:
            return symbol
        if found[3] and not self._defines(found[2]):
            return symbol._replace(callee=found[2])
        entry = int(found[1], 16)
        # The jump is as a rule its last instruction.
        last = next((start + size - 1 for start, size, _ in self._functions if start == entry), entry)
        lines = self.lines_at([entry, last])
        return symbol._replace(through=Symbol(found[2], (lines.get(last) or lines.get(entry, []))[:1]))

    def _defines(self, function: str) -> bool:
        return any(name == function for _, _, name in self._functions)

    @cached_property
    def _segments(self) -> list[tuple[int, int, int]]:
        found = SEGMENT.finditer(self.answers.segments())
        return [(int(each[1], 16), int(each[2], 16), int(each[3], 16)) for each in found]

    @cached_property
    def _functions(self) -> list[tuple[int, int, str]]:
        found = FUNCTION.finditer(self.answers.functions())
        return sorted([(0, 0, ""), *((int(each[1], 16), int(each[2], 16), each[3]) for each in found)])


def symbols_in(recording: Recording, answers: Mapping[str, Answers]) -> dict[Call, Symbol]:
    """`answers` are by the files' paths."""
    calls: dict[str, set[Call]] = defaultdict(set)
    for call in {call for _, stack in recording.counts for call in stack}:
        if call.address and call.object in answers:
            calls[call.object].add(call)
    binaries, symbols = {path: Binary(answers[path]) for path in calls}, {}
    for path, binary in binaries.items():
        addresses = (
            {call: binary.address_of(call.address) for call in calls[path]} if is_own_binary(path) else {}
        )
        lines = binary.lines_at(sorted(addresses.values())) if addresses else {}
        # Where the profiler names functions, one that it does not name has no name.
        is_named = any(call.function for call in calls[path])
        for call in calls[path]:
            function = call.function if is_named else binary.function_at(call.address)
            symbols[call] = Symbol(function, lines.get(addresses.get(call, -1), ()))
    for call in _calls_of_libraries(recording, symbols):
        symbols[call] = binaries[call.object].with_callee(symbols[call], call.address)
    return symbols


def _calls_of_libraries(recording: Recording, symbols: dict[Call, Symbol]) -> list[Call]:
    sites: Counter[Call] = Counter()
    for (_, stack), count in recording.counts.items():
        own = [depth for depth, call in enumerate(stack) if call in symbols and is_own_binary(call.object)]
        if own and stack[own[-1] + 1 :] and stack[own[-1] + 1].object != KERNEL:
            sites[stack[own[-1]]] += count
    least = LEAST_SHARE * recording.counts.total()
    return [call for call, count in sites.most_common(MOST_CALL_SITES) if count >= least]


def _lines(answer: str) -> Iterable[Line]:
    rows = answer.splitlines()
    for function, position in zip(rows[::2], rows[1::2], strict=False):
        if (found := POSITION.fullmatch(position)) and found[2] not in ("0", "?"):
            yield Line(function, os.path.normpath(found[1]), int(found[2]))
