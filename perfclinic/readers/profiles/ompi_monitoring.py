"""Open MPI's own monitoring: the messages and collectives that each rank counted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from perfclinic.model.facts import Bound, Run
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

OPENING = "# POINT TO POINT"  # Of each rank's file.
COMMAND = "# On one node: "  # `perfclinic` writes this line above the ranks' files.
SENT = r"(\d{1,20}) bytes\t(\d{1,20}) msgs sent"
# E is the program's own, and I what the library sends for its collectives.
PAIR = re.compile(rf"([EI])\t(\d{{1,9}})\t(\d{{1,9}})\t{SENT}(?:\t((?:\d{{1,20}},){{0,65}}\d{{1,20}}))?\s*")
COMMUNICATOR = re.compile(r"D\t(.*)\tprocs: ([-\d,]+)\s*")
COLLECTIVE = re.compile(rf"(O2A|A2O|A2A)\t(\d{{1,9}})\t{SENT}\s*")
SMALL = 12_500  # Of two true bounds on the middle size, picks the one that can decide N13.
NEARLY_ALL = 0.9


@dataclass
class Pair:
    """What one rank sent to another."""

    own: int = 0
    own_bytes: int = 0
    inner: int = 0
    inner_bytes: int = 0
    sizes: Sequence[int] = ()  # Of both kinds together: empty ones, 1 B, 2 to 3 B, 4 to 7 B and so on.

    def own_from(self, place: int) -> tuple[int, int]:
        """The fewest and the most of the program's messages that can lie in this bin or above."""
        if not place:
            return self.own, self.own
        both, size = sum(self.sizes[place:]), 2 ** (place - 1)
        most = min(self.own, self.own_bytes // size, both)
        return min(most, max(0, both - min(self.inner, self.inner_bytes // size))), most


@dataclass
class Counted:
    line: int = 0
    command: str = ""
    world: int = 0
    finished: list[int] = field(default_factory=list)  # The ranks whose files reach their world's last row.
    pairs: dict[tuple[int, int], Pair] = field(default_factory=dict)
    collective_calls: int = 0
    collective_bytes: int = 0  # As if each rank sent straight to every other.
    cells: dict[str, list[Cell]] = field(default_factory=dict)

    def cite(self, metric: str, line: int, label: str, text: str) -> None:
        self.cells.setdefault(metric, []).append(Cell(line, label, text))


def read(document: Document, out: Collector) -> None:
    counted = _counted(document)
    if not counted.line:
        return
    if not counted.finished:
        raise out.fault("it ends before the counts of MPI_COMM_WORLD. Add the whole file.", counted.line)
    if len(set(counted.finished)) < len(counted.finished):
        raise out.fault("it holds one rank twice. Join the files of one run only.", counted.line)
    is_whole = len(counted.finished) == counted.world
    if not is_whole:
        have = f"{len(counted.finished)} of {counted.world} ranks"
        out.warn(f"It holds {have}, so its counts are lower bounds. Join all the ranks' files with cat.")
    nodes = 1 if counted.command else None
    run = out.run("profile", counted.line, ranks=counted.world, nodes=nodes, command=counted.command)
    out.add(run, "ranks", counted.world, place="their number", cells=counted.cells.get("ranks", ()))
    _add_totals(out, run, counted, "exact" if is_whole else "lower")
    if is_whole:
        _add_middle_size(out, run, counted)
    out.headline(run, "ranks", "messages", "message_bytes", "middle_message_size")
    out.headline(run, "collective_calls", "collective_bytes")


def _counted(document: Document) -> Counted:
    counted, members, is_world = Counted(), 0, False
    for number, line in document.lines(longest=2**20):
        if line.startswith(COMMAND):
            counted.command = line.removeprefix(COMMAND)
        elif line.startswith(OPENING):
            counted.line = counted.line or number
        elif found := PAIR.fullmatch(line):
            _note_pair(counted, found, number)
        elif found := COMMUNICATOR.fullmatch(line):
            members, is_world = found[2].count(",") + 1, found[1] == "MPI_COMM_WORLD"
            if is_world and not counted.world:
                counted.world = members
                counted.cite("ranks", number, "members of MPI_COMM_WORLD", found[2][:200])
        elif found := COLLECTIVE.fullmatch(line):
            if members > 1 and int(found[4]):
                # Only the root counts a call that has one, though every member makes it.
                counted.collective_calls += int(found[4]) * (1 if found[1] == "A2A" else members)
                counted.collective_bytes += int(found[3])
                counted.cite("collective_calls", number, f"{found[1]} of rank {found[2]}", found[4])
            if is_world and found[1] == "A2A":
                counted.finished.append(int(found[2]))
    return counted


def _note_pair(counted: Counted, found: re.Match[str], line: int) -> None:
    pair, label = (
        counted.pairs.setdefault((int(found[2]), int(found[3])), Pair()),
        f"{found[2]} to {found[3]}",
    )
    if found[1] == "E":
        pair.own_bytes, pair.own = int(found[4]), int(found[5])
        counted.cite("message_bytes", line, label, found[4])
        counted.cite("messages", line, label, found[5])
    else:
        pair.inner_bytes, pair.inner = int(found[4]), int(found[5])
        counted.cite("collective_bytes", line, label, found[4])
    if found[6]:
        pair.sizes = [int(count) for count in found[6].split(",")]
        counted.cite("middle_message_size", line, f"{label}, by size", found[6])


def _add_totals(out: Collector, run: Run, counted: Counted, bound: Bound) -> None:
    pairs = counted.pairs.values()
    totals = {
        "messages": sum(pair.own for pair in pairs),
        "message_bytes": sum(pair.own_bytes for pair in pairs),
        "collective_calls": counted.collective_calls,
    }
    # Collectives that another library carries out send nothing that is counted.
    if (moved := sum(pair.inner_bytes for pair in pairs)) or not counted.collective_bytes:
        totals["collective_bytes"] = moved
    for metric, total in totals.items():
        cells = counted.cells.get(metric, ())
        out.add(run, metric, total, counted.line, place="sum over ranks", bound=bound, cells=cells)


def _add_middle_size(out: Collector, run: Run, counted: Counted) -> None:
    pairs = [pair for pair in counted.pairs.values() if pair.own]
    if not pairs or any(sum(pair.sizes) != pair.own + pair.inner for pair in pairs):
        return  # Threads that send at once can lose counts.
    total, above = sum(pair.own for pair in pairs), list(_own_from_each_bin(pairs))
    lowest = max(place for place, (fewest, _) in enumerate(above) if fewest > total / 2)
    highest = max(place for place, (_, most) in enumerate(above) if most > total / 2)
    low, high = 2**lowest // 2, 2**highest - 1
    mean, sizes = sum(pair.own_bytes for pair in pairs) / total, f"{low:,} to {high:,} bytes"
    cells = counted.cells.get("middle_message_size", ())
    if above[lowest][0] - above[lowest + 1][1] >= NEARLY_ALL * total and low <= mean <= high:
        place = f"mean of the messages, nearly all of {sizes}"
        out.add(run, "middle_message_size", mean, place=place, cells=cells)
    elif high < SMALL:
        out.add(run, "middle_message_size", high, cells=cells, place=f"it has {sizes}", bound="upper")
    else:
        out.add(run, "middle_message_size", low, cells=cells, place=f"it has {sizes}", bound="lower")


def _own_from_each_bin(pairs: Sequence[Pair]) -> Iterator[tuple[int, int]]:
    """Ends with the first bin from which on there are none."""
    place, most = 0, 1
    while most:
        ranges = [pair.own_from(place) for pair in pairs]
        most = sum(most for _, most in ranges)
        yield sum(fewest for fewest, _ in ranges), most
        place += 1


READER = Reader(
    "ompi-monitoring",
    "Open MPI's monitoring",
    "mpirun --mca pml_monitoring_enable 2 --mca pml_monitoring_enable_output 3 "
    "--mca pml_monitoring_filename rank -np 64 ./app; cat rank.*.prof > messages.txt",
    "Counts and sizes of messages and collectives",
    read,
    marks=(OPENING,),
)
