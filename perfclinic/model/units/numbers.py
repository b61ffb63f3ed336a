"""Numbers with either decimal mark, any usual thousands separator, and a unit after them."""

import math
import re
from typing import Literal

from perfclinic.model.errors import InputError

Mark = Literal[".", ","]

LARGEST_COUNT = 10**9
# No measurement comes near these, and products of a few figures within them cannot overflow.
SMALLEST, LARGEST = 1e-30, 1e30

_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "’": "'", "％": "%", "\u200b": None, "\ufeff": None})
_FIGURE = re.compile(r"([+-]?[.,]?[0-9](?:[0-9]|[.,'_ ](?=[0-9]))*\.?)(?:[eEdD]([+-]?[0-9]+))? ?(.*)")
_POWER_OF_TEN = re.compile(r"(?<=[0-9]) ?[x×*·] ?10(?:\^|\*\*)(?=[+-]?[0-9])")
_WRITTEN_WITH: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}([,'_ ])\d{3}(?:\1\d{3})*)(?:\.\d*)?"),
    ",": re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}([.'_ ])\d{3}(?:\1\d{3})*)(?:,\d+)?"),
}


def tidy(text: str) -> str:
    """Plain signs and single spaces, where a word processor or spreadsheet put others."""
    return " ".join((text if text.isascii() else text.translate(_LOOKALIKES)).split())


def quoted(text: str) -> str:
    """Someone's text for a message: on one line, printable and short."""
    line = "".join(
        character if character.isprintable() else "?" for character in " ".join(text[:200].split())
    )
    return f"“{line if len(line) <= 40 else line[:39] + '…'}”"


def readings(digits: str) -> dict[Mark, str]:
    """The digits as Python writes them, under each decimal mark with which they are a number."""
    return {
        mark: re.sub(rf"[^0-9+\-{mark}]", "", digits).replace(",", ".")
        for mark, pattern in _WRITTEN_WITH.items()
        if pattern.fullmatch(digits)
    }


def split_figure(text: str, mark: Mark | None = None) -> tuple[float, str]:
    """The number that the text starts with, and the rest. Without a mark, 1.234 is a decimal."""
    figure = _FIGURE.fullmatch(_POWER_OF_TEN.sub("e", tidy(text)))
    found = readings(figure[1]) if figure else {}
    if not figure or not found:
        raise InputError(f"{quoted(text)} is not a number. Write it in digits, such as 12.5.")
    if mark and mark not in found:
        raise InputError(
            f"{quoted(text)} does not have “{mark}” as its decimal mark. Use one mark throughout."
        )
    if not mark and "," in figure[1] and len(found) == 2:
        either = f"{found['.']} or {found[',']}"
        raise InputError(f"{quoted(text)} could mean {either}. Write the one that you mean.")
    digits = found[mark] if mark else next(iter(found.values()))
    value = float(f"{digits}e{figure[2] or 0}")
    return in_range(math.inf if float(digits) and not value else value, text), figure[3]


def in_range(value: float, text: str) -> float:
    if value and not SMALLEST <= abs(value) <= LARGEST:
        raise InputError(f"{quoted(text)} is too large or too small to be measured. Check its exponent.")
    return value or 0.0


def parse_number(text: str, mark: Mark | None = None) -> float:
    value, rest = split_figure(text, mark)
    if rest:
        raise InputError(f"{quoted(text)} is not a plain number. Write digits alone, such as 12.5.")
    return value


def parse_count(text: str, mark: Mark | None = None) -> int:
    # 1,024 is a whole number in only one of its two readings; 1,000 is in both.
    if not mark and re.fullmatch(r"[1-9]\d{0,2},(?!000)\d{3}", text.strip()):
        mark = "."
    value, rest = split_figure(text, mark)
    if rest or not value.is_integer():
        raise InputError(f"{quoted(text)} is not a whole number. Write digits alone, such as 128.")
    if abs(value) > LARGEST_COUNT:
        raise InputError(f"{quoted(text)} is too large for a count. Check its digits.")
    return int(value)


def parse_ratio(text: str, mark: Mark | None = None) -> float:
    value, unit = split_figure(text, mark)
    if unit.lower() in ("%", "percent", "per cent"):
        return value / 100
    if unit:
        raise InputError(f"{quoted(text)} is not a share. Write it as 0.3 or as 30 %.")
    return value
