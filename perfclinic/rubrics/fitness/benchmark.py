"""Checks that the benchmark is fit: its length and its memory."""

from collections.abc import Iterator

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import BOUNDS, against_memory, figure, judged_percent, percent, quantity
from perfclinic.model.result import Check
from perfclinic.model.verdicts import exceeds, reaches
from perfclinic.rubrics.checks import raise_check
from perfclinic.rubrics.figures import derived
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool

OF_THE_CODE = ("scaling", "counters", "profile")


def of_benchmark(pool: Pool) -> Iterator[Check]:
    yield from _length(pool)
    if peak := peak_memory(pool):
        yield from _footprint(pool, peak)
        yield from _cache(pool, peak)


def _length(pool: Pool) -> Iterator[Check]:
    runs = [run for run in pool.runs.values() if run.purpose == "scaling" and not run.failure]
    # A rate does not say how long its run was.
    timed = [fact for run in runs if not run.piece and (fact := pool.of(run, "elapsed"))]
    timed += filter(None, [pool.entry("elapsed")])
    serial = [fact for fact in pool.all("serial_time") if not (fact.run and pool.runs[fact.run].piece)]
    timed = timed or [*serial, *pool.all("io_runtime"), *pool.all("gpu_runtime")]
    if not timed:
        return
    fastest = min(timed, key=lambda fact: fact.value)
    shortest, longest = pool.method.limit("shortest_run"), pool.method.limit("longest_run")
    if not reaches(fastest.value, shortest):
        fault = f"under {quantity(shortest, 's')}, so start-up and noise may weigh heavily"
        advice = "Use a larger problem or more steps."
    elif exceeds(fastest.value, longest):
        fault = f"over {quantity(longest, 's')}, which makes repeats and traces costly"
        advice = "Use fewer steps of the same problem."
    else:
        return
    message = f"The fastest run takes {figure(fastest)}: {fault}."
    yield raise_check(pool, "runtime-length", "", message, advice, [fastest])


def peak_memory(pool: Pool) -> Fact | None:
    runs = [run for run in pool.runs.values() if run.purpose in OF_THE_CODE and not run.failure]
    read = [_on_the_node(pool, run, fact) for run in runs if (fact := pool.of(run, "peak_memory"))]
    read += [fact for run in runs if (fact := pool.of(run, "node_peak_memory"))]
    largest = max(read, key=lambda fact: fact.value, default=None)
    typed = [fact for fact in reversed(pool.all("node_peak_memory")) if fact.source.kind == "entry"]
    return pool.prefer([*typed, largest])


def _on_the_node(pool: Pool, run: Run, process: Fact) -> Fact:
    """Most tools report the largest process, so it counts once for every rank on the node."""
    models = set(pool.typed.get("code.parallel_models", ()))
    ranks = run.ranks or (run.threads and max(1, run.workers // run.threads))
    if not ranks and models:
        ranks = 1 if "MPI" not in models else 0 if "OpenMP" in models else run.workers
    per_node = -(-(ranks or 1) // (run.nodes or 1))
    how = f"largest process × {per_node} per node" if ranks else "largest process; the ranks are not known"
    bound = process.bound if ranks or run.workers == 1 else "lower"
    return derived(pool, "node_peak_memory", process.value * per_node, how, process, bound=bound)


def _footprint(pool: Pool, peak: Fact) -> Iterator[Check]:
    if not (node := node_figure(pool, "memory_per_node")):
        return
    share = peak.value / node.value
    least, most = pool.method.limit("least_memory"), pool.method.limit("most_memory")
    if exceeds(share, most):
        advice = "Use a smaller problem: this one leaves little room for tools, and risks swapping."
    elif not reaches(share, least) and peak.bound != "lower":
        advice = "Use a larger problem, unless production runs are as small: caches flatter small problems."
    else:
        return
    used, there = against_memory(peak.value, node.value)
    shown = judged_percent(share, [least, most], upper=share > most)
    message = (
        f"Peak memory is {BOUNDS[peak.bound]}{used}, {shown} of the node's {there}; "
        f"a benchmark should use {percent(least)} to {percent(most)}."
    )
    yield raise_check(pool, "memory-footprint", "", message, advice, [peak, node])


def _cache(pool: Pool, peak: Fact) -> Iterator[Check]:
    cache = node_figure(pool, "last_level_cache")
    if cache and peak.bound != "lower" and not exceeds(peak.value, cache.value):
        message = f"Peak memory is {figure(peak)}, within the node's last-level cache of {figure(cache)}."
        advice = "Use a problem several times the size of the cache, so that main memory is tested too."
        yield raise_check(pool, "fits-in-cache", "", message, advice, [peak, cache])
