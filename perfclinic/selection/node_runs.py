"""The profiles that the intra-node and inter-node questions are about."""

from math import inf, log

from perfclinic.model.facts import Run
from perfclinic.model.result import Point
from perfclinic.model.verdicts import reaches
from perfclinic.selection.pool import Pool


def scored_points(pool: Pool) -> tuple[Point, ...]:
    series = pool.scored_series.get("intra_node")
    return series.points if series else ()


def first_inefficient(pool: Pool) -> Point | None:
    limit = pool.method.efficiency_high
    return next((p for p in scored_points(pool) if p.count > 1 and not reaches(p.efficiency, limit)), None)


def runs_on_one_node(pool: Pool) -> list[Run]:
    """Whole runs before regions, then the nearest to where efficiency is lost, or else the widest."""
    node = max((fact.value for fact in pool.all("cores_per_node")), default=inf)
    trouble = first_inefficient(pool)
    size = trouble.size if trouble else None

    def rank(run: Run) -> tuple[float, ...]:
        workers, elapsed = run.workers, pool.of(run, "elapsed")
        distance = round(abs(log(workers / trouble.count)), 9) if workers and trouble else 0
        longest = -elapsed.value if elapsed else 0
        return run.self_timed, bool(run.region), not workers, distance, -workers, longest

    runs = (
        run
        for run in pool.runs.values()
        if (run.purpose in ("counters", "profile") or run.self_timed) and not run.failure
        if run.nodes == 1 or (not run.nodes and run.workers <= node)
        if not (size and run.size) or run.size == size
    )
    return sorted(runs, key=rank)


def threads_of(pool: Pool, run: Run) -> int | None:
    """Per rank; None where neither the run nor the request says."""
    models = set(pool.typed.get("code.parallel_models", ()))
    if run.threads == 1 and "OpenMP" in models and pool.of(run, "trace_events"):
        return None  # A tracer that watches only MPI sees one thread of many.
    if run.threads:
        return run.threads
    if run.cores and (ranks := ranks_of(pool, run)):
        return max(1, run.cores // ranks)
    return 1 if "MPI" in models and not models & {"OpenMP", "SYCL", "other"} else None


def ranks_of(pool: Pool, run: Run) -> int | None:
    if run.ranks:
        return run.ranks
    models = pool.typed.get("code.parallel_models", ())
    watched_threads_only = pool.of(run, "omp_efficiency") and not pool.of(run, "mpi_efficiency")
    return 1 if watched_threads_only or (models and "MPI" not in models) else None


def profiles(pool: Pool, *metrics: str) -> list[Run]:
    """Those with any of these figures, the longest first: a whole run comes before its regions."""
    runs = [
        run
        for run in pool.runs.values()
        if (run.purpose == "profile" or run.self_timed) and not run.failure
        if any(pool.of(run, metric) for metric in metrics)
    ]
    # Timers in a log give only bounds, which must not displace what was measured.
    is_profiled = any(tree.covers_run for run_id, tree in pool.trees.items() if run_id in pool.runs)
    if not all(run.self_timed for run in runs) or is_profiled:
        runs = [run for run in runs if not run.self_timed]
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


def is_on_one_node(pool: Pool, run: Run) -> bool:
    """A run without a node count is, if it fits on one and no other run of the code has used more."""
    if run.nodes:
        return run.nodes == 1
    others = [each for each in pool.runs.values() if each.purpose != "calibration"]
    if any((each.nodes or 1) > 1 for each in others):
        return False
    widths = [fact.value for fact in pool.all("cores_per_node")]
    widths += [each.workers for each in others if each.nodes == 1]
    return 0 < run.workers <= max(widths, default=0)


def one_node(pool: Pool, large: Run, metric: str) -> Run | None:
    """The profile to compare with: one node, filled like those of the large run."""
    if not large.nodes or large.nodes == 1:
        return None
    for run in profiles(pool, metric):
        cores = run.workers * large.nodes
        if run.nodes == 1 and (cores == large.workers or not (cores and large.workers)):
            return run
    return None
