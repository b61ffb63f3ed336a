"""The node that the benchmark ran on, as typed or as a tool describes it."""

from collections.abc import Iterator

from perfclinic.model.facts import Fact, Run, Term, Working
from perfclinic.model.result import Choice
from perfclinic.selection.pool import Pool

DESCRIBED = (
    "sockets",
    "cores_per_node",
    "threads_per_core",
    "numa_domains",
    "last_level_cache",
    "memory_per_node",
)


def node_figure(pool: Pool, metric: str) -> Fact | None:
    """Typed, else from the chosen description, else from any tool that mentions it."""
    run, _ = chosen_node(pool)
    described = pool.of(run, metric) if run else None
    # A description of a node with other cores is of another machine, and lends it nothing.
    others = [f for f in pool.all(metric) if metric == "cores_per_node" or _same_cores(pool, f, run)]
    return pool.prefer([pool.entry(metric), described, *others])


def chosen_node(pool: Pool) -> tuple[Run | None, tuple[Choice, ...]]:
    runs = {_cores(pool, run): run for run in reversed(pool.runs_with("cores_per_node", "machine"))}
    if not runs:
        return None, ()
    ranked = [runs[cores] for cores in sorted(runs, reverse=True)]
    why = "It has the most cores; a login node usually has fewer."
    return pool.choose_run("machine.node", "Description of the node", ranked, why)


def node_as_read(pool: Pool) -> Iterator[Working]:
    run, _ = chosen_node(pool)
    if run and run.device:
        yield Working("Processor", "", (), Term(run.device))
    for metric in DESCRIBED:
        if (fact := node_figure(pool, metric)) and fact.source.kind != "entry":
            yield Working(fact.meaning, "", (), pool.term(fact))


def _cores(pool: Pool, run: Run | None) -> float:
    fact = pool.of(run, "cores_per_node") if run else None
    return fact.value if fact else 0


def _same_cores(pool: Pool, fact: Fact, chosen: Run | None) -> bool:
    cores = _cores(pool, pool.runs.get(fact.run))
    return not cores or not chosen or cores == _cores(pool, chosen)
