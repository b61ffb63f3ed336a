"""Core: the observed floating-point rate against the peak of one core."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import judged_percent, listed, ratio
from perfclinic.model.method import MEASURE_TITLES
from perfclinic.model.result import Rubric
from perfclinic.rubrics.checks import near_threshold
from perfclinic.rubrics.core.doubts import doubts_of
from perfclinic.rubrics.ranges import Doubt, compounded
from perfclinic.rubrics.rules import Scored, grade, judged, not_assessed, withheld
from perfclinic.selection.case import lacking_in_machine
from perfclinic.selection.counters import Evidence, precisions
from perfclinic.selection.selection import Selection

MEASURE_PEAK = "the peak of one core (likwid-bench -t peakflops -W N:16kB:1)"
MEASURE_RATE = (
    "the benchmark's rate per core (likwid-perfctr -C 0 -g FLOPS_DP ./app; the group is FLOPS on Grace)"
)
RATE_ELSEWHERE = (
    "the benchmark's rate per core on a machine whose hardware counters can be read, as this one's cannot, "
    "or work it out from the algorithm and type it"
)
ABOVE_ONE = "A score above 1 is possible: vector instructions outrun the scalar peak."


def score(pool: Selection) -> Scored:
    observed, peak = pool.observed, pool.peak
    choices = (*observed.choices, *peak.choices)
    doubts = list(doubts_of(pool, observed, peak))
    checks = [doubt.check for doubt in doubts if doubt.check]
    if not (observed.fact and peak.fact):
        rubric = replace(_unscored(pool, observed, peak), choices=choices)
        rubric = replace(rubric, next_step=" ".join([rubric.next_step, *(d.cure for d in doubts)]))
        return Scored(rubric, checks, has_evidence=bool(observed.fact or observed.run or observed.choices))

    rate, best, bands = observed.fact, peak.fact, pool.method.bands("core")
    share = pool.derive("score", rate.value / best.value, "observed ÷ peak", [rate, best], "core")
    low, high = compounded(share, doubts)
    if doubts and share.value in (low, high):
        share = replace(share, bound="lower" if share.value == low else "upper")
    words = {"exact": "", "lower": "no less than ", "upper": "no more than "}[share.bound]
    whole = "its peak rate" + ("" if "vector" in best.metric else " (the peak without vector instructions)")
    summary = f"Each core does arithmetic at {words}{judged_percent(share.value, bands)} of {whole}."
    working = Working("Score", "observed ÷ peak", pool.terms(rate, " ÷ ", best), pool.term(share, bands))
    notes = list(remarks(pool, observed, peak))
    rubric = judged(pool, "core", share, MEASURE_TITLES["core"], summary)
    rubric = replace(rubric, workings=(*observed.workings, working), remarks=tuple(notes), choices=choices)
    if grade(low, bands) != grade(high, bands):
        return Scored(_withheld(pool, rubric, share, doubts), checks)
    notes += [f"The score is not exact, but the verdict holds: {doubt.because}." for doubt in doubts]
    if share.value > 1 and "vector" not in best.metric:
        notes.insert(0, ABOVE_ONE)
    return Scored(replace(rubric, remarks=tuple(notes)), [*near_threshold(pool, "core", share), *checks])


def _withheld(pool: Selection, rubric: Rubric, share: Fact, doubts: Sequence[Doubt]) -> Rubric:
    bands, (low, high) = pool.method.bands("core"), compounded(share, doubts)
    if grave := next((doubt for doubt in doubts if (doubt.least, doubt.most) == (0, inf)), None):
        doubts = [grave]
    ends = [f"at least {ratio(low, bands)}"] if low else []
    if high < inf:
        ends.append(f"at most {ratio(high, bands)}")
    because = ", and ".join(doubt.because for doubt in doubts)
    if ends:
        because += f"; the score is {' and '.join(ends)}"
    return withheld(pool, rubric, because, " ".join(doubt.cure for doubt in doubts))


def _unscored(pool: Selection, observed: Evidence, peak: Evidence) -> Rubric:
    rate = RATE_ELSEWHERE if "counters" in lacking_in_machine(pool) else MEASURE_RATE
    steps = [step for step, known in ((MEASURE_PEAK, peak), (rate, observed)) if not known.fact]
    next_step = f"Measure {listed(steps)}."
    if observed.fact:
        because = (
            f"the {'scalar peak of one' if peak.choices else 'peak rate of a'} core has not been measured"
        )
    elif observed.run:
        because = "it is not known how many cores shared the counted operations"
        next_step += " Or give the run's core count, or add task-clock and duration_time to perf's events."
    elif observed.choices:
        because = "the only counts are of a region “bench”, which is the name of likwid-bench's own"
        next_step += " Or, if that region is the code's, choose it as the counter run."
    elif failed := [run for run in pool.runs.values() if run.purpose == "counters" and run.failure]:
        because = failed[0].failure
        next_step += " Or count the program alone: put perf after the launcher, and leave out -a and -C."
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


def remarks(pool: Selection, observed: Evidence, peak: Evidence) -> Iterator[str]:
    if peak.fact and peak.fact.metric != "core_peak":
        yield (
            f"The assessor chose the {peak.fact.meaning.lower()}, "
            "so the score is not comparable with one against the scalar peak of one core."
        )
    if observed.run:
        yield from _run(observed.run)
    if observed.run and peak.run and peak.fact:
        yield from _precision(pool, observed.run, peak.fact)


def _run(run: Run) -> Iterator[str]:
    if run.region:
        yield f"The observed rate is that of {run.label}, not of the whole program."
    if run.remark:
        yield run.remark


def _precision(pool: Selection, run: Run, peak: Fact) -> Iterator[str]:
    of_peak = "single" if peak.metric.startswith("single") else "double"
    rates = {
        each: fact.value for each in precisions(pool, run) if (fact := pool.of(run, f"{each}_flop_rate"))
    }
    if any(rates.values()) and (main := max(rates, key=rates.__getitem__)) != of_peak:
        yield f"The observed rate is in {main} precision, but the peak is in {of_peak} precision."
