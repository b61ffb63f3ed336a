"""Callgrind's counts by function, and those of its simulated caches and branches for each instruction."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import PurePosixPath

from perfclinic.model.call_tree import instruction_scope
from perfclinic.model.facts import Run
from perfclinic.readers.commands import counts_from, statements_in
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader

MARK, UNNAMED = "# callgrind format", "???"
EVENTS = {
    "simulated_instructions": ("Ir",),
    "simulated_near_misses": ("D1mr", "D1mw"),
    "simulated_far_misses": ("DLmr", "DLmw"),
    "simulated_mispredictions": ("Bcm",),
}
KEPT = ("Ir", "Dr", "Dw", "Bc", "D1mr", "D1mw", "DLmr", "DLmw", "Bcm")
MOST_OF_EACH = 200  # Instructions that lead in one figure.
COSTS = re.compile(r"(?:0x[0-9a-f]{1,16}|[+-]?\d{1,18}|\*)(?: +(?:0x[0-9a-f]{1,16}|[+-]?\d{1,18}|\*))* *")
# Callees and targets of jumps share their numbers with the rest, and may be the first to give one a name.
NAME = re.compile(r"([cj]?)(ob|fn)=(?:\((\d+)\))? *(.*)")
RECURSION = re.compile(r"'.*")  # Its depth, or with --separate-callers the callers.
Place = tuple[str, int]  # A binary, and an address in it.


class Profile:
    """Any number of Callgrind's files, added up."""

    def __init__(self) -> None:
        self.counts: dict[Place, Counter[str]] = defaultdict(Counter)
        self.lines: dict[Place, int] = {}
        self.header: dict[str, str] = {}
        self.functions: Counter[tuple[str, str]] = Counter()  # Own instructions, by binary and name.
        self.total = 0  # Of instructions, as the files state it.

    def add(self, lines: Iterable[tuple[int, str]]) -> None:
        names: dict[tuple[str, str], str] = {}
        binary, function, address, is_call = "", "", 0, False
        events, positions = self.events, 1
        for number, line in lines:
            if COSTS.fullmatch(line):
                first, *_ = words = line.split()
                if first != "*":
                    address = int(first, 16 if "x" in first else 10) + (address if first[0] in "+-" else 0)
                costs = words[positions:]
                if not is_call and all(map(str.isdecimal, costs)):  # A call's line has the callee's costs.
                    counts = dict(zip(events, map(int, costs), strict=False))
                    self.functions[binary, function] += counts.get("Ir", 0)
                    if self.is_by_instruction:
                        self.counts[binary, address].update(counts)
                        self.lines.setdefault((binary, address), number)
            elif named := NAME.match(line):
                is_callee, kind, short, name = named.groups()
                name = names.setdefault((kind, short), name) if short else name
                if not is_callee and kind == "ob":
                    binary = PurePosixPath(name).name
                elif not is_callee:
                    function = RECURSION.sub("", name)
            elif header := re.match(r"(cmd|creator|positions|events): *(.*)", line):
                self.header[header[1]] = header[2].strip()
                events, positions = self.events, len(self.header.get("positions", "line").split())
            elif (totals := re.match(r"totals: *(\d{1,18})", line)) and events[:1] == ["Ir"]:
                self.total += int(totals[1])
            is_call = line.startswith("calls=")

    @property
    def events(self) -> list[str]:
        return self.header.get("events", "").split()

    @property
    def is_by_instruction(self) -> bool:
        return self.header.get("positions", "").startswith("instr")

    def leading(self) -> list[Place]:
        """Of the instructions that touch memory or branch."""
        places = [place for place, of in self.counts.items() if of["Dr"] or of["Dw"] or of["Bc"]]
        least = sum(of["Ir"] for of in self.counts.values()) / 100_000
        places = [place for place in places if self.counts[place]["Ir"] >= least]
        chosen: set[Place] = set()
        for events in EVENTS.values():
            totals = Counter({place: sum(self.counts[place][event] for event in events) for place in places})
            chosen.update(place for place, total in totals.most_common(MOST_OF_EACH) if total)
        return sorted(chosen)

    def shortened(self, command: str) -> str:
        """In Callgrind's own format."""
        lines = [MARK, "version: 1", f"creator: {self.header.get('creator', '')}", f"cmd: {command}"]
        lines += ["positions: instr", f"events: {' '.join(KEPT)}"]
        last = None
        for binary, address in self.leading():
            if binary != last:
                lines += [f"ob={binary}", "fl=???", f"fn={UNNAMED}"]
            last = binary
            lines.append(
                " ".join([hex(address), *(str(self.counts[binary, address][each]) for each in KEPT)])
            )
        return "\n".join([*lines, ""])


def read(document: Document, out: Collector) -> None:
    profile = Profile()
    lines = document.lines()
    profile.add((line for line, _ in pairwise(lines)) if document.ends_in_mid_line else lines)
    if "Ir" not in profile.events or not profile.functions.total():
        raise out.fault(f"it counts no instructions. Run {READER.command}")
    out.version, command = profile.header.get("creator", "").rpartition("-")[2], profile.header.get("cmd", "")
    stated = counts_from(statements_in(command))
    run = out.run("profile", 1, label="by instructions", command=command, ranks=stated.ranks)
    if any(name != UNNAMED for _, name in profile.functions):  # A shortened file has only some instructions.
        _add_functions(out, run, profile)
    if profile.is_by_instruction and set(KEPT) <= set(profile.events):
        _add_instructions(out, run, profile)


def _add_functions(out: Collector, run: Run, profile: Profile) -> None:
    counted = profile.functions.total()
    if abs(counted - profile.total) > 0.01 * counted:
        # Its functions come in no order, so any part of them says nothing of the whole.
        out.warn("The counts do not add up to a total at the file's end, so it gives no hotspots.")
        return
    out.values["instructions"] = counted
    functions = [Function(name, None, count / counted) for (_, name), count in profile.functions.items()]
    add_functions(out, run, functions, metric="instruction_share")


def _add_instructions(out: Collector, run: Run, profile: Profile) -> None:
    for place in (leading := profile.leading()):
        for metric, events in EVENTS.items():
            if value := sum(profile.counts[place][event] for event in events):
                scope, how = instruction_scope(*place), " + ".join(events)
                out.add(run, metric, value, profile.lines[place], place=how, scope=scope)
    out.values["instructions_kept"] = len(leading)


READER = Reader(
    "callgrind",
    "Callgrind",
    "valgrind --tool=callgrind --dump-instr=yes --cache-sim=yes --branch-sim=yes ./app",
    "Hotspots by instructions; cache misses and mispredicted branches in the hot loops",
    read,
    marks=(MARK, "creator: callgrind"),
)
