"""Sizes, rates and operation counts. Each needs its unit, because a guess could be out by thousands."""

import re

from perfclinic.model.errors import InputError
from perfclinic.model.units.numbers import Mark, in_range, quoted, split_figure

_PREFIX = r"(?P<prefix>kilo|mega|giga|tera|peta|exa|[kmgtpe])?[ -]?"
_SIZE = re.compile(_PREFIX + r"(?P<binary>i|ibi|ebi)?(?P<base>bytes?|bits?|b)?", re.IGNORECASE)
_FLOP = re.compile(
    _PREFIX + r"(?:flop|f)(?P<plural>s)?(?P<per> ?(?:/ ?|per )(?:s|sec|second)| s\^?-1| s⁻¹)?", re.IGNORECASE
)
_PER_SECOND = re.compile(r"(?P<size>.*\S) ?(?:(?:/ ?|per )(?:s|sec|second)|ps| s\^?-1| s⁻¹)", re.IGNORECASE)


def _power(unit: re.Match[str]) -> int:
    return "kmgtpe".index(unit["prefix"][0].lower()) + 1 if unit["prefix"] else 0


def parse_size(text: str, mark: Mark | None = None) -> float:
    """Bytes. GB is 1000³ and GiB is 1024³; a bare G is 1024³, as Slurm and du mean it."""
    value, written = split_figure(text, mark)
    if not written:
        return _zero(value, text, "17.6 GB or 256 GiB")
    unit = _SIZE.fullmatch(written)
    if not unit or not (unit["prefix"] or (unit["base"] and not unit["binary"])):
        raise InputError(f"{quoted(text)} is not a size. Write it like 17.6 GB or 256 GiB.")
    base = unit["base"] or ""
    # "16 gb" is only typed without the shift key, but whoever writes "16 Gb" may mean bits.
    if base.lower().startswith("bit") or (base == "b" and not (unit["prefix"] and written.islower())):
        raise InputError(f"{quoted(text)} is in bits. Give bytes, with a capital B, such as 17.6 GB.")
    return in_range(value * (1024 if unit["binary"] or not base else 1000) ** _power(unit), text)


def parse_bandwidth(text: str, mark: Mark | None = None) -> float:
    """Bytes per second. Links are sold in bits, so any small b is refused: it would be out by eight."""
    value, written = split_figure(text, mark)
    if not written:
        return _zero(value, text, "200 GB/s or 3.35 TB/s")
    rate = _PER_SECOND.fullmatch(written)
    unit = _SIZE.fullmatch(rate["size"]) if rate else None
    if not unit or not unit["base"] or (unit["binary"] and not unit["prefix"]):
        raise InputError(f"{quoted(text)} is not a bandwidth. Write it like 200 GB/s or 3.35 TB/s.")
    if unit["base"] == "b" or unit["base"].lower().startswith("bit"):
        cure = "Divide by 8 and give bytes, with a capital B: 200 Gb/s is 25 GB/s."
        raise InputError(f"{quoted(text)} is in bits. {cure}")
    return in_range(value * (1024 if unit["binary"] else 1000) ** _power(unit), text)


def parse_rate(text: str, mark: Mark | None = None) -> float:
    """FLOP/s."""
    value, written = split_figure(text, mark)
    if not written:
        return _zero(value, text, "8.8 GFLOP/s or 8800 MFLOP/s")
    unit = _FLOP.fullmatch(written)
    if not unit or not (unit["plural"] or unit["per"]):
        raise InputError(f"{quoted(text)} is not a rate of operations. Write it like 8.8 GFLOP/s.")
    return in_range(value * 1000 ** _power(unit), text)


def parse_operations(text: str, mark: Mark | None = None) -> float:
    """FLOP. "FLOPs" is a plural, and "FLOPS" a rate."""
    value, written = split_figure(text, mark)
    if not written:
        return _zero(value, text, "3.2 TFLOP or 3.2e12 FLOP")
    unit = _FLOP.fullmatch(written)
    if not unit or unit["per"] or unit["plural"] == "S":
        raise InputError(f"{quoted(text)} is not a count of operations. Give the total, such as 3.2 TFLOP.")
    return in_range(value * 1000 ** _power(unit), text)


def _zero(value: float, text: str, examples: str) -> float:
    if value:
        raise InputError(f"{quoted(text)} has no unit. Add one, as in {examples}.")
    return 0.0
