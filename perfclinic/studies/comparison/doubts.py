"""Reasons to withhold a verdict that the interval alone would give, and to pair runs that were not."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from perfclinic.model.units.numbers import quoted
from perfclinic.readers.comparisons.runs import Run, Runs
from perfclinic.studies.comparison.confounders import HOSTS, Pairs
from perfclinic.studies.comparison.estimates import Estimate
from perfclinic.studies.comparison.result import Note, Unmatched, Verdict

_MORE_FAILURES = 0.1  # Of a side's runs.
_ACCIDENT = 1.25  # The most by which a lone slow run may raise its side's mean.
_APART = math.log(1.05)
_EXPLAINED, _MOST_SETTINGS = 0.9, 20


def survivors(sides: Sequence[Sequence[Run]], before: Runs, after: Runs, verdict: Verdict) -> str:
    """A time limit removes the slowest runs, and so flatters the side that lost more."""
    name = sides[1][0].task
    failed = before.failed.get(sides[0][0].task, 0), after.failed.get(name, 0)
    earlier, later = (lost / (lost + len(kept)) for lost, kept in zip(failed, sides, strict=True))
    flattered = ("faster" if later > earlier else "slower", "no_change")
    if abs(later - earlier) <= _MORE_FAILURES + 1e-9 or verdict not in flattered:
        return ""
    return (
        f"Of the runs of {quoted(name)}, {earlier:.0%} failed before and {later:.0%} after, and those "
        "may have been the slowest. Run them again, or remove them if the cause was not the code."
    )


def never_finished(unmatched: Sequence[Unmatched], before: Runs, after: Runs, slight: float) -> str:
    """The total leaves out a task whose runs all failed on one side, though it may have been the slowest."""
    for task in unmatched:
        other, side = (after, "after") if task.side == "before" else (before, "before")
        if task.name in other.failed and task.time > slight:
            return f"Every run of {quoted(task.name)} failed {side}, so the total lacks it. Run it again."
    return ""


def intermittent(time: Estimate, verdict: Verdict, tolerance: float) -> str:
    """A fault that strikes some runs leaves the typical one as it was, but is paid for all the same."""
    mean = math.exp(time.shift) * time.excess[1] / time.excess[0] - 1
    apparent = _way(math.expm1(time.shift), tolerance) if verdict == "inconclusive" else verdict
    if _way(mean, tolerance) == apparent:
        return ""
    side = mean > math.expm1(time.shift)  # The one that they weigh on.
    # One slow run more than the other side's is an accident if they add little, but it rules out "no change".
    more = time.strays[side] - time.strays[not side]
    if verdict != "no_change" and more < 2 and time.excess[side] < _ACCIDENT:
        return ""
    return (
        f"Some runs were unusually slow ({time.strays[0]} before, {time.strays[1]} after), and with them the "
        f"mean changed by {mean:+.1%}. Run both sides again, in turn, to see whether that repeats."
    )


def _way(change: float, tolerance: float) -> Verdict:
    return "slower" if change > tolerance else "faster" if change < -tolerance else "no_change"


def outweighed(name: str, time: Estimate, verdict: Verdict, tolerance: float) -> str:
    """Pairing counts every input alike, but one large input may cost more than all the others."""
    if not time.inputs or verdict == "inconclusive":
        return ""
    # The lesser of an input's two times is its weight, so that a stray run cannot give itself more.
    ranked = sorted((later - earlier, math.exp(min(earlier, later))) for earlier, later in time.inputs)
    weights = np.cumsum([weight for _, weight in ranked])
    shift = ranked[int(np.searchsorted(weights, weights[-1] / 2))][0]
    change = math.expm1(shift)
    if _way(change, tolerance) in (verdict, "no_change") or abs(shift - time.shift) < _APART:
        return ""
    return (
        f"The inputs of {quoted(name)} disagree: those that take most time changed by {change:+.1%}. "
        "Give them a task name of their own."
    )


def summed_inputs(name: str, time: Estimate, tolerance: float) -> Iterator[Note]:
    if time.inputs:
        before, after = np.exp(time.inputs).sum(axis=0).tolist()
        if abs(math.log(after / before) - time.shift) > max(_APART, tolerance):
            message = (
                f"The change of {quoted(name)} is that of a typical input. "
                f"Summed over its inputs, the time changes by {after / before - 1:+.1%}."
            )
            yield Note("uneven-inputs", message, name)


def unpaired_settings(pairs: Pairs, columns: dict[str, str]) -> Iterator[Note]:
    """A scan over threads or sizes looks like noise until its runs are paired."""
    for name, sides in pairs.items():
        for key, header in columns.items():
            if key in HOSTS:
                continue
            earlier, later = (_explaining(runs, key) for runs in sides)
            if earlier and earlier == later:
                message = (
                    f"The times of {quoted(name)} depend on {quoted(header)}, which was taken for noise. "
                    "Head that column “input” to compare like with like."
                )
                yield Note("unpaired-setting", message, name)
                break


def _explaining(runs: Sequence[Run], key: str) -> set[str]:
    """The column's values, if they account for nearly all of the spread in the times."""
    groups = defaultdict[str, list[float]](list)
    for run in runs:
        groups[run.labels.get(key, "")].append(math.log(run.time.value))
    if not 1 < len(groups) <= min(_MOST_SETTINGS, len(runs) / 2):
        return set()
    middles = [median(group) for group in groups.values()]
    within = sum(float(np.var(group)) * len(group) for group in groups.values())
    overall = float(np.var(np.concatenate(list(groups.values())))) * len(runs)
    explains = max(middles) - min(middles) > _APART and within < (1 - _EXPLAINED) * overall
    return set(groups) if explains else set()
