"""Checks on the runs of a scaling series and on the shape of its efficiency."""

from collections.abc import Iterator, Sequence

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import WHOLE_PERCENT, counted, judged_percent, listed, number, percent, ratio
from perfclinic.model.result import Check
from perfclinic.model.verdicts import exceeds, reaches
from perfclinic.rubrics.checks import raise_check
from perfclinic.rubrics.scaling.curves import Curve, Step, efficiencies
from perfclinic.selection.pool import Pool

# What a check found in one series: the words for it, and the facts behind them.
Found = Iterator[tuple[str, Sequence[Fact]]]


def failed(rubric: str, runs: Sequence[Run]) -> Iterator[Check]:
    if left_out := [run for run in runs if run.failure]:
        places = listed([f"{run.source} ({run.failure})" for run in left_out], most=12)
        message = f"{counted(len(left_out), 'run')} did not count: {places}."
        advice = "Find out why, and repeat any count that has no good run."
        yield raise_check(
            None, "failed-runs", rubric, message, advice, seen=sorted(run.id for run in left_out)
        )


def of_curves(pool: Pool, rubric: str, curves: Sequence[Curve]) -> Iterator[Check]:
    limit = pool.method.limit
    rules = (
        ("superlinear", _superlinear, f"Efficiency is above {percent(limit('superlinear'))}",
         "Check the baseline run and the problem sizes. Caches can cause this, but so can a slow baseline."),
        ("efficiency-recovers", _recovering, "Efficiency returns above a threshold",
         "Repeat the runs around the dip, and check their pinning and how the domain divides."),
        ("noisy-runs", _noisy, f"Repeats span over {percent(limit('noise'))} of their median",
         "Use exclusive nodes, pin the workers, and add repeats. The median is used."),
        ("stated-differs", _misstated, "The stated efficiency is not the computed one",
         "The computed figures are used. Check which baseline and formula the table's column had."),
    )  # fmt: skip
    for check, find, opening, advice in rules:
        found = [
            (f"{words} in {curve.group.name}" if len(curves) > 1 else words, facts)
            for curve in curves
            for words, facts in find(pool, curve)
        ]
        if found:
            message = f"{opening} on {listed([words for words, _ in found])}."
            yield raise_check(pool, check, rubric, message, advice, [f for _, facts in found for f in facts])


def _superlinear(pool: Pool, curve: Curve) -> Found:
    limit = pool.method.limit("superlinear")
    for step in curve.steps:
        if exceeds(step.efficiency.value, limit):
            shown = judged_percent(step.efficiency.value, [limit], upper=True, error=WHOLE_PERCENT)
            yield f"{step.at.label} ({shown})", [step.efficiency]


def _recovering(pool: Pool, curve: Curve) -> Found:
    for threshold in efficiencies(pool):
        dip: Step | None = None
        for step in curve.counted:
            if not reaches(step.efficiency.value, threshold):
                dip = step
            elif dip:
                # More work on each node is meant to restore efficiency.
                if not exceeds(step.load, dip.load):
                    words = f"{step.at.label} (after falling under {percent(threshold)} on {dip.p})"
                    yield words, [dip.efficiency, step.efficiency]
                dip = None


def _noisy(pool: Pool, curve: Curve) -> Found:
    limit = pool.method.limit("noise")
    for step in curve.steps:
        fastest, *_, slowest = sorted(step.at.repeats * 2, key=lambda fact: fact.value)
        if exceeds(spread := (slowest.value - fastest.value) / step.at.time.value, limit):
            yield (
                f"{step.at.label} ({judged_percent(spread, [limit], upper=True, error=WHOLE_PERCENT)})",
                [fastest, slowest],
            )


def _misstated(pool: Pool, curve: Curve) -> Found:
    for step in curve.steps:
        for run, time in zip(step.at.runs, step.at.repeats, strict=True):
            stated, computed = pool.of(run, "stated_efficiency"), step.efficiency.value
            # Among repeats, the column may be each row's own efficiency rather than the median's.
            readings = (computed, computed * step.at.time.value / time.value)
            if stated and exceeds(
                min(abs(stated.value - e) for e in readings), pool.method.limit("stated_difference")
            ):
                words = f"{number(stated.value)} against {ratio(computed, efficiencies(pool))}"
                yield f"{step.at.label} ({words})", [stated, step.efficiency]
                break
