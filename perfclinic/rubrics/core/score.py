"""Core: the observed floating-point rate against the peak of one core."""

from collections.abc import Iterator
from dataclasses import replace

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import judged_percent, listed, number
from perfclinic.model.method import MEASURE_TITLES
from perfclinic.model.result import Rubric
from perfclinic.rubrics.checks import near_threshold
from perfclinic.rubrics.core import checks as core_checks
from perfclinic.rubrics.rules import Scored, judged, not_assessed
from perfclinic.selection.counters import Evidence, is_bench_region, observed_rate, peak_rate, precisions
from perfclinic.selection.pool import Pool

MEASURE_PEAK = "the peak of one core (likwid-bench -t peakflops -W N:16kB:1)"
MEASURE_RATE = "the benchmark's rate per core (likwid-perfctr -C 0 -g FLOPS_DP ./app)"
ABOVE_ONE = "A score above 1 is possible: vector instructions outrun the scalar peak."


def score(pool: Pool) -> Scored:
    observed, peak = observed_rate(pool), peak_rate(pool)
    choices = (*observed.choices, *peak.choices)
    checks = list(core_checks.silent_counters(pool, observed.fact, observed.run))
    if not (observed.fact and peak.fact):
        rubric = replace(_unscored(pool, observed, peak), choices=choices)
        return Scored(rubric, checks, has_evidence=bool(observed.fact or observed.run))

    rate, best = observed.fact, peak.fact
    share = pool.derive("score", rate.value / best.value, "observed ÷ peak", [rate, best], "core")
    share = replace(share, bound=rate.bound)
    percentage = "no less than " * (rate.bound == "lower") + judged_percent(
        share.value, pool.method.bands("core")
    )
    summary = f"Each core calculates at {percentage} of its peak rate."
    rubric = judged(pool, "core", share, MEASURE_TITLES["core"], summary)
    working = Working("Score", "observed ÷ peak", pool.terms(rate, " ÷ ", best), pool.term(share))
    notes = [ABOVE_ONE] * (share.value > 1 and "vector" not in best.metric) + [*remarks(pool, observed, peak)]
    checks = [*near_threshold(pool, "core", share), *core_checks.implausible_rate(pool, rate, best), *checks]
    checks += core_checks.different_processors(pool, observed.run, peak.run)
    return Scored(
        replace(rubric, workings=(*observed.workings, working), remarks=tuple(notes), choices=choices), checks
    )


def _unscored(pool: Pool, observed: Evidence, peak: Evidence) -> Rubric:
    steps = [step for step, known in ((MEASURE_PEAK, peak), (MEASURE_RATE, observed)) if not known.fact]
    next_step = f"Measure {listed(steps)}."
    if observed.fact:
        because = (
            f"the {'scalar peak of one' if peak.choices else 'peak rate of a'} core has not been measured"
        )
    elif observed.run:
        because = "it is not known how many cores shared the counted operations"
        next_step += " Or give the run's core count, or add task-clock and duration_time to perf's events."
    elif failed := [run for run in pool.runs.values() if run.format == "perf-stat" and run.failure]:
        because = failed[0].failure
        next_step += " Or put perf after the launcher, as in srun -n 1 perf stat ./app."
    else:
        because = "the benchmark's floating-point rate has not been measured"
    if peak.choices and not peak.fact:
        next_step += " Or choose one of the other peaks that were measured."
    workings = [*observed.workings] + [
        Working(known.fact.meaning, "", (), pool.term(known.fact))
        for known in (peak, observed)
        if known.fact and not known.workings
    ]
    return replace(not_assessed(pool, "core", because, next_step), workings=tuple(workings))


def remarks(pool: Pool, observed: Evidence, peak: Evidence) -> Iterator[str]:
    if peak.fact and peak.fact.metric != "core_peak":
        yield (
            f"The assessor chose the {peak.fact.meaning.lower()}, "
            "so the score is not comparable with one against the scalar peak of one core."
        )
    if observed.fact and observed.fact.bound == "lower":
        yield "Some floating-point events were not counted, so the true score may be higher."
    if observed.run:
        yield from _run(pool, observed.run)
        yield from _cores(pool, observed.run)
    if observed.run and peak.run and peak.fact:
        yield from _precision(pool, observed.run, peak.fact)


def _run(pool: Pool, run: Run) -> Iterator[str]:
    if is_bench_region(run):
        yield "likwid-bench names its region “bench” too. Check that these are the counts of the code."
    elif run.region:
        yield f"The observed rate is that of {run.label}, not of the whole program."
    if run.remark:
        yield run.remark


def _cores(pool: Pool, run: Run) -> Iterator[str]:
    busy, elapsed, node = pool.of(run, "cpu_time"), pool.of(run, "elapsed"), pool.entry("cores_per_node")
    node = node or next(iter(pool.all("cores_per_node")), None)
    if not run.cores or ((run.nodes or 1) > 1 and not pool.of(run, "flop_rate_per_core")):
        return
    if busy and elapsed and not run.cores / 2 < (used := busy.value / elapsed.value) < run.cores * 1.1:
        yield (
            f"The rate is shared among {run.cores} cores, but the CPU time amounts to {number(used, 3)}. "
            "Check the count, and that perf watched every process."
        )
    if node and run.nodes and run.cores / run.nodes > node.value:
        yield (
            "More hardware threads were measured than a node has cores, so the observed rate is per "
            "hardware thread and understates a core's. Measure with one thread on each core."
        )


def _precision(pool: Pool, run: Run, peak: Fact) -> Iterator[str]:
    of_peak = "single" if peak.metric.startswith("single") else "double"
    rates = {
        each: fact.value for each in precisions(pool, run) if (fact := pool.of(run, f"{each}_flop_rate"))
    }
    if any(rates.values()) and (main := max(rates, key=rates.__getitem__)) != of_peak:
        yield f"The observed rate is in {main} precision, but the peak is in {of_peak} precision."
