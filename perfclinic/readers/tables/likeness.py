"""How much some rows look like the table that is sought, rather than a log, a manual or a profile."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import islice, pairwise
from typing import NamedTuple

from perfclinic.model.errors import InputError
from perfclinic.model.units import parse_count
from perfclinic.readers.tables.cells import Row, is_figure
from perfclinic.readers.tables.correction import COUNTS
from perfclinic.readers.tables.headers import meaning_of
from perfclinic.readers.tables.time_headers import names_pace
from perfclinic.readers.tables.words import words_of

SERIAL = re.compile(
    r"(?:serial|sequential|seq\.?)(?: (?:build|run|code|version))?|1 \(serial\)", re.IGNORECASE
)
MOST_COLUMNS = 120
# With more text above or below it than this, a table must be beyond doubt.
MOST_TITLE_ROWS, MOST_NOTE_ROWS = 5, 20

_NOT_COUNTS = re.compile(
    r"step|iter|byte|size|index|\bid\b|epoch|cycle|frame|year|line|len|\b[ixt]\b", re.IGNORECASE
)


class Likeness(IntEnum):
    NONE = 0  # Figures in columns, which only a correction makes a scaling table.
    PARTIAL = 1  # Probably one, but it does not say which columns hold counts and times.
    BARE = 2  # No header; counts in the first of two columns.
    HEADED = 3


class Sought(NamedTuple):
    """A kind of table. The defaults suit a file that was handed over as one, so that its header suffices."""

    named: Callable[[Sequence[str]], int]  # How many of the kind's columns a row names; 0 if it is no header.
    is_data: Callable[[Row], bool] = lambda row: not row.comment and any(map(is_figure, row.cells))
    with_header: Callable[[Sequence[str], Sequence[Row], Sequence[Row]], Likeness] | None = None
    without_header: Callable[[Sequence[Row], int, int], Likeness] = lambda *_: Likeness.NONE
    full: bool = False  # Its rows have all their cells, and a figure even if the run failed.
    limited: bool = False  # In size, because every file of an assessment is tried as one.


def is_data(row: Row) -> bool:
    figures = list(islice((cell for cell in row.cells if is_figure(cell) or SERIAL.fullmatch(cell)), 2))
    leads = len(figures) == 1 and len(row.cells) > 1 and is_figure(row.filled[0])
    return not row.comment and (len(figures) == 2 or leads)


def names_count_and_time(headers: Sequence[str]) -> bool:
    if len(headers) > MOST_COLUMNS or any(map(is_figure, headers)):
        return False
    roles = {meaning_of(header).role for header in headers}
    return not roles.isdisjoint(COUNTS) and ("time" in roles or any(map(names_pace, headers)))


def with_header(headers: Sequence[str], above: Sequence[Row], body: Sequence[Row]) -> Likeness:
    if len(headers) > MOST_COLUMNS or any(map(is_figure, headers)):
        return Likeness.NONE
    rows = [row for row in body if not row.comment]
    roles = [meaning_of(header).role for header in headers]
    counts = {at: [row.cell(at) for row in rows[:20]] for at, role in enumerate(roles) if role in COUNTS}
    if any(_identifies(headers[at], cells) for at, cells in counts.items()):
        return Likeness.NONE
    notes = sum(not any(map(is_figure, row.cells)) for row in rows)
    alone = sum(not row.comment for row in above) <= MOST_TITLE_ROWS and notes <= MOST_NOTE_ROWS
    counted = any(2 * sum(map(is_figure, cells)) >= len(cells) > 0 for cells in counts.values())
    if counts and ("time" in roles or any(map(names_pace, headers))):
        fitting = all(row.width <= len(headers) for row in rows[:2])
        starts = any(is_figure(cell) for cells in counts.values() for cell in cells[:2])
        stub = not above and len(rows) < 3 and "ignored" not in roles  # Too short to show its kind.
        if (counted and (alone or _fills_the_rest(rows, roles, above))) or (
            fitting and alone and (starts or stub)
        ):
            return Likeness.HEADED
    if not alone or 2 * sum(map(is_data, rows)) <= len(rows) or rows[0].width != len(headers):
        return Likeness.NONE
    series = _are_counts([row.cell(0) for row in rows]) and not _NOT_COUNTS.search(headers[0])
    if counted or (series and roles[0] != "time" and ("time" in roles or len(headers) == 2)):
        return Likeness.PARTIAL
    return Likeness.NONE


def without_header(data: Sequence[Row], width: int, text_rows: int) -> Likeness:
    left = min(row.cells.index(row.filled[0]) for row in data)
    times = sum(is_figure(cell := row.cell(left + 1)) and not cell.startswith("-") for row in data)
    plain = sum(row.width == width and all(map(is_figure, row.filled)) for row in data)
    if text_rows > min(MOST_TITLE_ROWS, len(data)) or 2 * min(times, plain) < len(data):
        return Likeness.NONE
    if not _are_counts([row.cell(left) for row in data]):
        return Likeness.NONE
    return Likeness.BARE if width - left == 2 else Likeness.PARTIAL


def _fills_the_rest(rows: Sequence[Row], roles: Sequence[str], above: Sequence[Row]) -> bool:
    """Whether a table follows a long preamble, rather than being one section of a tool's report."""
    fitting = sum(is_data(row) and len(roles) - 1 <= row.width <= len(roles) for row in rows)
    figures_above = sum(is_data(row) and is_data(after) for row, after in pairwise(above))
    known = len(roles) - roles.count("ignored")
    return fitting > max(1, 2 * (len(rows) - fitting)) and 3 * known >= len(roles) and figures_above < 3


def _identifies(header: str, cells: Sequence[str]) -> bool:
    """Whether a "Rank" or "Task" column names the parts of one run, rather than counting them."""
    words = words_of(header)
    if words == ["task"] and not any(map(is_figure, cells)):
        return True
    singular = words in (["rank"], ["task"], ["thread"], ["core"], ["cpu"], ["node"], ["process"], ["pe"])
    return singular and not {"0", "-1"}.isdisjoint(cells)


def _are_counts(cells: Sequence[str]) -> bool:
    """Whether a column without a telling header could hold core counts, allowing for a faulty cell or two."""
    whole = [count for cell in cells if (count := _count_in(cell)) is not None]
    counts = sorted(set(whole))
    steps = {after - before for before, after in pairwise(counts)}
    # Evenly spaced from zero, or for hundreds of rows, they number a simulation's steps.
    if len(steps) == 1 and len(counts) > 2 and (counts[0] == 0 or len(counts) > 128):
        return False
    return len(cells) > 1 and 3 * len(whole) >= 2 * len(cells) - 1


def _count_in(cell: str) -> int | None:
    if SERIAL.fullmatch(cell):
        return 1
    with suppress(InputError):
        return parse_count(cell)
    return None


SCALING = Sought(names_count_and_time, is_data, with_header, without_header, full=True, limited=True)
