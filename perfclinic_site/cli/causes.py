"""The time budget and the causes, as a terminal shows them."""

from collections.abc import Iterator, Sequence

from perfclinic.model.diagnosis import Conclusion
from perfclinic.model.formatting import quantity
from perfclinic.model.names import function_name, shortened, told_apart
from perfclinic.model.places import Places
from perfclinic.model.result import Result
from perfclinic.model.time_spent import PARTS, Spot
from perfclinic_site.cli.terminal import wrapped

LEAST_SHOWN, LEAST_GROWTH = 0.005, 0.05
WIDEST_LINE, WIDEST_NAME = 100, 32


def time_budget(result: Result) -> Iterator[str]:
    if budgets := result.time_spent.budgets:
        width = 2 + max(10, *(len(each.layout) for each in budgets))

        def row(title: str, cells: Sequence[str], spots: Sequence[Spot] = ()) -> str:
            names = [spot.function for spot in spots[:2]]
            places = ", ".join(function_name(name, names, WIDEST_NAME) for name in names)
            return f"{title:<28}{''.join(cell.rjust(width) for cell in cells)}   {places}".rstrip()

        yield "\n" + row("Where the time goes", [each.layout for each in budgets])
        yield row("  Runtime", [quantity(each.wall_time, "s", 2) for each in budgets])
        for name, title in PARTS.items():
            parts = [next((part for part in each.parts if part.name == name), None) for each in budgets]
            if shown := [part for part in parts if part and part.share >= LEAST_SHOWN]:
                yield row(
                    f"  {title}", [f"{part.share:.0%}" if part else "-" for part in parts], shown[-1].where
                )
    if growing := [each for each in result.time_spent.growth[:2] if each.spot.share >= LEAST_GROWTH]:
        times = (f"{g.spot.function} from {g.before_term.text} to {g.after_term.text}" for g in growing)
        yield wrapped("  ", f"With more workers, processor time grows: {'; '.join(times)}.")
    yield from (wrapped("  ", remark) for remark in result.time_spent.remarks)


def causes(ranked: Sequence[Conclusion], result: Result) -> Iterator[str]:
    quoted = set()
    for rank, found in enumerate(ranked, start=1):
        kernel = told_apart(found.subject, result.diagnosis.kernel_names, 60)
        yield f"\n{rank}. {found.outcome.title}{f' in {kernel}' if kernel else ''} ({found.outcome.id})"
        if found.where:
            first, *others = Places(result).of(found.where)
            yield wrapped("   Where:     ", f"{first.in_words}: {first.spot.share_term.text} of the time")
            for line in first.lines if first.position not in quoted else ():
                yield f"     {line.margin} | {shortened(line.text, WIDEST_LINE)}".rstrip()
            quoted.add(first.position)
            if others:
                also = (f"{other.in_words}: {other.spot.share_term.text}" for other in others)
                yield wrapped("   Also:      ", "; ".join(also))
        yield from _case_for(found, result)


def _case_for(found: Conclusion, result: Result) -> Iterator[str]:
    if evidence := "; ".join(f"{c.figure.meaning}: {c.figure.text}" for c in found.evidence if c.figure.text):
        yield wrapped("   Evidence:  ", evidence)
    yield wrapped("   Remedy:    ", found.remedy)
    if not found.gain_term:
        yield "   Best case: no limit can be given; make the change and time it"
    elif result.facts[found.gain_term.fact].bound == "lower":
        yield f"   Gain:      {found.gain_term.text} as fast, perhaps more"
    else:
        yield f"   Best case: {found.gain_term.text} as fast"
    if found.remark:
        yield wrapped("   Note:      ", found.remark)
