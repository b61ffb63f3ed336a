"""A benchmark history with its steps: all that the page and the command print."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "failed", "skipped"]
VAGUE = 1.25  # Of an interval's ends, as a ratio.


@dataclass(frozen=True)
class Commit:
    hash: str
    date: str | None = None  # ISO 8601, in UTC.


@dataclass(frozen=True)
class Point:
    commit: int  # A position in History.commits.
    value: float | None  # None unless the status is "ok": a failure is not zero.
    status: Status = "ok"


@dataclass(frozen=True)
class Level:
    first: int  # Positions in History.commits, both included.
    last: int
    value: float  # The median of its points.
    points: int


@dataclass(frozen=True)
class Series:
    """One benchmark with one choice of parameters."""

    params: tuple[str, ...]  # asv's strings, unchanged; in the order of Benchmark.param_names.
    points: tuple[Point, ...]  # Oldest first.
    levels: tuple[Level, ...] = ()
    latest: float | None = None  # The last value measured, and the position of its commit.
    latest_commit: int | None = None
    # The rest is known only where the parameters give it.
    bytes: float | None = None
    threads: int | None = None
    throughput: float | None = None  # Bytes a second, at the latest value.
    throughput_per_thread: float | None = None


@dataclass(frozen=True)
class Benchmark:
    """One benchmark on one machine, in one environment."""

    name: str
    machine: str
    environment: str
    unit: str  # "seconds", "bytes", another that the input names, or "" if it names none.
    higher_is_better: bool
    param_names: tuple[str, ...]
    series: tuple[Series, ...]


@dataclass(frozen=True)
class Step:
    benchmark: str
    params: tuple[str, ...]
    commit: str  # The first commit measured at the new level.
    before: float
    after: float
    regression: bool
    change: float | None  # after ÷ before − 1; None unless `before` is above zero.
    previous_commit: str  # The last commit measured at the old level.
    bisect: str  # "previous_commit..commit", as git spells a range.
    date: str | None
    machine: str
    environment: str
    unit: str
    points_after: int  # A level of one point may be an outlier.
    undone: bool  # A regression that a later level has made good.
    benchmark_index: int  # Positions in History.benchmarks, and in its series.
    series_index: int
    interval: tuple[float, float] | None = None  # 95%, of the change. It takes three points a level.

    @property
    def sizes(self) -> tuple[float, ...]:
        """The change, or its interval where the values scatter too widely for one figure."""
        if self.interval and 1 + self.interval[1] > VAGUE * (1 + self.interval[0]):
            return self.interval
        return () if self.change is None else (self.change,)


@dataclass(frozen=True)
class History:
    commits: tuple[Commit, ...]  # Oldest first.
    benchmarks: tuple[Benchmark, ...]
    steps: tuple[Step, ...]  # Standing regressions first, then the largest changes.
    warnings: tuple[str, ...] = ()
