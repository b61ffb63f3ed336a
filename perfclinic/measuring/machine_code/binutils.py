"""What readelf and objdump say of a binary's hot functions. Where they fail or are missing, nothing."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

from perfclinic.measuring.machine_code.instructions import Instruction, parse
from perfclinic.measuring.tools import printed

TIME_LIMIT = 3  # Reading gigabytes of debugging information is not worth the wait.
SEGMENT = re.compile(r"^ +(LOAD|GNU_EH_FRAME) +(0x\w+) (0x\w+) 0x\w+ (0x\w+)", re.MULTILINE)
USUAL_TABLE = b"\x01\x1b\x03\x3b"  # Version 1 of .eh_frame_hdr, with signed offsets of four bytes.
PADDING = b"\x90" * 16  # After it objdump is in step again, whatever came before.


def _output(*words: str | Path) -> str:
    return printed(words, TIME_LIMIT, may_fail=True)


def producers_of(path: Path) -> dict[int, str]:
    """The compiler and flags of each source file that was built with -g, by the offset of its unit."""
    text = _output("readelf", "--debug-dump=info", "--dwarf-depth=1", path.absolute())
    return {
        int(unit.split(":")[0], 16): producer[1]
        for unit in text.split("Compilation Unit @ offset ")[1:]
        if (producer := re.search(r"DW_AT_producer *: (?:\(.*?\): )*(.*)", unit))
    }


class Binary:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        headers = _output("readelf", "--wide", "--file-header", "--segments", self.path)
        self.is_x86 = "X86-64" in headers
        self._segments = [(kind, *(int(n, 16) for n in rest)) for kind, *rest in SEGMENT.findall(headers)]

    def functions_at(self, addresses: Iterable[int]) -> dict[int, range]:
        """From the table for unwinding, which unlike the symbols survives stripping."""
        found = [(start, size) for kind, _, start, size in self._segments if kind == "GNU_EH_FRAME"]
        if not found or not (table := self._bytes(*found[0])).startswith(USUAL_TABLE):
            return {}
        base, entries = found[0][0], memoryview(table[12 : 12 + (len(table) - 12) // 8 * 8]).cast("i")
        starts, extents, functions = entries[::2], {}, {}
        for address in addresses:
            if (index := bisect_right(starts, address - base) - 1) < 0:
                continue
            if index not in extents:
                size = self._bytes(base + entries[2 * index + 1] + 12, 4).ljust(4, b"\0")
                start = base + starts[index]
                extents[index] = range(start, start + struct.unpack("I", size)[0])
            if address in extents[index]:
                functions[address] = extents[index]
        return functions

    def instructions(self, functions: Sequence[range]) -> dict[range, list[Instruction]]:
        """One call on a copy of their bytes: on the binary, each would sort all its symbols again."""
        if not (self.is_x86 and functions):
            return {}
        offsets = []
        with NamedTemporaryFile() as copy:
            for function in functions:
                offsets.append(copy.tell())
                copy.write(self._bytes(function.start, len(function)) + PADDING)
            copy.flush()
            style = ["-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn"]
            text = _output("objdump", "-D", *style, copy.name)
        found: dict[range, list[Instruction]] = {function: [] for function in functions}
        for offset, words in _listed(text):
            index = bisect_right(offsets, offset) - 1
            function, shift = functions[index], functions[index].start - offsets[index]
            if offset + shift in function:
                found[function].append(parse(offset, words, shift))
        return found

    def producers(self, functions: Sequence[range]) -> dict[range, str]:
        """The compiler and its flags, for code that was built with -g."""
        units: dict[range, int] = {}
        for unit in _output("readelf", "--debug-dump=aranges", self.path).split(".debug_info:")[1:]:
            for start, size in re.findall(r"^ +([0-9a-f]{8,}) ([0-9a-f]{8,}) *$", unit, re.MULTILINE):
                extent = range(int(start, 16), int(start, 16) + int(size, 16))
                if extent.start:  # The linker puts there what it has dropped.
                    units |= {each: int(unit.split()[0], 16) for each in functions if each.start in extent}
        if not units:
            return {}
        named = producers_of(self.path)
        return {function: named[unit] for function, unit in units.items() if unit in named}

    def _bytes(self, address: int, count: int) -> bytes:
        for kind, offset, start, size in self._segments:
            if kind == "LOAD" and start <= address < start + size:
                with self.path.open("rb") as file:
                    file.seek(offset + address - start)
                    return file.read(count)
        return b""


def _listed(text: str) -> Iterator[tuple[int, str]]:
    for offset, words in re.findall(r"^ *([0-9a-f]+):\t(.+)", text, re.MULTILINE):
        yield int(offset, 16), words
