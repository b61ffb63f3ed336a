"""Best-case speed-ups of the inter_node graph's outcomes."""

from perfclinic.model.facts import Fact
from perfclinic.rubrics.figures import Estimate, Gain, no_ceiling, speed_up

Split = tuple[str, bool]  # A share that divides the MPI time further, and whether its rest is meant.

WAITING, TRANSFER = ("wait_share_of_mpi", False), ("wait_share_of_mpi", True)
PAIRED_WAITING = (WAITING, ("collective_share_of_waits", True))
PAIRED_TRANSFER = (TRANSFER, ("collective_share_of_transfer", True))


def _inverse(metric: str, words: str) -> Gain:
    def gain(estimate: Estimate) -> Fact | None:
        fact = estimate.get(metric)
        return estimate.gain(speed_up(1 - fact.value), f"1 ÷ {words}", [fact]) if fact else None

    return gain


def _part_of_mpi(words: str, *splits: Split, rate: str = "") -> Gain:
    """Where a split is not known, all of the time before it counts, which keeps the gain a ceiling."""

    def gain(estimate: Estimate) -> Fact | None:
        if not (
            efficiency := estimate.get("mpi_efficiency_at_scale") or estimate.get("sampled_mpi_efficiency")
        ):
            return None
        share, parents = 1 - efficiency.value, [efficiency]
        # A rank that waits makes others wait in their own calls, so a cure may end all the waiting sampled.
        for metric, is_rest in splits[:1] if efficiency.error and splits[0] == WAITING else splits:
            if (fact := estimate.get(metric)) and (is_rest or fact.bound == "exact"):
                share *= 1 - fact.value if is_rest else fact.value
                parents.append(fact)
        meaning = f"f the share of the time {words}"
        if len(parents) <= len(splits):
            meaning = f"f the share of the time in MPI that may be {words}"
        if rate and (achieved := estimate.get(rate)) and achieved.value:
            formula = f"1 ÷ (1 − f + f ÷ r), with {meaning} and r the benchmark's rate ÷ the code's"
            return estimate.gain(speed_up(share, 1 / achieved.value), formula, [*parents, achieved])
        return estimate.gain(speed_up(share), f"1 ÷ (1 − f), with {meaning}", parents)

    return gain


def _volume(estimate: Estimate) -> Fact | None:
    exact = _inverse("communication_efficiency_at_scale", "communication efficiency")
    return exact(estimate) or _inverse("mpi_efficiency_at_scale", "MPI parallel efficiency")(estimate)


GAINS = {
    "n-growth": _inverse("node_instruction_scaling", "instruction scaling"),
    **dict.fromkeys(("n-node", "n-partition"), _inverse("load_balance_at_scale", "load balance")),
    "n-collwait": _part_of_mpi("waiting in collectives", WAITING, ("collective_share_of_waits", False)),
    "n-sender": _part_of_mpi("waiting for senders", *PAIRED_WAITING, ("late_sender_share", False)),
    "n-receiver": _part_of_mpi("waiting for receivers", *PAIRED_WAITING, ("late_sender_share", True)),
    "n-collcost": no_ceiling(
        _part_of_mpi("moving data in collectives", TRANSFER, ("collective_share_of_transfer", False))
    ),
    "n-small": no_ceiling(_part_of_mpi("moving messages", *PAIRED_TRANSFER)),
    "n-copy": _part_of_mpi("moving messages", *PAIRED_TRANSFER),
    "n-route": _part_of_mpi("moving messages", *PAIRED_TRANSFER, rate="link_rate_share"),
    "n-volume": _volume,
}
