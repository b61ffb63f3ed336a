"""Figures as people read them. Page, report and command line all print through here.

A figure has three digits, or fewer where its error is known and does not bear three. It gets more only to
stay on its side of a threshold, or to make a working add up.
"""

import math
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from perfclinic.model.facts import Fact
from perfclinic.model.metrics import Unit
from perfclinic.model.verdicts import reaches

DIGITS, MOST_DIGITS = 3, 14
WHOLE_PERCENT = 0.01  # The error to give for a share that is only spoken of.
HOUR = 3600
PREFIXES = ("", "k", "M", "G", "T", "P", "E")
BINARY_PREFIXES = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
BOUNDS = {"exact": "", "lower": "≥ ", "upper": "≤ "}
MEMORIES = (
    "last_level_cache", "memory_per_node", "peak_memory", "node_peak_memory", "working_set", "gpu_memory",
    "gpu_peak_memory", "memory_needed", "target_memory",
)  # fmt: skip
PERCENTAGES = (
    "time_share",
    "instruction_share",
    "place_share",
    "budget_share",
    "offload_share",
    "roof_share",
)
JUDGED = ("score", "efficiency", "gpu_occupancy")
SETTINGS = ("problem_size", "complexity")  # Chosen, not measured, so every digit counts.


class Printed(NamedTuple):
    text: str
    value: float  # What the text says, in the base unit.
    step: float  # What one in its last digit is worth.


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _at(value: float, place: int) -> Decimal:
    """Halves round up, as readers expect, even where the nearest float is a shade under."""
    return Decimal(f"{value:.15g}").quantize(Decimal(1).scaleb(place), ROUND_HALF_UP)


def _rounded(value: float, digits: int = DIGITS, error: float = 0, fewest: int = 2) -> Printed:
    """The last digit is the error's first. Only an error rounds whole numbers away."""
    if value == 0:
        return Printed("0", 0, 0)
    if not 1e-6 <= abs(value) < 1e15:
        text = f"{value:.{digits}g}"
        return Printed(text, float(text), abs(value) * 10.0 ** (1 - digits))
    finest = min(0, _magnitude(value) + 1 - digits)
    place = max(finest, min(_magnitude(error), _magnitude(value) + 1 - fewest)) if error > 0 else finest
    shown = _at(value, place)
    # Zeros at the end say how well a figure is known, which only an error tells.
    keeps_zeros = error > 0 and _magnitude(float(shown)) == _magnitude(value)
    return Printed(f"{shown if keeps_zeros else shown.normalize():f}", float(shown), 10.0**place)


def number(value: float, digits: int = 4) -> str:
    """Significant digits without trailing zeros; whole numbers are never rounded away."""
    return _rounded(value, digits).text


def _ratio(value: float, thresholds: Iterable[float], fewest_decimals: int = DIGITS) -> Printed:
    limits = list(thresholds)
    for decimals in range(fewest_decimals, MOST_DIGITS):
        shown = round(value * (1 + 1e-15), decimals)  # Halves round up, as readers expect.
        if all(reaches(shown, limit) == reaches(value, limit) for limit in limits) and (shown or not value):
            break
    return Printed(f"{shown:.{decimals}f}", shown, 10.0**-decimals)


def ratio(value: float, thresholds: Iterable[float] = ()) -> str:
    """Three decimals, or as many more as keep the figure off 0 and on its own side of every threshold."""
    return _ratio(value, thresholds).text


def percent(value: float, error: float = 0) -> str:
    """A share that is lost in its error is given as the most that it could be."""
    if 0 <= value < error:
        step = min(0.01, 10.0 ** _magnitude(value + error))  # 11%, rather than 20%.
        return f"under {number(100 * math.ceil((value + error) / step) * step)}%"
    return "under 0.01%" if 0 < value < 1e-4 else _as_plain(value, "ratio", DIGITS, error).text


def judged_percent(value: float, limits: Iterable[float], *, upper: bool = False, error: float = 0) -> str:
    """A percentage that stays on its side of each limit. Meeting an `upper` limit exactly is within it."""
    sign, limits = -1 if upper else 1, list(limits)
    if value < 0.001 or value + error < min(2 * error, *limits):
        return percent(value, error)
    shown = (
        sign
        * _ratio(sign * value, [sign * limit for limit in limits], 2 if error >= WHOLE_PERCENT else 3).value
    )
    return f"{number(100 * shown, 12)}%"


def _scale(value: float, unit: Unit, binary: bool) -> tuple[float, str]:
    """What to divide by, and the unit that results."""
    if unit == "s":
        if value >= 2 * HOUR:
            return HOUR, "h"
        if not 0 < value < 0.1:
            return 1, "s"
        return (1e-3, "ms") if value >= 1e-3 else (1e-6, "µs")
    base, prefixes = (1024, BINARY_PREFIXES) if binary else (1000, PREFIXES)
    power = sum(value >= 0.9995 * base**power for power in range(1, len(prefixes)))
    return base**power, prefixes[power] + unit


