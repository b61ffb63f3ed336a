"""Scales, and ticks whose labels never collide."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from perfclinic.model.formatting import number
from reports.charts.legend import text_width


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float  # Where `low` is drawn.
    end: float
    log: bool = False

    def __call__(self, value: float) -> float:
        low, high, value = (math.log(v) if self.log else v for v in (self.low, self.high, value))
        share = (value - low) / (high - low) if high > low else 0.5
        return self.start + share * (self.end - self.start)


def label(value: float) -> str:
    return number(value) if value == 0 or 1e-4 <= value < 1e7 else f"{value:.3g}"


def count_ticks(counts: Iterable[int], scale: Scale) -> list[int]:
    """As many of the counts run as have room: the ends first, then the roundest."""
    counts = sorted(set(counts))
    ends = (counts[-1], counts[0])
    ticks: list[int] = []
    for count in sorted(counts, key=lambda count: (count not in ends, count // (count & -count), -count)):
        if all(abs(scale(count) - scale(tick)) >= text_width(f"{count}{tick}") / 2 + 7 for tick in ticks):
            ticks.append(count)
    return sorted(ticks)


def linear_ticks(high: float) -> list[float]:
    """From zero to `high` or just beyond, in at most seven round steps."""
    power = 10.0 ** math.floor(math.log10(high / 7))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if high / (power * factor) <= 7)
    return [step * index for index in range(math.ceil(high / step - 1e-9) + 1)]


def log_ticks(low: float, high: float) -> list[float]:
    """Round values that enclose the range: 1, 2 and 5 where they fit, else powers of ten."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    ticks = [factor * 10.0**power for power in range(first - 1, last + 1) for factor in (1, 2, 5)]
    below, above = max(t for t in ticks if t <= low), min(t for t in ticks if t >= high)
    ticks = [tick for tick in ticks if below <= tick <= above]
    if len(ticks) <= 10:
        return ticks
    stride = math.ceil((last - first) / 8)
    return [10.0**power for power in range(first, last + stride, stride)]
