"""The scored curve, and how the work of a profile at scale relates to that on one node."""

from collections.abc import Sequence

from perfclinic.model.facts import Fact, Run
from perfclinic.rubrics.inter_node.efficiency import node_scaling
from perfclinic.rubrics.scaling.curves import Curve
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection


def scored_curve(pool: Selection) -> Curve | None:
    series = pool.scored_series.get("inter_node")
    return next(
        (c for c in node_scaling(pool, pool.nodes.series).curves if series and c.group.id == series.id), None
    )


def first(pool: Pool, runs: Sequence[Run], metric: str) -> Fact | None:
    return next((fact for run in runs if (fact := pool.of(run, metric))), None)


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
    return 1 if (curve.kind if curve else pool.typed.get("inter_node.scaling")) == "strong" else large.nodes
