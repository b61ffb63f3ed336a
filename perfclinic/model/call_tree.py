"""The one model of a profile: call paths, with each worker's samples. Its size does not grow with the run."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

Amount = Annotated[float, Meta(ge=0, lt=1e15)]
Index = Annotated[int, Meta(ge=0, lt=2**31)]
Count = Annotated[int, Meta(ge=0)]

# What a worker was doing. "maths" is a call such as pow; "bookkeeping" is allocating, copying or sorting in
# a library; "text" is formatting or parsing it; "idle" is a pooled thread that has nothing to do.
Activity = Literal[
    "work", "maths", "bookkeeping", "text", "read", "write", "metadata", "system", "sleep",
    "lock", "barrier", "team", "management", "idle", "collective", "send", "receive", "mpi", "gpu", "start",
]  # fmt: skip
WORKING: tuple[Activity, ...] = ("work", "maths", "bookkeeping")
FILES: tuple[Activity, ...] = ("text", "read", "write", "metadata")
MPI: tuple[Activity, ...] = ("collective", "send", "receive", "mpi")
FEWEST_SAMPLES = 30  # Fewer decide nothing.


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
    region: str = ""  # The function whose OpenMP parallel region it is in.
    is_interpreted: bool = False  # The interpreter itself was at work, and no compiled library.
    # Samples that other workers lost to idling meanwhile; None where the tool keeps no times.
    kept_idle: Amount | None = None
    line: Index = 0  # Where the profile's file has it.

    @property
    def total(self) -> float:
        return sum(self.samples)


class Suspects(Part, frozen=True):
    """Instructions of one kind in a loop."""

    addresses: tuple[Count, ...]  # As objdump prints them.
    samples: Amount  # Taken while the core waited for them.


class HotCode(Part, frozen=True):
    """What the machine code of a loop, or of a function's rest, shows."""

    frame: Index  # Its busiest line.
    samples: Amount
    line: Index = 0  # Where the profile's file has it.
    is_read: bool = False  # Its instructions were understood. If not, only its flags may be known.
    optimisation: Index | None = None  # The number after -O.
    is_for_node: bool | None = None
    at_slow_operations: Amount = 0  # Samples at divisions and square roots.
    at_accesses: Amount = 0  # Samples on its loads and stores themselves, where page faults leave them.
    # The rest is only of optimised loops. Counts are for one turn.
    instructions: Index = 0
    turns: Count | None = None  # In one pass, at least.
    operations: Index = 0  # Floating-point, for one lane.
    is_packed: bool = False
    lanes: Index = 0  # That the processor has for numbers of this size.
    could_be_packed: bool = False  # It is scalar, its turns are independent, and no step is known to skip.
    bytes_moved: Count = 0
    spread: Count | None = None  # The bytes over which the sampled addresses range.
    stride: Count = 0  # The largest of `strided`, in bytes; 0 if that is set at run time and was not seen.
    strided_lines: Index = 1  # The cache lines that those touch. An unrolled loop has several.
    streaming: Suspects | None = None  # Accesses to one element after another.
    strided: Suspects | None = None  # Accesses that skip most of what they pass, or may do so.
    indirect: Suspects | None = None  # Accesses at addresses that are loaded or calculated.
    branches: Suspects | None = None  # Those that depend on data.


class Sleep(Part, frozen=True):
    """Seen in a run of its own, since a sleeping thread leaves no samples among the others."""

    place: Frame
    share: Annotated[float, Meta(ge=0, le=1)]  # Of the runtime, for the program's first thread.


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
    # Regions were timed, not sampled. A region's work then hides the libraries and files that it used.
    is_instrumented: bool = False
    # If not, the run's length, its workers or the period are unknown. The paths then give only proportions,
    # and nothing follows from what they lack.
    covers_run: bool = True
    sleeps: tuple[Sleep, ...] = ()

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

    def place_of_code(self, code: HotCode) -> Frame | None:
        """A template such as std::vector's is compiled into the code, but its main caller is responsible."""
        if (frame := self.frames[code.frame]).is_own:
            return frame
        calls = [p for p in self.paths if p.frames and self.frames[p.frames[-1]].function == frame.function]
        return self.place_of(max(calls, key=lambda path: path.total)) if calls else None


def instruction_scope(binary: str, address: int) -> str:
    """The scope of a fact about one instruction. `binary` is a name without its folder."""
    return f"{binary} at {address:#x}"


class Quote(NamedTuple):
    """A line of the code's source."""

    file: str
    line: int
    text: str
