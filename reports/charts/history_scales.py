"""A benchmark's values as people read them, and the axis that they are drawn against."""

import math
from collections.abc import Iterator, Sequence

from perfclinic.model.formatting import number
from reports.charts import svg
from reports.charts.axes import Scale, log_ticks
from reports.charts.frame import grid_line
from reports.charts.legend import shortened, text_width

MULTIPLES = {
    "seconds": ((1e-9, "ns"), (1e-6, "µs"), (1e-3, "ms"), (1, "s")),
    "bytes": ((1, "B"), (1e3, "kB"), (1e6, "MB"), (1e9, "GB"), (1e12, "TB")),
    "bytes/s": ((1, "B/s"), (1e3, "kB/s"), (1e6, "MB/s"), (1e9, "GB/s"), (1e12, "TB/s")),
    "FLOP/s": ((1, "FLOP/s"), (1e6, "MFLOP/s"), (1e9, "GFLOP/s"), (1e12, "TFLOP/s")),
}
SMALLEST, LARGEST = 1e-100, 1e100  # Keeps an axis's arithmetic within a float's range.


def multiple(value: float, unit: str) -> tuple[float, str]:
    """The size and name of the unit that suits this value."""
    sizes = MULTIPLES.get(unit, ((1, unit),))
    return next((size for size in reversed(sizes) if size[0] <= (abs(value) or 1)), sizes[0])


def in_unit(value: float, unit: str, digits: int = 4) -> str:
    size, name = multiple(value, unit)
    return f"{number(value / size, digits)} {name}".strip()


def change_text(change: float | None) -> str:
    """Per cent, or a factor from twofold on, where per cent misleads."""
    if change is None:
        return ""
    if change >= 1:
        return f"×{number(1 + change, 3)}"
    if -1 < change <= -0.5:
        return f"÷{number(1 / (1 + change), 3)}"
    return f"{'−' if change < 0 else '+'}{number(abs(100 * change), 3)}%"


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Round steps that enclose the range. They start at zero, so that noise looks no larger than it is."""
    low, high = min(low, 0), max(high, 0)
    span = max(high - low, SMALLEST) if high > low else 1
    power = 10.0 ** math.floor(math.log10(span / most))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if span / (power * factor) <= most)
    first = math.floor(low / step + 1e-9)
    return [step * index for index in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


class ValueAxis:
    """Linear from zero, or logarithmic when the values span more than a factor of 30."""

    def __init__(self, values: Sequence[float], unit: str, bottom: float, top: float, most: int = 6) -> None:
        self.size, self.unit = multiple(max(map(abs, values), default=0), unit)
        shown = [self._shown(value) for value in values] or [0]
        low, high = min(shown), max(shown)
        log = low > SMALLEST and high > 30 * low
        self.ticks = log_ticks(low, high) if log else round_ticks(low, high, most)
        self.scale = Scale(self.ticks[0], self.ticks[-1], bottom, top, log)
        self.left = max(text_width(_label(tick)) for tick in self.ticks) + 10

    def _shown(self, value: float) -> float:
        return max(-LARGEST, min(LARGEST, value / self.size))

    def __call__(self, value: float) -> float:
        return self.scale(self._shown(value))

    def title(self, quantity: str, room: float) -> str:
        words = ", ".join(filter(None, [quantity, self.unit, "log scale" if self.scale.log else ""]))
        return shortened(words, room)

    def grid(self, right: float, only_ends: bool = False) -> Iterator[str]:
        for tick in (self.ticks[0], self.ticks[-1]) if only_ends else self.ticks:
            yield grid_line((self.left, self.scale(tick)), (right, self.scale(tick)))
            yield svg.muted((self.left - 6, self.scale(tick) + 4), _label(tick), "end")


def _label(tick: float) -> str:
    return number(tick) if tick == 0 or 1e-4 <= abs(tick) < 1e7 else f"{tick:.3g}"


def quantity_of(unit: str) -> str:
    return {"seconds": "Time", "bytes": "Size"}.get(unit, "Value")
