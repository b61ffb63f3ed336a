"""Sorts scaling runs into series: a table, a listing, or the single timings in a folder."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from statistics import median
from typing import TypeVar

from perfclinic.model.facts import Run, short_id
from perfclinic.model.formatting import counted
from perfclinic.model.result import Choice, Option
from perfclinic.selection.names import PIECE
from perfclinic.selection.pool import Pool
from perfclinic.selection.variants import variants

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
ALL = Option("all", "All of them: they are one benchmark")
TOO_EFFICIENT = 10  # A timing that beats its baseline by more has almost surely ended early.


@dataclass(frozen=True)
class Group:
    """The runs of one series, the failed ones too."""

    id: str
    name: str
    runs: tuple[Run, ...]
    choices: tuple[Choice, ...] = ()

    @property
    def is_raw(self) -> bool:
        """Straight from a tool, so that nobody has vouched for what belongs together."""
        return all(run.format != "table" for run in self.runs)

    def part(self, name: str, runs: Iterable[Run]) -> "Group":
        return Group(short_id(self.id, name), f"{self.name}, {name}", tuple(runs), self.choices)


def grouped(runs: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return dict(groups)


def cores_of(run: Run) -> int:
    """0 where the run does not say."""
    return run.cores or ((run.ranks or 1) * (run.threads or 1) if run.ranks or run.threads else 0)


def spans_nodes(group: Group) -> bool:
    return len({run.nodes for run in group.runs if run.nodes}) > 1


def all_series(pool: Pool) -> list[Group]:
    scaling = (run for run in pool.runs.values() if run.purpose == "scaling")
    groups, single = [], []
    for checksum, runs in grouped(scaling, lambda run: run.source.sha256).items():
        if runs[0].format == "table" or len(_counts(runs)) > 1:
            groups.append(Group(short_id(checksum), runs[0].source.name, tuple(runs)))
        else:
            single += runs
    series = (_one_family(pool, group) for group in (*groups, *_sets(single)))
    return [_without_early_ends(pool, _one_variant(pool, g)) if g.is_raw else g for g in series]


def _counts(runs: Iterable[Run]) -> set[tuple[int, int]]:
    return {(run.nodes or 1, cores_of(run)) for run in runs if run.nodes or cores_of(run)}


def _sets(runs: list[Run]) -> Iterator[Group]:
    """Folders that differ only in numbers, as run1/ and run2/ do, hold one set."""
    for key, members in grouped(runs, lambda run: PIECE.sub("", _folder(run)).strip("/")).items():
        names, folders = ({part(run) for run in members} for part in (lambda run: run.source.name, _folder))
        within = (
            f" in {folders.pop()}" if len(folders) == 1 and "" not in folders else f" in {key}…" * bool(key)
        )
        name = f"{len(names)} timing files{within}" if len(names) > 1 else names.pop()
        yield Group(short_id("set", key), name, tuple(members))


def _folder(run: Run) -> str:
    # Kits continue one series, whichever archive or folder each came back in.
    return re.sub(r"^\.$|^.*/(?=kit-\d+/results/)", "", str(PurePosixPath(run.source.name).parent))


def _one_family(pool: Pool, group: Group) -> Group:
    """A listing holds unrelated jobs too, and a log times the build as well as the benchmark."""
    families = grouped((run for run in group.runs if not run.failure and run.family), lambda run: run.family)
    if len(families) < 2 or _is_counted_scan(families):
        return group
    ranked = sorted(
        families, key=lambda name: (len(_counts(families[name])), len(families[name])), reverse=True
    )
    options = [
        Option(short_id(name), f"{name} ({counted(len(families[name]), 'run')})") for name in ranked[:30]
    ]
    options.append(ALL)
    why = "They differ in name or command, and these were run on the most counts."
    choice = pool.choose(f"runs.{group.id}", f"Runs used from {group.name}", options, why)
    kept = [run for run in group.runs if not run.family or choice.chosen in (ALL.id, short_id(run.family))]
    return replace(group, runs=tuple(kept), choices=(choice,))


def _is_counted_scan(families: dict[str, list[Run]]) -> bool:
    """Commands that differ only in a number, and to each of which the assessor gave a count of its own."""
    runs = [run for members in families.values() for run in members]
    given = all(run.format == "hyperfine" and run.remark for run in runs)
    numbers = zip(*(re.findall(r"\d+", members[0].command) for members in families.values()), strict=False)
    alike = len({re.sub(r"\d+", "", name) for name in families}) == 1
    return (
        given and alike and len(_counts(runs)) == len(families) and sum(len(set(n)) > 1 for n in numbers) == 1
    )


def _one_variant(pool: Pool, group: Group) -> Group:
    if len(found := variants(pool, group.runs)) < 2:
        return group
    named = {short_id(name): (name, runs) for name, runs in list(found.items())[:30]}
    options = [Option(key, f"{name} ({counted(len(runs), 'run')})") for key, (name, runs) in named.items()]
    why = "Their times differ too steadily for repeats; these have the most counts and runs, or took longest."
    choice = pool.choose(
        f"variant.{group.id}", f"Problem or build used from {group.name}", [*options, ALL], why
    )
    kept = group.runs if choice.chosen == ALL.id else tuple(named[choice.chosen][1])
    return replace(group, runs=kept, choices=(*group.choices, choice))


def _without_early_ends(pool: Pool, group: Group) -> Group:
    """A shell's `time` prints no exit status, and not every crash leaves a message that is known."""
    count: Callable[[Run], int] = (lambda run: run.nodes or 0) if spans_nodes(group) else cores_of
    times = {run.id: time.value for run in group.runs if (time := pool.of(run, "elapsed"))}
    timed = (run for run in group.runs if run.id in times and count(run) and not run.failure)
    failures = {}
    for runs in grouped(timed, lambda run: run.size).values():
        fewest = min(runs, key=lambda run: (count(run), -cores_of(run)))
        base = [run for run in runs if (run.nodes, run.cores) == (fewest.nodes, fewest.cores)]
        total = count(fewest) * median(times[run.id] for run in base)
        for run in runs:
            if (efficiency := total / (count(run) * times[run.id])) > TOO_EFFICIENT:
                failures[run.id] = f"an efficiency of {efficiency:,.0f} suggests that it ended early"
    runs_now = (replace(run, failure=failures[run.id]) if run.id in failures else run for run in group.runs)
    return replace(group, runs=tuple(runs_now))


def split_by_layout(group: Group, same: Callable[[Run], Hashable]) -> list[Group]:
    """One series, unless one configuration was run with different ranks × threads."""
    layouts = grouped((run for run in group.runs if run.ranks or run.threads), same).values()
    if all(len({(run.ranks or 1, run.threads or 1) for run in runs}) == 1 for runs in layouts):
        return [group]
    by_threads = _layouts(group, lambda r: r.threads or 1, lambda r: r.ranks or 1, "thread", "rank")
    by_ranks = _layouts(group, lambda r: r.ranks or 1, lambda r: r.threads or 1, "rank", "thread")
    return by_threads if spans_nodes(group) else min(by_threads, by_ranks, key=len)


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
