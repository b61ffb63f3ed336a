"""What a comparison of two sets of runs holds: all that the command and the page show.

Figures are in seconds, bytes, byte-seconds and ratios. A change is after / before - 1.
"""

from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["faster", "slower", "no_change", "inconclusive"]
SideName = Literal["before", "after"]

GB_HOUR = 3.6e12  # In byte-seconds.
TOLERANCE = 0.02


@dataclass(frozen=True)
class Change:
    """Of one quantity. For memory and memory × time, "faster" means less and "slower" more."""

    before: float  # The median; in a total, the sum of the tasks' medians.
    after: float  # That, with the estimated change.
    change: float
    interval: tuple[float, float] | None  # 95%, corrected for the number of tasks.
    verdict: Verdict
    reason: str = ""  # A sentence on why it is inconclusive.
    runs_needed: int | None = None  # A side, in all, that would probably settle it; inputs if paired.
    # Slower, and inconclusive only because dates, ids or the build differ too. Those excuse no slow-down.
    is_setback: bool = False

    @property
    def fails_a_gate(self) -> bool:
        return self.verdict == "slower" or self.is_setback


@dataclass(frozen=True)
class Spread:
    """One side's runs of one task."""

    runs: int
    quantiles: tuple[float, ...]  # Of the times: least, lower quartile, median, upper quartile, most.
    # Time and peak memory of some runs, evenly spaced by rank. Empty beyond the costliest tasks.
    sample: tuple[tuple[float, float | None], ...]


@dataclass(frozen=True)
class Task:
    name: str
    time: Change
    memory: Change | None
    memory_time: Change | None
    share_before: float  # Of the cost, which `Comparison.cost` names.
    share_after: float
    pairs: int  # How many inputs were matched; 0 if the runs were not paired.
    before: Spread
    after: Spread


@dataclass(frozen=True)
class Total:
    time: Change
    memory: Change | None  # Of the task that needs the most.
    memory_time: Change | None


@dataclass(frozen=True)
class Difference:
    """A descriptive column that differs between the sides."""

    column: str
    before: str  # Its values, in words.
    after: str
    advice: str = ""  # For a confounder, the run that would separate it from the change.
    is_record: bool = False  # It only numbers, dates or remarks on the runs.


@dataclass(frozen=True)
class Unmatched:
    """A task that has usable runs on one side only, and so is not in the total."""

    name: str
    side: SideName
    runs: int
    time: float


@dataclass(frozen=True)
class Note:
    id: str  # Such as "slow-host", "two-clusters", "failed-runs" or "reading".
    message: str
    task: str | None = None


@dataclass(frozen=True)
class Side:
    files: tuple[str, ...]
    runs: int  # Those that count.
    failed: int  # Those left out.
    columns: tuple[str, ...]  # The descriptive ones, which `changed` may name.
    # The headers that were taken as "time", "task", "input" and "memory".
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    tasks: tuple[Task, ...]  # Costliest first.
    total: Total
    cost: Literal["time", "memory_time"]  # Memory × time, if every task has it.
    confounders: tuple[Difference, ...]
    changed: tuple[Difference, ...]  # The columns that were changed on purpose.
    unmatched: tuple[Unmatched, ...]
    notes: tuple[Note, ...]
    before: Side
    after: Side
    tolerance: float
    results: tuple[Difference, ...] = ()  # The columns that were marked as results.


def verdict_word(verdict: Verdict, *, of_time: bool = True) -> str:
    words = {} if of_time else {"faster": "less", "slower": "more"}
    return words.get(verdict, verdict.replace("_", " "))
