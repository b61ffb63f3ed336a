"""Where the CPU threads' time goes: by rank, and over the run."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from perfclinic.model.trace import KINDS, SLICES, Kind, Location, Summary
from perfclinic.readers.traces.analyses.matrices import ranks_from
from perfclinic.readers.traces.analyses.useful_time import has_openmp, outside_regions, placeholder_time

KIND_TITLES: dict[Kind, str] = {
    "computation": "Computation",
    "mpi": "MPI",
    "openmp": "OpenMP",
    "threads": "Thread library",
    "io": "I/O",
    "accelerator": "GPU runtime",
    "overhead": "Tracer",
}
IDLE_WORKERS = (
    "The tracer does not show when OpenMP workers idle. Their time outside parallel regions counts as in no "
    "region, and the timeline has only the main threads."
)


@dataclass(frozen=True)
class RankTime:
    """Seconds summed over a rank's threads; for a block of ranks, the mean of those."""

    first: int
    label: str
    seconds: dict[Kind, float]
    outside: float


@dataclass(frozen=True)
class Breakdown:
    """A kind of which the trace has no call is left out, not 0: it may not have been watched."""

    seconds: dict[Kind, float]  # Summed over all threads.
    shares: dict[Kind, float]  # Of `total`.
    outside: float  # Between a thread's first and last event, but in no region: idle, or not traced.
    total: float
    block: int
    ranks: tuple[RankTime, ...]
    slice_length: float
    timeline: dict[Kind, tuple[float, ...]]  # For each slice of the run, the share of all threads.
    notes: tuple[str, ...] = ()


def breakdown(summary: Summary, rows: int | None = None) -> Breakdown:
    """Neighbouring ranks are merged into at most `rows` blocks. GPU streams are left out."""
    threads = [location for location in summary.locations if not location.accelerator]
    recorded = threads
    if has_openmp(summary):
        threads = [_without_idling(summary, thread) for thread in recorded]
    timed = [thread for thread, original in zip(threads, recorded, strict=True) if thread is original]
    called = {summary.regions[region].kind for thread in threads for region in thread.profile.regions}
    kinds = [kind for kind in KINDS if kind in called]
    ticks, outside = _ticks(threads)
    total = ticks.total() + outside
    block = max(1, math.ceil(summary.ranks / rows)) if rows else 1
    blocks: dict[int, list[Location]] = {}
    for thread in threads:
        blocks.setdefault(thread.rank // block * block, []).append(thread)
    return Breakdown(
        seconds={kind: summary.seconds(ticks[kind]) for kind in kinds},
        shares={kind: ticks[kind] / max(total, 1) for kind in kinds},
        outside=summary.seconds(outside),
        total=summary.seconds(total),
        block=block,
        ranks=tuple(_rank_time(summary, first, block, inside, kinds) for first, inside in blocks.items()),
        slice_length=summary.seconds(summary.duration / SLICES),
        timeline={kind: _timeline(summary, timed, kind) for kind in kinds},
        notes=(IDLE_WORKERS,) if len(timed) < len(threads) else (),
    )


def _without_idling(summary: Summary, thread: Location) -> Location:
    """EZTrace shows an idle OpenMP worker as working. For how long is known, but not when."""
    if not (thread.thread and (idle := placeholder_time(summary, thread))):
        return thread
    return replace(thread, time={**thread.time, "computation": thread.time["computation"] - idle}, slices={})


def _ticks(threads: Sequence[Location]) -> tuple[Counter[Kind], int]:
    ticks = Counter[Kind]()
    for thread in threads:
        ticks.update(thread.time)
    return ticks, sum(map(outside_regions, threads))


def _rank_time(
    summary: Summary, first: int, block: int, threads: list[Location], kinds: list[Kind]
) -> RankTime:
    ticks, outside = _ticks(threads)
    count = len({thread.rank for thread in threads})
    seconds = {kind: summary.seconds(ticks[kind] / count) for kind in kinds}
    return RankTime(first, ranks_from(first, block, summary.ranks), seconds, summary.seconds(outside / count))


def _timeline(summary: Summary, threads: Sequence[Location], kind: Kind) -> tuple[float, ...]:
    available = max(summary.duration, 1) / SLICES * max(len(threads), 1)
    slices = [thread.slices[kind] for thread in threads if kind in thread.slices] or [(0,) * SLICES]
    # A slice is a whole number of ticks, so it can be one longer than the mean.
    return tuple(min(1.0, sum(ticks) / available) for ticks in zip(*slices, strict=True))
