"""Where the ranks' time goes at scale: efficiency, balance, waiting and messages."""

from collections.abc import Iterator, Sequence

from perfclinic.model.facts import Bound, Fact, Run
from perfclinic.rubrics.figures import derived, first
from perfclinic.selection.pool import Pool

SIGNS = ("mpi_efficiency", "mpi_fraction", "load_balance")  # A run with one of these is an MPI profile.
OPPOSITE: dict[Bound, Bound] = {"exact": "exact", "lower": "upper", "upper": "lower"}
MOSTLY = 0.5


def mpi_figures(pool: Pool, runs: Sequence[Run]) -> Iterator[Fact]:
    efficiency = _efficiency(pool, runs)
    yield from filter(None, [efficiency, _balance(pool, runs, efficiency)])
    if fact := first(pool, runs, "communication_efficiency"):
        yield renamed(pool, "communication_efficiency_at_scale", fact)
    for figure in (_waiting, _median_size, _collective_waiting, _collective_transfer):
        found = filter(None, (figure(pool, run) for run in runs))
        if fact := min(found, key=lambda fact: fact.bound != "exact", default=None):
            yield fact


def renamed(pool: Pool, metric: str, fact: Fact) -> Fact:
    return derived(pool, metric, fact.value, "as measured at scale", fact, bound=fact.bound)


def _efficiency(pool: Pool, runs: Sequence[Run]) -> Fact | None:
    if stated := first(pool, runs, "mpi_efficiency"):
        return renamed(pool, "mpi_efficiency_at_scale", stated)
    if share := first(pool, runs, "mpi_fraction"):
        efficiency, bound = max(0, 1 - share.value), OPPOSITE[share.bound]
        return derived(pool, "mpi_efficiency_at_scale", efficiency, "1 − MPI share", share, bound=bound)
    return None


def _balance(pool: Pool, runs: Sequence[Run], efficiency: Fact | None) -> Fact | None:
    """Without each rank's time there is a lower bound: no rank computes for longer than the run lasts."""
    metric = "load_balance_at_scale"
    if stated := first(pool, runs, "load_balance"):
        return renamed(pool, metric, stated)
    for run in runs:
        names = ("application_time", "mpi_time", "elapsed", "least_mpi_time")
        parts = [fact for name in names if (fact := pool.of(run, name))]
        if len(parts) == len(names) and run.ranks and (longest := parts[2].value - parts[3].value) > 0:
            mean = max(0, parts[0].value - parts[1].value) / run.ranks
            how = "mean time outside MPI ÷ (runtime − shortest time in MPI)"
            return derived(pool, metric, min(1, mean / longest), how, *parts, bound="lower")
    if efficiency and efficiency.bound != "upper":
        how = "never below MPI parallel efficiency"
        return derived(pool, metric, efficiency.value, how, efficiency, bound="lower")
    return None


def _waiting(pool: Pool, run: Run) -> Fact | None:
    waiting, whole = pool.of(run, "mpi_imbalance_fraction"), pool.of(run, "mpi_fraction")
    if not (waiting and whole and whole.value):
        seen = pool.of(run, "collective_wait_share")
        how = "no less than the waiting in collectives"
        return derived(pool, "wait_share_of_mpi", seen.value, how, seen, bound="lower") if seen else None
    share = min(1, waiting.value / whole.value)
    return pool.derive("wait_share_of_mpi", share, "waiting in MPI ÷ time in MPI", [waiting, whole])


def _collective_waiting(pool: Pool, run: Run) -> Fact | None:
    """At its least, if all the time in other calls is waiting too."""
    waiting, collectives = pool.of(run, "collective_wait_share"), pool.of(run, "collective_share")
    if not (waiting and waiting.value and collectives):
        return None
    share = waiting.value / (waiting.value + 1 - collectives.value)
    how = "waiting in collectives ÷ (that + all time in other calls)"
    return derived(pool, "collective_share_of_waits", share, how, waiting, collectives, bound="lower")


def _collective_transfer(pool: Pool, run: Run) -> Fact | None:
    metric = "collective_share_of_transfer"
    waiting, collectives = pool.of(run, "collective_wait_share"), pool.of(run, "collective_share")
    if not collectives or (collectives.value > MOSTLY and _may_be_waiting(pool, run) > MOSTLY):
        return None  # Their time says nothing of their cost.
    if not (waiting and 0 < waiting.value < 1):
        return renamed(pool, metric, collectives)
    share = (collectives.value - waiting.value) / (1 - waiting.value)
    how = "(collectives − their waiting) ÷ (MPI − that waiting)"
    return derived(pool, metric, max(0, share), how, collectives, waiting, bound=collectives.bound)


def _may_be_waiting(pool: Pool, run: Run) -> float:
    """The share of MPI time that is known to be waiting, or that the quickest rank does without."""
    waiting, whole, least = (
        pool.of(run, metric) for metric in ("collective_wait_share", "mpi_time", "least_mpi_time")
    )
    uneven = 1 - run.ranks * least.value / whole.value if run.ranks and least and whole and whole.value else 0
    return max(uneven, waiting.value if waiting else 0)


def _median_size(pool: Pool, run: Run) -> Fact | None:
    """The sites that a shortened table leaves out send few bytes, but may send most of the messages."""
    if traced := pool.of(run, "middle_message_size"):
        return renamed(pool, "median_message_size", traced)
    total, counts = pool.of(run, "messages"), pool.scoped(run, "messages")
    if total and total.bound != "exact":
        return None
    sites = [
        (size, counts[site]) for site, size in pool.scoped(run, "message_size").items() if site in counts
    ]
    half, passed = sum(count.value for _, count in sites) / 2, 0.0
    for size, count in sorted(sites, key=lambda site: site[0].value):
        passed += count.value
        if passed > half:
            how = "mean size at the call site of the middle message"
            return pool.derive("median_message_size", size.value, how, [size, count])
    return None
