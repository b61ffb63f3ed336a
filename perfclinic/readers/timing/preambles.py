"""What a log says between one timing and the next: the command, echoed counts, a crash."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from perfclinic.readers.commands import (
    CHORES,
    LAUNCHERS,
    Statement,
    count_named,
    program_of,
    statements_in,
    whole,
)
from perfclinic.readers.crashes import CRASH

TRACED = re.compile(r"(?:\++|(?:[^\s@]+@[^\s@]+(?: \S+)?)?\$) ((?:[.~]{0,2}/|[a-z][\w./+-]*(?: |$)|\w+=).*)")
SHELL = re.compile(r"(?:sh|line \d+): ")
MISSING = ("command not found", "No such file or directory", "Permission denied")
COUNTED = re.compile(r"thread|rank|proc|task|core|cpus|node|np|ntomp")
FILLER = frozenset({
    "running", "run", "runs", "with", "using", "on", "and", "x", "for", "test", "testing", "benchmark",
    "now", "starting", "start", "timing", "of", "the", "number", "mpi", "openmp", "omp", "export", "each",
    "per", "rank", "task",
})  # fmt: skip
SHARES = re.compile(
    r"\W*(?:slurm_)?(?:(?P<width>(?:cpus|cores)[-_ ]per[-_ ]task)|n?tasks[-_ ]per[-_ ]node)[ =:]+(\d+)\W*"
)
MOST_STATEMENTS = 50
REFUSED = "Refused by the kit: "


@dataclass
class Preamble:
    command: str = ""
    command_line: int | None = None
    echoed: list[Statement] = field(default_factory=list)
    exported: list[Statement] = field(default_factory=list)  # These outlast the timing.
    crash: str = ""
    refusal: str = ""  # Why a kit did not let the run count.

    def see(self, number: int, line: str) -> None:
        if len(line) > 2000 or not line:
            return
        if line.endswith(MISSING) and SHELL.search(line):
            self.crash = line
        elif self.crash.endswith(MISSING) and SHELL.search(self.crash):
            self.crash = ""  # Something ran after it, so it was not the timed command that was missing.
        if line.startswith(REFUSED):
            self.refusal = line.removeprefix(REFUSED)[:200]
        elif CRASH.match(line):
            self.crash = line
        elif traced := TRACED.fullmatch(line):
            self._see_command(number, traced[1])
        elif line.partition(" ")[0] in LAUNCHERS and " -" in line:
            self._see_command(number, line)
        elif len(line) < 120 and COUNTED.search(line.lower()) and len(self.echoed) < MOST_STATEMENTS:
            known = {statement[:2] for statement in self.echoed}
            self.echoed += [each for each in _echoed(number, line) if each[:2] not in known]

    def _see_command(self, number: int, command: str) -> None:
        program = program_of(command)
        if program in CHORES:
            return
        if program:
            self.command, self.command_line, self.crash = command, number, ""
        elif stated := statements_in(command, number):
            self.exported = stated if command.startswith("export") else self.exported
            self.echoed = [each for each in self.echoed if each.name != "threads"] + stated


def _echoed(number: int, line: str) -> list[Statement]:
    """Only a line that says nothing else counts: "threads: 4", "== Running with 8 MPI ranks =="."""
    if share := SHARES.fullmatch(line.lower()):
        return [Statement("width" if share["width"] else "per_node", whole(share[2]), number)]
    words = re.findall(r"[a-z_]+|\d[\d.]*\d|\d", line.lower())
    words = [word for word in words if word not in FILLER]
    found = []
    for first, second in zip(words[::2], words[1::2], strict=False):
        name, digits = (second, first) if first[0].isdigit() else (first, second)
        if not (value := whole(digits)) or not (count := count_named(name)):
            return []
        # "node 12" names one node, and "cores per rank" is not all of them.
        if (name == first and not name.endswith(("s", "count", "p"))) or (
            count == "cores" and " per " in line
        ):
            return []
        found.append(Statement(count, value, number))
    return [] if len(words) % 2 else found


def statements_for(preambles: Sequence[Preamble], trailing: Preamble) -> list[list[Statement]]:
    """Each timing's statements, in the light of the whole log."""
    commanded = [statements_in(each.command, each.command_line) for each in preambles]
    echoed = [each.echoed for each in preambles]
    if trailing.echoed and not echoed[0]:  # The counts follow their timings, or belong to something else.
        echoed = [[] for _ in preambles]
    elif len(preambles) > 1:
        echoed = _with_heading(echoed, commanded)
    if len({each.value for own in echoed for each in own if each.name == "nodes"}) == 1:
        # Alone and unchanging, "nodes" may well be those of a mesh.
        echoed = [own if any(each.name != "nodes" for each in own) else [] for own in echoed]
    statements, exported = [], list[Statement]()
    for preamble, command, own in zip(preambles, commanded, echoed, strict=True):
        exported = preamble.exported or exported
        if any(each.name == "threads" for each in command):
            own = [each for each in own if each.name != "threads"]
        stated = [*command, *own]
        statements.append(stated if any(each.name == "threads" for each in stated) else stated + exported)
    return statements


def _with_heading(echoed: list[list[Statement]], commanded: list[list[Statement]]) -> list[list[Statement]]:
    """A count that is only echoed before the first timing describes the job, not that timing."""
    later = {each.name for own in echoed[1:] for each in own}
    shared = [each for each in echoed[0] if each.name not in later and each.name != "cores"]
    own_counts = [[each for each in echoed[0] if each.name in later], *echoed[1:]]
    return [
        own + [each for each in shared if each.name not in {s.name for s in command}]
        if own or command
        else []
        for own, command in zip(own_counts, commanded, strict=True)
    ]
