"""GPU: achieved occupancy, or the share of the peak floating-point rate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

from perfclinic.model.facts import Fact, Working
from perfclinic.model.formatting import judged_percent, listed
from perfclinic.model.method import MEASURE_TITLES
from perfclinic.model.result import Check
from perfclinic.rubrics.checks import raise_check
from perfclinic.rubrics.gpu import doubts
from perfclinic.rubrics.gpu.figures import several_gpus
from perfclinic.rubrics.ranges import Doubt, open_doubt, within_doubts
from perfclinic.rubrics.rules import Scored, grade, judged, not_assessed
from perfclinic.selection.case import lacking_in_machine
from perfclinic.selection.gpu_profiles import Profiles, figure, plain_runtime, shared_kernels
from perfclinic.selection.selection import Selection

SUMMARIES = {
    "occupancy": "While the kernels run, the GPU holds {} of the threads that it has room for.",
    "flop_ratio": "The GPU does arithmetic at {} of its peak rate.",
}
HOW = {
    "occupancy": "Measure the achieved occupancy and the duration of every launch (ncu --set basic ./app).",
    "flop_ratio": "Count the operations of every launch with ncu, time a run without a profiler, "
    "and look up the GPU's single-precision peak.",
}
HOW_ON_AMD = {
    "occupancy": "Measure the achieved occupancy and the duration of every launch "
    "(rocprofv3 --pmc OccupancyPercent --output-format csv -- ./app).",
    "flop_ratio": HOW["flop_ratio"].replace("ncu", "rocprofv3"),
}
WITHOUT_A_GPU = "This machine has no GPU. If the code uses one, measure it on a machine that has."
RATIO = "operations ÷ runtime ÷ peak"
QUALIFIERS = {"exact": "", "lower": "at least ", "upper": "at most "}
EVIDENCE = (
    "gpu_flops", "kernel_launches", "gpu_copy_time", "gpu_launch_calls", "gpu_busy_fraction",
    "gpu_peak_memory",
)  # fmt: skip
UTILISATION = "Utilisation is not scored: it is the share of time in which any kernel ran, however small."


class Measure(NamedTuple):
    fact: Fact
    doubts: Sequence[Doubt]


def _how(pool: Selection, measure: str) -> str:
    lacking = lacking_in_machine(pool)
    if "nvidia-gpu" not in lacking:
        return HOW[measure]
    return WITHOUT_A_GPU if "amd-gpu" in lacking else HOW_ON_AMD[measure]


def score(pool: Selection) -> Scored:
    bands, wanted = pool.method.bands("gpu"), pool.method.measure("gpu")
    profiles = pool.gpu
    runtime = plain_runtime(pool, profiles.operations or profiles.occupancy)
    capture = _capture(pool, profiles, runtime)
    partial = doubts.partial_capture(pool, capture, profiles.operations or profiles.occupancy, runtime)
    checks = [*filter(None, [partial]), *doubts.unseen_graphs(pool)]
    measures: dict[str, Measure] = {}
    workings = []
    if occupancy := figure(pool, "gpu_occupancy", profiles.occupancy):
        measures["occupancy"] = Measure(
            occupancy, [*doubts.about_occupancy(pool, occupancy, capture, partial)]
        )
        workings.append(Working(MEASURE_TITLES["occupancy"], "", (), pool.term(occupancy, bands)))
        checks += doubts.unweighted(pool, occupancy)
    share, shown = _flop_ratio(pool, profiles, runtime, partial)
    if share:
        if implausible := doubts.implausible_rate(pool, share.fact):
            because = "the operations and runtime give more than the GPU's peak"
            share = share._replace(doubts=[Doubt(0, 1, because, implausible.advice, implausible)])
            checks.append(implausible)
        measures["flop_ratio"] = share
    busy = [fact for fact in pool.all("gpu_busy_fraction") if not fact.scope]
    shown += [Working(fact.meaning, "", (), pool.term(fact)) for fact in (capture, *busy) if fact]
    remarks = _two_profiles(pool, profiles) + ([UTILISATION] if busy else [])

    if measures:
        used = wanted if wanted in measures else next(iter(measures))
        rubric, raised, _ = _judged(pool, used, measures)
        checks += raised
        remarks += rubric.remarks
        if used != wanted:
            stand_in = (
                f"{MEASURE_TITLES[used]} stands in for the method's own measure, which has no evidence."
            )
            remarks.insert(0, f"{stand_in} {_how(pool, wanted)}")
    else:
        checks += filter(None, [doubts.tensor_cores(pool, None)])
        because = "nothing shows how full the GPU is (its occupancy), or how near it comes to its peak rate"
        rubric = not_assessed(pool, "gpu", because, _how(pool, wanted))
    rubric = replace(rubric, workings=(*workings, *shown), remarks=tuple(remarks), choices=profiles.choices)
    return Scored(rubric, checks, has_evidence=bool(measures) or any(map(pool.all, EVIDENCE)))


def _judged(pool: Selection, used: str, measures: Mapping[str, Measure]) -> Scored:
    fact, known = measures[used]
    share = QUALIFIERS[fact.bound] + judged_percent(fact.value, pool.method.bands("gpu"))
    rubric = judged(pool, "gpu", fact, MEASURE_TITLES[used], SUMMARIES[used].format(share))
    tensors = doubts.tensor_cores(pool, fact)
    rubric, checks, _ = within_doubts(
        pool, rubric, fact, [*doubts.blind_to_tensors(pool, fact, tensors), *known]
    )
    return Scored(rubric, [tensors, *checks] if tensors else [*checks, *_disagreement(pool, measures)])


def _disagreement(pool: Selection, measures: Mapping[str, Measure]) -> Iterator[Check]:
    bands = pool.method.bands("gpu")
    settled = {name: each.fact for name, each in measures.items() if not open_doubt(each.doubts, bands)}
    if len({grade(fact.value, bands) for fact in settled.values()}) > 1:
        says = [
            f"{MEASURE_TITLES[name]} {pool.term(fact).text} ({grade(fact.value, bands).label.lower()})"
            for name, fact in settled.items()
        ]
        message = f"{listed(says)} tell different stories."
        advice = "Look at what limits the leading kernels: a full GPU may wait on memory or mask its threads."
        yield raise_check(pool, "gpu-measures-disagree", "gpu", message, advice, settled.values())


def _flop_ratio(
    pool: Selection, profiles: Profiles, runtime: Fact | None, partial: Check | None
) -> tuple[Measure | None, list[Working]]:
    """The ratio and its working, or else the parts of it that are known."""
    operations = figure(pool, "gpu_flops", profiles.operations)
    peak = figure(pool, "gpu_peak", profiles.operations, profiles.occupancy)
    if not (operations and runtime and peak):
        return None, [Working(f.meaning, "", (), pool.term(f)) for f in (operations, runtime, peak) if f]
    divisors = [runtime, peak, *several_gpus(pool, pool.runs.get(operations.run))]
    formula = f"{RATIO} ÷ GPUs" if len(divisors) > 2 else RATIO
    value = operations.value / prod(fact.value for fact in divisors)
    share = pool.derive("score", value, formula, [operations, *divisors], "FLOP ratio")
    known = list(doubts.about_operations(pool, value, operations, partial))
    higher, lower = any(doubt.most > value for doubt in known), any(doubt.least < value for doubt in known)
    if higher != lower:
        share = replace(share, bound="lower" if higher else "upper")
    terms = pool.terms(operations, *(part for fact in divisors for part in (" ÷ ", fact)))
    result = pool.term(share, pool.method.bands("gpu"))
    return Measure(share, known), [Working(MEASURE_TITLES["flop_ratio"], formula, terms, result)]


def _capture(pool: Selection, profiles: Profiles, runtime: Fact | None) -> Fact | None:
    """The share of the runtime that the profiled kernels cover."""
    for run in reversed(profiles.runs):
        if runtime and (time := pool.of(run, "kernel_time")):
            divisors = [runtime, *several_gpus(pool, run)]
            value = time.value / prod(fact.value for fact in divisors)
            how = "time in kernels ÷ runtime" + (" ÷ GPUs" if len(divisors) > 1 else "")
            return pool.derive("gpu_capture", value, how, [time, *divisors])
    return None


def _two_profiles(pool: Selection, profiles: Profiles) -> list[str]:
    if len(profiles.runs) < 2 or pool.entry("gpu_occupancy") or pool.entry("gpu_flops"):
        return []
    one, other = profiles.runs
    remark = f"The occupancy ({one.source}) and the operations ({other.source}) come from two profiles."
    if not shared_kernels(pool, one, other):
        remark += " They have no kernel in common: check that both are of this benchmark."
    return [remark]
