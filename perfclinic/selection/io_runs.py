"""Which run's I/O counts, and its shares of the runtime."""

from dataclasses import replace
from typing import NamedTuple

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.result import Choice, Option
from perfclinic.readers.commands import program_of
from perfclinic.selection.pool import Ambiguity, Pool
from perfclinic.selection.sampled_runs import unused

LABELS = {"read": "Read share", "write": "Write share", "meta": "Metadata share (not in the score)"}
WHY = (
    "Timed calls come before a sampled share, a complete log before a partial one, "
    "single ranks before totals, then the longest run."
)
SLOWEST = Option("slowest", "The slowest rank's")
RANKS = Ambiguity(
    "io.ranks",
    label="Time in I/O that is scored",
    options=(SLOWEST, Option("mean", "The mean over ranks")),
    why="The others wait for the slowest rank. Choose the mean if some ranks are set aside for I/O.",
    rubrics=("io",),
    question="Whose time counts? The mean will do if ranks share the I/O evenly, or some do nothing else.",
    because="",
    is_open=False,
)


class Share(NamedTuple):
    fact: Fact
    formula: str = ""
    parts: tuple[Fact | str, ...] = ()

    def working(self, pool: Pool, label: str) -> Working:
        return Working(label, self.formula, pool.terms(*self.parts), pool.term(self.fact))


def own_runs(pool: Pool, metric: str) -> list[Run]:
    """A file system benchmark's I/O is not the code's, unless the request names that very benchmark."""
    name = str(pool.typed.get("code.name", "")).casefold()
    runs = [run for run in pool.runs_with(metric, "profile", "calibration") if pool.of(run, metric)]
    return [run for run in runs if run.purpose == "profile" or program_of(run.command).casefold() == name]


def io_run(pool: Pool) -> tuple[Run | None, tuple[Choice, ...]]:
    """The profiled run whose I/O is judged. Several runs are alternatives, and are never combined."""

    def rank(run: Run) -> tuple[bool, bool, bool, int, float, int]:
        elapsed, time = (
            pool.of(run, "elapsed"),
            pool.of(run, "busiest_read_time") or pool.of(run, "read_time"),
        )
        sampled, partial = not time or run.id in pool.trees, bool(time and time.bound == "lower")
        means_only = not pool.of(run, "busiest_read_time")
        widest = -run.workers if run.id in pool.trees else 0
        return sampled, partial, means_only, widest, -elapsed.value if elapsed else 0, -(run.ranks or 0)

    unfit = {each.run.id for each, _ in unused(pool)}
    runs = sorted((run for run in own_runs(pool, "io_fraction") if run.id not in unfit), key=rank)
    if not runs:
        return None, ()
    best = rank(runs[0])[:4], runs[0].ranks
    return pool.choose_run(
        "io.run", "Run whose I/O is scored", runs, WHY, lambda r: (rank(r)[:4], r.ranks) == best
    )


def typed_shares(pool: Pool) -> dict[str, Share]:
    shares, runtime = {}, pool.entry("io_runtime")
    for part in LABELS:
        time, stated = pool.entry(f"{part}_time"), pool.entry(f"{part}_fraction")
        if time and runtime:
            shares[part] = _share(pool, part, time, runtime)
            pool.prefer([shares[part].fact, stated], "io")
        elif stated:
            shares[part] = Share(stated)
    return shares


def timed_shares(pool: Pool, run: Run, *, slowest: bool = False) -> dict[str, Share]:
    """Means over ranks, or the slowest rank's. Empty where the run does not have them."""
    whose = "busiest_" if slowest else ""
    runtime, times = pool.of(run, "elapsed"), {part: pool.of(run, f"{whose}{part}_time") for part in LABELS}
    if not (runtime and times["read"] and times["write"]):
        return {}
    return {part: _share(pool, part, time, runtime) for part, time in times.items() if time}


def _share(pool: Pool, part: str, time: Fact, runtime: Fact) -> Share:
    formula = f"{'metadata' if part == 'meta' else part} time ÷ runtime"
    share = pool.derive(f"{part}_fraction", time.value / runtime.value, formula, [time, runtime])
    return Share(replace(share, bound=time.bound), formula, (time, " ÷ ", runtime))
