"""What an assessor says about a table where it was not understood."""

from collections.abc import Mapping
from typing import Any

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.units.durations import SECONDS_IN
from perfclinic.model.units.numbers import Mark, quoted

ROLES = {
    "cores": "Cores",
    "nodes": "Nodes",
    "ranks": "Ranks",
    "ranks_per_node": "Ranks per node",
    "cores_per_node": "Cores per node",
    "threads": "Threads per rank",
    "size": "Problem size",
    "time": "Time",
    "rate": "Rate, such as ns/day",
    "efficiency": "Stated efficiency",
    "status": "Status",
    "memory": "Peak memory",
    "ignored": "Ignored",
}
COUNTS = ("cores", "nodes", "ranks", "ranks_per_node", "cores_per_node", "threads")
TIMED = ("time", "rate")


class Correction(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Whatever is left unset is worked out from the file. msgspec.to_builtins gives the stored form."""

    roles: dict[str, str] = {}  # By column number from "1", as text because TOML and JSON keys are.
    time_unit: str | None = None  # Of times that carry none in their cell; a key of SECONDS_IN.
    decimal_mark: Mark | None = None
    sheet: str | None = None
    header_row: int | None = None  # A line number; 0 says that there is no header.
    leave_out: tuple[int, ...] = ()  # Line numbers.


def correction_from(stored: Correction | Mapping[str, Any] | None) -> Correction:
    try:
        plain = msgspec.to_builtins(
            dict(stored) if isinstance(stored, Mapping) else stored or {}, str_keys=True
        )
        correction = msgspec.convert(plain, Correction)
    except (msgspec.ValidationError, TypeError) as error:
        keys = ", ".join(Correction.__struct_fields__)
        raise InputError(f"its correction cannot be used ({error}). The keys are {keys}.") from error
    for number, role in correction.roles.items():
        if not (number.isdecimal() and len(number) < 6 and int(number)):
            raise InputError(f"its correction names column {quoted(number)}. Number the columns from 1.")
        if role not in ROLES:
            raise InputError(f"its correction has the role {quoted(role)}. Use one of {', '.join(ROLES)}.")
    if correction.time_unit and correction.time_unit not in SECONDS_IN:
        unit = quoted(correction.time_unit)
        raise InputError(f"its correction has the time unit {unit}. Use one of {', '.join(SECONDS_IN)}.")
    return correction
