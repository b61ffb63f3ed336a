"""The time budget and the causes, as a terminal shows them."""

from collections.abc import Iterator
from textwrap import dedent

from perfclinic.model.diagnosis import Conclusion, Diagnosis
from perfclinic.model.formatting import quantity
from perfclinic.model.result import Result
from perfclinic.model.time_spent import PARTS, Spot
from perfclinic_site.cli.terminal import wrapped
from reports.names import shortened, told_apart

LEAST_SHOWN, WIDEST_LINE = 0.005, 100


def time_budget(result: Result) -> Iterator[str]:
    if budgets := result.time_spent.budgets:
        width = 2 + max(10, *(len(each.layout) for each in budgets))
        yield f"\n{'Where the time goes':<28}" + "".join(f"{each.layout:>{width}}" for each in budgets)
        yield f"  {'Runtime':<26}" + "".join(
            f"{quantity(each.wall_time, 's', 2):>{width}}" for each in budgets
        )
        for name, title in PARTS.items():
            parts = [next((part for part in each.parts if part.name == name), None) for each in budgets]
            if shown := [part for part in parts if part and part.share >= LEAST_SHOWN]:
                shares = "".join(f"{f'{part.share:.0%}' if part else '-':>{width}}" for part in parts)
                places = ", ".join(shortened(spot.function, 28) for spot in shown[-1].where[:2])
                yield f"  {title:<26}{shares}   {places}".rstrip()
    yield from (wrapped("  ", remark) for remark in result.time_spent.remarks)


def cause(rank: int, found: Conclusion, diagnosis: Diagnosis) -> Iterator[str]:
    kernel = f" in {told_apart(found.subject, diagnosis.kernel_names, 60)}" if found.subject else ""
    yield f"\n{rank}. {found.outcome.title}{kernel} ({found.outcome.id})"
    if found.where:
        first, *others = found.where
        yield wrapped("   Where:     ", f"{spot_in_words(first)}: {first.share_term.text} of the time")
        yield from _source(first)
        if others:
            yield wrapped(
                "   Also:      ",
                "; ".join(f"{spot_in_words(each)}: {each.share_term.text}" for each in others),
            )
    if evidence := "; ".join(f"{c.figure.meaning}: {c.figure.text}" for c in found.evidence if c.figure.text):
        yield wrapped("   Evidence:  ", evidence)
    yield wrapped("   Remedy:    ", found.remedy)
    gain = f"{found.gain_term.text} as fast" if found.gain_term else "not known; make the change and time it"
    yield wrapped("   Best case: ", gain)
    if found.remark:
        yield wrapped("   Note:      ", found.remark)


def spot_in_words(spot: Spot) -> str:
    return ", ".join(filter(None, [shortened(spot.function, 70), spot.position]))


def _source(spot: Spot) -> Iterator[str]:
    texts = dedent("\n".join(line.text.expandtabs(4) for line in spot.source)).split("\n")
    for line, text in zip(spot.source, texts, strict=False):
        shown = text if len(text) <= WIDEST_LINE else text[: WIDEST_LINE - 1] + "…"
        yield f"   {'>' if line.number == spot.line else ' '} {line.number:>6} | {shown}".rstrip()
