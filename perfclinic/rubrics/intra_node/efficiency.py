"""The efficiency of a fixed problem on more and more cores of one node."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perfclinic.model.facts import Fact
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import Configuration, Group, configurations


class StrongScaling(NamedTuple):
    curves: Sequence[Curve] = ()  # Empty without a baseline and a count to compare.
    total: Fact | None = None  # T
    baseline: Configuration | None = None  # None where T is a serial build's.


def strong_scaling(pool: Pool, groups: Sequence[Group], serial: Fact | None = None) -> StrongScaling:
    """The groups are of one workload, and so share T."""
    measured = {group: found for group in groups if (found := configurations(pool, group.runs, "core"))}
    everything = [at for found in measured.values() for at in found]
    total, at = serial, None
    if not total and len({at.p for at in everything}) > 1:
        at = min(everything, key=lambda at: (at.p, at.time.value))
        total = pool.derive("baseline_time", at.p * at.time.value, "p₀ × t(p₀)", [at.count, at.time])
    curves = [_curve(pool, group, found, total) for group, found in measured.items()] if total else []
    return StrongScaling(curves, total, at)


def _curve(pool: Pool, group: Group, found: list[Configuration], total: Fact) -> Curve:
    steps = []
    for at in found:
        value, parents = total.value / (at.p * at.time.value), [total, at.count, at.time]
        steps.append(Step(at, pool.derive("efficiency", value, "T ÷ (p × t(p))", parents, at.label)))
    return Curve(group, "core", tuple(steps))


def lone_count(pool: Pool, groups: Sequence[Group]) -> Curve | None:
    """The one count that was timed, which is its own baseline."""
    measured = [(group, at) for group in groups for at in configurations(pool, group.runs, "core")]
    if len(measured) != 1:
        return None
    group, at = measured[0]
    return Curve(group, "core", (Step(at, pool.derive("efficiency", 1, "the only count run", [at.count])),))


def weak_curves(pool: Pool, groups: Sequence[Group]) -> Iterator[Curve]:
    """Without sizes, each core is taken to have the same work."""
    for group in groups:
        found, steps = configurations(pool, group.runs, "core"), []
        for at in found:
            base, how = found[0], "t₀ ÷ t"
            value, parents = base.time.value / at.time.value, [base.time, at.time]
            if sizes := [size for each in (at, base) if (size := pool.of(each.runs[0], "problem_size"))]:
                value *= sizes[0].value / sizes[-1].value * base.p / at.p
                how, parents = "(p₀ × t₀ ÷ n₀) ÷ (p × t ÷ n)", [*parents, base.count, at.count, *sizes]
            steps.append(
                Step(at, pool.derive("efficiency", value, how, list(dict.fromkeys(parents)), at.label))
            )
        if steps:
            yield Curve(group.part("as weak scaling", group.runs), "core", tuple(steps), "weak")
