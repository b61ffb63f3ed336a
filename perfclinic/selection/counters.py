"""Which counter run and which peak the core rubric uses."""

from collections import defaultdict
from dataclasses import replace
from math import inf, isclose
from typing import NamedTuple

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import figure
from perfclinic.model.result import Choice, Option
from perfclinic.selection.pool import Pool

PRECISIONS = ("double", "single")
OTHER_PEAKS = ("loaded_core_peak", "single_peak", "vector_peak", "single_vector_peak")
NO_PEAK = Option("none", "None: wait for the scalar peak of one core")
REGISTERED = Option("register", "The scalar peak from the register of machines")
WHY_RUN = "Of the counts in the code's main precision, the longest region of the run on the fewest cores."
WHY_PEAK = "The method uses the scalar double-precision peak of one core; of several, the highest."


class Evidence(NamedTuple):
    fact: Fact | None = None
    run: Run | None = None  # None for a typed figure.
    choices: tuple[Choice, ...] = ()
    workings: tuple[Working, ...] = ()


def counter_run(pool: Pool) -> tuple[Run | None, tuple[Choice, ...]]:
    """The run, region and group whose floating-point counts stand for the code."""
    counted = [*pool.runs_with("flop_rate", "counters"), *pool.runs_with("counted_flops", "counters")]
    runs = [run for run in dict.fromkeys(counted) if not run.failure and not _repeats_a_benchmark(pool, run)]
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
            not (run.cores or pool.of(run, "cpu_time") or pool.of(run, "flop_rate_per_core")),
            not (count and count.value),
            main not in (precisions(pool, run) or PRECISIONS),
            bool(count and count.bound != "exact"),
            widths[run.source.sha256] or inf,
            -_value(pool, run, "elapsed"),
        )

    return pool.choose_run("core.run", "Counter run", sorted(runs, key=rank), WHY_RUN)


def observed_rate(pool: Pool) -> Evidence:
    run, choices = counter_run(pool)
    read, workings = _per_core(pool, run) if run else (None, ())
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
    return Evidence(peak, pool.runs.get(choice.chosen), (choice,) * (len(options) > 1))


def precisions(pool: Pool, run: Run) -> list[str]:
    """Those that the run counted. Empty where its counters do not tell them apart."""
    return [precision for precision in PRECISIONS if pool.of(run, f"{precision}_flop_rate")]


def is_bench_region(run: Run) -> bool:
    """likwid-bench calls its marked region "bench", but so may a code."""
    return run.region == "bench"


def _repeats_a_benchmark(pool: Pool, run: Run) -> bool:
    """With -o, the counts of likwid-bench are in one file and its own report in another."""
    counted = _value(pool, run, "counted_flops")
    return is_bench_region(run) and any(
        isclose(fact.value, counted, rel_tol=0.1) for fact in pool.all("reported_flops")
    )


def _value(pool: Pool, run: Run, metric: str) -> float:
    fact = pool.of(run, metric)
    return fact.value if fact else 0


def _work(pool: Pool, run: Run, precision: str) -> float:
    return _value(pool, run, f"{precision}_flop_rate") * (_value(pool, run, "elapsed") or 1)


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
