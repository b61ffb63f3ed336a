"""The two ends of the speed-up on one device: Amdahl's law around the time on its roofs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from perfclinic.model.facts import Fact
from perfclinic.model.porting import Limit
from perfclinic.model.verdicts import exceeds
from perfclinic.porting.citing import Sheet, field_name
from perfclinic.porting.demands import Demands
from perfclinic.porting.roofline import Device, RoofTime, peak_for, roof_time
from perfclinic.porting.workload import EITHER, Workload

SHARE = f"Profile the run (perf record ./app), and type {field_name('offload_share')}."
TRANSFERS = f"Add up what would cross the host link in the whole run, and type {field_name('transferred')}."
OWN_ROOFS = (
    "Measure the vector peak and the memory bandwidth of the assessed machine "
    "(likwid-bench -t peakflops_avx_fma -W N:16kB:1 and likwid-bench -t stream_mem_avx -W N:4GB)."
)


class Ends(NamedTuple):
    low: Fact | None
    high: Fact | None
    limit: Limit | None
    best_time: Fact | None


@dataclass
class Move:
    """One workload, moved to one device."""

    sheet: Sheet
    workload: Workload
    demands: Demands
    device: Device
    reached: Fact | None  # The share of its own roofs that the code reaches today.
    knows_its_roofs: bool  # Or else the scalar peak stood in, which vector code beats.
    unknowns: list[str] = field(default_factory=list)

    def ends(self) -> Ends:
        self.unknowns += self.workload.gaps
        self._note_missing_roofs()
        best = roof_time(self.sheet, self.workload, self.device, "Time on the roofs", best=True)
        if not best or not best.time.value:
            return Ends(None, None, None, None)
        high, limit = self._upper(best)
        # A roof or count that is missing might be the one that limits.
        known = limit != best.limit or (best.complete and not self.workload.gaps)
        return Ends(self._lower(best, high), high, limit if known else None, best.time)

    @property
    def stays(self) -> bool:
        """The target is the hardware that the code was measured on."""
        return self.device.assessed and not self._offloads

    @property
    def _offloads(self) -> bool:
        return self.device.kind == "gpu" and not self.workload.on_gpu

    @property
    def _moves_whole(self) -> bool:
        """All that was measured moves, so there is no remainder for Amdahl's law."""
        if self.workload.on_gpu:
            return not self.demands.share
        used, there = self.workload.cores, self.device.cores
        return self.device.kind == "node" and bool(used and there and there <= used.value)

    def outnumbered(self, node: int | None) -> bool:
        """Whether the run used more than one node of this many cores."""
        used = self.workload.cores
        return not self.workload.on_gpu and (
            self.workload.nodes > 1 or bool(used and node and used.value > node)
        )

    def _unknown(self, what: str, cure: str) -> None:
        self.unknowns.append(what)
        self.sheet.to_measure.append(cure)

    def _note_missing_roofs(self) -> None:
        used = {name for part in self.workload.parts for name, fact in part.flops.items() if fact.value}
        lacking = [
            "vector peak"
            if self.device.kind == "node"
            else f"{name.replace(EITHER, 'single')}-precision peak"
            for name in sorted(used - {"half"})
            if not peak_for(self.device, name, best=True)
        ]
        if not self.device.bandwidth:
            lacking.append("memory bandwidth")
        if self._offloads and not self.device.link:
            lacking.append("host link's bandwidth")
        for figure in dict.fromkeys(lacking):
            self._unknown(
                f"its {figure} is not known", f"Add its {figure} to the entry of {self.device.machine}."
            )
        if "half" in used:
            self.unknowns.append("the model has no roof for half precision")
        if EITHER in used:
            self.sheet.assumptions.append("The upper end assumes single precision, and the lower double.")
            self.sheet.to_measure.append("Type the precision, double or single, to narrow the range.")

    def _upper(self, best: RoofTime) -> tuple[Fact, Limit]:
        """A ceiling: whatever is not known is given its most favourable value."""
        # On another node even the part that no GPU could take may run faster.
        recompiled = self.device.kind == "node" and not self.workload.on_gpu
        share = None if recompiled else self.demands.share
        time, moved, link = self.workload.time, self.demands.transferred, self.device.link
        costs: dict[Limit, float] = {best.limit: best.time.value * (share.value if share else 1)}
        formula, terms = _of_share(share, best.time)
        if self._offloads and moved and link:
            transfer = self._transfer("Transfer time", moved, link)
            costs["transfer"] = transfer.value
            formula, terms = f"max({formula}, transfer time)", ["max(", *terms, ", ", transfer, ")"]
        ported = max(costs.values())
        costs["remainder"] = time.value * (1 - share.value) if share else 0
        high = self._amdahl("Upper end", share, ported, formula, terms)
        return high, max(costs, key=lambda limit: costs[limit])

    def _lower(self, best: RoofTime, high: Fact) -> Fact | None:
        """None unless everything that could slow the port down is known or bounded."""
        share, moved, link = self._lower_share(), self._lower_transfers(), self.device.link
        reach, time = self._reach(), self.workload.time
        slow: RoofTime | None = best
        if not best.complete or any(EITHER in part.flops for part in self.workload.parts):
            slow = roof_time(self.sheet, self.workload, self.device, "Time on the lower roofs", best=False)
        if self.workload.gaps or not (reach and slow and slow.complete and (share or self._moves_whole)):
            return None
        ported = slow.time.value * (share.value if share else 1) / reach.value
        formula, terms = _of_share(share, slow.time)
        formula, terms = f"{formula} ÷ share of the roofs", [*terms, " ÷ ", reach]
        if (
            self.stays
            and not self.outnumbered(self.device.cores)
            and slow.time.value / reach.value > time.value
        ):
            # Where it already runs, it can always be left as it is.
            ported = time.value * (share.value if share else 1)
            formula, terms = _of_share(share, time, "its present time")
        if self._offloads:
            if not (moved and link):
                return None
            transfer = self._transfer("Transfer time at the lower end", moved, link, self._stated_reach())
            ported += transfer.value
            formula, terms = f"{formula} + transfer time", [*terms, " + ", transfer]
        low = self._amdahl("Lower end", share, ported, formula, terms)
        # On a slower device, moving only the suggested share loses less than moving everything.
        return None if exceeds(low.value, high.value) else low

    def _lower_share(self) -> Fact | None:
        if self._moves_whole:
            return None
        if self.device.kind == "node" and not self.workload.on_gpu:
            self.sheet.assumptions.append(
                "The upper end has the whole run using every core; at the lower, only the offload share does."
            )
        elif not self.demands.share:
            self.sheet.assumptions.append("The upper end assumes that all of the time can be offloaded.")
        if not self.demands.share:
            self._unknown("the share of the time that can move has not been given", SHARE)
        return self.demands.share or self.demands.suggested_share

    def _lower_transfers(self) -> Fact | None:
        if self.demands.transferred or not self._offloads:
            return self.demands.transferred
        self._unknown("the data to transfer is not known", TRANSFERS)
        self.sheet.assumptions.append(
            "The data to transfer is not known. The upper end has none; "
            "at the lower end, every byte of memory traffic crosses the host link."
        )
        return self.workload.parts[0].traffic

    def _stated_reach(self) -> Fact:
        value = self.sheet.pool.method.porting("roof_share")
        return self.sheet.stated("roof_share", value, "the method's setting porting.roof_share")

    def _reach(self) -> Fact | None:
        """Code that is far below its roofs today will not rise to them by being moved."""
        if self.reached:
            return min(self._stated_reach(), self.reached, key=lambda fact: fact.value)
        if self.device.kind == "node" and not self.workload.on_gpu:
            self._unknown("it is not known how near the code is to its present roofs", OWN_ROOFS)
            return None
        if not self.workload.on_gpu:
            self.sheet.to_measure.append(OWN_ROOFS)
        self.sheet.assumptions.append(
            "How near the code is to its present roofs is not known. If latency or branches hold it back, "
            "a port can fall below the lower end."
        )
        return self._stated_reach()

    def _transfer(self, label: str, moved: Fact, link: Fact, reach: Fact | None = None) -> Fact:
        seconds = moved.value / link.value / (reach.value if reach else 1)
        formula = "data ÷ host link ÷ share of the roofs" if reach else "data ÷ host link"
        terms = [moved, " ÷ ", link, *((" ÷ ", reach) if reach else ())]
        return self.sheet.step("estimated_time", seconds, label, formula, *terms)

    def _amdahl(
        self, label: str, share: Fact | None, ported: float, formula: str, terms: list[Fact | str]
    ) -> Fact:
        time = self.workload.time
        moved = self.sheet.step(
            "estimated_time", ported, f"Ported part at the {label.lower()}", formula, *terms
        )
        if not share:
            return self.sheet.step(
                "speed_up", time.value / ported, label, "time ÷ ported part", time, " ÷ ", moved
            )
        value = time.value / ((1 - share.value) * time.value + ported)
        parts = (time, " ÷ ((1 − ", share, ") × ", time, " + ", moved, ")")
        return self.sheet.step("speed_up", value, label, "time ÷ ((1 − share) × time + ported part)", *parts)


def _of_share(
    share: Fact | None, time: Fact, name: str = "time on the roofs"
) -> tuple[str, list[Fact | str]]:
    return (f"share × {name}", [share, " × ", time]) if share else (name, [time])
