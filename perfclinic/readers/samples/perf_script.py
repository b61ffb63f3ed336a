"""The text of `perf script`, with call stacks."""

import re
from collections.abc import Iterable
from functools import cache

from perfclinic.readers.samples.stacks import KERNEL, Call, Recording, Thread

FIELDS = "comm,pid,tid,time,period,ip,sym,dso"
HEADER = re.compile(r"\S.*?\s(\d+)/(\d+)\s+(?:\[\d+\]\s+)?(\d+\.\d+):\s+(?:(\d+)|PERF_RECORD_\w+)")
FRAME = re.compile(r"\s+([0-9a-f]{1,16}) (.*?)(?:\+0x[0-9a-f]+)? \((/.*|\[.*\]|inlined)\)")
REGISTER = re.compile(r"(\w+):0x([0-9a-f]+)")
KERNEL_ADDRESSES = 0xFFFF << 48


def parse(lines: Iterable[str]) -> Recording:
    """Of a clock event, whose period is in nanoseconds."""
    recording, call_on = Recording("perf"), cache(call_in)
    sample: tuple[Thread, float] | None = None
    calls: list[Call] = []
    first = last = nanoseconds = 0.0

    def close(registers: str = "") -> None:
        nonlocal sample
        if sample:
            recording.add(sample[0], stack := tuple(reversed(calls)), moment=sample[1])
            if registers:
                recording.note_registers(stack, {name: int(n, 16) for name, n in REGISTER.findall(registers)})
        sample = None
        calls.clear()

    for line in lines:
        if line.startswith("\t"):
            # The kernel's own functions change with every release, so one frame stands for them all.
            if (call := call_on(line)) and not (calls and call == calls[-1] and call.object == KERNEL):
                calls.append(call)
            continue
        close(line if line.startswith(" ABI:") else "")
        if (header := HEADER.match(line)) and (moment := float(header[3])):
            first, last = first or moment, max(last, moment)
            if header[4]:
                sample = Thread(int(header[1]), int(header[2])), moment
                nanoseconds += int(header[4])
    close()
    recording.wall_time = last - first
    recording.period = nanoseconds / 1e9 / max(len(recording.moments), 1)
    return recording


def call_in(line: str) -> Call | None:
    if not (frame := FRAME.match(line)) or frame[3] == "inlined":
        return None
    if (address := int(frame[1], 16)) >= KERNEL_ADDRESSES:
        return Call("", KERNEL) if address != 2**64 - 1 else None  # That one ends a broken stack.
    return Call("" if frame[2] == "[unknown]" else frame[2], frame[3], address)
