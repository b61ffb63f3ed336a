"""Checks on the core score."""

from collections.abc import Iterator
from math import isclose

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import figure, number, percent
from perfclinic.model.result import Check
from perfclinic.model.verdicts import exceeds
from perfclinic.rubrics.checks import raise_check
from perfclinic.selection.pool import Pool

CLOCK_TOLERANCE = 0.1  # LIKWID times the clock afresh in each run, and a busy machine blurs it.
SWAPPED = "Check the units, and that the observed rate and the peak are not swapped."


def implausible_rate(pool: Pool, observed: Fact, peak: Fact) -> Iterator[Check]:
    if exceeds(times := observed.value / peak.value, pool.method.limit("implausible_rate")):
        message = f"{figure(observed)} is {number(times)} times the peak of {figure(peak)}."
        yield raise_check(pool, "implausible-rate", "core", message, SWAPPED, [observed, peak])


def different_processors(pool: Pool, run: Run | None, benchmark: Run | None) -> Iterator[Check]:
    """likwid-bench does not name the processor, so only its clock can tell."""
    if not (run and benchmark and (of_peak := pool.of(benchmark, "nominal_clock"))):
        return
    for name, clock in pool.scoped(run, "nominal_clock").items():
        if not isclose(clock.value, of_peak.value, rel_tol=CLOCK_TOLERANCE):
            message = f"The rate is from {name} at {figure(clock)}, the peak from one at {figure(of_peak)}."
            advice = "Measure both on the same node."
            yield raise_check(pool, "different-processors", "core", message, advice, [clock, of_peak])
            return


def silent_counters(pool: Pool, observed: Fact | None, run: Run | None) -> Iterator[Check]:
    advice = "Check counter access and pinning on a kernel with a known rate, then measure again."
    silent = pool.of(run, "silent_share") if run else None
    if observed and observed.value == 0:
        message = "The observed rate is 0 FLOP/s, which more often means faulty counters than an idle core."
        yield raise_check(pool, "silent-counters", "core", message, advice, [observed])
    elif silent and silent.value >= 0.5:
        share = "At least " * (silent.bound == "lower") + percent(silent.value)
        message = f"{share} of the measured cores report 0 FLOP/s: they were idle, or their counters failed."
        yield raise_check(pool, "silent-counters", "core", message, advice, [silent])
