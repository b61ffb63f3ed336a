"""Sorts runs into sets that are surely of one workload: by file or folder, then by what they state."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from statistics import median

from perfclinic.model.facts import Run, short_id
from perfclinic.selection.identity import ANY, INPUT, NUMBER, Identity, Key, stated_by, wording
from perfclinic.selection.names import PIECE, scaling_named
from perfclinic.selection.pool import Pool, grouped
from perfclinic.selection.series import spans_nodes
from perfclinic.selection.variants import Times, median_times, variants

TOO_EFFICIENT = 10  # A timing that beats its baseline by more has almost surely ended early.
TELLING_DIGITS = 5
DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d")
# What stands before a number that only tells a program its count: such an option, or no option at all.
COUNT_OPTION = re.compile(
    r"(?:^|^[^-]*\s|-\w{0,2}[tpjnc][ =]?|(?:thread|proc|core|cpu|work|job|omp|mpi)\S*\s?)$"
)
NAMED: Key = ("setting", "named as")
CLUSTER: Key = ("machine", "cluster")


@dataclass(frozen=True)
class Place:
    """A table, a listing or a profile; or the single timings of a folder."""

    id: str
    key: str
    folder: str | None = None  # Of single timings, as it is shown.


@dataclass(frozen=True, eq=False)
class RunSet:
    place: Place
    runs: tuple[Run, ...]
    identity: Identity
    apart: str = ""  # What tells it from the other sets of its place.
    varying: tuple[Key, ...] = ()  # Inputs that change with the count, as a growing problem's do.
    rising: tuple[Key, ...] = ()  # Numbers that follow the count, and may or may not set the work.
    times: Times = field(default_factory=dict)  # Empty for anything but counted timings.

    @property
    def key(self) -> str:
        """Its name in a decision, which stays as runs are added."""
        return f"{self.place.key}: {self.apart}" if self.apart else self.place.key

    @property
    def where(self) -> str:
        return files_of(self.place, self.runs)

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(map(folder_of, self.runs))


def run_sets(pool: Pool, runs: Sequence[Run], lone_files: Collection[str]) -> list[RunSet]:
    sets = []
    for place, members in _places(_without_second_logs(pool, runs), lone_files):
        parts = [part for stated in _by_statement(place, members) for part in _by_times(pool, stated)]
        keys = {key for part in parts for key in part.identity}
        telling = [key for key in sorted(keys) if len({part.identity.get(key) for part in parts}) > 1]
        for part in parts:
            words = [
                f"{'' if k[1] == 'command' else k[1]} {part.identity.get(k)}"
                for k in telling
                if k in part.identity
            ]
            apart = ", ".join(filter(None, [*map(str.strip, words), part.apart]))
            kept = _without_early_ends(pool, part.runs)
            sets.append(replace(part, runs=kept, apart=apart, times=median_times(pool, kept)))
    return sets


def files_of(place: Place, runs: Sequence[Run]) -> str:
    names = {run.source.name for run in runs}
    if place.folder is None or len(names) == 1:
        return min(names)
    noun = "logs" if all(run.self_timed for run in runs) else "timing files"
    return f"{len(names)} {noun}" + (f" in {place.folder}" if place.folder else "")


def folder_of(run: Run) -> str:
    # Kits continue one series, whichever archive or folder each came back in.
    folder = run.source.name.rpartition("/")[0]
    return re.sub(r"^.*/(?=kit-\d+/results/)", "", folder) if "/kit-" in folder else folder


def _places(runs: Sequence[Run], lone_files: Collection[str]) -> Iterator[tuple[Place, list[Run]]]:
    single = []
    for (checksum, timed), members in grouped(
        runs, lambda r: (r.source.sha256, r.purpose == "scaling")
    ).items():
        name = members[0].source.name
        if timed and len(_counts(members)) < 2 and name not in lone_files:
            single += members
        else:
            yield Place(short_id(checksum) if timed else short_id("tools", checksum), name), members
    # Folders that differ only in numbers, as run1/ and run2/ do, hold one set.
    for (key, are_logs), members in grouped(
        single, lambda run: (PIECE.sub("", folder_of(run)).strip("/"), run.self_timed)
    ).items():
        folders = set(map(folder_of, members))
        pattern = NUMBER.sub("*", min(folders)) if len(folders) > 1 else min(folders)
        if are_logs:  # Timings beside them are of the same runs by another clock, and so no repeats.
            yield Place(short_id("logs", key), f"logs in {pattern or '.'}/", pattern), members
        else:
            yield Place(short_id("set", key), f"{pattern or '.'}/", pattern), members


def _without_second_logs(pool: Pool, runs: Sequence[Run]) -> list[Run]:
    """A program prints on the screen what it writes to its log. Repeats never agree to so many digits."""
    kept: dict[object, Run] = {}
    for run in runs:
        time = pool.value(run, "elapsed")
        is_telling = run.self_timed and len(f"{time:.10g}".replace(".", "").strip("0")) >= TELLING_DIGITS
        key = (run.format, run.workers, time) if is_telling else run.id
        if key not in kept or len(run.traits) > len(kept[key].traits):
            kept[key] = run
    return list(kept.values())


def _by_statement(place: Place, runs: list[Run]) -> Iterator[RunSet]:
    stated = {run.id: stated_by(run) for run in runs}
    for run in runs:
        if run.purpose == "scaling" and (kind := scaling_named(run)):
            stated[run.id][NAMED] = kind
    keys = sorted({key for each in stated.values() for key in each}, key=_precedence)
    waiting = [RunSet(place, tuple(runs), {})]
    for key in keys:
        waiting = [part for each in waiting for part in _split(each, key, stated)]
    yield from waiting


def _precedence(key: Key) -> tuple[int, str]:
    return ["program", "job", "build", "input", "machine", "setting"].index(key[0]), key[1]


def _split(whole: RunSet, key: Key, stated: dict[str, dict[Key, str]]) -> Iterator[RunSet]:
    """By one key. Runs that do not state it join the others where those all agree."""
    values = {run.id: stated[run.id].get(key, "") for run in whole.runs}
    worded = {value: wording(key, value) for value in set(values.values())}
    parts = grouped(whole.runs, lambda run: worded[values[run.id]])
    # Whoever tries a failed job again often renames it.
    named = [
        value
        for value, runs in parts.items()
        if value and (key[0] != "job" or not all(r.failure for r in runs))
    ]
    if len(named) == 1:
        parts = {named[0]: list(whole.runs)}
    elif key[0] not in ("program", "job") and key != NAMED and not _are_cases(key, parts):
        # A case may be named after its count, as omp4 is.
        names = {value.replace(str(runs[0].workers), "") for value, runs in parts.items()}
        if key[0] == "input" and _follows_the_count(parts) and (len(names) > 1 or names == {""}):
            whole = replace(whole, varying=(*whole.varying, key))
        elif (
            key[0] == "setting" and _follows_the_count(parts) and all(value[:1].isdigit() for value in parts)
        ):
            whole = replace(whole, rising=(*whole.rising, key))
        yield whole
        return
    for value, runs in parts.items():
        part = replace(
            whole, runs=tuple(runs), identity={**whole.identity, key: value} if value else whole.identity
        )
        if key == INPUT and ANY in value:
            yield from _by_numbers(part, {run.id: NUMBER.findall(values[run.id]) for run in runs})
        else:
            yield part


def _are_cases(key: Key, parts: dict[str, list[Run]]) -> bool:
    """Rather than labels of single runs, or the numbers or dates of repeats."""
    timed = [counts for runs in parts.values() if (counts := _counts(runs))]
    # What a program says of its build, machine or problem is never a label, though a problem may grow.
    is_own = any(run.self_timed for runs in parts.values() for run in runs) and (
        key[0] in ("build", "machine") or (key[0] == "input" and not _follows_the_count(parts))
    )
    if len(set().union(*timed)) < 2 or is_own or key == CLUSTER:
        return True
    if max(map(len, timed)) < 2:
        return False
    if key[0] != "setting":
        return True
    numbering = set(parts) in ({str(n + first) for n in range(len(parts))} for first in (0, 1))
    is_index = (numbering and set(parts) != {"0", "1"}) or all(map(DATE.match, parts))
    return not (is_index or _follows_the_count(parts))  # A queue or a binding may change along a sweep.


def _counts(runs: Iterable[Run]) -> set[tuple[int, int]]:
    return {(run.nodes or 1, run.workers) for run in runs if run.nodes or run.workers}


def _follows_the_count(parts: dict[str, list[Run]]) -> bool:
    """No count was run with two values."""
    counts = list(map(_counts, parts.values()))
    return sum(map(len, counts)) == len(set().union(*counts))


def _by_numbers(whole: RunSet, numbers: dict[str, list[str]]) -> Iterator[RunSet]:
    """Settles each number in the arguments: a part of the input, a count, or the name of a single run."""
    words = whole.identity[INPUT].split(ANY)
    waiting = [(whole, words[0])]
    for index, word in enumerate(words[1:]):
        own = {run_id: found[index] for run_id, found in numbers.items() if found}
        waiting = [
            (part, text + number + word)
            for each, text in waiting
            for part, number in _by_number(each, own, text, word)
        ]
    for part, text in waiting:
        yield replace(part, identity={**part.identity, INPUT: text})


def _by_number(whole: RunSet, numbers: dict[str, str], before: str, after: str) -> list[tuple[RunSet, str]]:
    values = grouped((run for run in whole.runs if run.id in numbers), lambda run: numbers[run.id])
    pairs = [(float(value[:30]), run) for value, runs in values.items() for run in runs]
    is_count = all(n in (run.workers, run.ranks, run.threads, run.nodes, run.size) for n, run in pairs)
    if len(values) == 1 and not is_count:
        return [(whole, min(values))]
    follows = len(values) > 1 and _follows_the_count(values)
    if is_count or (follows and all(n <= run.workers for n, run in pairs)):
        # It may divide the work among the cores, or multiply it.
        is_suspect = follows and not COUNT_OPTION.search(before) and not any(run.size for _, run in pairs)
        return [(replace(whole, rising=(INPUT,)) if is_suspect else whole, ANY)]
    if _are_cases(INPUT, values):
        return [(replace(whole, runs=tuple(runs)), value) for value, runs in values.items()]
    if follows and ("/" in after.partition(" ")[0] or all(len(v) > 5 and v[-2:] != "00" for v in values)):
        return [(replace(whole, rising=(INPUT,)), ANY)]  # Most likely a job's folder or id.
    return [(replace(whole, varying=(INPUT,)) if follows else whole, ANY)]


def _by_times(pool: Pool, whole: RunSet) -> list[RunSet]:
    if whole.runs[0].purpose != "scaling":
        return [whole]
    return [replace(whole, runs=tuple(runs), apart=name) for name, runs in variants(pool, whole.runs).items()]


def _without_early_ends(pool: Pool, runs: tuple[Run, ...]) -> tuple[Run, ...]:
    """A shell's `time` prints no exit status, and not every crash leaves a message that is known."""
    by_nodes = spans_nodes(runs)
    timed = defaultdict(list)
    for run in runs:
        count, time = (run.nodes or 0) if by_nodes else run.workers, pool.of(run, "elapsed")
        if count and time and run.purpose == "scaling" and not (run.failure or run.tabulated):
            timed[run.size].append((count, -run.workers, time.value, run.id))
    failures = {}
    for entries in timed.values():
        fewest = min(entries)[:2]
        total = fewest[0] * median(entry[2] for entry in entries if entry[:2] == fewest)
        for count, _, seconds, run_id in entries:
            if (efficiency := total / (count * seconds)) > TOO_EFFICIENT:
                failures[run_id] = f"an efficiency of {efficiency:,.0f} suggests that it ended early"
    return tuple(replace(run, failure=failures[run.id]) if run.id in failures else run for run in runs)


def homes_of(sets: Sequence[RunSet]) -> dict[str, list[RunSet]]:
    """The sweeps by folder, leaving out folders that hold all the evidence, or other sweeps further down."""
    sweeps = [each for each in sets if len(each.times) > 1]
    shared = {os.path.commonpath([f"/{folder}" for each in sets for folder in each.folders] or ["/"])[1:]}
    shared |= {str(up) for each in sweeps for folder in each.folders for up in PurePosixPath(folder).parents}
    homes = defaultdict(list)
    for each in sweeps:
        for folder in each.folders - shared - {""}:
            homes[folder].append(each)
    return dict(homes)
