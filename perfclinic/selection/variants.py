"""Tells repeats from different problems or builds, by whether their times differ steadily."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from statistics import median

from perfclinic.model.facts import Run
from perfclinic.selection.pool import Pool

STEADY = 1.2  # Slower by this factor on at least half of the shared counts.
LONE = 2  # The factor that one shared count needs, where the words differ too.
MOST_COMPARED, MOST_NUMBERS = 30, 12
NUMBER = re.compile(r"\d+")
REPEAT = re.compile(r"(?<![a-z])(?:rep(?:eat|etition)?|trial|try|attempt)[-_]?\d+|\brun[-_]?\d+(?=/)", re.I)

Times = dict[tuple[float | None, ...], float]  # The median for each configuration.
Variants = dict[str, list[Run]]


def variants(pool: Pool, runs: Sequence[Run]) -> Variants:
    """By name, the likeliest benchmark first. A single entry where the runs pass for repeats."""
    timed = [run for run in runs if _is_timed(pool, run)]
    if len(set(map(_configuration, timed))) < len(timed):
        for names, is_wording in _namings(runs):
            parts: Variants = defaultdict(list)
            for name, run in zip(names, runs, strict=True):
                parts[name].append(run)
            if len(parts) > 1 and len(found := _told_apart(pool, parts, is_wording)) > 1:
                nested = {
                    ", ".join(filter(None, [name, inner])): members
                    for name, part in found.items()
                    for inner, members in variants(pool, part).items()
                }
                return _ranked(pool, nested)
    return {"": list(runs)}


def _namings(runs: Sequence[Run]) -> Iterator[tuple[list[str], bool]]:
    """Each way to name the runs, and whether it goes by words rather than by a number."""
    texts: tuple[Callable[[Run], str], ...] = (
        lambda run: REPEAT.sub("…", run.source.name),
        lambda run: run.command[:300],
        lambda run: run.label.partition(" (")[2].removesuffix(")") if run.format == "sacct" else "",
    )
    for text in texts:
        written = [text(run) for run in runs]
        yield [NUMBER.sub("…", each) for each in written], True
        for kept in range(min(MOST_NUMBERS, max(len(NUMBER.findall(each)) for each in written))):
            yield [_with_one_number(each, kept) for each in written], False
    yield list(_positions(runs)), False


def _with_one_number(text: str, kept: int) -> str:
    pieces = re.split(r"(\d+)", text)
    return "".join("…" if index % 2 and index // 2 != kept else piece for index, piece in enumerate(pieces))


def _positions(runs: Sequence[Run]) -> Iterator[str]:
    """A shell's `time` names no command, so a build and the benchmark differ only by their place."""
    seen: dict[object, int] = defaultdict(int)
    for run in runs:
        seen[key := (run.source.sha256, _configuration(run))] += 1
        yield f"timing {seen[key]} of each count" if run.format == "gnu-time" and not run.command else ""


def _told_apart(pool: Pool, parts: Variants, is_wording: bool) -> Variants:
    parts = _ranked(pool, parts)
    times = {name: _times(pool, runs) for name, runs in parts.items()}
    lone = LONE if is_wording else None
    if not any(_differ(a, b, lone) for a, b in combinations(list(times.values())[:MOST_COMPARED], 2)):
        return {}
    alike: dict[str, list[str]] = defaultdict(list)
    for name in parts:
        same = (first for first in alike if not _differ(times[first], times[name], STEADY))
        alike[next(same, name)].append(name)
    return {
        (first or "the others") + " and those like it" * (len(names) > 1): [
            run for name in names for run in parts[name]
        ]
        for first, names in alike.items()
    }


def _differ(one: Times, other: Times, lone: float | None) -> bool:
    ratios = [one[key] / other[key] for key in one.keys() & other.keys()]
    if len(ratios) < 2:
        return bool(ratios and lone and max(ratios[0], 1 / ratios[0]) > lone)
    same_way = max(sum(ratio > STEADY for ratio in ratios), sum(ratio < 1 / STEADY for ratio in ratios))
    return same_way >= max(2, len(ratios) / 2)


def _ranked(pool: Pool, parts: Variants) -> Variants:
    def merit(name: str) -> tuple[int, int, float]:
        times = _times(pool, parts[name])
        return len(times), len(parts[name]), sum(times.values())

    return {name: parts[name] for name in sorted(parts, key=merit, reverse=True)}


def _times(pool: Pool, runs: Sequence[Run]) -> Times:
    repeats = defaultdict(list)
    for run in runs:
        if _is_timed(pool, run) and (time := pool.of(run, "elapsed")):
            repeats[_configuration(run)].append(time.value)
    return {key: median(times) for key, times in repeats.items()}


def _is_timed(pool: Pool, run: Run) -> bool:
    return bool((run.cores or run.nodes) and not run.failure and pool.of(run, "elapsed"))


def _configuration(run: Run) -> tuple[float | None, ...]:
    return run.nodes or 1, run.cores, run.threads or 1, run.size
