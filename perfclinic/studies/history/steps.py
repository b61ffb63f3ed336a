"""Where a series of values changes level: asv proposes cuts, which are then checked and added to."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import fmean, median

from asv.step_detect import detect_steps, rolling_median_dev
from scipy.special import stdtr

# A cut of asv's has passed one test already, so it needs less proof than one that asv did not see.
KEPT_CHANCE, KEPT_CHANGE = 0.05, 0.01
ADDED_CHANCE, ADDED_CHANGE, ADDED_POINTS = 0.001, 0.05, 3
NEARLY = 0.75  # Of the way from one level to another.


def find_cuts(values: Sequence[float]) -> list[int]:
    """The position of the first value of each level after the first."""
    if len(values) < 3 or min(values) == max(values):
        return []
    # Noise in timings grows with the time, and is even only in their logarithms.
    scaled = [math.log(value) for value in values] if min(values) > 0 else list(values)
    # Without weights, so that tables and asv's own results are treated alike.
    proposed = [start for start, *_ in detect_steps(list(values))[1:]]
    edges = _supported(values, scaled, _without_spikes(scaled, [0, *proposed, len(values)]))
    added = [cut for start, end in pairwise(edges) for cut in _missed(values, scaled, start, end)]
    return _supported(values, scaled, sorted([*edges, *added]))[1:-1]


def _without_spikes(scaled: Sequence[float], edges: list[int]) -> list[int]:
    """A lone value above or below both of its neighbours is an outlier, and joins the nearer one."""
    edges, index = list(edges), 1
    while index < len(edges) - 2:
        start, cut, end, last = edges[index - 1 : index + 3]
        before, lone, after = median(scaled[start:cut]), scaled[cut], median(scaled[end:last])
        if end - cut == 1 and not min(before, after) <= lone <= max(before, after):
            del edges[index + (abs(lone - before) > abs(lone - after))]
        else:
            index += 1
    return edges


def _supported(values: Sequence[float], scaled: Sequence[float], edges: list[int]) -> list[int]:
    """Drops the weakest cut until each that is left stands out from the noise on either side."""

    def doubt(start: int, cut: int, end: int) -> float:
        if not _differ(values[start:cut], values[cut:end], KEPT_CHANGE):
            return math.inf
        return _chance(scaled[start:cut], scaled[cut:end], noise)

    edges = list(edges)
    while len(edges) > 2:
        noise = _spread([scaled[start:end] for start, end in pairwise(edges)])
        doubts = [doubt(*edges[index : index + 3]) for index in range(len(edges) - 2)]
        if max(doubts) <= KEPT_CHANCE:
            break
        del edges[doubts.index(max(doubts)) + 1]
    return edges


def _missed(values: Sequence[float], scaled: Sequence[float], first: int, last: int) -> list[int]:
    """Binary segmentation: cut where two medians fit best, for as long as the parts differ."""
    cuts, waiting = [], [(first, last)]
    while waiting:
        start, end = waiting.pop()
        part = scaled[start:end]
        if len(part) < 2 * ADDED_POINTS:
            continue
        left, right = ([cost for _, cost in rolling_median_dev(side)] for side in (part, part[::-1]))
        size = min(range(1, len(part)), key=lambda size: left[size - 1] + right[len(part) - size - 1])
        if (
            min(size, len(part) - size) >= ADDED_POINTS
            and _differ(values[start : start + size], values[start + size : end], ADDED_CHANGE)
            and _chance(part[:size], part[size:]) <= ADDED_CHANCE
        ):
            cuts.append(start + size)
            waiting += [(start, start + size), (start + size, end)]
    return cuts


def _differ(before: Sequence[float], after: Sequence[float], share: float) -> bool:
    old, new = median(before), median(after)
    return abs(new - old) > share * min(abs(old), abs(new))


def _spread(levels: Sequence[Sequence[float]]) -> tuple[float, int]:
    """The pooled standard deviation, with its degrees of freedom."""
    freedom = sum(len(level) - 1 for level in levels)
    means = [fmean(level) for level in levels]
    squares = sum((value - mean) ** 2 for level, mean in zip(levels, means, strict=True) for value in level)
    return math.sqrt(squares / max(freedom, 1)), freedom


def _chance(before: Sequence[float], after: Sequence[float], *noises: tuple[float, int]) -> float:
    """How often noise alone gives such a difference, at any of the places where a cut could lie.

    The t-test can judge short levels, and the rank test is not blinded by an outlier.
    """
    gap = abs(fmean(after) - fmean(before)) / math.sqrt(1 / len(before) + 1 / len(after))
    spreads = () if _recurs(before, after) else (_spread([before, after]), *noises)
    chances = [
        2 * float(stdtr(freedom, -gap / spread)) if spread else float(not gap)
        for spread, freedom in spreads
        if freedom
    ]
    return min([*chances, _rank_chance(before, after)]) * (len(before) + len(after) - 1)


def _recurs(before: Sequence[float], after: Sequence[float]) -> bool:
    """Whether the longer level keeps reaching the shorter, as on a busy machine. That fools a t-test."""
    short, long = sorted((before, after), key=len)
    usual = median(long)
    gap = median(short) - usual
    return sum((value - usual) * gap > NEARLY * gap**2 for value in long) > 1


def _rank_chance(before: Sequence[float], after: Sequence[float]) -> float:
    """Mann and Whitney's test, by the normal approximation with ties."""
    count, rank, ranks = len(before) + len(after), 0, {}
    for value, equal in groupby(sorted([*before, *after])):
        ties = len(list(equal))
        ranks[value], rank = rank + (ties - count) / 2, rank + ties  # Centred on zero.
    squares = sum(ranks[value] ** 2 for value in (*before, *after))
    variance = squares * len(before) * len(after) / (count * (count - 1))
    return math.erfc(abs(sum(ranks[value] for value in before)) / math.sqrt(2 * variance)) if variance else 1
