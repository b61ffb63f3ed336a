"""Where the time went, in the form that page, report and command line print."""

from dataclasses import dataclass
from typing import Literal

from perfclinic.model.facts import Term

PartName = Literal[
    "useful", "gpu", "serial", "imbalance", "synchronisation", "management",
    "mpi_transfer", "mpi_waiting", "mpi", "io", "system", "unexplained",
]  # fmt: skip
PARTS: dict[PartName, str] = {
    "useful": "Useful work",
    "gpu": "In the GPU's runtime",
    "serial": "Idle during serial work",
    "imbalance": "Idle through imbalance",
    "synchronisation": "Locks and barriers",
    "management": "Managing threads",
    "mpi_transfer": "MPI transfer",
    "mpi_waiting": "MPI waiting",
    "mpi": "MPI, waiting or transfer",
    "io": "File access",
    "system": "Operating system",
    "unexplained": "Start-up and unexplained",
}


@dataclass(frozen=True)
class SourceLine:
    number: int
    text: str


@dataclass(frozen=True)
class Spot:
    """A place in the code's own source that is responsible for some of the time."""

    function: str
    file: str  # Empty, like the line, without debugging information.
    line: int
    share: float  # Of all the workers' time in that run.
    share_term: Term
    source: tuple[SourceLine, ...] = ()  # The line and its neighbours, where they were kept.

    @property
    def position(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file


@dataclass(frozen=True)
class BudgetPart:
    name: PartName
    seconds: float  # Summed over the workers.
    share: float
    share_term: Term
    where: tuple[Spot, ...] = ()

    @property
    def title(self) -> str:
        return PARTS[self.name]


@dataclass(frozen=True)
class Flame:
    """One function on a call path, with all that it calls."""

    name: str
    seconds: float  # Summed over the workers.
    # own: the code itself. The others are time in a library, or in the kernel.
    kind: Literal["own", "library", "threads", "mpi", "io", "system", "unknown"] = "own"
    position: str = ""  # Its file and busiest line.
    children: "tuple[Flame, ...]" = ()  # The longest first. Slivers are left out.


@dataclass(frozen=True)
class Budget:
    """Workers × wall time of one profiled run. The parts add up to that, and none is empty."""

    file: str
    tool: str
    workers: int
    layout: str  # Such as "2 ranks" or "2 ranks × 4 threads".
    wall_time: float
    wall_term: Term
    samples: int  # 0 where regions were timed instead.
    parts: tuple[BudgetPart, ...]
    flame: Flame  # Its root stands for all that was sampled.
    is_slowed: bool = False  # The run took far longer than the timed ones.


@dataclass(frozen=True)
class CallPaths:
    """A profile that does not state enough for a budget. Its flame's seconds are only proportions."""

    file: str
    tool: str
    flame: Flame


@dataclass(frozen=True)
class Growth:
    """A function that takes more processor time on the most workers than on the fewest."""

    spot: Spot  # Its share is that of the growth.
    before: float  # Seconds summed over the workers, with the libraries that it calls.
    after: float
    before_term: Term
    after_term: Term


@dataclass(frozen=True)
class TimeSpent:
    budgets: tuple[Budget, ...] = ()  # By their number of workers.
    growth: tuple[Growth, ...] = ()
    remarks: tuple[str, ...] = ()  # What the profiles could not show, and how to get it.
    call_paths: tuple[CallPaths, ...] = ()

    @property
    def comparable(self) -> list[Budget]:
        """Those whose seconds may be compared between counts."""
        return [budget for budget in self.budgets if not budget.is_slowed]
