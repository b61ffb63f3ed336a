"""A series: the runs of one workload that are drawn as one curve, and its configurations."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from perfclinic.model.facts import Fact, Run, short_id
from perfclinic.model.formatting import counted, number
from perfclinic.selection.pool import Pool, grouped

Count = Callable[[Run], int]
COUNTS: dict[str, Count] = {"core": lambda run: run.workers, "node": lambda run: run.nodes or 0}


@dataclass(frozen=True, eq=False)
class Group:
    """The runs of one series, the failed ones too."""

    id: str
    name: str
    runs: tuple[Run, ...]
    named: str = ""  # "weak" or "strong", where a name says so.
    varying: tuple[str, ...] = ()  # Where its input changes with the count.
    arguments: tuple[str, ...] = ()  # Of its commands, without the counts.
    rising: tuple[str, ...] = ()  # Where a number follows the count that may or may not set the work.

    def part(self, name: str, runs: Iterable[Run]) -> "Group":
        return replace(self, id=short_id(self.id, name), name=f"{self.name}, {name}", runs=tuple(runs))

    @cached_property
    def may_be_unrelated(self) -> bool:
        return any(run.anonymous and not run.failure for run in self.runs)

    @cached_property
    def counts(self) -> dict[str, set[int]]:
        """By unit."""
        return {unit: {of(run) for run in self.runs if not run.failure} - {0} for unit, of in COUNTS.items()}


@dataclass(frozen=True)
class Configuration:
    """Repeats of one count and size, which enter a series by their median."""

    count: Fact
    time: Fact  # The median.
    repeats: tuple[Fact, ...]
    runs: tuple[Run, ...]
    label: str

    @property
    def p(self) -> int:
        return round(self.count.value)

    @property
    def size(self) -> float | None:
        return self.runs[0].size

    @property
    def layout(self) -> str:
        return self.runs[0].ranks_by_threads


def configurations(pool: Pool, runs: Sequence[Run], unit: str) -> list[Configuration]:
    """By count, then size. `unit` is "core" or "node"."""
    count_of = COUNTS[unit]
    timed = [run for run in runs if not run.failure and count_of(run) and pool.of(run, "elapsed")]
    found = []
    for (count, size), repeats in sorted(grouped(timed, lambda run: (count_of(run), run.size or 0)).items()):
        label = counted(count, unit) + (f" at size {number(size, 8)}" if size and unit == "node" else "")
        times = [time for run in repeats if (time := pool.of(run, "elapsed"))]
        stated = pool.of(repeats[0], f"{unit}s")
        if not stated and (cores := pool.of(repeats[0], "cores")):
            stated = pool.derive("nodes", count, "cores ÷ those of a node, rounded up", [cores])
        stated = stated or Fact(f"{unit}s", count, repeats[0].source)
        found.append(Configuration(stated, pool.median(times, label), tuple(times), tuple(repeats), label))
    return found


def spans_nodes(runs: Iterable[Run]) -> bool:
    return len({run.nodes for run in runs if run.nodes}) > 1


def with_continuations(groups: Iterable[Group], unit: str) -> list[Group]:
    """A workload's sweep may go on in a second file. Taken apart, that would hide the loss so far."""
    joined: list[tuple[Group, set[int]]] = []
    for group in sorted(groups, key=lambda group: min(group.counts[unit], default=0)):
        counts = group.counts[unit]
        earlier = [pair for pair in joined if counts and pair[1] and max(pair[1]) < min(counts)]
        if len(earlier) == 1:
            joined.remove(earlier[0])
            first = earlier[0][0]
            group = Group(
                short_id(first.id, group.id),
                f"{first.name} and {group.name}",
                first.runs + group.runs,
                first.named or group.named,
                first.varying + group.varying,
                tuple(dict.fromkeys(first.arguments + group.arguments)),
                first.rising + group.rising,
            )
            counts = counts | earlier[0][1]
        joined.append((group, counts))
    return [group for group, _ in joined]


def split_by_layout(group: Group, same: Callable[[Run], Hashable]) -> list[Group]:
    """One series, unless one configuration was run with different ranks × threads."""
    layouts = grouped((run for run in group.runs if run.ranks or run.threads), same).values()
    if all(len({(run.ranks or 1, run.threads or 1) for run in runs}) == 1 for runs in layouts):
        return [group]
    by_threads = _layouts(group, lambda r: r.threads or 1, lambda r: r.ranks or 1, "thread", "rank")
    by_ranks = _layouts(group, lambda r: r.ranks or 1, lambda r: r.threads or 1, "rank", "thread")
    return by_threads if spans_nodes(group.runs) else min(by_threads, by_ranks, key=len)


def _layouts(
    group: Group, fixed: Callable[[Run], int], growing: Callable[[Run], int], noun: str, other: str
) -> list[Group]:
    """A series for each value of `fixed`; runs that never grow beyond one form a series of their own."""
    grown = {n: runs for n, runs in sorted(grouped(group.runs, fixed).items()) if max(map(growing, runs)) > 1}
    suffix = {"thread": " per rank", "rank": ""}
    parts = [group.part(counted(n, noun) + suffix[noun], runs) for n, runs in grown.items()]
    if any(fixed(run) not in grown for run in group.runs):
        ones = (run for run in group.runs if growing(run) == 1)
        parts.append(group.part(counted(1, other) + suffix[other], ones))
    return parts
