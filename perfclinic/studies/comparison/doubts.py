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
from perfclinic.studies.comparison.result import Note, Verdict

_MORE_FAILURES = 0.2  # Of a side's runs.
_APART = math.log(1.05)
_EXPLAINED, _MOST_SETTINGS = 0.9, 20


def survivors(name: str, runs: Sequence[int], before: Runs, after: Runs, verdict: Verdict) -> str:
    """A time limit removes the slowest runs, and so flatters the side that lost more."""
    failed = [side.failed.get(name, 0) for side in (before, after)]
    earlier, later = (lost / (lost + kept) for lost, kept in zip(failed, runs, strict=True))
    flattered = ("faster" if later > earlier else "slower", "no_change")
    if abs(later - earlier) <= _MORE_FAILURES + 1e-9 or verdict not in flattered:
        return ""
    return (
        f"Of the runs of {quoted(name)}, {earlier:.0%} failed before and {later:.0%} after, and those "
        "may have been the slowest. Run them again, or remove them if the cause was not the code."
    )


def intermittent(name: str, time: Estimate, runs: Sequence[int], verdict: Verdict) -> str:
    """A fault that strikes some runs leaves the typical one as it was."""
    earlier, later = (strays / count for strays, count in zip(time.strays, runs, strict=True))
    if verdict != "no_change" or abs(later - earlier) <= _MORE_FAILURES + 1e-9:
        return ""
    return (
        f"The typical run of {quoted(name)} has not changed, but {earlier:.0%} of its runs were unusually "
        f"slow before and {later:.0%} after. Run both sides again, in turn, to see whether that repeats."
    )


def outweighed(name: str, time: Estimate, verdict: Verdict, tolerance: float) -> str:
    """Pairing counts every input alike, but one large input may cost more than all the others."""
    if not time.inputs or verdict == "inconclusive":
        return ""
    # The lesser of an input's two times is its weight, so that a stray run cannot give itself more.
    ranked = sorted((later - earlier, math.exp(min(earlier, later))) for earlier, later in time.inputs)
    weights = np.cumsum([weight for _, weight in ranked])
    shift = ranked[int(np.searchsorted(weights, weights[-1] / 2))][0]
    change = math.expm1(shift)
    way = "slower" if change > tolerance else "faster" if change < -tolerance else verdict
    if way == verdict or abs(shift - time.shift) < _APART:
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
