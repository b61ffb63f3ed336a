"""Cores that a run was given and did not use, from processor time alone."""

from collections.abc import Iterator

from perfclinic.model.facts import Fact
from perfclinic.model.formatting import counted, number, percent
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
    widest = sorted((e for e in idle if e.run.workers == idle[-1].run.workers), key=lambda each: each.busy)
    typical = widest[len(widest) // 2]
    hours = sum(each.run.workers * each.elapsed.value - each.cpu_time.value for each in idle) / 3600
    message = (
        f"{typical.run.title} kept {number(typical.busy, 2)} of its {typical.run.workers} cores busy "
        f"({percent(typical.share)}), by its processor time. "
    )
    if idle[1:]:
        message += f"{counted(len(idle), 'run')} left most of their cores idle, for "
    else:
        message += "The others stood idle for "
    message += f"{number(hours, 3)} core-hours in all."
    facts = [_busy(pool, typical), typical.cpu_time, typical.elapsed]
    yield raise_check(pool, "idle-cores", "", message, ADVICE, facts)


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
