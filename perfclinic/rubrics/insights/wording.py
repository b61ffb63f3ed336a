"""Figures as they read in a sentence. Each still names its fact."""

from collections.abc import Sequence
from typing import TypeVar

from perfclinic.model import formatting
from perfclinic.model.facts import Fact, Term
from perfclinic.model.formatting import BOUNDS, counted, percent, plain
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.selection.pool import Pool

Item = TypeVar("Item")
Part = Fact | Term | str
ROUGH = 0.01  # A relative error that leaves a factor two digits.
MOST_COLUMNS = 7  # As many as fit on paper beside the labels.


def share(pool: Pool, fact: Fact) -> Term:
    return Term(BOUNDS[fact.bound] + percent(fact.value, pool.error(fact)), pool.term(fact).fact)


def times(pool: Pool, fact: Fact) -> Term:
    return Term(f"{pool.term(fact).text}×", fact.id)


def spoken(pool: Pool, fact: Fact) -> Term:
    """A factor in advice, where two digits are enough."""
    return Term(formatting.times(fact.value), pool.term(fact).fact)


def gain_beside(pool: Pool, gain: Fact, before: Fact, after: Fact, *, is_spoken: bool = False) -> Term:
    """A speed-up that is printed with both runtimes, which a reader may divide."""
    over, under = (formatting.as_read(time.value, time.unit, pool.error(time)) for time in (before, after))
    is_rough = is_spoken or pool.error(gain) >= ROUGH * gain.value
    return Term(formatting.times_beside(gain.value, over, under, 2 if is_rough else 3), pool.term(gain).fact)


def rounded(pool: Pool, fact: Fact) -> Term:
    text = plain(fact.value, fact.unit, error=pool.error(fact))
    return Term(BOUNDS[fact.bound] + text, pool.term(fact).fact)


def on(curve: Curve, step: Step) -> str:
    return counted(step.p, curve.unit)


def speed_up(pool: Pool, before: Step, after: Step) -> Fact:
    value, how = before.at.time.value / after.at.time.value, f"runtime on {before.at.label} ÷ runtime"
    parents = list(dict.fromkeys([before.at.time, after.at.time]))
    return pool.derive("measured_speed_up", value, how, parents, after.at.label)


def joined(phrases: Sequence[Sequence[Part]], comma: str = ", ", last: str = " and ") -> list[Part]:
    parts: list[Part] = []
    for index, phrase in enumerate(phrases):
        if index:
            parts.append(last if index == len(phrases) - 1 else comma)
        parts += phrase
    return parts


def as_columns(items: Sequence[Item]) -> list[Item]:
    """The first, the last and an even choice between them."""
    if len(items) <= MOST_COLUMNS:
        return list(items)
    return [items[round(n * (len(items) - 1) / (MOST_COLUMNS - 1))] for n in range(MOST_COLUMNS)]
