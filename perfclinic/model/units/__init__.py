"""Quantities as people type them, in seconds, bytes, bytes/s, FLOP, FLOP/s and ratios.

Each parser raises InputError with the fault and the cure; its caller adds the place. A sign is kept, since
only the caller knows whether zero or less makes sense.
"""

from collections.abc import Callable

from perfclinic.model.units.durations import parse_duration
from perfclinic.model.units.numbers import parse_count, parse_number, parse_ratio
from perfclinic.model.units.prefixed import parse_bandwidth, parse_operations, parse_rate, parse_size

# By a metric's unit.
PARSERS: dict[str, Callable[[str], float]] = {
    "s": parse_duration,
    "B": parse_size,
    "B/s": parse_bandwidth,
    "FLOP": parse_operations,
    "FLOP/s": parse_rate,
    "ratio": parse_ratio,
    "count": parse_count,
}

__all__ = [
    "parse_bandwidth", "parse_count", "parse_duration", "parse_number", "parse_operations", "parse_rate",
    "parse_ratio", "parse_size",
]  # fmt: skip