def _in_unit(
    value: float, unit: Unit, digits: int, error: float = 0, fewest: int = 2, *, binary: bool = False
) -> Printed:
    if unit == "flag":
        return Printed("yes" if value else "no", value, 1)
    if unit == "count":
        return Printed(str(round(value)), round(value), 1)
    if unit in ("number", "ratio"):
        return _rounded(value, digits, error, fewest)
    scale, name = _scale(value, unit, binary)
    text, shown, step = _rounded(value / scale, digits, error / scale, fewest)
    return Printed(f"{text} {name}", shown * scale, step * scale)


def _is_binary(value: float, unit: Unit, *, is_memory: bool = False) -> bool:
    """A size that is round in GB, as one that was typed so, stays in GB."""
    return unit == "B" and (is_memory or value % 1024 == 0) and float(f"{value:.3g}") != value


def quantity(value: float, unit: Unit, digits: int = DIGITS) -> str:
    return _in_unit(value, unit, digits, binary=_is_binary(value, unit)).text


def decimal_size(value: float) -> str:
    return _in_unit(value, "B", DIGITS).text


def against_memory(used: float, there: float) -> tuple[str, str]:
    """Both in the units that suit the memory that there is, and unlike each other if they differ."""
    binary = _is_binary(there, "B", is_memory=True)
    for digits in range(DIGITS, MOST_DIGITS):
        one, other = (_in_unit(size, "B", digits, binary=binary).text for size in (used, there))
        if one != other or used == there:
            break
    return one, other


def _as_plain(value: float, unit: Unit, digits: int, error: float = 0, fewest: int = 1) -> Printed:
    if unit == "ratio":
        text, shown, step = _rounded(100 * value, digits, 100 * error, fewest)
        return Printed(f"{text}%", shown / 100, step / 100)
    if unit == "count":
        return Printed(f"{round(value):,}", round(value), 1)
    return _in_unit(value, unit, digits, error, max(fewest, 2), binary=_is_binary(value, unit))


def plain(value: float, unit: Unit, digits: int = DIGITS, error: float = 0) -> str:
    """As a question shows it: shares in per cent, and counts with commas."""
    return _as_plain(value, unit, digits, error).text


def as_read(value: float, unit: Unit, error: float = 0) -> float:
    """What `plain` says, in the base unit."""
    return _as_plain(value, unit, DIGITS, error).value


def beside(value: float, threshold: float, unit: Unit, error: float = 0) -> str:
    """With as many digits as tell it from the threshold, on the side where it lies."""

    def side(figure: float) -> int:
        return reaches(figure, threshold) - reaches(threshold, figure)

    tries = (_as_plain(value, unit, max(n, DIGITS), error, n) for n in range(1, MOST_DIGITS + 1))
    return next((each.text for each in tries if side(each.value) == side(value)), plain(value, unit))


def _times(factor: float, thresholds: Iterable[float], fewest: int = 2) -> Printed:
    limits = list(thresholds)
    least = max(fewest, 3 if 1 <= factor < 1.195 else 2)  # Near 1, what matters is how far above it is.
    for digits in range(least, MOST_DIGITS):
        text, shown, step = _rounded(factor, digits)
        if all(reaches(shown, limit) == reaches(factor, limit) for limit in limits):
            break
    return Printed(f"{text}×", shown, step)


def times(factor: float, thresholds: Iterable[float] = ()) -> str:
    """A speed-up that is estimated or spoken of, rather than worked with."""
    return _times(factor, thresholds).text


def times_beside(factor: float, over: float, under: float, digits: int = 2) -> str:
    """A factor beside its two figures, given as they are read. It is what they give, or says "about"."""
    for fewest in range(digits, 1, -1):
        shown = _times(factor, (), fewest)
        if shown.text == _times(over / under, (), fewest).text:
            return shown.text
    return f"about {times(factor)}"


def printed(fact: Fact, thresholds: Iterable[float] = (), error: float = 0, fewest: int = 0) -> Printed:
    """A fact's value. Give the thresholds that it is judged by, if any.

    `fewest` digits are for a figure that is worked with. A size is then in decimal units, as rates are.
    """
    value, digits, bound = fact.value, max(fewest, DIGITS), BOUNDS[fact.bound]
    error = error or fact.error
    if fact.metric in PERCENTAGES:
        shown = _as_plain(value, "ratio", digits, error, max(fewest, 1))
        if not fewest and fact.bound == "exact":
            shown = shown._replace(text=percent(value, error))
    elif fact.metric in ("gain", "speed_up"):
        shown = _times(value, thresholds, fewest)
        bound = "about " if fact.error and fact.bound == "lower" else bound
    elif fact.metric in JUDGED:
        shown = _ratio(value, thresholds, max(fewest, 2 if error >= 0.005 else DIGITS))
    elif fact.metric in SETTINGS:
        shown = _rounded(value, 8)
    else:
        binary = not fewest and _is_binary(value, fact.unit, is_memory=fact.metric in MEMORIES)
        least = max(fewest, 1 if fact.unit == "ratio" else 2)
        shown = _in_unit(value, fact.unit, digits, error, least, binary=binary)
    return shown._replace(text=bound + shown.text)


def figure(fact: Fact, thresholds: Iterable[float] = ()) -> str:
    return printed(fact, thresholds).text


def counted(count: int | str, noun: str) -> str:
    """A count that is not whole comes as it is to be printed."""
    return f"{count} {noun}" + ("" if str(count) == "1" else "s")


def listed(items: Sequence[object], most: int = 6) -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
