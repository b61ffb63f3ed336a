"""Decides whether 1,234 is about one or about a thousand, from the rest of the table."""

import re
from collections.abc import Iterable, Sequence

from perfclinic.model.units.numbers import Mark, readings
from perfclinic.readers.tables.cells import Row, is_figure

_DIGITS = re.compile(r"[+-]?[.,]?[0-9](?:[0-9]|[.,'_ ](?=[0-9]))*")


def readings_of(cell: str) -> dict[Mark, str]:
    digits = _DIGITS.match(cell)
    return readings(digits[0]) if digits and ":" not in cell else {}


def is_ambiguous(cell: str) -> bool:
    return len(set(readings_of(cell).values())) > 1


def decimal_mark(rows: Sequence[Row], index: int, figures: Iterable[int], delimiter: str) -> Mark | None:
    """The mark for one column's ambiguous cells: by its other cells, the other figures, or the delimiter."""
    cells = _texts(rows, [index])
    doubtful = [cell for cell in cells if is_ambiguous(cell)]
    if not doubtful:
        return None
    if shown := _marks_shown(cells):
        return shown.pop() if len(shown) == 1 else None
    used: set[Mark] = {"," if "," in cell else "." for cell in doubtful}
    if len(used) > 1:
        return None
    mark = used.pop()
    if len(shown := _marks_shown(_texts(rows, figures))) == 1 and mark not in shown:
        return shown.pop()
    if delimiter == "," and mark == ".":
        return mark
    # Beside 744, the cells 9.255 and 1.317 may well be thousands.
    largest = max(float(readings_of(cell)[mark]) for cell in doubtful)
    if any(cell.isdecimal() and len(cell) == 3 and int(cell) > largest for cell in cells):
        return "." if delimiter == "," and not shown else None
    usual = "," if delimiter == ";" else "."
    return mark if shown == {mark} or (mark == usual and not shown) else None


def _texts(rows: Sequence[Row], indices: Iterable[int]) -> list[str]:
    """A sheet's true numbers say nothing of how its text cells were typed."""
    return [row.cell(index) for index in indices for row in rows if index not in row.kinds]


def _marks_shown(cells: Iterable[str]) -> set[Mark]:
    return {next(iter(found)) for cell in cells if is_figure(cell) and len(found := readings_of(cell)) == 1}
