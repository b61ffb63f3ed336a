"""The figures of the inter_node graph."""

from collections.abc import Iterator, Sequence

from perfclinic.model.description import suggested_rubrics
from perfclinic.model.facts import Fact, Run, Term
from perfclinic.model.formatting import counted
from perfclinic.model.metrics import gpu
from perfclinic.model.verdicts import exceeds
from perfclinic.rubrics.figures import Topic, derived, first
from perfclinic.rubrics.inter_node import sampled_figures
from perfclinic.rubrics.inter_node.efficiency import node_scaling
from perfclinic.rubrics.inter_node.gains import GAINS
from perfclinic.rubrics.inter_node.mpi_figures import SIGNS, mpi_figures, renamed
from perfclinic.rubrics.io.shares import io_share
from perfclinic.rubrics.scaling.curves import Curve
from perfclinic.selection.node_runs import at_scale, is_on_one_node, one_node
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection
from perfclinic.selection.series import Configuration

IO_SIGNS = ("io_fraction", "slowest_io_time")
COMPARED = {
    "node_device_scaling": "device_efficiency",
    "node_omp_scaling": "omp_efficiency",
    "node_ipc_scaling": "useful_ipc",
    "node_clock_scaling": "useful_clock",
}


def measure(pool: Selection) -> Iterator[Fact]:
    curve, runs = _scored_curve(pool), at_scale(pool, *SIGNS)
    if curve:
        yield from _repeats(pool, curve)
    yield from sampled_figures.measure(pool)  # A profiler's exact figures follow, and replace these.
    yield from _io(pool)
    yield from _layout(pool, runs)
    yield from mpi_figures(pool, runs)
    yield from _instructions(pool, curve, runs)
    yield from _models(pool, runs)
    for metric, read in COMPARED.items():
        if pair := _pair(pool, runs, read):
            small, large = pair
            yield pool.derive(metric, large.value / small.value, "at scale ÷ on one node", pair)


def _layout(pool: Pool, runs: Sequence[Run]) -> Iterator[Fact]:
    sign = next(filter(None, (first(pool, runs[:1], metric) for metric in SIGNS)), None)
    if sign and (runs[0].nodes or is_on_one_node(pool, runs[0])):
        how = "from the run's node count" if runs[0].nodes else "its ranks fit on one node"
        yield pool.derive("mpi_profile_on_one_node", float(is_on_one_node(pool, runs[0])), how, [sign])


def _repeats(pool: Pool, curve: Curve) -> Iterator[Fact]:
    """More repeats can always be run, so too few of them leave the question open."""
    fewest = min((curve.steps[0].at.repeats, curve.largest.at.repeats), key=len)
    how = "the fewer of the first and the last node count's repeats"
    yield derived(pool, "node_repeats", len(fewest), how, *fewest, bound="lower")
    if spreads := [_spread(pool, step.at) for step in curve.steps if len(step.at.repeats) > 1]:
        yield max(spreads, key=lambda spread: spread.value)


def _spread(pool: Pool, at: Configuration) -> Fact:
    fastest, *_, slowest = sorted(at.repeats, key=lambda time: time.value)
    spread, how = (slowest.value - fastest.value) / at.time.value, "(slowest − fastest repeat) ÷ median"
    return pool.derive("node_repeat_spread", spread, how, [slowest, fastest, at.time])


def _io(pool: Pool) -> Iterator[Fact]:
    runs, metric = at_scale(pool, *IO_SIGNS), "io_share_at_scale"
    timed = [share for run in runs if (share := io_share(pool, run, metric))]
    if timed:
        yield min(timed, key=lambda share: share.bound != "exact")
    elif sampled := first(pool, runs, "io_fraction"):
        yield renamed(pool, metric, sampled)


def _pair(pool: Pool, runs: Sequence[Run], metric: str) -> tuple[Fact, Fact] | None:
    """A figure on one node and at scale."""
    large = first(pool, runs, metric)
    base = one_node(pool, pool.runs[large.run], metric) if large else None
    small = pool.of(base, metric) if base else None
    return (small, large) if small and large else None


def _instructions(pool: Pool, curve: Curve | None, runs: Sequence[Run]) -> Iterator[Fact]:
    if not (pair := _pair(pool, runs, "useful_instructions")):
        return
    small, large = (pool.runs[fact.run] for fact in pair)
    if not (work := _relative_work(pool, curve, small, large)):
        return
    scaling = work * pair[0].value / pair[1].value
    has_sizes = (small.size and large.size) or (curve and curve.largest.at.size)
    is_assumed = not has_sizes and "inter_node.scaling" not in pool.typed
    # Far fewer instructions for each node suggest a fixed problem, and not the weak scaling assumed.
    if not (is_assumed and exceeds(scaling, pool.method.limit("unclear_scaling"))):
        how = f"instructions on one node × {work:.4g} times the work ÷ instructions at scale"
        yield pool.derive("node_instruction_scaling", scaling, how, pair)


def _scored_curve(pool: Selection) -> Curve | None:
    series = pool.scored_series.get("inter_node")
    return next(
        (c for c in node_scaling(pool, pool.nodes.series).curves if series and c.group.id == series.id), None
    )


def _relative_work(pool: Pool, curve: Curve | None, small: Run, large: Run) -> float | None:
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


def _models(pool: Pool, runs: Sequence[Run]) -> Iterator[Fact]:
    """Whether the run at scale has GPUs or threads to lose time in."""
    if not (sign := first(pool, runs, "mpi_efficiency") or first(pool, runs, "mpi_fraction")):
        return
    run, models = pool.runs[sign.run], pool.typed.get("code.parallel_models", ())
    # A profiler that measures useful time can watch GPUs too; of the others, silence says nothing.
    has_none = "gpu" not in suggested_rubrics(models) if models else bool(pool.of(run, "useful_time"))
    if device := first(pool, runs, "device_efficiency"):
        yield pool.derive("gpus_at_scale", 1, "a device efficiency was measured", [device])
    elif has_none and not any(pool.all(metric) for metric in gpu.METRICS):
        yield pool.derive("gpus_at_scale", 0, "neither description nor evidence shows a GPU", [sign])
    if threads := first(pool, runs, "omp_efficiency"):
        yield pool.derive("threads_at_scale", 1, "an OpenMP efficiency was measured", [threads])
    elif (cores := pool.of(run, "cores")) and cores.value == run.ranks:
        yield pool.derive("threads_at_scale", 0, "there is one core to a rank", [cores])


def support(pool: Pool) -> dict[str, tuple[Term, ...]]:
    """Says which run stands for the large one, as it may be too small to show the loss."""
    about = {"N2": at_scale(pool, *IO_SIGNS), **dict.fromkeys(("N3", "N7"), at_scale(pool, *SIGNS))}
    return {question: pool.terms(_described(pool, runs[0])) for question, runs in about.items() if runs}


def _described(pool: Pool, run: Run) -> str:
    if (run.nodes or 0) > 1:
        return f"The figures are from {run.title}, on {counted(run.nodes or 0, 'node')}."
    if is_on_one_node(pool, run):
        return f"The figures are from {run.title}, on one node only. Profile a run on several nodes too."
    ranks = f" Its {run.ranks} ranks are" if run.ranks else " It is"
    return f"The figures are from {run.title}, which has no node count.{ranks} assumed to span several nodes."


TOPIC = Topic(measure, GAINS, support, sampled_figures.SPOTS)
