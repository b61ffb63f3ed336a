"""Gathers what is said of the scored series and of the profiles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from perfclinic.model.diagnosis import Conclusion
from perfclinic.model.insights import Insight
from perfclinic.model.result import Check, Rubric
from perfclinic.model.time_spent import Budget
from perfclinic.model.verdicts import Verdict
from perfclinic.rubrics.insights import shape
from perfclinic.rubrics.insights.cost import Costs
from perfclinic.rubrics.insights.efficiencies import efficiencies, region_choice
from perfclinic.rubrics.insights.timers import OwnFigures
from perfclinic.rubrics.inter_node.efficiency import node_scaling
from perfclinic.rubrics.intra_node.efficiency import strong_scaling
from perfclinic.rubrics.intra_node.idle_cores import how_to_run
from perfclinic.rubrics.scaling.curves import Curve
from perfclinic.rubrics.scaling.summaries import Baseline
from perfclinic.selection.selection import Selection


def insights(
    pool: Selection,
    rubrics: Mapping[str, Rubric],
    budgets: Sequence[Budget],
    findings: Sequence[Conclusion],
    checks: Sequence[Check],
) -> Iterator[Insight]:
    """A series is spoken of only once it is scored, since until then its reading is in doubt."""
    problem = pool.cores.problem
    on_cores, total, smallest = strong_scaling(pool, problem.groups, problem.serial)
    curve = None if pool.cores.may_span_nodes else _scored(rubrics["intra_node"], on_cores)
    if any(check.id == "idle-cores" and not check.dismissal for check in checks):
        advised = Costs(pool, curve).chosen().p if curve else 0
        if statement := how_to_run(pool, advised):
            yield Insight("allocation", "Cores asked for", (statement,))
    if curve and total:
        baseline = Baseline(smallest.time, smallest.p) if smallest else Baseline(total, 0)
        yield _of_curve(pool, "intra_node", "Scaling over cores", curve, on_cores, baseline)
    kind = str(pool.typed.get("inter_node.scaling", ""))
    curve = _scored(rubrics["inter_node"], node_scaling(pool, pool.nodes.series).curves)
    if curve and not pool.nodes.kind_is_open:
        yield _of_curve(pool, "inter_node", "Scaling over nodes", curve, ())
        kind = "strong" if curve.is_fixed else "weak" if curve.kind == "weak" else ""
    yield from efficiencies(pool, budgets, kind, findings)


def with_region_choice(pool: Selection, rubrics: Mapping[str, Rubric]) -> dict[str, Rubric]:
    """Choices are offered under a rubric, so this one goes with the scale of the runs."""
    if not (choice := region_choice(pool)) or not choice.options[1:]:
        return dict(rubrics)
    name = "inter_node" if any((run.nodes or 1) > 1 for run in pool.runs.values()) else "intra_node"
    return {**rubrics, name: replace(rubrics[name], choices=(*rubrics[name].choices, choice))}


def _scored(rubric: Rubric, curves: Sequence[Curve]) -> Curve | None:
    scored = {series.id for series in rubric.series if series.scored}
    usable = (curve for curve in curves if curve.group.id in scored and curve.counted[1:])
    return None if rubric.verdict == Verdict.NOT_APPLICABLE else next(usable, None)


def _of_curve(
    pool: Selection,
    name: str,
    title: str,
    curve: Curve,
    layouts: Sequence[Curve],
    baseline: Baseline | None = None,
) -> Insight:
    costs, own = Costs(pool, curve), OwnFigures(pool, curve)
    statements = [*shape.threads_against_ranks(pool, layouts), *own.statements()]
    if curve.is_fixed and not own.is_other_work:
        serial = pool.cores.problem.serial if curve.unit == "core" else None
        statements = [costs.count_to_run_on(serial), *statements, *shape.of_curve(pool, curve, own.lowered)]
    return Insight(name, title, tuple(statements), (costs.table(baseline), *own.tables()))
