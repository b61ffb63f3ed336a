"""How far one sample lies from another, with an interval.

Hodges and Lehmann's estimate and its rank interval hold for skewed noise and resist outliers. A few runs have
too few orderings to reach the level that is asked for; Welch's interval serves then.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

Values = NDArray[np.float64]

_MOST_LISTED = 250_000  # More pairs than this are counted, not listed.
_MOST_EXACT = 900  # Beyond so many pairs, the rank statistics are close to normal.


class Shift(NamedTuple):
    estimate: float
    low: float
    high: float


def unpaired(before: Values, after: Values, alpha: float) -> Shift:
    pairs = len(before) * len(after)
    outside = _rank_sum_limit(len(before), len(after), alpha)
    if outside < 0:
        return welch([(before, after)], alpha)
    if pairs <= _MOST_LISTED:
        return _ranked(np.sort(np.subtract.outer(after, before), axis=None).item, pairs, outside)
    first, second = np.sort(before), np.sort(after)

    def at_most(limit: float) -> int:
        return int(np.searchsorted(second, first + limit, side="right").sum())

    return _ranked(partial(_select, at_most, second[0] - first[-1], second[-1] - first[0]), pairs, outside)


def paired(differences: Values, alpha: float) -> Shift:
    count = len(differences)
    pairs, outside = count * (count + 1) // 2, _signed_rank_limit(count, alpha)
    if outside < 0:
        error = float(differences.std(ddof=1)) / math.sqrt(count)
        return _around(float(differences.mean()), error, count - 1, alpha)
    halves = np.sort(differences) / 2
    if pairs <= _MOST_LISTED:
        return _ranked(np.sort(np.add.outer(halves, halves)[np.triu_indices(count)]).item, pairs, outside)

    def at_most(limit: float) -> int:
        both_ways = np.searchsorted(halves, limit - halves[::-1], side="right").sum()
        return int(both_ways + np.searchsorted(halves, limit / 2, side="right")) // 2

    return _ranked(partial(_select, at_most, 2 * halves[0], 2 * halves[-1]), pairs, outside)


def welch(groups: Sequence[tuple[Values, Values]], alpha: float) -> Shift:
    """The mean shift over groups of repeats, with Satterthwaite's degrees of freedom."""
    samples = [sample for group in groups for sample in group]
    variances = [float(sample.var(ddof=1)) / len(sample) for sample in samples]
    spread = sum(v**2 / (len(sample) - 1) for v, sample in zip(variances, samples, strict=True))
    estimate = float(np.mean([after.mean() - before.mean() for before, after in groups]))
    freedom = sum(variances) ** 2 / spread if spread else 1
    return _around(estimate, math.sqrt(sum(variances)) / len(groups), freedom, alpha)


def _around(estimate: float, error: float, freedom: float, alpha: float) -> Shift:
    half = float(stdtrit(freedom, 1 - alpha / 2)) * error
    return Shift(estimate, estimate - half, estimate + half)


def _ranked(select: Callable[[int], float], pairs: int, outside: int) -> Shift:
    median = (select((pairs - 1) // 2) + select(pairs // 2)) / 2
    return Shift(median, select(outside), select(pairs - 1 - outside))


def _select(at_most: Callable[[float], int], low: float, high: float, rank: int) -> float:
    """The value of this rank, from 0, by bisection."""
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (low, middle) if at_most(middle) > rank else (middle, high)
    return float(high)


@lru_cache(maxsize=1024)
def _rank_sum_limit(first: int, second: int, alpha: float) -> int:
    """The largest Mann-Whitney U that is significant; negative if none is."""
    pairs = first * second
    if pairs > _MOST_EXACT:
        return _normal_limit(pairs, pairs * (first + second + 1) / 12, alpha)
    ways = [1] + [0] * pairs  # The coefficients of a Gaussian binomial.
    for step in range(1, min(first, second) + 1):
        top = max(first, second) + step
        for u in range(pairs, top - 1, -1):
            ways[u] -= ways[u - top]
        for u in range(step, pairs + 1):
            ways[u] += ways[u - step]
    return _exact_limit(ways, alpha)


@lru_cache(maxsize=1024)
def _signed_rank_limit(count: int, alpha: float) -> int:
    """Likewise for Wilcoxon's signed ranks."""
    pairs = count * (count + 1) // 2
    if pairs > _MOST_EXACT:
        return _normal_limit(pairs, pairs * (2 * count + 1) / 12, alpha)
    ways = [1] + [0] * pairs
    for rank in range(1, count + 1):
        for total in range(pairs, rank - 1, -1):
            ways[total] += ways[total - rank]
    return _exact_limit(ways, alpha)


def _exact_limit(ways: Sequence[int], alpha: float) -> int:
    tail = sum(ways) * alpha / 2
    return sum(so_far <= tail for so_far in accumulate(ways)) - 1


def _normal_limit(pairs: int, variance: float, alpha: float) -> int:
    return math.floor(pairs / 2 - 0.5 + float(ndtri(alpha / 2)) * math.sqrt(variance))
