"""The time that a sampled program spends in the operating system or asleep, start-up apart."""

from collections.abc import Sequence

from perfclinic.model.call_tree import FILES, MPI, Activity
from perfclinic.model.facts import Bound, Fact, Run
from perfclinic.model.margins import error_of
from perfclinic.model.time_spent import Spot
from perfclinic.readers.commands import launcher_of
from perfclinic.rubrics.figures import derived
from perfclinic.rubrics.spots import charges_of, spots
from perfclinic.selection.pool import Pool
from perfclinic.selection.sampled_runs import Sampled, narrowest

LAUNCH = 1  # Seconds for which MPI's start and end may leave the cores idle.
OFTEN = 0.01  # Of the time. Calls that take so much may well have blocked too.
OTHER_GRAPHS: tuple[Activity, ...] = ("start", "lock", "barrier", "team", "management", *MPI)
TIMES = ("elapsed", "cpu_time", "user_time")


def measure(pool: Pool, of: Sampled, logged: Fact | None) -> tuple[Fact, Fact]:
    """The share in user code, and that in file access. `logged` is what an I/O log says of the second."""
    timed = _timed(pool, of)
    in_user_code, asleep = _as_timed(pool, of, *timed) if timed else (_as_sampled(pool, of), 0)
    in_files = _file_share(pool, of, asleep)
    return in_user_code, logged if logged and logged.value > in_files.value else in_files


def sleep_share(pool: Pool, of: Sampled) -> Fact | None:
    """Of the time outside the program."""
    if not (timed := _timed(pool, of)):
        return None
    in_user_code, asleep = _as_timed(pool, of, *timed)
    share, how = (
        asleep / max(1 - in_user_code.value, asleep, 1e-9),
        "time asleep ÷ time in the system or asleep",
    )
    return derived(pool, "sleep_share_of_outside", share, how, *timed[1])


def _as_timed(pool: Pool, of: Sampled, run: Run, times: Sequence[Fact]) -> tuple[Fact, float]:
    """With the share of the time asleep."""
    elapsed, cpu, user = times
    capacity = max(of.workers * elapsed.value, cpu.value)
    system = max(0, cpu.value - user.value - _seconds(of, *OTHER_GRAPHS))
    asleep, how = capacity - cpu.value, "1 − time in the system or asleep, start-up apart, ÷ runtime"
    if launcher_of(run.command) or any(of.tree.doing(*MPI)):
        asleep = max(0, asleep - LAUNCH)
    if of.workers > 1 or _seconds(of, "gpu") > OFTEN * of.capacity:  # Those waits are other graphs' subject.
        asleep, how = 0, "1 − time in the system, start-up apart, ÷ (workers × runtime)"
    share = 1 - (system + asleep) / capacity
    return derived(pool, "user_share", share, how, *times, of.samples), asleep / capacity


def _as_sampled(pool: Pool, of: Sampled) -> Fact:
    """Sleep leaves no samples, and cannot be told from a turn that another program took."""
    share = 1 - sum(path.total for path in of.tree.doing("system")) / of.tree.samples
    how, error = "1 − share of the samples in the system", error_of(share, of.samples.value)
    return derived(pool, "user_share", share, how, of.samples, bound="upper", error=error)


def _file_share(pool: Pool, of: Sampled, asleep: float) -> Fact:
    files, sampled = _seconds(of, *FILES), of.tree.samples * of.tree.period
    is_often = files > OFTEN * sampled
    share = files / sampled * (1 - asleep) + (asleep if is_often and files > _seconds(of, "sleep") else 0)
    bound: Bound = "lower" if of.tree.is_python and not of.tree.sees_interpreter else "exact"
    if is_often and not of.tree.sees_system:  # Only the calls' first steps were seen.
        share, bound = files / of.capacity, "lower"
    how = "share of the samples in file access, with the time that it blocked"
    error = error_of(share, of.samples.value)
    return derived(pool, "core_io_share", share, how, of.samples, bound=bound, error=error)


def _timed(pool: Pool, of: Sampled) -> tuple[Run, list[Fact]] | None:
    """The middle one of the plain runs on as many workers."""
    found = [
        (run, facts)
        for run in pool.runs_with("user_time", "scaling")
        if run.workers == of.workers and not run.failure
        if len(facts := list(filter(None, (pool.of(run, metric) for metric in TIMES)))) == len(TIMES)
        if facts[1].value > of.tree.samples * of.tree.period / 3  # Otherwise the timer saw only a launcher.
    ]
    found.sort(key=lambda each: each[1][0].value)
    return found[(len(found) - 1) // 2] if found else None


def _seconds(of: Sampled, *activities: Activity) -> float:
    return sum(path.total for path in of.tree.doing(*activities)) * of.tree.period


def unseen_system_time(pool: Pool, of: Sampled) -> float:
    """Seconds of page faults, which a profiler that cannot see the kernel charges to the code's own lines."""
    if not (of.tree.sees_system and (timed := _timed(pool, of))):
        return 0
    _, cpu, user = timed[1]
    system = (1 - user.value / cpu.value) * of.tree.samples * of.tree.period
    seen = _seconds(of, "system", "sleep", "start", *FILES)
    return system - seen if seen < system / 2 else 0


def locate(pool: Pool) -> Sequence[Spot]:
    if not (of := narrowest(pool)):
        return ()
    tree = of.tree
    charges = charges_of(of, tree.doing("system"))
    touching = [(tree.place_of_code(code), code.at_accesses * tree.period) for code in tree.code]
    candidates = [*touching, *charges_of(of, tree.doing("bookkeeping"))]
    charges += of.sleeps.items()
    asleep = max(0, of.capacity - tree.samples * tree.period - sum(of.sleeps.values()))
    for places, seconds in (
        (candidates, unseen_system_time(pool, of)),
        (charges_of(of, tree.doing("sleep")), asleep),
    ):
        if whole := sum(each for _, each in places):
            charges += [(place, each * seconds / whole) for place, each in places]
    is_placed = sum(seconds for place, seconds in charges if place) > 0.1 * of.capacity
    return spots(pool, of, charges, "in the system or asleep") if is_placed else ()
