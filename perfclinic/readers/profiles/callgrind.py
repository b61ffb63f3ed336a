"""Callgrind's counts for each instruction, from Cachegrind's simulation of caches and branches."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from perfclinic.model.call_tree import instruction_scope
from perfclinic.readers.commands import counts_from, statements_in
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader

MARK = "# callgrind format"
EVENTS = {
    "simulated_instructions": ("Ir",),
    "simulated_near_misses": ("D1mr", "D1mw"),
    "simulated_far_misses": ("DLmr", "DLmw"),
    "simulated_mispredictions": ("Bcm",),
}
KEPT = ("Ir", "Dr", "Dw", "Bc", "D1mr", "D1mw", "DLmr", "DLmw", "Bcm")
MOST_OF_EACH = 200  # Instructions that lead in one figure.
COSTS = re.compile(r"(?:0x[0-9a-f]{1,16}|[+-]?\d{1,18}|\*)(?: +(?:0x[0-9a-f]{1,16}|[+-]?\d{1,18}|\*))* *")
NAME = re.compile(r"c?ob=(?:\((\d+)\))? *(.*)")
Place = tuple[str, int]  # A binary, and an address in it.


class Profile:
    """Any number of Callgrind's files, added up."""

    def __init__(self) -> None:
        self.counts: dict[Place, Counter[str]] = defaultdict(Counter)
        self.lines: dict[Place, int] = {}
        self.header: dict[str, str] = {}

    def add(self, lines: Iterable[tuple[int, str]]) -> None:
        names: dict[str, str] = {}
        binary, address, is_call = "", 0, False
        for number, line in lines:
            if COSTS.fullmatch(line) and self.is_by_instruction:
                first, *rest = line.split()
                if first != "*":
                    address = int(first, 16 if "x" in first else 10) + (address if first[0] in "+-" else 0)
                costs = rest[len(self.header["positions"].split()) - 1 :]
                if not is_call and all(map(str.isdecimal, costs)):  # A call's line has the callee's costs.
                    self.counts[binary, address].update(dict(zip(self.events, map(int, costs), strict=False)))
                    self.lines.setdefault((binary, address), number)
            elif named := NAME.match(line):
                name = names.setdefault(named[1], named[2]) if named[1] else named[2]
                binary = PurePosixPath(name).name if line[0] == "o" else binary
            elif header := re.match(r"(cmd|creator|positions|events): *(.*)", line):
                self.header[header[1]] = header[2].strip()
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
                lines += [f"ob={binary}", "fl=???", "fn=???"]
            last = binary
            lines.append(
                " ".join([hex(address), *(str(self.counts[binary, address][each]) for each in KEPT)])
            )
        return "\n".join([*lines, ""])


def read(document: Document, out: Collector) -> None:
    profile = Profile()
    lines = list(document.lines())
    profile.add(lines[:-1] if document.ends_in_mid_line else lines)
    if not (profile.is_by_instruction and set(KEPT) <= set(profile.events)):
        raise out.fault(f"it lacks the simulation's counts for each instruction. Run {READER.command}")
    out.version, command = profile.header.get("creator", "").rpartition("-")[2], profile.header.get("cmd", "")
    stated = counts_from(statements_in(command))
    run = out.run("profile", 1, label="Callgrind", command=command, ranks=stated.ranks)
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
    "Cache misses and mispredicted branches in the loops that samples show to be hot",
    read,
    marks=(MARK,),
)
