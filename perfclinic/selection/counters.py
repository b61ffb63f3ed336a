"""Which counter run, which peak and which streaming benchmarks stand for a core."""

from collections import defaultdict
from dataclasses import replace
from math import inf, isclose
from typing import NamedTuple

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import figure
from perfclinic.model.metrics.cpu import OTHER_HALF
from perfclinic.model.result import Choice, Option
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool

PRECISIONS = ("double", "single")
OTHER_PEAKS = ("loaded_core_peak", "single_peak", "vector_peak", "single_vector_peak")
NO_PEAK = Option("none", "None: wait for the scalar peak of one core")
NO_RUN = Option("none", "None: these are the counts of likwid-bench")
REGISTERED = Option("register", "The scalar peak from the register of machines")
WHY_RUN = "Of the counts in the code's main precision, the longest region of the run on the fewest cores."
WHY_PEAK = "The method uses the scalar double-precision peak of one core; of several, the highest."
SHORTEST = 0.1  # Seconds. Starting and reading the counters weighs on anything shorter.
NEXT_TO_NONE = 0.01  # Of the peak.
SLOW_CORE = 2e9  # FLOP/s, which stands in for a peak that was not measured.
BEYOND_CACHE, LARGEST_SHARED_CACHE = 3, 500e6


class Evidence(NamedTuple):
    fact: Fact | None = None
    run: Run | None = None  # None for a typed figure.
    choices: tuple[Choice, ...] = ()
    workings: tuple[Working, ...] = ()


def counter_run(pool: Pool) -> tuple[Run | None, tuple[Choice, ...]]:
    """The run, region and group whose floating-point counts stand for the code."""
    runs = _counted(pool)
    if not runs:
        return None, ()
    main = max(PRECISIONS, key=lambda precision: max(_work(pool, run, precision) for run in runs))
    widths: dict[str, int] = defaultdict(int)  # By file, or a serial set-up region would win.
    for run in runs:
        widths[run.source.sha256] = max(widths[run.source.sha256], run.cores or 0)

    def rank(run: Run) -> tuple[float, ...]:
        count = pool.of(run, "flop_rate") or pool.of(run, "counted_flops")
        return (
            is_bench_region(run),
            is_brief(pool, run),
            not (run.cores or pool.of(run, "cpu_time") or pool.of(run, "flop_rate_per_core")),
            not (count and count.value),
            main not in (precisions(pool, run) or PRECISIONS),
            bool(count and count.bound != "exact"),
            widths[run.source.sha256] or inf,
            -pool.value(run, "elapsed"),
        )

    first, *_ = runs = sorted(runs, key=rank)
    if is_bench_region(first):
        options = [NO_RUN, *(Option(run.id, run.title) for run in runs)]
        choice = pool.choose("core.run", "Counter run", options, WHY_RUN)
        return pool.runs.get(choice.chosen), (choice,)
    best = rank(first)[:-1], first.region
    return pool.choose_run(
        "core.run", "Counter run", runs, WHY_RUN, lambda r: (rank(r)[:-1], r.region) == best
    )


def _counted(pool: Pool) -> list[Run]:
    runs = [*pool.runs_with("flop_rate", "counters"), *pool.runs_with("counted_flops", "counters")]
    runs += pool.runs_with("flop_rate_per_core", "profile")
    return [run for run in dict.fromkeys(runs) if not run.failure and not _repeats_a_benchmark(pool, run)]


def observed_rate(pool: Pool, run: Run | None, choices: tuple[Choice, ...]) -> Evidence:
    read, workings = _in_both_precisions(pool, run) if run else (None, ())
    typed = pool.entry("flop_rate_per_core")
    fact = pool.prefer([typed, read], "core")
    return Evidence(fact) if typed else Evidence(fact, run, choices, workings)


