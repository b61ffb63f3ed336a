"""Asks binutils about the sampled addresses: functions, lines, and the machine code of the hot ones."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring.machine_code import inspect
from perfclinic.measuring.tools import printed
from perfclinic.model.call_tree import HotCode
from perfclinic.readers.samples.binaries import LEAST_SHARE, Binary, symbols_in
from perfclinic.readers.samples.frames import Symbol, is_own_binary
from perfclinic.readers.samples.stacks import Call, Recording, running

READELF = ("readelf", "--segments", "--wide")
NM = ("nm", "--defined-only", "--print-size", "--demangle")
ADDR2LINE = ("addr2line", "--addresses", "--functions", "--inlines", "--demangle", "--exe")
OBJDUMP = ("objdump", "--disassemble", "--demangle")
CALL_BYTES = 5 if os.uname().machine == "x86_64" else 4


class Binutils(NamedTuple):
    """Without binutils each answer is empty, and the profile has only the profiler's own names."""

    path: str

    def segments(self) -> str:
        return printed([*READELF, self.path])

    def functions(self) -> str:
        return printed([*NM, self.path]) or printed([*NM, "--dynamic", self.path])

    def lines(self, addresses: Sequence[int]) -> str:
        # The first answer for an inlined function has its host's name, so each address is asked twice.
        return printed([*ADDR2LINE, self.path], given="".join(f"{address:x}\n" * 2 for address in addresses))

    def instruction_before(self, end: int) -> str:
        return printed([*OBJDUMP, f"--start-address={end - CALL_BYTES}", f"--stop-address={end}", self.path])


def symbols_of(recording: Recording) -> dict[Call, Symbol]:
    paths = {call.object for _, stack in recording.counts for call in stack}
    return symbols_in(recording, {path: Binutils(path) for path in paths if Path(path).is_file()})


def hot_code(recording: Recording) -> Iterator[tuple[Call, HotCode]]:
    hits: dict[str, Counter[Call]] = defaultdict(Counter)
    for (_, stack), count in recording.counts.items():
        if (call := running(stack)) and call == stack[-1] and call.address and is_own_binary(call.object):
            hits[call.object][call] += count
    for path, counts in hits.items():
        if counts.total() >= LEAST_SHARE * recording.counts.total() and Path(path).is_file():
            binary = Binary(Binutils(path))
            calls = {binary.address_of(call.address): call for call in counts}
            samples = {address: float(counts[call]) for address, call in calls.items()}
            registers = {address: recording.registers.get(call, []) for address, call in calls.items()}
            yield from ((calls[address], code) for address, code in inspect(Path(path), samples, registers))
