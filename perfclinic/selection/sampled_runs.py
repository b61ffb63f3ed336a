"""The profiled runs that have a call tree, and which of them each question is about."""

from typing import NamedTuple

from perfclinic.model.call_tree import FEWEST_SAMPLES, CallTree
from perfclinic.model.facts import Fact, Run
from perfclinic.selection.pool import Pool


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
    found = [
        Sampled(run, tree, wall_time, samples)
        for run_id, tree in pool.trees.items()
        if (run := pool.runs.get(run_id)) and not run.failure
        if (wall_time := pool.of(run, "elapsed")) and (samples := pool.of(run, "samples"))
        if samples.value >= FEWEST_SAMPLES
    ]
    found.sort(key=lambda each: (each.workers, each.tree.sees_system, each.samples.value))
    return list({each.workers: each for each in found}.values())


def narrowest(pool: Pool) -> Sampled | None:
    """The one that the core's questions are about."""
    return next(iter(sampled_runs(pool)), None)
