"""Where among a file's rows a table's header and body lie."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.readers.tables.cells import Row, is_figure
from perfclinic.readers.tables.headers import meaning_of
from perfclinic.readers.tables.likeness import Likeness, Sought

LATEST_START = 100  # Among the rows that are not blank.
_MOST_CANDIDATES = 5

_UNIT = re.compile(
    rf"[(\[]?(?:in )?(?:{'|'.join(TIME_UNITS)}|[hms:]+|[kmgt]i?b|[-%#x]|count|)[)\]]?", re.IGNORECASE
)
_TITLE = re.compile(r"scal(?:ing|ability)|timings|results|benchmark|measure|\bruns\b|:", re.IGNORECASE)


class Layout(NamedTuple):
    likeness: Likeness
    headers: tuple[str, ...]  # Empty strings for a table without a header.
    header_row: int  # 0 without one.
    above: Sequence[Row]
    body: Sequence[Row]
    fit: int = 0  # Rows of figures as wide as the header; the best way to split a file has the most.
    named: int = 0  # Of the columns that are sought.


def best_layout(rows: Sequence[Row], sought: Sought, header_row: int | None = None) -> Layout | None:
    if header_row:
        at = next((index for index, row in enumerate(rows) if row.line == header_row), None)
        if at is None:
            return None
        units = at + 1 < len(rows) and _are_units(rows[at + 1])
        return _headed(rows, at + 1 + units, sought)
    layouts: list[Layout] = []
    for layout in _layouts(rows, sought, headed=header_row is None):
        # Appending one file to another repeats the header.
        if not (layout.named and any(layout.headers == earlier.headers for earlier in layouts)):
            layouts.append(layout)
    return max(layouts, key=lambda each: (each.likeness, each.named, _is_snug(each, sought)), default=None)


def _is_snug(layout: Layout, sought: Sought) -> bool:
    """A title can name cores and time too, but is seldom as wide as the rows under it."""
    first = next((row for row in layout.body if not row.comment), None)
    return bool(first and first.width <= len(layout.headers) <= len(first.cells) and sought.is_data(first))


def _layouts(rows: Sequence[Row], sought: Sought, *, headed: bool) -> Iterator[Layout]:
    data = [sought.is_data(row) for row in rows[:LATEST_START]]
    starts = [at for at, holds in enumerate(data) if holds and not (at and data[at - 1])][:_MOST_CANDIDATES]
    if headed:
        # A header is not always next to its figures: a comment or a faulty row may come between.
        named = [at + 1 for at, row in enumerate(rows[:LATEST_START]) if sought.named(row.cells)]
        apart = [
            at
            for at in named
            if at + 1 not in named and not (at + 1 in starts and _joins(rows, at + 1, sought))
        ]
        for start in sorted({*apart[:_MOST_CANDIDATES], *starts} - {0}):
            yield _headed(rows, start, sought)
    for start in starts:
        if not (headed and start and _is_header(rows[start - 1], rows[start])):
            yield _bare(rows, start, sought)


def _is_header(row: Row, first: Row) -> bool:
    if any(map(is_figure, row.cells)):
        return False
    if any(meaning_of(cell).role != "ignored" for cell in row.cells) and row.width == first.width:
        return True
    return row.width == first.width and len(row.filled) > 1 and not _TITLE.search(" ".join(row.cells))


def _are_units(row: Row) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row.cells)


def _joined(upper: Row, lower: Row) -> tuple[str, ...]:
    """Two lines as one header. An upper cell spans the empty ones after it, as over "Run 1, Run 2"."""
    headers, group = [], ""
    for index in range(max(upper.width, lower.width)):
        top, bottom = upper.cell(index), lower.cell(index)
        if (
            bottom
            and _UNIT.fullmatch(bottom)
            and not (bottom.lower() == "min" and "max" in map(str.lower, lower.cells))
        ):
            bottom = "" if bottom.strip("([])") in ("-", "#", "x", "") else f"({bottom.strip('([])')})"
        spanned = meaning_of(bottom).repeat or meaning_of(bottom).average
        group = top or (group if spanned or meaning_of(bottom).role == "ignored" else "")
        headers.append(f"{group if bottom else top} {bottom}".strip())
    return tuple(headers)


def _joins(rows: Sequence[Row], start: int, sought: Sought) -> bool:
    """Whether the two rows before `start` are one header, rather than a title and a header."""
    if start < 2 or any(map(is_figure, rows[start - 2].cells)):
        return False
    upper, lower = rows[start - 2], rows[start - 1]
    if upper.width < 2 or (lower.comment and not upper.comment):
        return False
    if _are_units(lower):
        return True
    if upper.line + 1 != lower.line or not sought.named(_joined(upper, lower)):
        return False
    if any(meaning_of(cell).repeat for cell in lower.cells):
        return True
    return not sought.named(lower.cells) and (sought.full or not sought.named(upper.cells))


def _headed(rows: Sequence[Row], start: int, sought: Sought) -> Layout:
    first = start - 2 if _joins(rows, start, sought) else start - 1
    last, body = rows[start - 1], rows[start:]
    headers = _joined(rows[first], last) if first < start - 1 else last.cells
    if last.comment and headers[:1] == ("",) and body and body[0].cell(0):
        headers = ("#", *headers[1:])
    data = [row for row in body if sought.is_data(row)]
    least = rows[first].width if sought.full else 0
    fit = sum(least <= len(row.cells) and row.width <= len(headers) for row in data)
    named = sought.named(headers)
    likeness = Likeness.HEADED if named else Likeness.NONE
    if sought.with_header:
        likeness = sought.with_header(headers, rows[:first], body)
    return Layout(likeness, headers, rows[first].line, rows[:first], body, fit, named if likeness else 0)


def _bare(rows: Sequence[Row], start: int, sought: Sought) -> Layout:
    before = rows[start - 1]
    if start and not before.comment and before.width == rows[start].width and is_figure(before.filled[-1]):
        start -= 1  # A first row with a faulty count must not pass for a title.
    data = [row for row in rows[start:] if sought.is_data(row)]
    width = Counter(row.width for row in data).most_common(1)[0][0]
    fit = sum(row.width == width and all(map(is_figure, row.filled)) for row in data)
    likeness = sought.without_header(data, width, sum(not row.comment for row in rows) - len(data))
    return Layout(likeness, ("",) * width, 0, rows[:start], rows[start:], fit)
