"""What the evidence leaves open about the core score, and how far each doubt could move it."""

from collections.abc import Iterator
from math import ceil, inf, isclose

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import figure, number, percent
from perfclinic.model.verdicts import exceeds
from perfclinic.rubrics.checks import raise_check
from perfclinic.rubrics.ranges import Doubt
from perfclinic.selection.counters import SHORTEST, Evidence, is_brief, missed_precision, misses_a_width
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool

CLOCK_TOLERANCE = 0.1  # LIKWID times the clock afresh in each run, and a busy machine blurs it.
DESIGNS = 2  # Processors' scalar operations per cycle differ by up to this factor.
SWAPPED = "Check the units, and that the observed rate and the peak are not swapped."
SILENT = "Check counter access and pinning on a kernel with a known rate, then measure again."


def doubts_of(pool: Pool, observed: Evidence, peak: Evidence) -> Iterator[Doubt]:
    """The gravest first. They compound, so their ranges are multiples of the score."""
    rate, run = observed.fact, observed.run
    if run and is_brief(pool, run):
        because = f"the counts cover under {SHORTEST:g} s, which shows the cost of measuring and not the code"
        yield Doubt(0, inf, because, "Count the whole run, or mark a region that takes a second or more.")
    if run and (precision := missed_precision(pool, run, peak.fact)):
        because = f"next to no operations were found, and {precision} precision was not counted"
        group = f"likwid-perfctr -C 0 -g FLOPS_{precision[0].upper()}P ./app"
        yield Doubt(1, inf, because, f"Count {precision} precision too ({group}, or perf's events for it).")
    yield from _silent_counters(pool, rate, run)
    if not rate:
        return
    if rate.bound == "lower":
        step = "Count the scalar event and every packed width in one run."
        yield Doubt(1, inf, "some floating-point events were not counted", step)
    elif run and misses_a_width(pool, run):
        step = "Count the 512-bit event too. If the processor has none, add the output of lscpu to show it."
        yield Doubt(1, inf, "operations on 512-bit vectors were not counted", step)
    if run:
        yield from _cores(pool, run)
    if peak.fact:
        yield from _peak(pool, rate, peak.fact)
    if run and peak.run:
        yield from _different_processors(pool, run, peak.run)


def _silent_counters(pool: Pool, rate: Fact | None, run: Run | None) -> Iterator[Doubt]:
    silent, busiest = (pool.of(run, name) if run else None for name in ("silent_share", "busiest_flop_rate"))
    if rate and not rate.value:
        message = "The observed rate is 0 FLOP/s, which more often means faulty counters than an idle core."
        check = raise_check(pool, "silent-counters", "core", message, SILENT, [rate])
        yield Doubt(0, inf, "no operations at all were counted", SILENT, check)
    elif rate and silent and silent.value and busiest:
        share = ("at least " if silent.bound == "lower" else "") + percent(silent.value)
        because = f"{share} of the measured cores report next to no operations"
        message = f"{because.capitalize()}: they were idle, or their counters failed."
        most = silent.value >= 0.5
        raised = raise_check(pool, "silent-counters", "core", message, SILENT, [silent]) if most else None
        high = 1 / (1 - silent.value) if silent.bound == "exact" else busiest.value / rate.value
        yield Doubt(1, high, because, "Measure only the cores that the code is pinned to.", raised)


def _cores(pool: Pool, run: Run) -> Iterator[Doubt]:
    busy, elapsed = pool.of(run, "cpu_time"), pool.of(run, "elapsed")
    if not run.cores or ((run.nodes or 1) > 1 and not pool.of(run, "flop_rate_per_core")):
        return
    # One core may wait for much of the time, and that counts against the code.
    used = max(1, busy.value / elapsed.value) if busy and elapsed else run.cores
    if not run.cores / 2 <= used < run.cores * 1.1:
        because = f"the rate is shared among {run.cores} cores, but the CPU time amounts to {number(used, 3)}"
        low, high = sorted((1, run.cores / used))
        yield Doubt(low, high, because, "Check the run's core count, and that perf watched every process.")
    node = node_figure(pool, "cores_per_node")
    if node and (sharing := ceil(run.cores / (run.nodes or 1) / node.value)) > 1 and run.nodes:
        because = "more hardware threads were measured than a node has cores, so the rate is not a core's"
        yield Doubt(1, sharing, because, "Measure with one thread on each core.")


def _peak(pool: Pool, rate: Fact, peak: Fact) -> Iterator[Doubt]:
    if exceeds(times := rate.value / peak.value, pool.method.limit("implausible_rate")):
        message = f"{figure(rate)} is {number(times, 3)} times the peak of {figure(peak)}."
        check = raise_check(pool, "implausible-rate", "core", message, SWAPPED, [rate, peak])
        yield Doubt(0, inf, f"no core calculates at {number(times, 3)} times its peak", SWAPPED, check)
    if peak.bound == "lower":
        step = "Measure the peak within the cache (likwid-bench -t peakflops -W N:16kB:1)."
        yield Doubt(0, 1, "memory may have held the benchmark below the peak", step)


def _different_processors(pool: Pool, run: Run, benchmark: Run) -> Iterator[Doubt]:
    """likwid-bench does not name the processor, so only its clock can tell."""
    clock, of_peak = (pool.of(each, "nominal_clock") for each in (run, benchmark))
    if clock and of_peak and not isclose(clock.value, of_peak.value, rel_tol=CLOCK_TOLERANCE):
        name, step = run.device or "a processor", "Measure the rate and the peak on the same node."
        message = f"The rate is from {name} at {figure(clock)}, the peak from one at {figure(of_peak)}."
        check = raise_check(pool, "different-processors", "core", message, step, [clock, of_peak])
        ratio = of_peak.value / clock.value
        because = "the rate and the peak seem to come from different processors"
        yield Doubt(min(1, ratio / DESIGNS), max(1, ratio * DESIGNS), because, step, check)
