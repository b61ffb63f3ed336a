"""Tells repeats from different problems or builds where nothing states it: their times differ steadily."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from statistics import median
from typing import NamedTuple

from perfclinic.model.facts import Run
from perfclinic.selection.identity import NUMBER
from perfclinic.selection.pool import Pool, grouped

STEADY = 1.2  # Slower by this factor on at least half of the shared counts.
LONE = 2  # The factor that one shared count needs, where the words differ too.
MOST_COMPARED, MOST_NUMBERS = 30, 12
REPEAT = re.compile(r"(?<![a-z])(?:rep(?:eat|etition)?|trial|try|attempt)[-_]?\d+|\brun[-_]?\d+(?=/)", re.I)


class Setting(NamedTuple):
    nodes: int
    workers: int
    threads: int
    size: float | None


Times = dict[Setting, float]  # The median for each.
Variants = dict[str, list[Run]]


def setting_of(run: Run) -> Setting:
    return Setting(run.nodes or 1, run.workers, run.threads or 1, run.size)


def median_times(pool: Pool, runs: Sequence[Run]) -> Times:
    repeats = defaultdict(list)
    for run in runs:
        if _is_timed(run) and (time := pool.of(run, "elapsed")):
            repeats[setting_of(run)].append(time.value)
    return {key: median(times) for key, times in repeats.items()}


def variants(pool: Pool, runs: Sequence[Run]) -> Variants:
    """By name. A single entry where the runs pass for repeats."""
    timed = list(filter(_is_timed, runs))
    if len(set(map(setting_of, timed))) < len(timed):
        for names, is_wording in _namings(runs):
            parts: Variants = defaultdict(list)
            for name, run in zip(names, runs, strict=True):
                parts[name].append(run)
            if len(parts) > 1 and len(found := _told_apart(pool, parts, is_wording)) > 1:
                return {
                    ", ".join(filter(None, [name, inner])): members
                    for name, part in found.items()
                    for inner, members in variants(pool, part).items()
                }
    return {"": list(runs)}


def _namings(runs: Sequence[Run]) -> Iterator[tuple[list[str], bool]]:
    """Each way to name the runs, and whether it goes by words rather than by a number."""
    texts: tuple[Callable[[Run], str], ...] = (
        lambda run: REPEAT.sub("…", run.source.name),
        lambda run: run.command[:300],
        lambda run: ", ".join(f"{t.name} {t.value}" for t in run.traits if t.part != "machine")[:300],
    )
    for text in texts:
        written = [text(run) for run in runs]
        if len(distinct := set(written)) < 2:
            continue
        yield [NUMBER.sub("…", each) for each in written], True
        for kept in range(min(MOST_NUMBERS, max(len(NUMBER.findall(each)) for each in distinct))):
            names = {each: _with_one_number(each, kept) for each in distinct}
            yield [names[each] for each in written], False
    yield list(_positions(runs)), False


def _with_one_number(text: str, kept: int) -> str:
    pieces = re.split(r"(\d+)", text)
    return "".join("…" if index % 2 and index // 2 != kept else piece for index, piece in enumerate(pieces))


def _positions(runs: Sequence[Run]) -> Iterator[str]:
    """A shell's `time` names no command, so a build and the benchmark differ only by their place."""
    seen: dict[object, int] = defaultdict(int)
    for run in runs:
        seen[key := (run.source.sha256, setting_of(run))] += 1
        is_nameless = not (run.command or run.label or run.tabulated)
        yield f"timing {seen[key]} of each count" if is_nameless else ""


def _told_apart(pool: Pool, parts: Variants, is_wording: bool) -> Variants:
    times = {name: median_times(pool, runs) for name, runs in parts.items()}
    ranked = sorted(parts, key=lambda n: (-len(times[n]), -len(parts[n]), -sum(times[n].values()), n))
    lone = LONE if is_wording else None
    if not any(_differ(times[a], times[b], lone) for a, b in combinations(ranked[:MOST_COMPARED], 2)):
        return {}
    firsts: list[str] = []

    def first_like(name: str) -> str:
        same = next((first for first in firsts if not _differ(times[first], times[name], STEADY)), None)
        if same is None and len(firsts) < MOST_COMPARED:
            firsts.append(name)
        return name if same is None else same

    return {
        (first or "the others") + (" and those like it" if names[1:] else ""): [
            run for name in names for run in parts[name]
        ]
        for first, names in grouped(ranked, first_like).items()
    }


def _differ(one: Times, other: Times, lone: float | None) -> bool:
    ratios = [one[key] / other[key] for key in one.keys() & other.keys()]
    if len(ratios) < 2:
        return bool(ratios and lone and max(ratios[0], 1 / ratios[0]) > lone)
    same_way = max(sum(ratio > STEADY for ratio in ratios), sum(ratio < 1 / STEADY for ratio in ratios))
    return same_way >= max(2, len(ratios) / 2)


def _is_timed(run: Run) -> bool:
    return run.purpose == "scaling" and bool(run.workers or run.nodes) and not run.failure
