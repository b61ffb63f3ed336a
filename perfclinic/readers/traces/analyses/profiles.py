"""The flat profile."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from perfclinic.model.trace import Kind, Location, Summary


@dataclass(frozen=True)
class Spread:
    """Of exclusive seconds, over `count` ranks or threads."""

    count: int
    least: float
    mean: float
    most: float
    rank: int  # Where the most was spent.
    thread: int | None = None


@dataclass(frozen=True)
class Function:
    """Calls and seconds are summed over every thread and GPU stream."""

    name: str
    kind: Kind
    calls: int
    inclusive: float
    exclusive: float
    share: float  # Of all functions' exclusive time.
    mean_call: float
    shortest_call: float
    ranks: Spread  # Over every rank: one that never called it counts as 0.
    threads: Spread  # Over the threads that called it.
    placeholder: bool  # Stands for all untraced code.


Rows = list[tuple[Location, int]]  # Each location that entered one region, and the row of its profile.


def profile(summary: Summary, most: int | None = None) -> tuple[Function, ...]:
    """By exclusive time, largest first."""
    rows, exclusive = rows_by_region(summary), exclusive_ticks(summary)
    total = exclusive.total()
    ranked = sorted(exclusive, key=lambda region: (-exclusive[region], summary.regions[region].name))
    return tuple(_function(summary, region, rows[region], total) for region in ranked[:most])


def rows_by_region(summary: Summary) -> dict[int, Rows]:
    rows = defaultdict[int, Rows](list)
    for location in summary.locations:
        for row, region in enumerate(location.profile.regions):
            rows[region].append((location, row))
    return rows


def exclusive_ticks(summary: Summary) -> Counter[int]:
    ticks = Counter[int]()
    for location in summary.locations:
        for region, exclusive in zip(location.profile.regions, location.profile.exclusive, strict=True):
            ticks[region] += exclusive
    return ticks


def _function(summary: Summary, region: int, rows: Rows, total: int) -> Function:
    by_thread = {(where.rank, where.thread): where.profile.exclusive[row] for where, row in rows}
    by_rank = Counter[tuple[int, int | None]]()
    for (rank, _), ticks in by_thread.items():
        by_rank[rank, None] += ticks
    calls = sum(where.profile.calls[row] for where, row in rows)
    return Function(
        name=summary.regions[region].name,
        kind=summary.regions[region].kind,
        calls=calls,
        inclusive=summary.seconds(sum(where.profile.inclusive[row] for where, row in rows)),
        exclusive=summary.seconds(by_rank.total()),
        share=by_rank.total() / max(total, 1),
        mean_call=summary.seconds(sum(where.profile.summed[row] for where, row in rows) / max(calls, 1)),
        shortest_call=summary.seconds(min(where.profile.least[row] for where, row in rows)),
        ranks=_spread(summary, by_rank, max(summary.ranks, len(by_rank))),
        threads=_spread(summary, dict(by_thread.items()), len(by_thread)),
        placeholder=summary.regions[region].placeholder,
    )


def _spread(summary: Summary, ticks: Mapping[tuple[int, int | None], int], count: int) -> Spread:
    place = max(ticks, key=ticks.__getitem__)
    least = min(ticks.values()) if len(ticks) == count else 0
    mean = sum(ticks.values()) / count
    return Spread(count, summary.seconds(least), summary.seconds(mean), summary.seconds(ticks[place]), *place)
