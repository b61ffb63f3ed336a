"""The profiled runs that have a call tree, and which of them each question is about."""

import re
from statistics import median
from typing import NamedTuple

from perfclinic.model.call_tree import FEWEST_SAMPLES, CallTree, Frame
from perfclinic.model.facts import Fact, Run
from perfclinic.selection.pool import Pool

SHORTEST = 0.25  # Seconds. A shorter run is mostly loading, and touching its memory for the first time.
LEAST_SEEN, LAUNCHER_TIME = 0.6, 0.1
LEAST_EXPLAINED = 0.2  # Of the samples.
MOST_SLOWER = 1.25  # Than the timed runs. Sampling itself costs a few per cent.
PYTHON = re.compile(r"(^|[\s/])python[\d.]*\s|\.py(\s|$)")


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

    @property
    def sleeps(self) -> dict[Frame | None, float]:
        """Seconds. py-spy misses more samples of a busy thread, so the time without work is the limit."""
        unworked = (self.capacity - self.tree.samples * self.tree.period) / self.workers
        whole = sum(sleep.share for sleep in self.tree.sleeps)
        seconds = min(self.wall_time.value, unworked / whole) if whole else 0
        return {sleep.place: sleep.share * seconds for sleep in self.tree.sleeps}

    @property
    def is_too_short(self) -> bool:
        return self.samples.value < FEWEST_SAMPLES or self.wall_time.value < SHORTEST

    @property
    def misses_python(self) -> bool:
        """The profiler saw the interpreter, and nothing of the script."""
        return bool(PYTHON.search(self.run.command)) and not (
            self.tree.is_python or self.tree.is_instrumented
        )


class Fault(NamedTuple):
    because: str
    cure: str


class Slowed(NamedTuple):
    of: Sampled
    timed: list[Fact]  # The runtimes of the plain runs.

    @property
    def usual(self) -> float:
        return median(fact.value for fact in self.timed)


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


def unused(pool: Pool) -> list[tuple[Sampled, Fault]]:
    return [(each, fault) for each in _all(pool) if (fault := _fault(pool, each))]


def without_the_script(pool: Pool) -> list[Run]:
    """Python runs whose samples show next to nothing, and that py-spy has yet to sample."""
    return [each.run for each, _ in unused(pool) if each.misses_python]


def needs_a_longer_run(pool: Pool) -> bool:
    widest = max((each.workers for each in sampled_runs(pool)), default=0)
    return any(each.is_too_short and each.workers > widest for each in _all(pool))


def slowed(pool: Pool, of: Sampled) -> Slowed | None:
    """Whatever held the run up lengthened its work too. Its shares may hold, but its seconds do not."""
    timed = [
        elapsed
        for run in pool.runs_with("cpu_time", "scaling")  # A time that the program printed has none.
        if (run.workers, run.command) == (of.workers, of.run.command) and not run.failure
        if (elapsed := pool.of(run, "elapsed"))
    ]
    found = Slowed(of, timed)
    return found if timed and of.wall_time.value > MOST_SLOWER * found.usual else None


def _all(pool: Pool) -> list[Sampled]:
    return [
        Sampled(run, tree, wall_time, samples)
        for run_id, tree in pool.trees.items()
        if tree.covers_run and (run := pool.runs.get(run_id)) and not run.failure
        if (wall_time := pool.of(run, "elapsed")) and (samples := pool.of(run, "samples"))
    ]


def _fault(pool: Pool, of: Sampled) -> Fault | None:
    """What a profile misses would pass for idleness."""
    if of.is_too_short:
        return Fault(
            f"it has under {FEWEST_SAMPLES} samples, or lasts under {SHORTEST} s", "Sample a longer run."
        )
    ranks, seen = of.run.ranks or 1, len({worker.process for worker in of.tree.workers})
    if seen < ranks:
        return Fault(
            f"it has samples of only {seen} of the {ranks} ranks", "Check that they all run on this node."
        )
    used = pool.of(of.run, "cpu_time")
    is_counted = of.tree.sees_system and not of.tree.is_python  # py-spy never sees a library's threads.
    if used and is_counted and of.tree.samples * of.tree.period < LEAST_SEEN * used.value - LAUNCHER_TIME:
        return Fault("its samples miss much of the processor time that was used", "Try another profiler.")
    if sum(path.total for path in of.tree.doing("start")) <= (1 - LEAST_EXPLAINED) * of.tree.samples:
        return None
    if of.misses_python:
        return Fault(
            f"py-spy failed or was not used, and {of.tree.tool} cannot see Python's functions",
            "Sample it again with py-spy installed, and give the interpreter by its full path.",
        )
    return Fault(
        "nearly all of its samples are of start-up, or have no place in the code",
        "Sample a longer run, or try another profiler.",
    )


def narrowest(pool: Pool) -> Sampled | None:
    """The one that the core's questions are about."""
    return next((each for each in sampled_runs(pool) if not each.tree.is_instrumented), None)
