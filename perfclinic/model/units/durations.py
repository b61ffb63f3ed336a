"""Times: 90, 250 ms, 1h 2m, 61m54s, 1:40, 2:08:00 and Slurm's 1-02:03:04."""

import re

from perfclinic.model.errors import InputError
from perfclinic.model.units.numbers import Mark, in_range, quoted, split_figure, tidy

SECONDS_IN = {"d": 86400.0, "h": 3600.0, "min": 60.0, "s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SPELLINGS = {
    "d": "day days",
    "h": "hr hrs hour hours",
    "min": "m mins minute minutes",
    "s": "sec secs second seconds",
    "ms": "msec msecs millis millisec millisecond milliseconds",
    "us": "µs μs usec usecs µsec μsec microsecond microseconds",
    "ns": "nsec nsecs nanosecond nanoseconds",
}
# Each spelling of a unit, in lower case, with its key in SECONDS_IN.
TIME_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words.split())}

_CLOCK = re.compile(r"(?:(\d{1,5})(?:-| ?d(?:ays?)?,? ))?(\d{1,9}):(\d\d)(?::(\d\d))?(?:[.,](\d+))?")
_UNIT = re.compile(r"([^\W\d_]+)\.?,? ?(?:and )?(.*)")


def parse_duration(text: str, mark: Mark | None = None, unit: str = "s") -> float:
    """Seconds. A bare number is in `unit`; 1:40 is minutes and seconds, unless that unit is hours."""
    if ":" in text:
        return _clock(text, unit)
    value, rest = split_figure(text, mark)
    if not rest:
        return in_range(_seconds(value, unit), text)
    parts: list[tuple[float, str]] = []
    while (named := _UNIT.fullmatch(rest)) and (own := TIME_UNITS.get(named[1].lower())):
        if parts and (value < 0 or parts[0][0] < 0 or SECONDS_IN[own] >= SECONDS_IN[parts[-1][1]]):
            break
        parts.append((value, own))
        if not named[2]:
            return in_range(sum(_seconds(*part) for part in parts), text)
        if not named[2][0].isdigit():
            break
        value, rest = split_figure(named[2], mark)
    raise _not_a_time(text)


def _seconds(value: float, unit: str) -> float:
    # Dividing by 1000 is exact where multiplying by 0.001 is not.
    factor = SECONDS_IN[unit]
    return value * factor if factor >= 1 else value / round(1 / factor)


def _clock(text: str, unit: str) -> float:
    # A unit after the clock, as in "1:30 h", is that of its first part.
    written, _, last = tidy(text).rpartition(" ")
    if last.lower() in TIME_UNITS:
        unit = TIME_UNITS[last.lower()]
    else:
        written = tidy(text)
    if not (clock := _CLOCK.fullmatch(written)):
        raise _not_a_time(text)
    days, first, second, third, fraction = clock.groups()
    if int(second) > 59 or int(third or 0) > 59 or (days and int(first) > 23):
        raise _not_a_time(text)
    last_part = float(f"{third or second}.{fraction or 0}")
    if third:
        seconds = int(first) * 3600 + int(second) * 60 + last_part
    else:
        seconds = (int(first) * 60 + last_part) * (60 if days or unit == "h" else 1)
    return int(days or 0) * 86400 + seconds


def _not_a_time(text: str) -> InputError:
    return InputError(f"{quoted(text)} is not a time. Write it like 90 s, 1.5 min, 1h 2m or 2:08:00.")
