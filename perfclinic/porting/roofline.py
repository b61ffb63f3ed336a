"""Where work lies on a roofline, and how long a device needs for it at best."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from perfclinic.model.facts import Fact
from perfclinic.model.porting import Limit, Roof, RooflinePoint
from perfclinic.porting.citing import Sheet
from perfclinic.porting.workload import EITHER, Part, Workload
from perfclinic.selection.pool import Pool


@dataclass(frozen=True)
class Device:
    """Processors or one GPU. What is not known is absent."""

    name: str
    machine: str
    kind: Literal["node", "gpu"]
    peaks: Mapping[str, Fact] = field(default_factory=dict)  # By precision.
    bandwidth: Fact | None = None
    scalar_peak: Fact | None = None
    memory: Fact | None = None
    link: Fact | None = None
    cores: int | None = None
    count: int = 1  # Of such GPUs in a node.
    assessed: bool = False


class RoofTime(NamedTuple):
    time: Fact
    limit: Limit
    complete: bool  # Every count had a roof to be divided by.


def points(sheet: Sheet, workload: Workload) -> Iterator[RooflinePoint]:
    for part in workload.parts:
        counts = [fact for fact in part.flops.values() if fact.value]
        if not (counts and part.time.value):
            continue
        total, of = sum(fact.value for fact in counts), _of(part, workload)
        terms = [term for fact in counts for term in (" + ", fact)][1:]
        terms = ["(", *terms, ")"] if len(counts) > 1 else terms
        how = "operations ÷ time"
        rate = sheet.step(
            "porting_rate", total / part.time.value, f"Achieved rate{of}", how, *terms, " ÷ ", part.time
        )
        if part.traffic and part.traffic.value:
            how, terms = "operations ÷ data moved", [*terms, " ÷ ", part.traffic]
            ratio = sheet.step("intensity", total / part.traffic.value, f"FLOP per byte{of}", how, *terms)
            yield RooflinePoint(
                part.name, ratio.value, rate.value, sheet.pool.term(ratio), sheet.pool.term(rate)
            )


def roof(pool: Pool, device: Device, precision: str) -> Roof | None:
    peak, bandwidth = device.peaks.get(precision), device.bandwidth
    if not (peak and bandwidth):
        return None
    scalar = device.scalar_peak.value if device.scalar_peak else None
    terms = pool.term(peak), pool.term(bandwidth)
    return Roof(device.name, peak.value, bandwidth.value, *terms, scalar, device.assessed)


def roof_time(sheet: Sheet, workload: Workload, device: Device, label: str, *, best: bool) -> RoofTime | None:
    """Each part takes as long as its slowest resource. Where a peak is in doubt, `best` takes the higher."""
    found = [_part_time(sheet, p, device, label + _of(p, workload), best) for p in workload.parts]
    known = [each for each in found if each]
    if not known:
        return None
    longest = max(known, key=lambda each: each.time.value)
    total = longest.time
    if len(known) > 1:
        terms = [term for each in known for term in (" + ", each.time)][1:]
        total = sheet.step(
            "estimated_time", sum(e.time.value for e in known), label, "sum of the kernels", *terms
        )
    return RoofTime(total, longest.limit, all(each and each.complete for each in found))


def peak_for(device: Device, precision: str, *, best: bool) -> Fact | None:
    if precision == EITHER:
        precision = "single" if best else "double"
    return device.peaks.get(precision) or (None if best else device.scalar_peak)


def _part_time(sheet: Sheet, part: Part, device: Device, label: str, best: bool) -> RoofTime | None:
    demands: list[tuple[Fact, Fact | None, Limit]] = [
        (count, peak_for(device, precision, best=best), "compute")
        for precision, count in part.flops.items()
        if count.value
    ]
    if part.traffic:
        demands.append((part.traffic, device.bandwidth, "bandwidth"))
    known = [(work, rate, limit) for work, rate, limit in demands if rate]
    if not known:
        return None
    seconds, slowest = max((work.value / rate.value, limit) for work, rate, limit in known)
    terms = [term for work, rate, _ in known for term in (", ", work, " ÷ ", rate)][1:]
    names = {"compute": "operations ÷ peak", "bandwidth": "data moved ÷ bandwidth"}
    formula = ", ".join(dict.fromkeys(names[limit] for _, _, limit in known))
    if len(known) > 1:
        formula, terms = f"max({formula})", ["max(", *terms, ")"]
    return RoofTime(
        sheet.step("estimated_time", seconds, label, formula, *terms), slowest, len(known) == len(demands)
    )


def _of(part: Part, workload: Workload) -> str:
    """Numbered, since kernels' names can agree for hundreds of characters."""
    if len(workload.parts) == 1:
        return ""
    return f", kernel {workload.parts.index(part) + 1} ({part.name[:40]})"
