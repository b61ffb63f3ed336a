"""Dates as git, spreadsheets and people write them. An order of day and month is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from perfclinic.model.errors import InputError
from perfclinic.model.units.numbers import quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CURE = "Write dates year first, as in 2026-03-04"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_CLOCK = re.compile(r"T?(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?: ?([ap])\.?m\b\.?)?", re.IGNORECASE)
_ZONE = re.compile(r" ?(?:(?<![A-Za-z])(?:Z|UTC|GMT)|(?:UTC|GMT|(?<= ))([+-])(\d\d):?(\d\d)?)$")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def is_day_first(cells: Iterable[str]) -> bool | None:
    """By the dates of a column that can be read in only one way; None if they do not settle it."""
    shown = set()
    for cell in cells:
        if (date := _YEAR_LAST.match(cell)) and (int(date[1]) > 12) != (int(date[3]) > 12):
            shown.add(int(date[1]) > 12)
    return shown.pop() if len(shown) == 1 else None


def parse_date(text: str, *, day_first: bool | None = None) -> datetime:
    """In UTC, which is also the zone of a date that names none."""
    try:
        date = _counted(text) or _standard(text) or _written(text, day_first)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{quoted(text)} is not a date. {_CURE}.") from error


def _counted(text: str) -> datetime | None:
    if re.fullmatch(r"\d{9,10}(?:\.\d+)?|\d{12,13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e10 else 1), UTC)
    if re.fullmatch(r"[2-7]\d{4}(?:[.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(float(text.replace(",", ".")))
    return None


def _standard(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return None


def _written(text: str, day_first: bool | None) -> datetime:
    rest, offset = _WEEKDAY.sub("", text), timedelta()
    if ":" in rest and (zone := _ZONE.search(rest)):
        rest = rest[: zone.start()]
        shift = timedelta(hours=int(zone[2] or 0), minutes=int(zone[3] or 0))
        offset = shift if zone[1] == "-" else -shift
    if clock := _CLOCK.search(rest):
        rest = f"{rest[: clock.start()]} {rest[clock.end() :]}"
        hours = int(clock[1]) % 12 + 12 * (clock[4].lower() == "p") if clock[4] else int(clock[1])
        offset += timedelta(
            hours=hours, minutes=int(clock[2]), seconds=float((clock[3] or "0").replace(",", "."))
        )
    year, month, day = _day(rest.strip(" ,"), day_first)
    century = 0 if year > 99 else 1900 if year > 69 else 2000
    return datetime(year + century, month, day, tzinfo=UTC) + offset


def _day(text: str, day_first: bool | None) -> tuple[int, int, int]:
    if date := _YEAR_FIRST.fullmatch(text):
        return int(date[1]), int(date[2]), int(date[3])
    if date := _YEAR_LAST.fullmatch(text):
        first, second = int(date[1]), int(date[3])
        if day_first is None and date[2] != "." and first != second:  # With dots, the day comes first.
            raise InputError(f"{quoted(text)} may have its day or its month first. {_CURE}.")
        return (int(date[4]), first, second) if day_first is False else (int(date[4]), second, first)
    (name,) = re.findall(r"[^\W\d]{3,}", text)
    one, other = map(int, re.findall(r"\d+", text))
    day, year = (other, one) if one > 31 else (one, other)
    return year, _MONTHS.index(name[:3].lower()) + 1, day
