"""Figures as people read them. Page, report and command line all print through here."""

import math
from collections.abc import Iterable, Sequence

from perfclinic.model.facts import Fact
from perfclinic.model.metrics import Unit
from perfclinic.model.verdicts import reaches

PREFIXES = ("", "k", "M", "G", "T", "P", "E")
BOUNDS = {"exact": "", "lower": "≥ ", "upper": "≤ "}


def number(value: float, digits: int = 4) -> str:
    """Significant digits without trailing zeros; whole numbers are never rounded away."""
    if value == 0:
        return "0"
    if not 1e-6 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    text = f"{value:.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def ratio(value: float, thresholds: Iterable[float] = ()) -> str:
    """Three decimals, or as many more as keep the figure off 0 and on its own side of every threshold."""
    limits = list(thresholds)
    for decimals in range(3, 14):
        shown = round(value * (1 + 1e-15), decimals)  # Halves round up, as readers expect.
        if all(reaches(shown, limit) == reaches(value, limit) for limit in limits) and (shown or not value):
            break
    return f"{shown:.{decimals}f}"


def percent(value: float) -> str:
    return "under 0.01%" if 0 < value < 1e-4 else f"{number(100 * value, 3)}%"


def judged_percent(value: float, limits: Iterable[float], *, upper: bool = False) -> str:
    """A percentage that stays on its side of each limit. Meeting an `upper` limit exactly is within it."""
    sign = -1 if upper else 1
    shown = sign * float(ratio(sign * value, [sign * limit for limit in limits]))
    return percent(value) if value < 0.001 else f"{number(100 * shown, 12)}%"


def quantity(value: float, unit: Unit, digits: int = 6) -> str:
    if unit == "flag":
        return "yes" if value else "no"
    if unit == "count":
        return str(round(value))
    if unit in ("number", "ratio"):
        return number(value, digits if unit == "number" else 4)
    if unit == "s":
        return f"{number(value, digits + 1)} s"
    power = min(int(math.log10(value) // 3), len(PREFIXES) - 1) if value >= 1 else 0
    return f"{number(value / 1000**power, digits)} {PREFIXES[power]}{unit}"


def plain(value: float, unit: Unit, digits: int = 4) -> str:
    """As a question shows it: shares in per cent, and short times in their own unit."""
    if unit == "ratio":
        return f"{number(100 * value, digits - 1)}%"
    if unit == "s" and 0 < value < 0.1:
        return f"{number(value * 1e3, digits)} ms" if value >= 1e-3 else f"{number(value * 1e6, digits)} µs"
    return f"{round(value):,}" if unit == "count" else quantity(value, unit, digits - (unit == "s"))


def beside(value: float, threshold: float, unit: Unit) -> str:
    """With as many digits as tell it from the threshold."""
    for digits in range(4, 14):
        if plain(value, unit, digits) != plain(threshold, unit, digits):
            return plain(value, unit, digits)
    return plain(value, unit)


def figure(fact: Fact, thresholds: Iterable[float] = ()) -> str:
    """A fact's value. Give the thresholds that it is judged by, if any."""
    if fact.metric in ("time_share", "place_share", "budget_share"):
        return BOUNDS[fact.bound] + percent(fact.value)
    if fact.metric == "gain" and fact.error and fact.bound == "lower":
        return f"about {fact.value:.{1 if fact.value < 10 else 0}f}×"
    if fact.metric == "gain":
        return f"{BOUNDS[fact.bound]}{fact.value:.{2 if fact.value < 100 else 0}f}×"
    judged = fact.metric in ("score", "efficiency", "gpu_occupancy")
    return BOUNDS[fact.bound] + (ratio(fact.value, thresholds) if judged else quantity(fact.value, fact.unit))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")


def listed(items: Sequence[object], most: int = 6) -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
