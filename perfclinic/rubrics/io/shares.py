"""The log that the I/O questions are about, and the share of the runtime that its I/O takes."""

from perfclinic.model.facts import Bound, Fact, Run
from perfclinic.rubrics.figures import derived
from perfclinic.rubrics.ranges import COARSE
from perfclinic.selection.io_runs import own_runs
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection

FAULTS = ("incomplete_layers", "negative_byte_counts")


def judged_log(pool: Selection) -> Run | None:
    """The rubric's run. Where that is no log, or there is no score, the best log that there is."""
    logs, scored = own_runs(pool, "incomplete_layers"), pool.io
    if scored in logs:
        return scored
    return min(logs, key=lambda log: not is_complete(pool, log), default=None)


def is_complete(pool: Pool, log: Run) -> bool:
    return not any(fact.value for metric in FAULTS if (fact := pool.of(log, metric)))


def exact(pool: Pool, run: Run, metric: str) -> Fact | None:
    fact = pool.of(run, metric)
    return fact if fact and fact.bound == "exact" else None


def io_share(pool: Pool, log: Run, metric: str) -> Fact | None:
    """The slowest rank's. The mean over ranks is a lower bound on it."""
    if slowest := pool.of(log, "slowest_io_time"):
        return _of_runtime(pool, log, metric, slowest.value, "slowest rank's I/O time", [slowest])
    times = [time for part in ("read", "write", "meta") if (time := pool.of(log, f"{part}_time"))]
    mean = sum(time.value for time in times)
    return _of_runtime(pool, log, metric, mean, "mean I/O time", times, log.ranks or 1)


def meta_share(pool: Pool, log: Run) -> Fact | None:
    """One rank may do all the opening, which the mean would hide."""
    metric, mean = "slowest_meta_share", pool.of(log, "meta_time")
    slowest = [time for part in ("io", "read", "write") if (time := pool.of(log, f"slowest_{part}_time"))]
    if not mean:
        return None
    if len(slowest) < 3:
        return _of_runtime(pool, log, metric, mean.value, "mean metadata time", [mean], log.ranks or 1)
    seconds = max(mean.value, slowest[0].value - slowest[1].value - slowest[2].value)
    how = "max(mean metadata time, slowest I/O time − slowest read and write times)"
    return _of_runtime(pool, log, metric, seconds, how, [mean, *slowest])


def _of_runtime(
    pool: Pool, log: Run, metric: str, time: float, how: str, parents: list[Fact], doubt: float = 1
) -> Fact | None:
    """The true time may be `doubt` times as long, and a runtime in whole seconds is too long."""
    runtime, excess = pool.of(log, "elapsed"), pool.of(log, "runtime_excess")
    if not (runtime and parents):
        return None
    share, shortest = min(1, time / runtime.value), runtime.value - (excess.value if excess else 0)
    most = min(1, time * doubt / shortest) if shortest > 0 else 1
    is_sure = most - share <= COARSE and all(parent.bound == "exact" for parent in parents)
    bound: Bound = "exact" if is_sure else "lower"
    return derived(pool, metric, share, f"{how} ÷ runtime", *parents, runtime, bound=bound)
