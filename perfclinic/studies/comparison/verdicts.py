"""From an estimate to a verdict, and to what would settle an inconclusive one."""

import math
from bisect import bisect_left

from scipy.special import stdtrit

from perfclinic.studies.comparison.estimates import FEWEST_RUNS, Estimate
from perfclinic.studies.comparison.result import Change, Verdict

_POWER = 0.84  # The normal quantile for a chance of 80%.
_MOST_RUNS = 300  # Nobody would make more, and drift would outweigh what they showed.


def verdict_of(change: float, interval: tuple[float, float], tolerance: float) -> Verdict:
    low, high = interval
    if high < 0 and change < -tolerance:
        return "faster"
    if low > 0 and change > tolerance:
        return "slower"
    return "no_change" if -tolerance <= low and high <= tolerance else "inconclusive"


def judged(estimate: Estimate, alpha: float, tolerance: float, objection: str = "") -> Change:
    """An objection, such as a confounder, makes any change inconclusive."""
    change = math.expm1(estimate.shift)
    figures = (estimate.before, estimate.after, change)
    if not estimate.interval:
        reason = f"{objection} An interval needs at least {FEWEST_RUNS} {estimate.counted}.".strip()
        return Change(*figures, None, "inconclusive", reason, FEWEST_RUNS)
    low, high = estimate.bounds(alpha)
    interval = (math.expm1(low - estimate.rounding), math.expm1(high + estimate.rounding))
    if objection:
        return Change(*figures, interval, "inconclusive", objection)
    if (verdict := verdict_of(change, interval, tolerance)) != "inconclusive":
        return Change(*figures, interval, verdict)
    # What the interval must clear: zero for a change beyond the tolerance, else the tolerance.
    room = abs(estimate.shift) if abs(change) > tolerance else math.log1p(tolerance) - abs(estimate.shift)
    runs = _runs_needed(estimate.count, (high - low) / 2, room - estimate.rounding, alpha)
    if runs:
        reason = f"About {runs:,} {estimate.counted} would settle it, if the change is as estimated."
    elif estimate.rounding > max(room, tolerance / 4):
        reason = "The figures are rounded too coarsely to tell. Record more digits, or make the runs longer."
    else:
        reason = (
            "Beside the noise, the change is so near the tolerance that more runs are unlikely to settle it."
        )
    return Change(*figures, interval, "inconclusive", reason, runs)


def _runs_needed(count: int, margin: float, room: float, alpha: float) -> int | None:
    def quantile(runs: int) -> float:
        return float(stdtrit(2 * runs - 2, 1 - alpha / 2))

    spread = margin / quantile(count) * math.sqrt(count)

    def enough(runs: int) -> bool:
        return (quantile(runs) + _POWER) * spread / math.sqrt(runs) < room

    most = max(_MOST_RUNS, 3 * count)  # Whoever has hundreds already can make more.
    runs = bisect_left(range(most), True, lo=count + 1, key=enough)
    if runs >= most:
        return None
    step = 1 if runs <= 20 else 5 if runs <= 100 else 10  # It is a rough estimate.
    return step * math.ceil(runs / step)
