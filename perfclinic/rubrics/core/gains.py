"""The gains of the core graph."""

from perfclinic.model.facts import Bound, Fact
from perfclinic.rubrics.core import outside_the_code
from perfclinic.rubrics.core.figures import measure
from perfclinic.rubrics.core.sampled_figures import NOTABLE, SPOTS
from perfclinic.rubrics.figures import Estimate, Gain, Topic, no_ceiling, removing, restoring, speed_up

MOST_LANES = 16  # Single precision in 512 bits.
NEARLY_ALL = 0.9  # Beyond it the gain depends on what replaces the code, which no sample shows.
# The measured routine's share of the runtime is not known, and 1 is the most that it can be.
THROUGHOUT = ", if the whole run is like the part measured"


def _less_traffic(estimate: Estimate) -> Fact | None:
    excess = estimate.get("traffic_excess")
    return estimate.gain(excess.value, f"measured ÷ needed bytes{THROUGHOUT}", [excess]) if excess else None


def _up_to_the_roof(estimate: Estimate) -> Fact | None:
    """C7 is reached from one core or from many: the roof is whichever is nearer."""
    shares = filter(None, map(estimate.get, ("core_stream_share", "parallel_stream_share")))
    share = max(shares, key=lambda fact: fact.value, default=None)
    formula = f"streaming rate ÷ bandwidth reached{THROUGHOUT}"
    return estimate.gain(speed_up(1 - share.value), formula, [share], bound=_bound(share)) if share else None


def _bound(share: Fact) -> Bound:
    return "lower" if share.bound == "upper" else "exact"


def _vectorised(estimate: Estimate) -> Fact | None:
    """Without the roof, all that could be said is the width of a vector."""
    if not (share := estimate.get("core_stream_share")):
        return None
    formula = f"streaming rate ÷ bandwidth reached, at most {MOST_LANES} lanes{THROUGHOUT}"
    return estimate.gain(min(MOST_LANES, speed_up(1 - share.value)), formula, [share], bound=_bound(share))


def _without(*metrics: str, name: str) -> Gain:
    return removing(*metrics, formula=f"1 ÷ (1 − {name}){THROUGHOUT}")


def _sampled(metric: str, name: str, otherwise: Gain | None = None, *, bound: Bound = "exact") -> Gain:
    """`bound` is "lower" where the cure also speeds up the code round the samples."""

    def gain(estimate: Estimate) -> Fact | None:
        if not (share := _notable(estimate, metric)):
            return otherwise(estimate) if otherwise else None
        if share.value > NEARLY_ALL:
            return None
        return estimate.gain(
            speed_up(share.value),
            f"1 ÷ (1 − {name})",
            [share],
            bound="lower" if share.bound == "lower" else bound,
        )

    return gain


def _notable(estimate: Estimate, metric: str) -> Fact | None:
    share = estimate.get(metric)
    return share if share and share.bound != "upper" and share.value > NOTABLE else None


def _in_user_code(estimate: Estimate) -> Fact | None:
    """No ceiling: page faults also empty the caches, which slows the program's own instructions."""
    if not (share := estimate.get("user_share")):
        return None
    return estimate.gain(
        speed_up(1 - share.value), "elapsed time ÷ user time per core", [share], bound="lower"
    )


def _packed(estimate: Estimate) -> Fact | None:
    share, lanes = _notable(estimate, "scalar_loop_share"), estimate.get("vector_lanes")
    if not (share and lanes):
        return _vectorised(estimate)
    formula = "1 ÷ (1 − share in scalar loops + that share ÷ lanes)"
    return estimate.gain(speed_up(share.value, lanes.value), formula, [share, lanes], bound=share.bound)


TOPIC = Topic(
    measure,
    {
        "c-build": _sampled("unoptimised_share", "share in unoptimised code"),
        "c-system": _in_user_code,
        "c-interpreter": _sampled("interpreter_share", "share in interpreted loops", bound="lower"),
        "c-mathlib": _sampled("mathlib_share", "share in those calls", bound="lower"),
        "c-stride": _sampled("strided_share", "share in loops with large strides"),
        "c-admin": restoring("science_share", "1 ÷ share of the routines that do the science"),
        "c-traffic": _less_traffic,
        "c-roof": _up_to_the_roof,
        "c-tlb": _without("dtlb_load", name="share spent translating addresses"),
        "c-latency": _sampled(
            "scattered_share",
            "share in those loops",
            _without("memory_bound", name="share stalled on memory"),
        ),
        "c-branch": _sampled(
            "mispredicted_share",
            "share in those loops",
            _without("bad_speculation", name="share lost to bad speculation"),
        ),
        "c-front": _without("frontend_bound", name="share starved of instructions"),
        "c-slowops": _sampled(
            "slow_operation_share",
            "share at divisions and square roots",
            _without("divider", "fp_assists", name="share in the divider and in assists"),
            bound="lower",
        ),
        "c-scalar": no_ceiling(_packed),
        "c-chain": _without("core_bound", name="share stalled on execution units"),
    },
    spots={**SPOTS, "c-system": outside_the_code.locate},
)
