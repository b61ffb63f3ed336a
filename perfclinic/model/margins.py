"""How far a figure may be off: half the width of its 95% interval."""

from collections.abc import Sequence
from math import sqrt

Z = 1.96
# Shares that are counts of samples, where their run was sampled.
SAMPLED_SHARES = (
    "time_share", "place_share", "budget_share", "pop_efficiency",
    "read_fraction", "write_fraction", "meta_fraction", "io_fraction",
)  # fmt: skip
# Figures that only multiply and divide runtimes, so that the relative errors add in quadrature.
PRODUCTS = (
    "baseline_time", "efficiency", "measured_speed_up", "core_hours", "node_hours", "core_seconds",
    "node_seconds", "cost_factor", "copy_slow_down", "copy_throughput",
)  # fmt: skip


def error_of(share: float, samples: float) -> float:
    """Agresti and Coull's interval, which does not vanish at 0 or 1."""
    count = samples + Z**2
    middle = (min(max(share, 0), 1) * samples + Z**2 / 2) / count
    return Z * sqrt(middle * (1 - middle) / count)


def error_of_median(repeats: Sequence[float]) -> float:
    """Rough, but it only decides how many digits are printed, and few repeats allow no better."""
    return (max(repeats) - min(repeats)) / sqrt(len(repeats))
