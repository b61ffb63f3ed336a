"""Which run's I/O counts, and its shares of the runtime."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.result import Choice
from perfclinic.selection.pool import Pool

LABELS = {"read": "Read share", "write": "Write share", "meta": "Metadata share (not in the score)"}
WHY = "Timed calls come before a sampled share, a complete log before a partial one, then the longest run."


class Share(NamedTuple):
    fact: Fact
    formula: str = ""
    parts: tuple[Fact | str, ...] = ()

    def working(self, pool: Pool, label: str) -> Working:
        return Working(label, self.formula, pool.terms(*self.parts), pool.term(self.fact))


def io_run(pool: Pool) -> tuple[Run | None, tuple[Choice, ...]]:
    """The profiled run whose I/O is judged. Several runs are alternatives, and are never combined."""

    def rank(run: Run) -> tuple[bool, bool, bool, float, int]:
        share, elapsed = pool.of(run, "io_fraction"), pool.of(run, "elapsed")
        sampled, partial = not pool.of(run, "read_time"), bool(share and share.bound == "lower")
        return is_benchmark(run), sampled, partial, -elapsed.value if elapsed else 0, -(run.ranks or 0)

    runs = [run for run in pool.runs_with("io_fraction", "profile") if pool.of(run, "io_fraction")]
    return (
        pool.choose_run("io.run", "Run whose I/O is scored", sorted(runs, key=rank), WHY)
        if runs
        else (None, ())
    )


def is_benchmark(run: Run) -> bool:
    return PurePosixPath(run.command.partition(" ")[0]).name.lower() in ("ior", "mdtest")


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


def timed_shares(pool: Pool, run: Run) -> dict[str, Share]:
    runtime, times = pool.of(run, "elapsed"), {part: pool.of(run, f"{part}_time") for part in LABELS}
    if not (runtime and times["read"] and times["write"]):
        return {}
    return {part: _share(pool, part, time, runtime) for part, time in times.items() if time}


def _share(pool: Pool, part: str, time: Fact, runtime: Fact) -> Share:
    formula = f"{'metadata' if part == 'meta' else part} time ÷ runtime"
    share = pool.derive(f"{part}_fraction", time.value / runtime.value, formula, [time, runtime])
    return Share(replace(share, bound=time.bound), formula, (time, " ÷ ", runtime))
