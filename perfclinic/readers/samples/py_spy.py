"""The folded stacks of `py-spy record --format raw --threads --subprocesses`."""

import re
from collections.abc import Iterable

from perfclinic.readers.samples.stacks import Call, Recording, Thread

PROCESS = re.compile(r'(?:^|;)process (\d+):"')
THREAD = re.compile(r'(?:^|";)thread \((\d+|0x[0-9A-Fa-f]+)\)([^;]*)')
FRAME = re.compile(r"(.*?) \((.*?)(?::(\d+))?\)")
COMPILED = re.compile(r"\.so(\.\d+)*$|/python[\d.]*$")


def parse(lines: Iterable[str]) -> Recording:
    recording = Recording("py-spy")
    for line in lines:
        text, _, count = line.rstrip().rpartition(" ")
        if count.isdecimal() and (thread := THREAD.search(text)):
            process = int(["0", *PROCESS.findall(text[: thread.start() + 1])][-1])
            number = process if thread[2] == ": MainThread" else int(thread[1], 0)
            frames = filter(None, map(FRAME.fullmatch, text[thread.end() :].split(";")))
            recording.add(Thread(process, number), tuple(map(_call, frames)), int(count))
    return recording


def _call(frame: re.Match[str]) -> Call:
    function, where, line = frame.groups()
    if line or not COMPILED.search(where):
        return Call(function, file=where, line=int(line or 0))
    return Call("" if function.startswith("0x") else function, where)
