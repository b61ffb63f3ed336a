"""The profiled runs that have a call tree, and which of them each question is about."""

from typing import NamedTuple

from perfclinic.model.call_tree import FEWEST_SAMPLES, CallTree
from perfclinic.model.facts import Fact, Run
from perfclinic.selection.pool import Pool

SHORTEST = 0.25  # Seconds. A shorter run is mostly loading, and touching its memory for the first time.
LEAST_SEEN, LAUNCHER_TIME = 0.6, 0.1


class Sampled(NamedTuple):
    run: Run
    tree: CallTree
    wall_time: Fact
    samples: Fact

    @property
    def workers(self) -> int:
        return self.run.workers or 1

    @property
    def capacity(self) -> float:
        """Workers × wall time, of which every share is a share. Samples may overrun it a little."""
        return max(self.workers * self.wall_time.value, self.tree.samples * self.tree.period)


def sampled_runs(pool: Pool) -> list[Sampled]:
    """The fewest workers first. Of two on as many, the one that sees more."""
    found = [each for each in _all(pool) if not _fault(pool, each)]
    found.sort(
        key=lambda each: (
            each.workers,
            not each.tree.is_instrumented,
            each.tree.sees_system,
            each.samples.value,
        )
    )
    return list({each.workers: each for each in found}.values())


def why_unused(pool: Pool) -> list[str]:
    return [
        f"{e.run.source.name} decides nothing: {fault}." for e in _all(pool) if (fault := _fault(pool, e))
    ]


def _all(pool: Pool) -> list[Sampled]:
    return [
        Sampled(run, tree, wall_time, samples)
        for run_id, tree in pool.trees.items()
        if tree.covers_run and (run := pool.runs.get(run_id)) and not run.failure
        if (wall_time := pool.of(run, "elapsed")) and (samples := pool.of(run, "samples"))
    ]


def _fault(pool: Pool, of: Sampled) -> str:
    """What a profile misses would pass for idleness."""
    if of.samples.value < FEWEST_SAMPLES or of.wall_time.value < SHORTEST:
        return f"it has under {FEWEST_SAMPLES} samples, or lasts under {SHORTEST} s. Sample a longer run"
    ranks, seen = of.run.ranks or 1, len({worker.process for worker in of.tree.workers})
    if seen < ranks:
        return f"it has samples of only {seen} of the {ranks} ranks. Check that they all run on this node"
    used = pool.of(of.run, "cpu_time")
    is_counted = of.tree.sees_system and not of.tree.is_python  # py-spy never sees a library's threads.
    if used and is_counted and of.tree.samples * of.tree.period < LEAST_SEEN * used.value - LAUNCHER_TIME:
        return "its samples miss much of the processor time that was used. Try another profiler"
    return ""


def narrowest(pool: Pool) -> Sampled | None:
    """The one that the core's questions are about."""
    return next((each for each in sampled_runs(pool) if not each.tree.is_instrumented), None)
