"""What is kept of a trace. Every analysis reads this alone, and its size does not grow with the events.

Times are whole ticks of the trace's clock, so that sums are exact: `Summary.seconds` converts them.
Moments are counted from the first timed event of the trace.
"""

from dataclasses import dataclass, field
from typing import Literal

# What a thread does while a region is its innermost one. "threads" is the thread library's
# synchronisation, "accelerator" a host call to a GPU runtime, "overhead" the tracer's own work.
Kind = Literal["computation", "mpi", "openmp", "threads", "io", "accelerator", "overhead"]
KINDS: tuple[Kind, ...] = ("computation", "mpi", "openmp", "threads", "io", "accelerator", "overhead")

# Why a region of kind "openmp" or "threads" waits: to take a lock, or for other threads to
# arrive (a barrier, join, task wait or condition).
Wait = Literal["lock", "barrier"]

SLICES = 40


@dataclass(frozen=True, slots=True)
class Bin:
    """The `count` values with low <= value < high. `total` is their exact sum."""

    low: int
    high: int
    count: int
    total: int


@dataclass(frozen=True, slots=True)
class Region:
    """A function or other named stretch of code. Definitions that share a name are one region."""

    name: str
    kind: Kind
    wait: Wait | None = None
    durations: tuple[Bin, ...] = ()  # Of every call on every location: four bins to a doubling, none empty.
    placeholder: bool = False  # Stands for all untraced code, as EZTrace's "Working" does.


@dataclass(frozen=True, slots=True)
class Profile:
    """One location's calls, as columns of equal length: a row for each region that it entered."""

    regions: tuple[int, ...] = ()  # Positions in Summary.regions.
    calls: tuple[int, ...] = ()
    inclusive: tuple[int, ...] = ()  # Recursion is counted once.
    exclusive: tuple[int, ...] = ()
    summed: tuple[int, ...] = ()  # The durations of all calls: more than inclusive under recursion.
    least: tuple[int, ...] = ()  # The shortest call.


@dataclass(frozen=True, slots=True)
class Loop:
    """A sequence of calls that one location repeats back to back."""

    parent: int | None  # The region that makes the calls, if there is one.
    body: tuple[int, ...]  # The regions that one iteration calls directly, in order.
    iterations: int  # Summed over the runs.
    ticks: int
    runs: int = 1  # How often the loop was started, or taken up again after other calls.


@dataclass(frozen=True, slots=True)
class Window:
    """From the end of MPI_Init to the start of MPI_Finalize."""

    start: int
    end: int
    time: dict[Kind, int]


@dataclass(frozen=True, slots=True)
class Location:
    """A thread or GPU stream that entered a region or sent a message."""

    name: str
    rank: int  # In MPI_COMM_WORLD. Without MPI, processes are numbered in order.
    thread: int  # Within the rank, from 0 for the main thread. GPU streams come after the threads.
    start: int
    end: int
    time: dict[Kind, int]  # Exclusive. A kind without time is left out, and so is time outside every region.
    profile: Profile = Profile()
    # `time` over SLICES equal parts of the whole trace.
    slices: dict[Kind, tuple[int, ...]] = field(default_factory=dict)
    window: Window | None = None  # Only on a thread that called both MPI_Init and MPI_Finalize.
    loop: Loop | None = None  # The one that covers most time.
    messages: int = 0  # Sent, point to point.
    message_bytes: int = 0
    accelerator: bool = False  # A GPU stream, not a CPU thread.


@dataclass(frozen=True, slots=True)
class Matrix:
    """Point-to-point sends between world ranks, as columns of equal length: a row for each pair in use.

    Where too many pairs are in use, `block` neighbouring ranks share a row, under the first one's number.
    """

    senders: tuple[int, ...] = ()
    receivers: tuple[int, ...] = ()
    counts: tuple[int, ...] = ()
    bytes: tuple[int, ...] = ()
    block: int = 1


@dataclass(frozen=True, slots=True)
class Summary:
    """A whole trace. One that is truncated or inconsistent has no summary."""

    format: str  # "otf2" or "pallas".
    creator: str  # The tracer, as far as the trace says.
    ticks_per_second: int
    duration: int
    ranks: int
    events: int  # Records of every kind on every location, metric streams included.
    regions: tuple[Region, ...]  # Only those that were entered.
    locations: tuple[Location, ...]  # By rank, then thread.
    matrix: Matrix = Matrix()
    message_sizes: tuple[Bin, ...] = ()  # In bytes: eight bins to a doubling, none empty.
    # `events` split into "enter", "leave", "send", "receive", "collective", "metric" and "other".
    event_counts: dict[str, int] = field(default_factory=dict)
    trace_bytes: int = 0  # Unpacked.
    warnings: tuple[str, ...] = ()

    def seconds(self, ticks: float) -> float:
        return ticks / self.ticks_per_second

    @property
    def messages(self) -> int:
        return sum(size.count for size in self.message_sizes)

    @property
    def message_bytes(self) -> int:
        return sum(size.total for size in self.message_sizes)
