"""G1 to G5: how much of the run the GPU works, and what fills the gaps."""

from collections.abc import Iterator, Sequence
from math import prod

from perfclinic.model.facts import Bound, Fact, Run
from perfclinic.rubrics.figures import Topic, derived
from perfclinic.rubrics.gpu.gains import GAINS
from perfclinic.rubrics.gpu.kernel_figures import kernel_figures
from perfclinic.selection.gpu_profiles import plain_runtime
from perfclinic.selection.io_runs import timed_shares
from perfclinic.selection.kernels import fullest_profile, time_without_overlap, unseen_launches
from perfclinic.selection.selection import Selection

# What only a tracing tool gives, the most telling first.
TRACED = ("gpu_exposed_copy_time", "gpu_busy_time", "gpu_copy_time", "gpu_launch_calls", "median_kernel_time")


def run_figures(pool: Selection, profiles: Sequence[Run]) -> Iterator[Fact]:
    runtime = plain_runtime(pool, next((run for run in profiles if run.command), None))
    fullest = fullest_profile(pool, profiles)
    runs = [*filter(None, [fullest]), *profiles, *(run for name in TRACED for run in pool.runs_with(name))]
    trace = next((run for name in TRACED for run in runs if pool.of(run, name)), None)
    trace = None if trace and unseen_launches(pool, trace) else trace
    wall = runtime or (pool.of(trace, "gpu_span") if trace else None)
    if trace and wall and (busy := pool.of(trace, "gpu_busy_time")):
        yield _share(pool, "gpu_running_share", "time with a kernel running", [busy, wall])
    elif fullest and runtime and (time := time_without_overlap(pool, pool.kernels, fullest)):
        parts = [time, runtime, *several_gpus(pool, fullest)]
        yield _share(
            pool, "gpu_running_share", "time in profiled kernels that cannot overlap", parts, "lower"
        )
    if trace:
        yield from _copies(pool, trace, wall)
        yield from _launches(pool, trace)
        yield from _file_access(pool)


def _copies(pool: Selection, trace: Run, wall: Fact | None) -> Iterator[Fact]:
    copies, migrations = pool.of(trace, "gpu_copy_time"), pool.of(trace, "gpu_migration_time")
    if copies and copies.bound == "lower":
        return
    if wall and (exposed := pool.of(trace, "gpu_exposed_copy_time")):
        yield _share(pool, "gpu_exposed_copy_share", "time in copies with no kernel running", [exposed, wall])
    elif wall and copies:
        yield _share(pool, "gpu_exposed_copy_share", "time in all copies", [copies, wall], "upper")
    if copies and copies.value and migrations:
        how = "time in migrations ÷ time in copies"
        yield pool.derive("gpu_migration_share", migrations.value / copies.value, how, [migrations, copies])
    if wall and migrations:
        parts = [migrations, wall, *several_gpus(pool, trace)]
        yield _share(pool, "gpu_migration_wall_share", "time in migrations", parts)


def _launches(pool: Selection, trace: Run) -> Iterator[Fact]:
    launches, waits = pool.of(trace, "gpu_launch_calls"), pool.of(trace, "gpu_sync_calls")
    yield from filter(None, [pool.of(trace, "median_kernel_time")])
    if launches and launches.value and waits and waits.bound == "exact":
        yield launches
        how = "calls that wait ÷ calls that launch"
        yield pool.derive("gpu_waits_per_launch", waits.value / launches.value, how, [waits, launches])


def _file_access(pool: Selection) -> Iterator[Fact]:
    run = pool.io
    if not (run and (mean := pool.of(run, "io_fraction"))):
        return
    slowest = timed_shares(pool, run, slowest=True)
    parts = [slowest["read"].fact, slowest["write"].fact] if slowest else [mean]
    value, how = min(1, sum(part.value for part in parts)), "the slowest rank's reading and writing"
    bound = parts[0].bound if slowest or (run.ranks or 1) == 1 else "lower"
    yield derived(pool, "gpu_host_io_share", value, how, *parts, bound=bound)


def _share(pool: Selection, metric: str, what: str, parts: Sequence[Fact], bound: Bound = "exact") -> Fact:
    """The parts are a time, the wall time and, if the time is a sum over several GPUs, their number."""
    time, *divisors = parts
    wall = "time from the first to the last work on the GPU" if parts[1].metric == "gpu_span" else "runtime"
    value = time.value / prod(fact.value for fact in divisors)
    how = f"{what} ÷ {wall} ÷ GPUs" if len(divisors) > 1 else f"{what} ÷ {wall}"
    # Kernels can take longer under a profiler than the whole run does without one.
    how += ", capped at 100%" if value > 1 else ""
    return derived(pool, metric, min(value, 1.0), how, *parts, bound=bound)


def several_gpus(pool: Selection, run: Run | None) -> list[Fact]:
    count = pool.of(run, "gpu_count") if run else None
    return [count] if count and count.value > 1 else []


def _measure(pool: Selection) -> Iterator[Fact]:
    yield from run_figures(pool, pool.gpu_profiles)
    yield from kernel_figures(pool, pool.kernels)


TOPIC = Topic(_measure, GAINS)
