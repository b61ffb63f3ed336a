"""The binary profiles of gperftools' libprofiler, one for each process."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from perfclinic.readers.samples.stacks import POOLED, Call, Recording, Stack, Thread

WORD, HEADER_WORDS = 8, 5
MAPPING = re.compile(r"^([0-9a-f]+)-([0-9a-f]+) ..x. ([0-9a-f]+) \S+ \d+ +(\S.*)$", re.MULTILINE)


def parse(profiles: Sequence[bytes]) -> Recording:
    """In the order in which the processes started."""
    recording = Recording("gperftools")
    for process, content in enumerate(profiles, start=1):
        for count, stack in _stacks(content):
            recording.add(thread_of(process, stack), stack, count)
    return recording


def thread_of(process: int, stack: Stack) -> Thread:
    """Threads start in the C library's clone, and a process in its own executable."""
    return Thread(process, POOLED if stack and "/libc." in stack[0].object else process)


def _stacks(content: bytes) -> Iterator[tuple[int, Stack]]:
    """Each record is a count, a depth and the addresses. A count of 0 ends them; the memory map follows."""
    words, at, records = array("Q", content[: len(content) // WORD * WORD]), HEADER_WORDS, []
    while at + 2 < len(words) and words[at]:
        records.append((words[at], words[at + 2 : at + 2 + words[at + 1]]))
        at += 2 + words[at + 1]
    text = content[(at + 3) * WORD :].decode(errors="replace")
    mappings = sorted((int(m[1], 16), int(m[2], 16), int(m[3], 16), m[4]) for m in MAPPING.finditer(text))

    def call_at(address: int) -> Call:
        start, end, offset, name = mappings[bisect_right(mappings, address, key=lambda m: m[0]) - 1]
        return Call("", name, address - start + offset) if start <= address < end else Call("", "[unknown]")

    for count, addresses in records if mappings else ():
        # A caller's address is that of the instruction after its call.
        yield count, tuple(call_at(a - bool(depth)) for depth, a in enumerate(addresses))[::-1]
