"""The runs whose processor time shows that cores stood idle.

Spinning counts as busy, so processor time can prove idleness but never useful work. A timer or a scheduler
may also miss ranks, and what it misses would pass for idleness.
"""

from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.model.description import suggested_rubrics
from perfclinic.model.facts import Fact, Run
from perfclinic.model.metrics import gpu
from perfclinic.readers.commands import launcher_of
from perfclinic.selection.case import COMMON_NODE
from perfclinic.selection.node import node_figure
from perfclinic.selection.selection import Selection

# Schedulers count hardware threads, so a job that fills every core may show a half.
IDLE_UNDER = 0.4
LAUNCHER_ONLY = 0.5  # Cores. With fewer busy, the timer may have seen nothing but a launcher.
SEEN = 0.75  # Ranks spin, and a fixed problem's work does not shrink: with less than this, some was missed.
SHORTEST = 10  # Seconds. Schedulers round to whole ones, and a short run is mostly start-up.


class Usage(NamedTuple):
    run: Run
    cpu_time: Fact
    elapsed: Fact

    @property
    def busy(self) -> float:
        return self.cpu_time.value / self.elapsed.value

    @property
    def share(self) -> float:
        return self.busy / self.run.workers


def idle_runs(pool: Selection) -> list[Usage]:
    """The widest last. A GPU code may rightly leave cores idle, so it has none."""
    idle = [each for each in _timed(pool) if each.busy >= LAUNCHER_ONLY and each.share < IDLE_UNDER]
    if not idle or _uses_gpus(pool):
        return []
    node, siblings = node_figure(pool, "cores_per_node"), node_figure(pool, "threads_per_core")
    per_core, shrunk = siblings.value if siblings else 1, set(_with_shrunk_work(pool))
    idle = [
        each
        for each in idle
        if each.run.id not in shrunk and not pool.value(each.run, "gpus_present")
        if _sees_all(each, node.value * per_core if node else 2 * COMMON_NODE)
        if not each.run.allocated or each.share * per_core < 2 * IDLE_UNDER
    ]
    return sorted(idle, key=lambda each: each.run.workers)


def _timed(pool: Selection) -> Iterator[Usage]:
    for cpu_time in pool.all("cpu_time"):
        run = pool.runs.get(cpu_time.run)
        if run and run.purpose == "scaling" and run.workers and not run.failure and not cpu_time.scope:
            elapsed = pool.of(run, "elapsed")
            if elapsed and elapsed.value >= SHORTEST and cpu_time.bound == "exact":
                yield Usage(run, cpu_time, elapsed)


def _uses_gpus(pool: Selection) -> bool:
    models = set(pool.typed.get("code.parallel_models", ())) - {"other"}
    is_stated = bool(models) and "gpu" in suggested_rubrics(models)
    return is_stated or any(pool.all(metric) for metric in gpu.METRICS)


def _sees_all(usage: Usage, node: float) -> bool:
    run = usage.run
    if (run.ranks or 1) > 1:
        is_local = run.nodes == 1 or (not run.nodes and run.workers <= node)
        return usage.busy >= SEEN * (run.ranks or 1) and (is_local or run.allocated)
    on_one_node = run.nodes == 1 if run.nodes else run.workers <= node
    return on_one_node and not launcher_of(run.command)


def _with_shrunk_work(pool: Selection) -> Iterator[str]:
    for group in pool.cores.problem.groups:
        times = [(run, pool.value(run, "cpu_time")) for run in group.runs if run.workers and not run.failure]
        fewest = min((run.workers for run, _ in times), default=0)
        work = min((time for run, time in times if run.workers == fewest), default=0)
        yield from (run.id for run, time in times if time < SEEN * work)
