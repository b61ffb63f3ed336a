"""The figures that counters and timers give the core graph."""

import re
from collections.abc import Iterator, Sequence
from math import inf
from operator import attrgetter

from perfclinic.model.facts import Bound, Fact, Run
from perfclinic.model.metrics.questions import CORE_AS_READ
from perfclinic.rubrics.core import outside_the_code, sampled_figures
from perfclinic.rubrics.figures import derived, first, streaming_share
from perfclinic.selection.counters import (
    counts_the_work,
    is_bench_region,
    misses_a_width,
    stands_for_the_code,
)
from perfclinic.selection.io_runs import timed_shares, typed_shares
from perfclinic.selection.sampled_runs import narrowest
from perfclinic.selection.selection import Selection

# These hand the work to a daemon, so a timer around them sees none of it.
REMOTE_LAUNCHER = re.compile(r"\b(srun|aprun|ibrun|jsrun)\b")
LAUNCHER = re.compile(r"\bmpi(run|exec)\b")
TIMER_SLACK = 1.05
START_UP = 1.0  # Seconds for which a launcher may sleep, or a program wait for its libraries.
SHORTEST_SPLIT = 0.2  # The kernel divides CPU time between user and system by ticks of up to 10 ms.
BACK_END = ("backend_bound", "memory_bound")


def measure(pool: Selection) -> Iterator[Fact]:
    scored = pool.counters
    runs = _runs_of_the_code(pool, scored)
    user = _user_share(pool, runs)
    io = user and _io_share(pool)
    if of := narrowest(pool):
        yield from sampled_figures.measure(pool, of)
        user, io = outside_the_code.measure(pool, of, logged=_io_share(pool))
        yield from filter(None, [outside_the_code.sleep_share(pool, of)])
    elif python := max(
        filter(None, (pool.of(run, "python_share") for run in runs)), key=attrgetter("value"), default=None
    ):
        how = "no more than the profiler puts down to Python"
        yield derived(pool, "interpreter_share", python.value, how, python, bound="upper")
    one_core = (streaming_share(pool, "core_stream_share", run, 1) for run in runs if run.workers == 1)
    yield from _as_read(pool, runs)
    yield from filter(None, [_counter_error(pool), _zero_cpi(pool, scored, runs), user])
    # C4 asks about the rest of the user time. Alone, a quiet I/O log would hint at a loss that nobody saw.
    yield from filter(None, [io, next(filter(None, one_core), None)])


def _runs_of_the_code(pool: Selection, scored: Run | None) -> list[Run]:
    """The rubric's run, then others of its region; of those, the longest on the fewest cores."""
    region = scored.region if scored else ""

    def rank(run: Run) -> tuple[float, ...]:
        elapsed = pool.of(run, "elapsed")
        apart = (run != scored, run.region != region, is_bench_region(run))
        return (*apart, run.workers or inf, -elapsed.value if elapsed else 0)

    watched = [run for run in pool.runs.values() if run.purpose in ("counters", "profile")]
    watched = [run for run in watched if stands_for_the_code(pool, run, scored)]
    # Slurm counts the cores that a job was given, not those that it used.
    timed = [r for r in pool.runs.values() if r.purpose == "scaling" and not (r.tabulated or r.allocated)]
    return sorted((run for run in (*watched, *timed) if not run.failure), key=rank)


def _as_read(pool: Selection, runs: Sequence[Run]) -> Iterator[Fact]:
    """Each level of a top-down analysis may need a run of its own."""
    apart = ("zero_cpi_share", "vector_ratio", *BACK_END)
    yield from filter(None, (first(pool, runs, metric) for metric in CORE_AS_READ if metric not in apart))
    packed = (run for run in runs if pool.of(run, "vector_ratio") and counts_the_work(pool, run))
    if (counted := next(packed, None)) and (ratio := pool.of(counted, "vector_ratio")):
        how = "no less than without the widest vectors"
        at_least = derived(pool, ratio.metric, ratio.value, how, ratio, bound="lower")
        yield at_least if misses_a_width(pool, counted) else ratio
    memory = first(pool, runs, "memory_bound")
    back_end = first(pool, [pool.runs[memory.run]] if memory else runs, "backend_bound")
    yield from filter(None, [memory, back_end])
    if memory and not back_end:
        how = "no less than its part that is stalled on memory"
        yield derived(pool, "backend_bound", memory.value, how, memory, bound="lower")
    if back_end and not first(pool, runs, "core_bound"):
        how = "no more than all stalls in the back end"
        yield derived(pool, "core_bound", back_end.value, how, back_end, bound="upper")


