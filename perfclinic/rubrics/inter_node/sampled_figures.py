"""What the time budget of ranks on one node says to N9 to N13, and where in the code."""

from collections.abc import Iterator, Sequence

from perfclinic.model.call_tree import FEWEST_SAMPLES, Activity
from perfclinic.model.facts import Fact
from perfclinic.model.margins import error_of
from perfclinic.model.time_spent import Spot
from perfclinic.rubrics.budget.account import Account, accounts_of
from perfclinic.rubrics.figures import Locate, derived
from perfclinic.rubrics.spots import spots
from perfclinic.selection.pool import Pool


def ranks_account(pool: Pool) -> Account | None:
    """None if the code has run on several nodes, since the questions are then about that run."""
    if any((run.nodes or 1) > 1 and run.purpose != "calibration" for run in pool.runs.values()):
        return None
    return next((each for each in reversed(accounts_of(pool)) if each.ranks > 1), None)


def measure(pool: Pool) -> Iterator[Fact]:
    if not (account := ranks_account(pool)):
        return
    of, ledger, traffic = account.of, account.ledger, account.traffic
    in_mpi = ledger.total("mpi", "mpi_waiting", "mpi_transfer")
    yield derived(pool, "mpi_profile_on_one_node", 1, "the sampled run is of one node", of.samples)
    how = "1 − time in MPI beyond imbalance ÷ (workers × runtime)"
    share = 1 - in_mpi / of.capacity
    error = error_of(share, of.samples.value)
    yield derived(pool, "sampled_mpi_efficiency", share, how, of.samples, of.wall_time, error=error)
    if traffic and in_mpi and not ledger["mpi"]:
        how = "1 − usual cost of that many calls and bytes within a node ÷ sampled time in MPI"
        yield derived(
            pool, "wait_share_of_mpi", ledger["mpi_waiting"] / in_mpi, how, of.samples, *traffic.facts
        )
    collective, send, receive = (sum(account.in_calls.get(kind, {}).values()) for kind in KINDS)
    for metric, part, whole, how in (
        ("collective_share_of_waits", collective, collective + send + receive, "collectives ÷ all calls"),
        ("collective_share_of_transfer", collective, collective + send + receive, "collectives ÷ all calls"),
        ("late_sender_share", receive, send + receive, "receives and waits ÷ those and sends"),
    ):
        if (samples := whole / of.tree.period) >= FEWEST_SAMPLES:
            error = error_of(part / whole, samples)
            yield derived(pool, metric, part / whole, f"sampled time in {how}", of.samples, error=error)
    if traffic and (size := pool.of(traffic.run, "middle_message_size")):
        yield derived(
            pool, "median_message_size", size.value, "as counted on as many ranks", size, bound=size.bound
        )


KINDS: tuple[Activity, ...] = ("collective", "send", "receive")


def _in(*activities: Activity) -> Locate:
    def locate(pool: Pool) -> Sequence[Spot]:
        if not (account := ranks_account(pool)):
            return ()
        charges = [charge for kind in activities for charge in account.in_calls.get(kind, {}).items()]
        return spots(pool, account.of, charges, f"MPI {activities[0]}")

    return locate


def _uneven(pool: Pool) -> Sequence[Spot]:
    account = ranks_account(pool)
    return spots(pool, account.of, account.ledger.parts["imbalance"].items(), "imbalance") if account else ()


SPOTS: dict[str, Locate] = {
    "n-partition": _uneven,
    "n-sender": _in("receive"),
    "n-receiver": _in("send"),
    **dict.fromkeys(("n-collwait", "n-collcost"), _in("collective")),
    **dict.fromkeys(("n-small", "n-volume", "n-route"), _in("receive", "send", "mpi")),
}