def peak_rate(pool: Pool) -> Evidence:
    """Any peak but the scalar one of a single core counts only if the assessor chooses it."""
    scalar = sorted((fact for fact in pool.all("core_peak") if fact.run), key=lambda fact: -fact.value)
    if typed := pool.entry("core_peak"):
        return Evidence(pool.prefer([typed, *scalar], "core"))
    peaks = {fact.run: fact for fact in (*scalar, *(f for metric in OTHER_PEAKS for f in pool.all(metric)))}
    registered = next((fact for fact in pool.all("core_peak") if not fact.run), None)
    if not peaks:
        return Evidence(registered)
    options = [Option(run, f"{pool.runs[run].title}, {figure(fact)} a core") for run, fact in peaks.items()]
    options = options if scalar else [REGISTERED if registered else NO_PEAK, *options]
    choice = pool.choose("core.peak", "Peak", options, WHY_PEAK)
    peak = peaks.get(choice.chosen, registered)
    if peak in scalar:
        pool.prefer([peak, *scalar], "core")
    return Evidence(peak, pool.runs.get(choice.chosen), (choice,) if options[1:] else ())


def precisions(pool: Pool, run: Run) -> list[str]:
    """Those that the run counted. Empty where its counters do not tell them apart."""
    return [p for p in PRECISIONS if pool.of(run, f"{p}_flop_rate") or pool.of(run, "counted_flops", p)]


def is_bench_region(run: Run) -> bool:
    """likwid-bench calls its marked region "bench", but so may a code."""
    return run.region == "bench"


def is_brief(pool: Pool, run: Run) -> bool:
    time = pool.of(run, "elapsed") or pool.of(run, "cpu_time")
    return bool(time and time.value < SHORTEST)


def missed_precision(pool: Pool, run: Run, peak: Fact | None) -> str:
    """The precision that the code may calculate in, if this run found next to nothing in the other."""
    if len(own := precisions(pool, run)) != 1:
        return ""
    elapsed = pool.value(run, "elapsed")
    core_time = (run.cores or 0) * elapsed or max(elapsed, pool.value(run, "cpu_time"))
    rate = _work(pool, run, own[0]) / (core_time or 1)
    if rate >= NEXT_TO_NONE * (peak.value if peak else SLOW_CORE) or _twins(pool, run):
        return ""
    return next(precision for precision in PRECISIONS if precision not in own)


def misses_a_width(pool: Pool, run: Run) -> bool:
    """The processor may have wider vectors than any that were counted."""
    if not (counted := pool.of(run, "counted_width")):
        return False
    widest = node_figure(pool, "vector_width")
    return not widest or widest.value > counted.value


def stands_for_the_code(pool: Pool, run: Run, scored: Run | None) -> bool:
    """Not where the counters saw a benchmark, or little but themselves."""
    if run.purpose != "counters":
        return True
    is_benchmark = _repeats_a_benchmark(pool, run) or (is_bench_region(run) and not scored)
    return not (is_benchmark or is_brief(pool, run))


def counts_the_work(pool: Pool, run: Run) -> bool:
    """Not where the counted operations are a stray few, and the work may be in the other precision."""
    peak, own = max(pool.all("core_peak"), key=lambda fact: fact.value, default=None), precisions(pool, run)
    if missed_precision(pool, run, peak):
        return False
    others = (_work(pool, other, each) for other in _twins(pool, run) for each in precisions(pool, other))
    return all(work <= _work(pool, run, own[0]) for work in others)


def bandwidth_of(pool: Pool, run: Run) -> Fact | None:
    """Where one group counts half of the traffic, a like run of the other group completes it."""
    if whole := pool.of(run, "memory_bandwidth"):
        return whole
    for half, other_half in OTHER_HALF.items():
        if part := pool.of(run, "memory_bandwidth", half):
            alike = (other for other in pool.runs_with("memory_bandwidth") if _is_like(other, run))
            rest = next(filter(None, (pool.of(other, part.metric, other_half) for other in alike)), None)
            parts = [part, rest] if rest else [part]
            how = " + ".join(fact.scope for fact in parts)
            total = pool.derive(part.metric, sum(fact.value for fact in parts), how, parts)
            return total if rest else replace(total, bound="lower")
    return None


