"""The time budget and the causes, as a terminal shows them."""

from collections.abc import Iterator

from perfclinic.model.diagnosis import Conclusion
from perfclinic.model.formatting import quantity
from perfclinic.model.result import Result
from perfclinic.model.time_spent import PARTS
from perfclinic_site.cli.terminal import wrapped
from reports.names import shortened, told_apart
from reports.places import Places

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


def cause(rank: int, found: Conclusion, result: Result) -> Iterator[str]:
    kernel = f" in {told_apart(found.subject, result.diagnosis.kernel_names, 60)}" if found.subject else ""
    yield f"\n{rank}. {found.outcome.title}{kernel} ({found.outcome.id})"
    if found.where:
        first, *others = Places(result).of(found.where)
        yield wrapped("   Where:     ", f"{first.in_words}: {first.spot.share_term.text} of the time")
        yield from (
            f"     {line.margin} | {shortened(line.text, WIDEST_LINE)}".rstrip() for line in first.lines
        )
        if others:
            yield wrapped(
                "   Also:      ", "; ".join(f"{o.in_words}: {o.spot.share_term.text}" for o in others)
            )
    if evidence := "; ".join(f"{c.figure.meaning}: {c.figure.text}" for c in found.evidence if c.figure.text):
        yield wrapped("   Evidence:  ", evidence)
    yield wrapped("   Remedy:    ", found.remedy)
    gain = (
        f"{found.gain_term.text} as fast"
        if found.gain_term
        else "no limit can be given; make the change and time it"
    )
    is_open = found.gain_term and result.facts[found.gain_term.fact].bound == "lower"
    yield wrapped("   Gain:      ", f"{gain}, perhaps more") if is_open else wrapped("   Best case: ", gain)
    if found.remark:
        yield wrapped("   Note:      ", found.remark)
