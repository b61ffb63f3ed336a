"""The runs that the inter-node questions are about, picked by their facts and not by their format."""

from collections.abc import Sequence

from perfclinic.model.facts import Fact, Run
from perfclinic.rubrics.inter_node.efficiency import node_scaling
from perfclinic.rubrics.scaling.curves import Curve
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import cores_of


def scored_curve(pool: Pool) -> Curve | None:
    series = pool.scored_series.get("inter_node")
    return (
        next(curve for curve in node_scaling(pool).curves if curve.group.id == series.id) if series else None
    )


def profiles(pool: Pool, *metrics: str) -> list[Run]:
    """Those with any of these figures, the longest first: a whole run comes before its regions."""
    runs = [
        run
        for run in pool.runs.values()
        if run.purpose == "profile" and not run.failure and any(pool.of(run, metric) for metric in metrics)
    ]
    return sorted(runs, key=lambda run: -time.value if (time := pool.of(run, "elapsed")) else 0)


def at_scale(pool: Pool, *metrics: str) -> list[Run]:
    """The profile on most nodes, and others of the same size. Without node counts, ranks decide."""
    runs = [run for run in profiles(pool, *metrics) if run.ranks != 1]
    wider = [run for run in runs if run.nodes != 1]
    if wider or any((run.nodes or 1) > 1 and run.purpose != "calibration" for run in pool.runs.values()):
        runs = wider
    if not runs:
        return []
    by_nodes = all(run.nodes for run in runs)
    top = max(runs, key=lambda run: (run.nodes if by_nodes else 0, run.ranks or 0, run.nodes or 0))
    alike = [run for run in runs if run.ranks == top.ranks and run.nodes in (top.nodes, None)]
    return list(dict.fromkeys([top, *alike]))


def first(pool: Pool, runs: Sequence[Run], metric: str) -> Fact | None:
    return next((fact for run in runs if (fact := pool.of(run, metric))), None)


def one_node(pool: Pool, large: Run, metric: str) -> Run | None:
    """The profile to compare with: one node, filled like those of the large run."""
    if not large.nodes or large.nodes == 1:
        return None
    for run in profiles(pool, metric):
        cores = cores_of(run) * large.nodes
        if run.nodes == 1 and (cores == cores_of(large) or not (cores and cores_of(large))):
            return run
    return None


def relative_work(pool: Pool, curve: Curve | None, small: Run, large: Run) -> float | None:
    """How many times the small run's work the large one does."""
    if small.size and large.size:
        try:
            return float((large.size / small.size) ** pool.typed.get("inter_node.complexity", 1.0))
        except OverflowError:
            return None
    if curve and all(step.at.size for step in curve.steps):
        ends = [
            [step for step in curve.steps if step.p == run.nodes and run.size in (None, step.at.size)]
            for run in (small, large)
        ]
        # With several sizes on one node count, there is no telling which was profiled.
        if any(len(steps) != 1 for steps in ends):
            return None
        (base,), (top,) = ends
        return top.load * top.p / (base.load * base.p)
    return 1 if pool.typed.get("inter_node.scaling") == "strong" else large.nodes