def streaming_rate(pool: Pool, cores: int) -> Fact | None:
    """The best on just this many cores. One that counts all of its own traffic is preferred."""
    cache, node = node_figure(pool, "last_level_cache"), node_figure(pool, "cores_per_node")
    reached = 0.0  # The cache within reach of these cores, as far as a node's total tells.
    if cache:
        share = min(1, cores / node.value) if node else 0
        reached = max(min(cache.value, LARGEST_SHARED_CACHE), cache.value * share)
    rates = [
        fact
        for fact in pool.all("stream_bandwidth")
        if (run := pool.runs[fact.run]).cores == cores
        and (pool.value(run, "working_set") or inf) >= BEYOND_CACHE * reached
    ]
    return max(rates, key=lambda fact: (fact.bound == "exact", fact.value), default=None)


def _is_like(run: Run, other: Run) -> bool:
    return all(getattr(run, key) == getattr(other, key) for key in ("purpose", "region", "cores", "nodes"))


def _twins(pool: Pool, run: Run) -> list[Run]:
    """Runs of the same region that counted only the precision which this one did not."""
    if len(own := precisions(pool, run)) != 1:
        return []
    other = [precision for precision in PRECISIONS if precision not in own]
    return [each for each in _counted(pool) if each.region == run.region and precisions(pool, each) == other]


def _in_both_precisions(pool: Pool, run: Run) -> tuple[Fact | None, tuple[Working, ...]]:
    """LIKWID needs a group for each, and a code may mix them."""
    rate, workings = _per_core(pool, run)
    for twin in _twins(pool, run):
        as_long = isclose(pool.value(twin, "elapsed"), pool.value(run, "elapsed"), rel_tol=0.25)
        more, steps = _per_core(pool, twin) if as_long and _is_like(twin, run) else (None, ())
        if rate and more and more.value >= NEXT_TO_NONE * rate.value > 0:
            how = "the rates in both precisions"
            both = pool.derive(rate.metric, rate.value + more.value, how, [rate, more])
            both = replace(both, bound="exact" if rate.bound == more.bound == "exact" else "lower")
            added = Working(both.meaning, how, pool.terms(rate, " + ", more), pool.term(both))
            return both, (*workings, *steps, added)
    return rate, workings


def _repeats_a_benchmark(pool: Pool, run: Run) -> bool:
    """With -o, the counts of likwid-bench are in one file and its own report in another."""
    counted, tolerance = pool.value(run, "counted_flops"), 0.1 if is_bench_region(run) else 0.01
    if run.command or (run.region and not is_bench_region(run)):
        return False
    return any(isclose(fact.value, counted, rel_tol=tolerance) for fact in pool.all("reported_flops"))


def _work(pool: Pool, run: Run, precision: str) -> float:
    if count := pool.of(run, "counted_flops", precision):
        return count.value
    return pool.value(run, f"{precision}_flop_rate") * (pool.value(run, "elapsed") or 1)


def _per_core(pool: Pool, run: Run) -> tuple[Fact | None, tuple[Working, ...]]:
    if mean := pool.of(run, "flop_rate_per_core"):
        return mean, ()
    total, count = pool.of(run, "flop_rate"), pool.of(run, "counted_flops")
    busy, elapsed = pool.of(run, "cpu_time"), pool.of(run, "elapsed")
    if total and run.cores and (run.nodes or 1) == 1:  # perf sees one node only.
        cores = pool.of(run, "cores") or pool.derive(
            "cores", run.cores, run.remark or run.title, [], run.label
        )
        return _quotient(pool, "rate of all cores ÷ cores", total, cores)
    if not (count and busy and busy.value):
        return None, ()
    if elapsed and elapsed.value >= busy.value:
        return _quotient(
            pool, "operations ÷ runtime, as at most one core was busy on average", count, elapsed
        )
    return _quotient(pool, "operations ÷ CPU time of all threads", count, busy)


def _quotient(pool: Pool, how: str, above: Fact, below: Fact) -> tuple[Fact, tuple[Working, ...]]:
    rate = pool.derive("flop_rate_per_core", above.value / below.value, how, [above, below])
    rate = replace(rate, bound=above.bound)
    return rate, (Working(rate.meaning, how, pool.terms(above, " ÷ ", below), pool.term(rate)),)
