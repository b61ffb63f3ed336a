"""How call durations and message sizes are spread. The summary keeps bins, so some figures are ranges."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from perfclinic.model.errors import InputError
from perfclinic.model.trace import Bin, Summary
from perfclinic.model.units.numbers import quoted


@dataclass(frozen=True)
class Bar:
    """The `count` values with low <= value < high, which add up to `total`."""

    low: float
    high: float
    count: int
    total: float


@dataclass(frozen=True)
class Distribution:
    """In seconds for durations, in bytes for sizes."""

    count: int
    total: float
    mean: float
    median: float  # An estimate of the (lower) middle value.
    median_range: tuple[float, float]  # The median is certainly within it, ends included.
    variation: tuple[float, float]  # Standard deviation / mean is certainly within it.
    bars: tuple[Bar, ...]  # As fine as the summary has them, none empty.
    doublings: tuple[Bar, ...]  # A bar for each doubling from the first to the last, empty ones too.


def histogram(summary: Summary, function: str) -> Distribution:
    """The durations of a function's calls, callees included, over all threads."""
    regions = {region.name: region for region in summary.regions if region.durations}
    if function not in regions:
        raise InputError(
            f"the trace has no function {quoted(function)}. {_suggestion(function, list(regions))}"
        )
    return _distribution(regions[function].durations, summary.ticks_per_second, smooth=True)


def sizes(summary: Summary) -> Distribution | None:
    """Of point-to-point messages. None if none was sent."""
    return _distribution(summary.message_sizes, 1, smooth=False) if summary.message_sizes else None


def _suggestion(function: str, names: Sequence[str]) -> str:
    from difflib import get_close_matches

    spelt = {name.lower(): name for name in names}
    # C++ names carry their signature, which people leave out.
    near = sorted((name for name in spelt if function.lower() in name), key=len)
    near = near or get_close_matches(function.lower(), spelt, n=1, cutoff=0)
    return f"The nearest is {spelt[near[0]]!r}." if near else "It recorded no calls at all."


def _distribution(bins: Sequence[Bin], per_unit: int, *, smooth: bool) -> Distribution:
    bins = sorted(bins, key=lambda each: each.low)
    count, total = sum(each.count for each in bins), sum(each.total for each in bins)
    least, median, most = _median(bins, smooth=smooth)
    return Distribution(
        count=count,
        total=_scaled(total, per_unit),
        mean=total / count / per_unit,
        median=median / per_unit,
        median_range=(_scaled(least, per_unit), _scaled(most, per_unit)),
        variation=_variation(bins, count, total / count),
        bars=tuple(_bar(each, per_unit) for each in bins),
        doublings=tuple(_bar(each, per_unit) for each in _doublings(bins)),
    )


def _median(bins: Sequence[Bin], *, smooth: bool) -> tuple[int, float, int]:
    """The least that it can be, an estimate and the most. Sizes repeat exactly, but durations are smooth."""
    reached = list(accumulate(each.count for each in bins))
    index = bisect_left(reached, reached[-1] / 2)
    middle = bins[index]
    # No value can be so small, or so large, that the rest of its bin cannot make up the total.
    least = max(middle.low, middle.total - (middle.count - 1) * (middle.high - 1))
    most = min(middle.high - 1, middle.total - (middle.count - 1) * middle.low)
    mean = middle.total / middle.count
    # The bin's values are taken to lie evenly on both sides of their mean.
    place = 1 - (2 * reached[index] - reached[-1]) / middle.count
    return least, mean + smooth * place * min(mean - least, most - mean), most


def _variation(bins: Sequence[Bin], count: int, mean: float) -> tuple[float, float]:
    """The variance between bins is known. That within one is at most Bhatia and Davis's bound."""
    between = within = 0.0
    for each in bins:
        centre = each.total / each.count
        between += each.count * (centre - mean) ** 2
        within += each.count * max(0, (each.high - 1 - centre) * (centre - each.low)) * (each.count > 1)
    return (
        (math.sqrt(between / count) / mean, math.sqrt((between + within) / count) / mean) if mean else (0, 0)
    )


def _doublings(bins: Sequence[Bin]) -> list[Bin]:
    """No bin of a summary straddles a power of two."""
    doublings = []
    for bits in range(bins[0].low.bit_length(), bins[-1].low.bit_length() + 1):
        inside = [each for each in bins if each.low.bit_length() == bits]
        count, total = sum(each.count for each in inside), sum(each.total for each in inside)
        doublings.append(Bin(2**bits // 2, 2**bits, count, total))
    return doublings


def _bar(each: Bin, per_unit: int) -> Bar:
    low, high, total = (_scaled(value, per_unit) for value in (each.low, each.high, each.total))
    return Bar(low, high, each.count, total)


def _scaled(value: int, per_unit: int) -> float:
    """Bytes stay whole numbers, and so exact."""
    return value if per_unit == 1 else value / per_unit
