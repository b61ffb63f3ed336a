"""A flame graph's boxes, for the page and the report alike. Callers lie above what they call."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from perfclinic.model.formatting import percent, plain
from perfclinic.model.names import shortened, tails
from perfclinic.model.time_spent import Budget, CallPaths, Flame, TimeSpent

KINDS = {
    "own": "The code itself",
    "library": "Libraries",
    "threads": "Threading",
    "mpi": "MPI",
    "io": "File access",
    "system": "Operating system",
    "unknown": "The code or a library",
}
MOST_ROWS = 28
ALL = 0.99  # A function whose one call takes this much of its time only passes the work on.


class Box(NamedTuple):
    flame: Flame
    path: tuple[int, ...]  # Which child to take at each step from the root.
    row: int
    left: float  # Like the width, a share of the picture's.
    width: float
    share: float  # Of all that was sampled.
    is_timed: bool = True

    @property
    def address(self) -> str:
        return "-".join(map(str, (0, *self.path)))

    @property
    def kind(self) -> str:
        """For its colour. The root is no function, and takes the plainest."""
        return self.flame.kind if self.path else "library"

    @property
    def name(self) -> str:
        return shortened(tails(self.flame.name)[-1], 60)

    @property
    def owner(self) -> str:
        """Its class or namespace, with the colons."""
        ends = tails(self.flame.name)[-2:]
        return shortened(ends[0].removesuffix(ends[-1]), 40)

    @property
    def about(self) -> str:
        kind = f" · {KINDS[self.flame.kind]}" if self.path else ""
        time = f"{plain(self.flame.seconds, 's')}, {percent(self.share)} of the sampled time"
        size = time if self.is_timed else f"{percent(self.share)} of the profile"
        return f"{shortened(self.flame.name, 240)}{kind} · {size}"


@dataclass(frozen=True)
class FlameGraph:
    profile: Budget | CallPaths
    zoom: str = ""  # The address of the box that takes the whole width.

    @property
    def title(self) -> str:
        of = self.profile
        return f"Flame graph on {of.layout}" if isinstance(of, Budget) else f"Flame graph of {of.file}"

    @cached_property
    def trail(self) -> list[Box]:
        """From the root to the box zoomed in on. An address is followed as far as it leads."""
        trail = [Box(self.profile.flame, (), 0, 0, 1, 1, isinstance(self.profile, Budget))]
        for step in self.zoom.split("-")[1:]:
            callees = {str(box.path[-1]): box for box in self._callees(trail[-1])}
            if step not in callees:
                break
            trail.append(callees[step]._replace(row=0, left=0, width=1))
        return trail

    @property
    def top(self) -> Box:
        return self.trail[-1]

    @cached_property
    def boxes(self) -> list[Box]:
        """Row by row."""
        boxes = [self.top]
        for box in boxes:
            if box.row + 1 < MOST_ROWS:
                boxes.extend(self._callees(box))
        return boxes

    @property
    def rows(self) -> int:
        return self.boxes[-1].row + 1

    @property
    def is_cut(self) -> bool:
        return any(box.flame.children for box in self.boxes if box.row + 1 == MOST_ROWS)

    @property
    def kinds(self) -> list[tuple[str, str]]:
        drawn = {box.flame.kind for box in self.boxes if box.path}
        return [(kind, title) for kind, title in KINDS.items() if kind in drawn]

    def for_paper(self) -> "FlameGraph":
        """Paper cannot zoom, so a graph that is too deep gives up the callers that only pass the work on."""
        if not self.is_cut:
            return self
        return FlameGraph(replace(self.profile, flame=_folded(self.profile.flame, MOST_ROWS)))

    def _callees(self, box: Box) -> Iterator[Box]:
        left = box.left
        for index, callee in enumerate(box.flame.children):
            part = callee.seconds / box.flame.seconds if box.flame.seconds else 0
            width, share = part * box.width, part * box.share
            yield Box(callee, (*box.path, index), box.row + 1, left, width, share, box.is_timed)
            left += width


def chosen_flame(spent: TimeSpent, file: str, zoom: str) -> FlameGraph | None:
    """Of that profile, else of the budget with the most workers, else of the first."""
    profiles: list[Budget | CallPaths] = [*reversed(spent.budgets), *spent.call_paths]
    profiles.sort(key=lambda each: each.file != file)
    return FlameGraph(profiles[0], zoom) if profiles else None


def _folded(flame: Flame, rows: int) -> Flame:
    if rows <= 0:
        return flame
    chain = [flame]
    while chain[-1].children and chain[-1].children[0].seconds >= ALL * flame.seconds:
        chain.append(chain[-1].children[0])
    if len(chain) < 4:
        return replace(flame, children=tuple(_folded(callee, rows - 1) for callee in flame.children))
    between = replace(chain[1], name=f"… {len(chain) - 2} calls …", children=(_folded(chain[-1], rows - 2),))
    return replace(flame, children=(between,))
