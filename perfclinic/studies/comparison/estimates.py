"""The change in one quantity, for a task and over all tasks. Shifts are in natural logarithms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import median
from typing import NamedTuple

import numpy as np

from perfclinic.readers.comparisons.runs import Figure, Run
from perfclinic.studies.comparison import shifts
from perfclinic.studies.comparison.shifts import Shift, Values

ALPHA = 0.05
FEWEST_RUNS = 3
_FEWEST_RANKED_PAIRS = 6
_NEGLIGIBLE = 0.005  # Tasks without an interval that hold less of the total only widen the total's.
_STRAY_DEVIATIONS, _LEAST_STRAY = 4, math.log(1.15)
_RUNS_WITH_STRAYS = range(8, 20)
_WIDEST = 50.0  # A logarithm that keeps an interval finite.

Quantity = Callable[[Run], Figure | None]


class Sample(NamedTuple):
    logs: Values
    by_input: dict[str, list[float]]
    step: float


@dataclass(frozen=True)
class Estimate:
    before: float
    shift: float
    count: int  # Of runs on the smaller side, or of inputs where those are what is counted.
    interval: Callable[[float], Shift] | None  # From alpha; without the rounding.
    rounding: float = 0.0  # How far the rounding of the figures could move the shift.
    pairs: int = 0
    counted: str = "runs a side"
    error: float = 0.0  # The standard error of the logarithm of `before`.
    strays: tuple[int, int] = (0, 0)  # Unusually slow runs, before and after.
    excess: tuple[float, float] = (1, 1)  # By which factor they raise each side's mean.
    inputs: Sequence[tuple[float, float]] = ()  # Each matched input's median logarithm, before and after.

    @property
    def after(self) -> float:
        return self.before * math.exp(self.shift)

    def bounds(self, alpha: float) -> tuple[float, float]:
        _, low, high = self.interval(alpha) if self.interval else (0, self.shift, self.shift)
        return max(min(low, self.shift), -_WIDEST), min(max(high, self.shift), _WIDEST)


def memory_time(run: Run) -> Figure | None:
    time, memory = run.time, run.memory
    return memory and Figure(time.value * memory.value, time.step * memory.value + memory.step * time.value)


def shared_inputs(before: set[str], after: set[str]) -> set[str]:
    """The inputs to pair by. One or two chance matches among many are not worth losing the others."""
    shared = (before & after) - {""}
    return shared if len(shared) >= min(FEWEST_RUNS, len(before) / 2, len(after) / 2) else set()


def estimate(before: Sequence[Run], after: Sequence[Run], of: Quantity, alpha: float) -> Estimate | None:
    """None unless both sides have the quantity."""
    known = [[(run.input, figure) for run in side if (figure := of(run))] for side in (before, after)]
    if not all(known):
        return None
    shared = shared_inputs(*({name for name, _ in side} for side in known))
    first, second = (_sample([each for each in side if not shared or each[0] in shared]) for side in known)
    groups = [(first.by_input[name], second.by_input[name]) for name in sorted(shared)]
    count, counted = min(len(first.logs), len(second.logs)), "runs a side"
    repeated = all(len(repeats) > 1 for group in groups for repeats in group)
    interval: Callable[[float], Shift]
    inputs = []
    if len(shared) < 2:
        interval = partial(shifts.unpaired, *_typical(first.logs, second.logs))
        rough = float(np.median(second.logs) - np.median(first.logs))
    else:
        inputs = [(median(earlier), median(later)) for earlier, later in groups]
        differences = np.array([later - earlier for earlier, later in inputs])
        rough = float(differences.mean())
        if repeated and len(shared) < _FEWEST_RANKED_PAIRS:
            interval = partial(shifts.welch, [(np.array(a), np.array(b)) for a, b in groups])
        else:
            interval, count, counted = partial(shifts.paired, differences), len(shared), "matched inputs"
    typical = float(np.median(np.exp(first.logs)))
    if count < FEWEST_RUNS:
        return Estimate(typical, rough, count, None, pairs=len(shared), counted=counted)
    interval = cache(interval)  # The task and the total ask for the same ones again.
    shift = interval(alpha).estimate
    rounding = _rounding(first) + _rounding(second)
    low, high = np.quantile(first.logs, (0.25, 0.75))
    # For normal noise, a median's standard error is 0.93 of the interquartile range over the root of n.
    error = 0.93 * float(high - low) / math.sqrt(len(first.logs))
    strays = _strays(groups or [(first.logs.tolist(), second.logs.tolist())], shift)
    return Estimate(typical, shift, count, interval, rounding, len(shared), counted, error, *strays, inputs)


def _typical(before: Values, after: Values) -> tuple[Values, Values]:
    """Among ten runs, two strays can hide any change from a rank test. They still count in the mean.

    They are picked from both sides pooled, blind to the side, so that the test keeps its level.
    """
    if min(len(before), len(after)) not in _RUNS_WITH_STRAYS:
        return before, after
    pooled = np.sort(np.concatenate([before, after]))
    middle = np.median(pooled)
    far = middle + max(_STRAY_DEVIATIONS * np.median(np.abs(pooled - middle)), _LEAST_STRAY)
    limit = max(far, pooled[-1 - len(pooled) // 5])
    first, second = before[before <= limit], after[after <= limit]
    most_stay = len(first) >= 0.7 * len(before) and len(second) >= 0.7 * len(after)
    return (first, second) if most_stay else (before, after)


def _strays(
    groups: Sequence[tuple[list[float], list[float]]], shift: float
) -> tuple[tuple[int, int], tuple[float, float]]:
    """The runs far above what is usual for their input, and what they add. Ranks all but ignore them."""
    before, after = list[float](), list[float]()
    for earlier, later in groups:
        usual = min(median(earlier), median(later) - shift)
        before += [log - usual for log in earlier]
        after += [log - shift - usual for log in later]
    limit = max(_STRAY_DEVIATIONS * median(map(abs, before + after)), _LEAST_STRAY)
    old, new = ([math.expm1(min(log, _WIDEST)) for log in side if log > limit] for side in (before, after))
    return (len(old), len(new)), (1 + sum(old) / len(before), 1 + sum(new) / len(after))


def _sample(figures: Sequence[tuple[str, Figure]]) -> Sample:
    logs = np.log([figure.value for _, figure in figures])
    by_input: dict[str, list[float]] = {}
    for (name, _), log in zip(figures, logs.tolist(), strict=True):
        by_input.setdefault(name, []).append(log)
    # Spreadsheets drop trailing zeros, so the finest figure shows the precision.
    return Sample(logs, by_input, min(figure.step for _, figure in figures))


def _rounding(sample: Sample) -> float:
    """Repeats do not average rounding away: ten runs of "12 s" may all have taken 12.4 s."""
    return -math.log1p(-min(sample.step / 2 / math.exp(np.median(sample.logs)), 0.9))


def summed(tasks: Sequence[Estimate]) -> Estimate:
    """The sums of the typical values. The tasks' margins add in quadrature, each side on its own (MOVER)."""
    if len(tasks) == 1:
        return tasks[0]
    before, after = sum(task.before for task in tasks), sum(task.after for task in tasks)
    shift = math.log(after / before)
    tested = [task for task in tasks if task.interval]
    untested = sum(max(task.before / before, task.after / after) for task in tasks if not task.interval)
    if untested > _NEGLIGIBLE:
        return Estimate(before, shift, min(task.count for task in tasks), None)
    # Where tasks change differently, it matters too that their weights are not known exactly.
    weights = math.hypot(*(2 * t.error * (t.after / after - t.before / before) for t in tested))

    def interval(alpha: float) -> Shift:
        margins = [(task.after / after, task.shift, *task.bounds(alpha)) for task in tested]
        down = math.hypot(weights, *(share * (own - low) for share, own, low, _ in margins))
        up = math.hypot(weights, *(share * (high - own) for share, own, _, high in margins))
        return Shift(shift, shift - down - untested, shift + up + untested)

    rounding = sum(task.rounding * task.after / after for task in tested)
    largest = max(tested, key=lambda task: task.after)
    strays = sum(task.strays[0] for task in tasks), sum(task.strays[1] for task in tasks)
    excess = (
        sum(task.before * task.excess[0] for task in tasks) / before,
        sum(task.after * task.excess[1] for task in tasks) / after,
    )
    return Estimate(before, shift, largest.count, interval, rounding, 0, largest.counted, 0, strays, excess)
