"""The one model of a profile: call paths, with each worker's samples. Its size does not grow with the run."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

Amount = Annotated[float, Meta(ge=0, lt=1e15)]
Index = Annotated[int, Meta(ge=0, lt=2**31)]

# What a worker was doing. "maths" is a call such as pow; "bookkeeping" is allocating, copying or sorting in
# a library; "text" is formatting or parsing it; "idle" is a pooled thread that has nothing to do.
Activity = Literal[
    "work", "maths", "bookkeeping", "text", "read", "write", "metadata", "system", "sleep",
    "lock", "barrier", "team", "management", "idle", "collective", "send", "receive", "mpi", "gpu", "start",
]  # fmt: skip
WORKING: tuple[Activity, ...] = ("work", "maths", "bookkeeping")
FILES: tuple[Activity, ...] = ("text", "read", "write", "metadata")
MPI: tuple[Activity, ...] = ("collective", "send", "receive", "mpi")


class Part(Struct, frozen=True, omit_defaults=True):
    pass


class Frame(Part, frozen=True):
    function: str
    object: str = ""  # The name of the executable or library, without its folder.
    file: str = ""
    line: Index = 0
    is_own: bool = False  # In the code under study, and not in a runtime or a common library.


class Worker(Part, frozen=True):
    process: Index = 0  # Numbered in the order of their start, as ranks are.
    is_main: bool = True  # The first thread of its process.
    threads: Annotated[int, Meta(gt=0, lt=10**7)] = 1  # More where the tool does not tell them apart.


class Path(Part, frozen=True):
    frames: tuple[Index, ...]  # The outermost first.
    activity: Activity
    samples: tuple[Amount, ...]  # By worker.
    in_region: bool = False  # Within an OpenMP parallel region.
    is_interpreted: bool = False  # The interpreter itself was at work, and no compiled library.
    # Samples that other workers lost to idling meanwhile; None where the tool keeps no times.
    kept_idle: Amount | None = None
    line: Index = 0  # Where the profile's file has it.

    @property
    def total(self) -> float:
        return sum(self.samples)


class HotCode(Part, frozen=True):
    """What the machine code of a loop, or of a function's rest, shows."""

    frame: Index  # Its busiest line.
    samples: Amount
    line: Index = 0  # Where the profile's file has it.


class CallTree(Part, frozen=True):
    tool: str
    period: Annotated[float, Meta(gt=1e-12, lt=1e9)]  # Seconds that one sample stands for.
    workers: tuple[Worker, ...]
    frames: tuple[Frame, ...]
    paths: tuple[Path, ...]
    code: tuple[HotCode, ...] = ()
    is_python: bool = False
    sees_system: bool = True  # Time in the kernel was sampled too.
    sees_interpreter: bool = False  # `is_interpreted` was measured.

    @property
    def samples(self) -> float:
        return sum(path.total for path in self.paths)

    def doing(self, *activities: Activity) -> Iterator[Path]:
        return (path for path in self.paths if path.activity in activities)

    def own_frames(self, path: Path) -> list[Frame]:
        return [frame for index in path.frames if (frame := self.frames[index]).is_own]

    def place_of(self, path: Path) -> Frame | None:
        """The code's own line that is responsible: for time in a library, the line that calls it."""
        return next(reversed(self.own_frames(path)), None)


class Quote(NamedTuple):
    """A line of the code's source."""

    file: str
    line: int
    text: str
