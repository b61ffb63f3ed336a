"""What a trace says of the threads within its ranks: their balance, their waiting and their tasks."""

import re
from collections.abc import Sequence
from itertools import accumulate
from math import sqrt
from statistics import fmean, pstdev

from perfclinic.model.facts import Bound, Run
from perfclinic.model.trace import Bin, Location, Summary
from perfclinic.readers.reader import Collector
from perfclinic.readers.traces.analyses.useful_time import JOIN
from perfclinic.readers.traces.facts.calls import calls_of, life_of, time_in

Team = Sequence[Location]  # The workers of one rank.

# As Score-P and EZTrace name them.
PARALLEL = re.compile(r"!\$omp parallel\b|OpenMP (?:Parallel|implicit task)", re.IGNORECASE)
LOOP = re.compile(r"!\$omp (?:for|do)\b|OpenMP (?:for|loop)\b", re.IGNORECASE)
TASK = re.compile(r"(?:!\$omp|OpenMP) (?:untied )?task(?: *@.*)?$", re.IGNORECASE)
FOR_WORK = re.compile(r"(?:pthread_cond|cnd|sem)_")  # An idle worker waits here, and so does a held one.
WITH_BODY = re.compile(r"OpenMP critical")  # EZTrace times the section together with the wait for it.
NOTICEABLE = 0.01
HELD = 0.1  # Of two true bounds on the time at locks, picks the one that can decide T3.
EVEN = 0.2  # Of two true bounds on the tasks' spread, picks the one that can decide T7.


def width_of(team: Team) -> int:
    """The most threads alive at once."""
    changes = sorted([*((each.start, 1) for each in team), *((each.end, -1) for each in team)])
    return max(1, *accumulate(change for _, change in changes))


def add_threads(out: Collector, run: Run, trace: Summary, teams: Sequence[Team]) -> None:
    kinds = {region.kind for region in trace.regions}
    if run.threads == 1 or not kinds & {"openmp", "threads"}:
        return
    # Threads that nobody joins belong to a runtime, which may spin or wait in calls that are not traced.
    seen = "openmp" in kinds or any(JOIN.match(region.name) for region in trace.regions)
    if not seen:
        out.warn("It has no joins or OpenMP barriers, so some waiting may be unseen. Score-P records both.")
    _add_waiting(out, run, trace, teams, seen=seen)
    if all(width_of(team) == len(team) for team in teams):  # Relays of threads cannot be compared.
        _add_balance(out, run, trace, teams, seen=seen)
    _add_tasks(out, run, trace, teams)


def _length(trace: Summary, team: Team) -> float:
    return trace.seconds(max(each.end for each in team) - min(each.start for each in team))


def _capacity(trace: Summary, teams: Sequence[Team]) -> float:
    return sum(width_of(team) * _length(trace, team) for team in teams)


def _waits(trace: Summary, thread: Location) -> dict[str, float]:
    waits = dict.fromkeys(("lock", "barrier", "work"), 0.0)
    for call in calls_of(trace, thread):
        if call.region.wait and not JOIN.match(call.region.name):
            waits["work" if FOR_WORK.match(call.region.name) else call.region.wait] += call.exclusive
    return waits


def _add_waiting(out: Collector, run: Run, trace: Summary, teams: Sequence[Team], *, seen: bool) -> None:
    """At a barrier, whatever exceeds the shortest wait of a thread is idleness, which the balance shows."""
    held = unclear = inside = 0.0
    for team in teams:
        waits = [_waits(trace, thread) for thread in team]
        held += sum(each["lock"] for each in waits) + len(team) * min(each["barrier"] for each in waits)
        unclear += len(team) * min(each["work"] for each in waits)
        # One thread at a time is inside a critical section, so the rest of its time is waiting.
        inside += min(_length(trace, team), sum(time_in(trace, thread, WITH_BODY) for thread in team))
    if whole := _capacity(trace, teams):
        bound: Bound = "exact" if seen and unclear <= NOTICEABLE * whole else "lower"
        if inside > NOTICEABLE * whole:
            bound = "lower" if bound == "lower" or held - inside > HELD * whole else "upper"
            held = max(0, held - inside) if bound == "lower" else held
        place = "all time at locks, and the shortest of a thread at barriers"
        out.add(run, "held_share", held / whole, None, place=place, bound=bound)


def _busy(trace: Summary, thread: Location) -> float:
    """With OpenMP, only within parallel regions: the serial part is no imbalance."""
    lost = trace.seconds(thread.time.get("openmp", 0) + thread.time.get("threads", 0))
    return max(0, (time_in(trace, thread, PARALLEL) or life_of(trace, thread)) - lost)


def _add_balance(out: Collector, run: Run, trace: Summary, teams: Sequence[Team], *, seen: bool) -> None:
    busy = [[_busy(trace, thread) for thread in team] for team in teams]
    if not (most := sum(map(max, busy))):
        return
    place = "mean ÷ longest time that a rank's threads work"
    balance = min(1, sum(map(fmean, busy)) / most)
    out.add(run, "thread_balance", balance, None, place=place, bound="exact" if seen else "upper")
    if seen and not any(TASK.match(region.name) for region in trace.regions):
        times = [time for team in busy for time in team]
        place = "each thread's work as one task"
        out.add(run, "task_spread", pstdev(times) / fmean(times), None, place=place)


def _add_tasks(out: Collector, run: Run, trace: Summary, teams: Sequence[Team]) -> None:
    for names, place in ((TASK, "tasks"), (LOOP, "parallel loops"), (PARALLEL, "parallel regions")):
        if bins := [
            each for region in trace.regions if names.match(region.name) for each in region.durations
        ]:
            mean = trace.seconds(sum(each.total for each in bins)) / sum(each.count for each in bins)
            # A loop or region may hand out many chunks, which a trace does not show.
            out.add(run, "task_time", mean, None, place=place, bound="exact" if names is TASK else "upper")
            if names is TASK and mean:
                least, most = _spread(bins)
                bound: Bound = "lower" if least > EVEN else "upper"
                spread = least if least > EVEN else most
                out.add(run, "task_spread", spread, None, place="histogram of the tasks", bound=bound)
            break
    managing = sum(
        call.exclusive
        for team in teams
        for thread in team
        for call in calls_of(trace, thread)
        if call.region.kind == "openmp" and not call.region.wait
    )
    if any(region.kind == "openmp" for region in trace.regions) and (whole := _capacity(trace, teams)):
        out.add(run, "managing_share", managing / whole, None, place="OpenMP calls that do not wait")


def _spread(bins: Sequence[Bin]) -> tuple[float, float]:
    """Bounds on standard deviation ÷ mean: a bin's values lie all at its mean, or all at its edges."""
    count = sum(each.count for each in bins)
    mean = sum(each.total for each in bins) / count
    between = sum(each.count * (each.total / each.count - mean) ** 2 for each in bins)
    within = sum(
        (each.total - each.count * each.low) * (each.high - each.total / each.count) for each in bins
    )
    return sqrt(between / count) / mean, sqrt((between + within) / count) / mean
