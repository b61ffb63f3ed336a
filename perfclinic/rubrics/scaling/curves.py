"""A series with its efficiencies: what both scaling rubrics and their checks work on."""

from dataclasses import dataclass, replace
from functools import cached_property

from perfclinic.model.facts import Fact
from perfclinic.model.result import FailedRun, Point, Series
from perfclinic.model.verdicts import reaches
from perfclinic.selection.pool import Pool, grouped
from perfclinic.selection.series import Configuration, Group


@dataclass(frozen=True)
class Step:
    at: Configuration
    efficiency: Fact
    counts: bool = True
    jump: bool = False
    load: float = 1  # Work per node, where the problem grows.

    @property
    def p(self) -> int:
        return self.at.p


@dataclass(frozen=True)
class Curve:
    group: Group
    unit: str
    steps: tuple[Step, ...]
    kind: str = "strong"  # Or "weak", or "sized" where the problem sizes are given.

    @cached_property
    def counted(self) -> list[Step]:
        return [step for step in self.steps if step.counts]

    @cached_property
    def is_fixed(self) -> bool:
        """The problem is the same on every count."""
        return self.kind != "weak" and len({step.at.size for step in self.counted} - {None}) < 2

    @property
    def largest(self) -> Step:
        return self.steps[-1]

    def last_holding(self, efficiency: float) -> Step | None:
        return next((s for s in reversed(self.counted) if reaches(s.efficiency.value, efficiency)), None)

    def reach(self, efficiency: float) -> int:
        """p80 or p60: the largest count run that holds the efficiency, 0 if none does."""
        step = self.last_holding(efficiency)
        return step.p if step else 0


def efficiencies(pool: Pool) -> tuple[float, float]:
    return pool.method.efficiency_high, pool.method.efficiency_low


def symbol(letter: str, efficiency: float) -> str:
    """p80, C60 and so on, whatever a site's thresholds are."""
    return f"{letter}{100 * efficiency:g}"


def reach_fact(pool: Pool, curve: Curve, efficiency: float) -> Fact:
    step = curve.last_holding(efficiency)
    # The next count up shows why the reach ends where it does.
    beyond = [s for s in curve.counted if not step or s.p > step.p][:1]
    parents = [s.efficiency for s in [*filter(None, [step]), *beyond]]
    how = f"largest {curve.unit} count run with E ≥ {efficiency:g}"
    return pool.derive("efficient_count", curve.reach(efficiency), how, parents, symbol("p", efficiency))


def as_series(pool: Pool, curve: Curve, scored: bool) -> Series:
    high, low = limits = efficiencies(pool)
    points = tuple(
        Point(
            count=step.p,
            time=step.at.time.value,
            times=tuple(fact.value for fact in step.at.repeats),
            efficiency=step.efficiency.value,
            count_term=pool.term(step.at.count),
            time_term=pool.term(step.at.time),
            efficiency_term=pool.term(step.efficiency, limits),
            layout=step.at.layout,
            size=step.at.size,
            counts=step.counts,
            jump=step.jump,
        )
        for step in curve.steps
    )
    group = curve.group
    failed = tuple(
        FailedRun(run.workers if curve.unit == "core" else run.nodes or 0, run.size, run.failure)
        for run in group.runs
        if run.failure
    )
    traits = grouped(dict.fromkeys(trait for run in group.runs for trait in run.traits), lambda t: t.name)
    stated = {name: tuple(trait.value for trait in each) for name, each in traits.items()}
    stated |= {"arguments": group.arguments} if group.arguments else {}
    reach = curve.reach(high), curve.reach(low)
    piece = next((step.at.runs[0].piece for step in curve.counted), "")
    return Series(
        group.id, group.name, curve.unit, points, *reach, scored, failed, stated, curve.kind, piece=piece
    )


def as_aside(pool: Pool, curve: Curve) -> Series:
    return replace(as_series(pool, curve, scored=False), is_aside=True)