def _zero_cpi(pool: Selection, scored: Run | None, runs: Sequence[Run]) -> Fact | None:
    counted = [scored] if scored and scored in runs else [run for run in runs if run.purpose == "counters"]
    if share := first(pool, counted, "zero_cpi_share"):
        return share
    cpi, how = first(pool, counted, "cpi"), "cycles were counted wherever the code ran"
    return derived(pool, "zero_cpi_share", 0, how, cpi) if cpi else None


def _counter_error(pool: Selection) -> Fact | None:
    """The closest count: another group may be of the other precision, or an earlier attempt."""
    errors = []
    for run in pool.runs_with("counted_flops"):
        if not (counted := pool.of(run, "counted_flops")):
            continue
        for known in pool.all("reported_flops"):
            together = run.purpose == "calibration" and known.source.sha256 == run.source.sha256
            if not (together or is_bench_region(run)):
                continue
            # Without markers, the benchmark's trial runs are counted too; and a code may have a "bench".
            excused = counted.value > known.value and not is_bench_region(run)
            bound: Bound = "upper" if excused or not together or counted.bound != "exact" else "exact"
            error, how = abs(counted.value / known.value - 1), "|counted − reported| ÷ reported operations"
            errors.append(derived(pool, "counter_error", error, how, counted, known, bound=bound))
    return min(errors, key=lambda fact: fact.value, default=None)


def _user_share(pool: Selection, runs: Sequence[Run]) -> Fact | None:
    timed = sorted(runs, key=lambda run: (not pool.of(run, "user_time"), run.workers or inf))
    return next(filter(None, (_user_share_of(pool, run) for run in timed)), None)


def _user_share_of(pool: Selection, run: Run) -> Fact | None:
    user, elapsed = pool.of(run, "user_time"), pool.of(run, "elapsed")
    time, cores = user or pool.of(run, "cpu_time"), run.workers
    if not (time and elapsed) or (run.nodes or 1) > 1 or REMOTE_LAUNCHER.search(run.command):
        return None
    busy = (pool.of(run, "cpu_time") or time).value / elapsed.value
    if busy > (cores or 1) * TIMER_SLACK or (not cores and LAUNCHER.search(run.command)):
        return None  # The true number of cores is not known.
    if cores > 1 and busy < 0.5:
        return None  # The timer saw only a launcher.
    how = f"{'user' if user else 'CPU'} time ÷ " + (f"({cores} cores × runtime)" if cores > 1 else "runtime")
    share = min(1, time.value / elapsed.value / (cores or 1))
    asleep = elapsed.value * (1 - busy / (cores or 1))
    lost = elapsed.value * (1 - share)
    if elapsed.value < SHORTEST_SPLIT or min(asleep, START_UP) > max(lost / 2, 0.05 * elapsed.value):
        how += ", in a run so short that starting it may explain the rest"
        return derived(pool, "user_share", share, how, time, elapsed, bound="lower") if user else None
    return derived(pool, "user_share", share, how, time, elapsed, bound="exact" if user else "upper")


def _io_share(pool: Selection) -> Fact | None:
    run = pool.io
    shares = typed_shares(pool) or (timed_shares(pool, run) if run else {})
    sampled = pool.of(run, "io_fraction") if run else None
    parts = [share.fact for share in shares.values()] or list(filter(None, [sampled]))
    if not parts:
        return None
    partial = any(part.bound == "lower" for part in parts) or 0 < len(shares) < 3
    total, how = min(1, sum(part.value for part in parts)), "sum of the shares of file access"
    return derived(pool, "core_io_share", total, how, *parts, bound="lower" if partial else "exact")
