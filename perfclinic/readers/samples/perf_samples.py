"""The text of `perf script` in whichever layout its user chose. perf_script.py parses the one we ask for."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.functions import add_functions
from perfclinic.readers.profiles.perf_report import CORE_KIND, RECORDED, measures_time
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.samples.stacks import KERNEL, Call, Stack
from perfclinic.readers.samples.weighed_stacks import WeighedStacks, add_samples

# Command, process or thread, then perhaps the processor, the time, the period and the event.
HEADER = re.compile(
    r" {0,16}(?P<command>[^\s#].{0,31}?) +-?\d+(?:/-?\d+)? +(?:\[\d+\] +)?"
    r"(?:\d+\.\d+: *|(?=(?:\d+ +)?[^\s\d]\S*:(?: |$)))"
    r"(?:(?P<period>\d{1,18})(?: +|$))?(?:(?P<event>[^\s\d]\S*):(?: +|$))?(?P<rest>.*)"
)
FRAME = re.compile(r"\s*([0-9a-f]{1,16}) (.*?)(?:\+0x[0-9a-f]+)?(?: \(([/\[].*|inlined)\))?")
CLOCKS = ("cpu-clock", "task-clock")  # Their periods are nanoseconds.
MOST_EVENTS = 20


@dataclass
class Sample:
    command: str
    event: str
    period: int | None
    calls: list[Call] = field(default_factory=list)  # The innermost first.

    @property
    def stack(self) -> Stack:
        """perf names no object for an inlined function, but its host may follow at the same address."""
        calls, host = [], Call("")
        for call in reversed(self.calls):
            if call.object != "inlined":
                host = call
            calls.append(Call(call.function, host.object if host.address == call.address else ""))
        return tuple(calls)


def resembles(head: str) -> bool:
    lines = [line[:1000] for line in head.splitlines()[:400]]
    for line, following in pairwise(lines):
        if ":" in line and (header := HEADER.fullmatch(line)):
            frame = FRAME.fullmatch(following if following.startswith("\t") else header["rest"])
            if frame and (frame[3] or (header["event"] and following.startswith("\t"))):
                return True
    return False


def _call(text: str) -> Call | None:
    if not (frame := FRAME.fullmatch(text[:4000])) or frame[1] == "f" * 16:  # That one ends a broken stack.
        return None
    function, path = frame[2], frame[3] or ""
    if function == "[unknown]" and path.startswith("/"):
        function = f"[unnamed code in {PurePosixPath(path).name}]"
    address = int(frame[1], 16)
    return Call(function, KERNEL if address >> 48 == 0xFFFF else path, address)


def _samples(document: Document, stated: dict[str, str], out: Collector) -> Iterator[Sample]:
    sample, call_in = None, lru_cache(2**16)(_call)
    for _, line in document.lines():
        if line.startswith("\t"):
            if sample and (call := call_in(line)):
                sample.calls.append(call)
        elif "PERF_RECORD_LOST" in line:
            out.warn("perf lost samples, so the shares may be skewed. Record at a lower rate.")
        elif recorded := RECORDED.match(line[:4000]):
            stated["command"] = recorded[1].strip()
        elif not line or (header := HEADER.fullmatch(line[:4000])):
            if sample:
                yield sample
            sample = None
            if line and header and "PERF_RECORD_" not in line:
                period = int(header["period"]) if header["period"] else None
                sample = Sample(header["command"], CORE_KIND.sub("", header["event"] or ""), period)
                sample.calls += filter(None, [call_in(header["rest"])])
                if not (header["event"] or period or sample.calls or not header["rest"]):
                    sample = None
    if sample:
        yield sample


def read(document: Document, out: Collector) -> None:
    events: dict[str, WeighedStacks] = {}
    counts, stated, unweighed = Counter[str](), dict[str, str](), set[str]()
    for sample in _samples(document, stated, out):
        # The idle task shows up when whole processors are recorded, and is no program's time.
        if sample.command != "swapper" and (sample.event in events or len(events) < MOST_EVENTS):
            if sample.event not in events:
                events[sample.event] = WeighedStacks("perf")
            events[sample.event].add(sample.stack, sample.period or 1)
            counts[sample.event] += 1
            if not sample.period:
                unweighed.add(sample.event)
    named = [event for event, _ in counts.most_common() if any(events[event].weights)]
    timed = [event for event in named if measures_time(event)]
    for event in sorted(named, key=lambda event: event not in timed):
        stacks, is_first = events[event], "samples" not in out.values
        run = out.run("profile", None, event, label=event, command=stated.get("command", ""))
        if is_first:
            add_samples(out, run, counts[event])
        if event in timed:
            stacks.report(out, run, 1e-9 if event.startswith(CLOCKS) and event not in unweighed else None)
        else:
            add_functions(out, run, stacks.functions(), metric="event_share")
    if named and not timed:
        out.warn(f"Samples of {named[0]} do not show where time goes. Record cycles as well.")


READER = Reader(
    "perf-script",
    "perf script",
    "perf record -g ./app && perf script --header > stacks.txt",
    "Hotspots and a flame graph",
    read,
    resembles=resembles,
)
