"""Best-case speed-ups of the io graph's outcomes. A factor that is not known sets no limit."""

from collections.abc import Callable
from typing import NamedTuple

from perfclinic.model.facts import Fact
from perfclinic.rubrics.figures import Estimate, Gain, no_ceiling, speed_up

WIDER_STRIPES = 8  # As in the remedy of d-stripe.


class Factor(NamedTuple):
    """How many times as fast the I/O could become."""

    value: float
    meaning: str
    parents: tuple[Fact, ...]


Limit = Callable[[Estimate], Factor | None]


def _by_direction(
    estimate: Estimate, figure: str, left: Callable[[float], float], meaning: str
) -> Factor | None:
    """`left` gives the part of a direction's time that remains. One without the figure might vanish."""
    pairs = [(estimate.get(f"{way}_weight"), estimate.get(f"{way}_{figure}")) for way in ("read", "write")]
    known = [(weight, fact) for weight, fact in pairs if weight and fact]
    remaining = sum(weight.value * min(1, left(fact.value)) for weight, fact in known)
    return Factor(1 / remaining, meaning, tuple(f for pair in known for f in pair)) if remaining else None


def _rate(estimate: Estimate) -> Factor | None:
    return _by_direction(estimate, "rate_share", lambda share: share, "the benchmark's rate ÷ the code's")


def _repeats(estimate: Estimate) -> Factor | None:
    return _by_direction(estimate, "repeat_factor", lambda times: 1 / max(times, 1), "data moved ÷ extent")


def _stripes(estimate: Estimate) -> Factor | None:
    if not ((count := estimate.get("narrowest_stripe_count")) and count.value):
        return None
    return Factor(WIDER_STRIPES / count.value, f"{WIDER_STRIPES} ÷ stripe count", (count,))


def _figure(metric: str, meaning: str) -> Limit:
    return lambda estimate: Factor(fact.value, meaning, (fact,)) if (fact := estimate.get(metric)) else None


def _faster(*limits: Limit) -> Gain:
    def gain(estimate: Estimate) -> Fact | None:
        if not (share := estimate.get("slowest_io_share")):
            return None
        factors = [factor for limit in limits if (factor := limit(estimate))]
        if not factors:
            formula = "1 ÷ (1 − I/O share), as if the I/O took no time"
            return estimate.gain(speed_up(share.value), formula, [share], bound=share.bound)
        least = min(factors, key=lambda factor: factor.value)
        formula = f"1 ÷ (1 − f + f ÷ k), with f the I/O share and k = {least.meaning}"
        parents = [share, *least.parents]
        return estimate.gain(speed_up(share.value, least.value), formula, parents, bound=share.bound)

    return gain


def _metadata(estimate: Estimate) -> Fact | None:
    """Samples give no share of its own: a file that is opened again is mostly read again too."""
    if not (share := estimate.get("slowest_meta_share")):
        return _faster()(estimate)
    return estimate.gain(speed_up(share.value), "1 ÷ (1 − metadata share)", [share], bound=share.bound)


GAINS = {
    "d-time": _faster(),
    **dict.fromkeys(("d-metadata", "d-files", "d-reopen"), no_ceiling(_metadata)),
    "d-small": no_ceiling(_faster(_rate)),
    "d-repeat": _faster(_repeats),
    "d-volume": _faster(),
    "d-funnel": _faster(_rate, _figure("io_time_imbalance", "slowest ÷ mean I/O time")),
    "d-stripe": _faster(_rate, _stripes),
    "d-busy": _faster(_figure("typical_io_slowdown", "median ÷ shortest I/O time")),
    **dict.fromkeys(("d-stdio", "d-collective", "d-random", "d-align"), _faster(_rate)),
}
