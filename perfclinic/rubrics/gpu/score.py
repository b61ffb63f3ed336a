"""GPU: achieved occupancy, or the share of the peak floating-point rate."""

from dataclasses import replace
from math import prod

from perfclinic.model.facts import Bound, Fact, Run, Working
from perfclinic.model.formatting import judged_percent
from perfclinic.model.method import MEASURE_TITLES
from perfclinic.rubrics.checks import near_threshold
from perfclinic.rubrics.gpu import checks as gpu_checks
from perfclinic.rubrics.rules import Scored, grade, judged, not_assessed
from perfclinic.selection.gpu_profiles import Profiles, chosen_profiles, figure, plain_runtime, shared_kernels
from perfclinic.selection.pool import Pool

SUMMARIES = {
    "occupancy": "The kernels keep {} of the GPU's thread slots occupied.",
    "flop_ratio": "The GPU calculates at {} of its peak rate.",
}
HOW = {
    "occupancy": "Measure the achieved occupancy and the duration of every launch (ncu --set basic ./app).",
    "flop_ratio": "Count the operations of every launch with ncu, time a run without a profiler, "
    "and look up the GPU's single-precision peak.",
}
RATIO = "operations ÷ runtime ÷ peak"
QUALIFIERS = {"exact": "", "lower": "at least ", "upper": "at most "}
EVIDENCE = (
    "gpu_flops",
    "kernel_launches",
    "gpu_copy_time",
    "gpu_launch_calls",
    "gpu_busy_fraction",
    "gpu_peak_memory",
)
UTILISATION = "Utilisation is not scored: it is the share of time in which any kernel ran, however small."


def score(pool: Pool) -> Scored:
    bands, wanted = pool.method.bands("gpu"), pool.method.measure("gpu")
    profiles = chosen_profiles(pool)
    runtime = plain_runtime(pool, profiles.operations or profiles.occupancy)
    capture = _capture(pool, profiles, runtime)
    checks = [*gpu_checks.tensor_cores(pool, profiles.runs), *gpu_checks.partial_capture(pool, capture)]
    measures: dict[str, Fact] = {}
    workings = []
    if occupancy := figure(pool, "gpu_occupancy", profiles.occupancy):
        measures["occupancy"] = occupancy
        workings.append(Working(MEASURE_TITLES["occupancy"], "", (), pool.term(occupancy, bands)))
        checks += gpu_checks.unweighted(pool, occupancy)
    partial = any(check.id == "partial-capture" for check in checks)
    share, shown = _flop_ratio(pool, profiles, runtime, partial)
    if share:
        measures["flop_ratio"] = share
    busy = [fact for fact in pool.all("gpu_busy_fraction") if not fact.scope]
    shown += [Working(fact.meaning, "", (), pool.term(fact)) for fact in (capture, *busy) if fact]
    remarks = [*_two_profiles(pool, profiles), *[UTILISATION] * bool(busy)]

    if measures:
        used = wanted if wanted in measures else next(iter(measures))
        fact = measures[used]
        summary = SUMMARIES[used].format(QUALIFIERS[fact.bound] + judged_percent(fact.value, bands))
        rubric = judged(pool, "gpu", fact, MEASURE_TITLES[used], summary)
        if used != wanted:
            remarks.insert(
                0,
                f"{MEASURE_TITLES[used]} stands in for the method's own measure, which has no evidence. "
                + HOW[wanted],
            )
        checks += [*near_threshold(pool, "gpu", fact), *gpu_checks.gpu_rate(pool, share)]
        checks += gpu_checks.gpu_measures(
            pool, {MEASURE_TITLES[m]: (f, grade(f.value, bands)) for m, f in measures.items()}
        )
    else:
        rubric = not_assessed(pool, "gpu", "neither the occupancy nor the FLOP ratio is known", HOW[wanted])
    rubric = replace(rubric, workings=(*workings, *shown), remarks=tuple(remarks), choices=profiles.choices)
    return Scored(rubric, checks, has_evidence=bool(measures) or any(map(pool.all, EVIDENCE)))


def _flop_ratio(
    pool: Pool, profiles: Profiles, runtime: Fact | None, partial: bool
) -> tuple[Fact | None, list[Working]]:
    """The ratio and its working, or else the parts of it that are known."""
    operations = figure(pool, "gpu_flops", profiles.operations)
    peak = figure(pool, "gpu_peak", profiles.operations, profiles.occupancy)
    if not (operations and runtime and peak):
        return None, [Working(f.meaning, "", (), pool.term(f)) for f in (operations, runtime, peak) if f]
    divisors = [runtime, peak, *_several_gpus(pool, pool.runs.get(operations.run))]
    formula = RATIO + " ÷ GPUs" * (len(divisors) > 2)
    value = operations.value / prod(fact.value for fact in divisors)
    share = pool.derive("score", value, formula, [operations, *divisors], "FLOP ratio")
    bound: Bound = "lower" if partial and operations.run else operations.bound
    share = replace(share, bound=bound)
    terms = pool.terms(operations, *(part for fact in divisors for part in (" ÷ ", fact)))
    return share, [
        Working(MEASURE_TITLES["flop_ratio"], formula, terms, pool.term(share, pool.method.bands("gpu")))
    ]


def _capture(pool: Pool, profiles: Profiles, runtime: Fact | None) -> Fact | None:
    """The share of the runtime that the profiled kernels cover."""
    for run in reversed(profiles.runs):
        if runtime and (time := pool.of(run, "kernel_time")):
            divisors = [runtime, *_several_gpus(pool, run)]
            value = time.value / prod(fact.value for fact in divisors)
            how = "time in kernels ÷ runtime" + " ÷ GPUs" * (len(divisors) > 1)
            return pool.derive("gpu_capture", value, how, [time, *divisors])
    return None


def _several_gpus(pool: Pool, run: Run | None) -> list[Fact]:
    count = pool.of(run, "gpu_count") if run else None
    return [count] if count and count.value > 1 else []


def _two_profiles(pool: Pool, profiles: Profiles) -> list[str]:
    if len(profiles.runs) < 2 or pool.entry("gpu_occupancy") or pool.entry("gpu_flops"):
        return []
    one, other = profiles.runs
    remark = f"The occupancy ({one.source}) and the operations ({other.source}) come from two profiles."
    if not shared_kernels(pool, one, other):
        remark += " They have no kernel in common: check that both are of this benchmark."
    return [remark]
