"""Gives each column of a table its role, from its header, its cells and the assessor's correction."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.model.units.numbers import quoted
from perfclinic.model.units.paces import Pace, split_pace
from perfclinic.readers.tables.correction import COUNTS, TIMED, Correction
from perfclinic.readers.tables.headers import SHARES, meaning_of
from perfclinic.readers.tables.layout import Layout
from perfclinic.readers.tables.likeness import is_data
from perfclinic.readers.tables.outcomes import holds_statuses
from perfclinic.readers.tables.runtimes import outranked_times
from perfclinic.readers.tables.sizes import size_roles
from perfclinic.readers.tables.time_headers import names_pace
from perfclinic.readers.tables.words import words_of

_UNIT_IN_NOTE = re.compile(
    r"\b(?:run|wall)?tim(?:e|ing)s?\b[^.;\d]{0,40}?(?:\bin |[(\[])(\w+)", re.IGNORECASE
)


@dataclass(frozen=True)
class Column:
    number: int  # From 1.
    header: str
    role: str  # A key of ROLES.
    unit: str = ""  # Of the cells that carry none.

    @property
    def index(self) -> int:
        return self.number - 1

    @property
    def pace(self) -> Pace | None:
        return split_pace(self.header[:120])[0] if self.role == "rate" else None

    @property
    def name(self) -> str:
        return quoted(self.header) if self.header else str(self.number)


def columns_of(layout: Layout, correction: Correction) -> list[Column]:
    chosen = {int(number): role for number, role in correction.roles.items()}
    widest = max((row.width for row in layout.body[:50] if is_data(row)), default=0)
    # A column without a header counts only when asked for: a decimal comma among commas looks the same.
    width = max([len(layout.headers), *(number for number in chosen if number <= widest)])
    headers = [*layout.headers, *[""] * (width - len(layout.headers))]
    roles = _by_header(headers, layout) if layout.header_row else _by_position(layout, width)
    noted = _unit_in_notes(layout)
    taken = set(chosen.values())
    if not taken.isdisjoint(TIMED):
        taken.update(TIMED)
    columns = []
    for number, (header, role) in enumerate(zip(headers, roles, strict=True), start=1):
        role = chosen.get(number, "ignored" if role in taken and role != "status" else role)
        unit = meaning_of(header).unit if role in ("time", "memory", "size") else ""
        if role == "size" and unit not in SHARES:
            unit = ""
        if role == "time":
            # A header that only the correction makes a time, such as "CPU (ms)", still names its unit.
            bracketed = _one_unit(re.findall(r"[(\[](\w+)[)\]]", header))
            unit = correction.time_unit or TIME_UNITS.get(unit) or bracketed or noted
        columns.append(Column(number, header, role, unit))
    return columns


def _by_position(layout: Layout, width: int) -> list[str]:
    data = [row for row in layout.body if is_data(row)]
    used = [index for index in range(width) if any(row.cell(index) for row in data)]
    roles = dict(zip(used, ("cores", "time"), strict=True)) if len(used) == 2 else {}
    return [roles.get(index, "ignored") for index in range(width)]


def _by_header(headers: Sequence[str], layout: Layout) -> list[str]:
    roles = [meaning_of(header).role for header in headers]
    data = [row for row in layout.body if is_data(row)]
    for index, role in enumerate(roles):
        cells = {row.cell(index) for row in data}
        numeric = any(cell[:1].isdigit() for cell in cells)
        others = [other for at, other in enumerate(roles) if at != index]
        # "Node" may hold host names, "Size" one label for all rows, "Result" a checksum, "Time" a date.
        if (
            (role in COUNTS and not numeric and not set(others).isdisjoint(COUNTS))
            or (role == "size" and not numeric and len(cells) == 1)
            or (role == "status" and words_of(headers[index]) == ["result"] and numeric)
            or (role == "time" and cells and all(re.match(r"\d{4}[-/]\d\d[-/]\d", cell) for cell in cells))
        ):
            roles[index] = "ignored"
        if roles[index] == "ignored" and holds_statuses(set(words_of(headers[index])), cells):
            roles[index] = "status"
    if set(roles).isdisjoint(COUNTS) and len(headers) == 2 and words_of(headers[0]) == ["n"]:
        roles[0] = "cores"
    if "threads" in roles and "ranks" not in roles:  # Then a worker is a process with threads of its own.
        roles = [
            "ranks" if "workers" in words_of(h) and r == "cores" else r
            for h, r in zip(headers, roles, strict=True)
        ]
    for index in outranked_times(headers, roles):
        roles[index] = "ignored"
    if "time" not in roles:
        for index in _rates(headers):
            roles[index] = "rate"
    for index, role in size_roles(headers, roles, data).items():
        roles[index] = role
    return roles


def _rates(headers: Sequence[str]) -> list[int]:
    """One rate in two units, as LAMMPS prints ns/day and steps/s, counts once."""
    paces = {index: split_pace(header)[0] for index, header in enumerate(headers) if names_pace(header)}
    return list(paces)[:1] if len(set(paces.values())) == len(paces) else list(paces)


def _unit_in_notes(layout: Layout) -> str:
    """The unit that a title or note gives, as in "Times in minutes"."""
    notes = [*layout.above, *(row for row in layout.body if not is_data(row))]
    return _one_unit(word for row in notes for word in _UNIT_IN_NOTE.findall(" ".join(row.cells)))


def _one_unit(words: Iterable[str]) -> str:
    units = {TIME_UNITS[word.lower()] for word in words if word.lower() in TIME_UNITS}
    return units.pop() if len(units) == 1 else ""
