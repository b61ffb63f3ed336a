"""Cores that a run was given and did not use, from processor time alone."""

from collections.abc import Iterator, Sequence
from math import ceil

from perfclinic.model.facts import Fact, Term
from perfclinic.model.formatting import WHOLE_PERCENT, counted, number, percent
from perfclinic.model.insights import IDLE_CORES, Statement
from perfclinic.model.result import Check
from perfclinic.rubrics.checks import raise_check
from perfclinic.rubrics.intra_node.worker_figures import SERIAL, SERIALISATION
from perfclinic.selection.case import ruled_out
from perfclinic.selection.node_runs import scored_points
from perfclinic.selection.processor_time import Usage, idle_runs
from perfclinic.selection.sampled_runs import sampled_runs
from perfclinic.selection.selection import Selection

ONE_CORE = (0.85, 1.1)  # Cores kept busy by a program that neither sleeps nor shares its work.
NO_FASTER = 1.1
ADVICE = (
    "Ask for fewer cores, or check that the program starts as many threads or ranks as it is given. "
    "Dismiss this if the cores are held for their memory, or beside a GPU."
)


def idle_cores(pool: Selection) -> Iterator[Check]:
    if not (idle := idle_runs(pool)):
        return
    typical = _typical(idle)
    seconds = sum(each.run.workers * each.elapsed.value - each.cpu_time.value for each in idle)
    message = (
        f"{typical.run.title} kept {number(typical.busy, 2)} of its {typical.run.workers} cores busy "
        f"({percent(typical.share, WHOLE_PERCENT)}), by its processor time. "
    )
    if idle[1:]:
        message += f"{counted(len(idle), 'run')} left most of their cores idle, for "
    else:
        message += "The others stood idle for "
    amount, unit = (seconds / 3600, "hours") if seconds >= 360 else (seconds, "seconds")
    message += f"{number(amount, 3)} core-{unit} in all."
    facts = [_busy(pool, typical), typical.cpu_time, typical.elapsed]
    yield raise_check(pool, "idle-cores", "", message, ADVICE, facts)


def _typical(idle: Sequence[Usage]) -> Usage:
    widest = sorted((e for e in idle if e.run.workers == idle[-1].run.workers), key=lambda each: each.busy)
    return widest[len(widest) // 2]


def how_to_run(pool: Selection, advised: int) -> Statement | None:
    """`advised` is the count that a timed series speaks for, or 0 without one."""
    if not (idle := idle_runs(pool)):
        return None
    typical = _typical(idle)
    given, is_serial = typical.run.workers, typical.busy <= ONE_CORE[1]
    enough = advised or (1 if is_serial else max(ceil(typical.busy), typical.run.ranks or 1))
    check = "check that it starts as many threads or ranks as it is given"
    if enough >= given:
        title, advice = f"Put all {given} cores to work", f"Fewer cores are slower still, so {check}."
    elif advised or is_serial:
        title = f"Ask for {counted(enough, 'core')}, not {given}"
        advice = f"If the program is meant to use them all, {check}."
    else:
        title = f"Try {counted(enough, 'core')} in place of {given}"
        advice = f"Time that, as it may use more in bursts. If it is meant to use them all, {check}."
    busy = Term(number(typical.busy, 2), pool.term(_busy(pool, typical)).fact)
    memory = "Keep the cores only if they are held for their memory."
    terms = pool.terms("On average a run keeps only ", busy, f" of its {given} cores busy. {advice} {memory}")
    return Statement(IDLE_CORES, title, terms, is_headline=True)


def serial_figures(pool: Selection) -> Iterator[Fact]:
    """Idle cores have many causes. Only one busy core, with no speed-up on any count, shows serial work."""
    points = scored_points(pool)
    if not points or points[0].time > NO_FASTER * min(point.time for point in points) or sampled_runs(pool):
        return
    idle = [each for each in idle_runs(pool) if each.run.workers == points[-1].count]
    if not idle or not all(ONE_CORE[0] <= each.busy <= ONE_CORE[1] for each in idle):
        return
    usage, cores = idle[0], points[-1].count
    if "compiled" in ruled_out(pool) and not usage.run.allocated:
        return  # Python's threads look the same when they take turns.
    busy = _busy(pool, usage)
    how = f"({cores} cores ÷ cores kept busy − 1) ÷ ({cores} − 1), at most 1"
    yield pool.derive(SERIAL, min(1, (cores / busy.value - 1) / (cores - 1)), how, [busy])
    yield pool.derive(SERIALISATION, usage.share, f"cores kept busy ÷ {cores} cores", [busy])


def _busy(pool: Selection, usage: Usage) -> Fact:
    return pool.derive("busy_cores", usage.busy, "processor time ÷ runtime", [usage.cpu_time, usage.elapsed])
