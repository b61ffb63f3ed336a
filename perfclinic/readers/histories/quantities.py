"""Units of results, which way is better, and the bytes and threads among parameters."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from perfclinic.model.errors import InputError
from perfclinic.model.units import parse_bandwidth, parse_count, parse_number, parse_rate, parse_size
from perfclinic.model.units.durations import SECONDS_IN, TIME_UNITS
from perfclinic.readers.tables.words import words_of

SECONDS, BYTES, BANDWIDTH = "seconds", "bytes", "bytes/s"
_TIME = "|".join(TIME_UNITS)
_RATE = re.compile(
    rf".*(?:/ ?|[ _]per[ _])(?:{_TIME})|.* s(?:\^?-1|⁻¹)|[kmgtp]?(?:hz|flops|iops|lups|ups|teps|i?bps)"
    r"|[fqrt]ps|throughput|bandwidth|speed-?up",
    re.IGNORECASE,
)
_COST = re.compile(rf"(?:{_TIME}) ?/.*", re.IGNORECASE)
_SIMULATED = re.compile(r".*/ ?(?:day|d)", re.IGNORECASE)
_SIZE_UNIT = re.compile(r"[kmgt]i?b|n?bytes")
_THREADS = {"threads", "thread", "nthreads", "numthreads", "nthread"}


@lru_cache(maxsize=1024)
def standard_unit(unit: str) -> tuple[str, float]:
    """Seconds, bytes, bytes/s or FLOP/s with the factor to it, or else the unit as it is."""
    if unit.lower() in TIME_UNITS and unit.lower() != "m":  # That may be metres, or millions.
        return SECONDS, SECONDS_IN[TIME_UNITS[unit.lower()]]
    if len(unit) > 1 or unit == "B":
        for standard, parse in ((BYTES, parse_size), (BANDWIDTH, parse_bandwidth), ("FLOP/s", parse_rate)):
            with suppress(InputError):
                return standard, parse(f"1 {unit}" if unit[0].isalpha() else "", None)
    return unit, 1.0


def is_rate(unit: str) -> bool:
    """Anything per time. Of times per time, only simulated time per day, as in ns/day."""
    return bool(_SIMULATED.fullmatch(unit) or (_RATE.fullmatch(unit) and not _COST.fullmatch(unit)))


def names_workload(name: str) -> bool:
    words = words_of(name)
    return bool(_THREADS.intersection(words)) or any(map(_SIZE_UNIT.fullmatch, name_parts(name)))


def name_parts(name: str) -> list[str]:
    return re.findall(r"[a-z]+", name.lower())


def bytes_among(names: Sequence[str], params: Sequence[str]) -> float | None:
    """A bare "size" may count anything, so the name or the value must say bytes; and only one may."""
    sizes = []
    for name, param in zip(names, params, strict=True):
        text = param.strip("'\"")
        unit = next((part for part in name_parts(name) if _SIZE_UNIT.fullmatch(part)), None)
        with suppress(InputError):
            if "per" in name_parts(name):  # Bytes per thread or per block are not the whole.
                continue
            if re.search(r"(?:B|bytes)$", text):
                sizes.append(parse_size(text))
            elif unit:
                sizes.append(parse_number(text) * parse_size(f"1 {unit.removeprefix('n')}"))
    return sizes[0] if len(sizes) == 1 and sizes[0] > 0 else None


def threads_among(names: Sequence[str], params: Sequence[str]) -> int | None:
    counts = []
    for name, param in zip(names, params, strict=True):
        words = set(words_of(name))
        if words & _THREADS and "per" not in words:
            with suppress(InputError):
                counts.append(parse_count(param.strip("'\"")))
    return counts[0] if len(counts) == 1 and counts[0] > 0 else None
