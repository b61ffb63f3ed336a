"""Quantities as people type them, in seconds, bytes, bytes/s, FLOP, FLOP/s and ratios.

Each parser raises InputError with the fault and the cure; its caller adds the place. A sign is kept, since
only the caller knows whether zero or less makes sense.
"""

from perfclinic.model.units.durations import parse_duration
from perfclinic.model.units.numbers import parse_count, parse_number, parse_ratio
from perfclinic.model.units.prefixed import parse_bandwidth, parse_operations, parse_rate, parse_size

__all__ = [
    "parse_bandwidth", "parse_count", "parse_duration", "parse_number", "parse_operations", "parse_rate",
    "parse_ratio", "parse_size",
]  # fmt: skip
