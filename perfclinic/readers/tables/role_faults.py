"""Refuses a table whose counts and times would have to be guessed."""

import re
from collections.abc import Iterator, Sequence

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.tables.cells import is_figure
from perfclinic.readers.tables.correction import COUNTS, ROLES, TIMED, Correction
from perfclinic.readers.tables.headers import meaning_of
from perfclinic.readers.tables.layout import Layout
from perfclinic.readers.tables.roles import Column
from perfclinic.readers.tables.runtimes import may_be_whole_run
from perfclinic.readers.tables.time_headers import names_pace
from perfclinic.readers.tables.titles import title_of_another_quantity

_OR_CORRECT = "or set the roles in the preview (a “columns” decision in decisions.toml)."


def check_roles(columns: Sequence[Column], layout: Layout, correction: Correction) -> None:
    for fault in _faults(columns, layout, correction):
        raise InputError(fault)


def _faults(columns: Sequence[Column], layout: Layout, correction: Correction) -> Iterator[str]:
    by_role = {role: [column for column in columns if column.role == role] for role in ROLES}
    counted, times = any(by_role[role] for role in COUNTS), by_role["time"]
    rates = by_role["rate"]
    for number in correction.roles:
        if int(number) > len(columns):
            yield f"its correction names column {number}, of only {len(columns)}. Change the correction."
    if not layout.header_row and not (counted and (times or rates)):
        yield f"its {len(columns)} columns have no header. Add one, such as “Cores, Time (s)”, {_OR_CORRECT}"
    chosen = any(role in TIMED for role in correction.roles.values())
    if not layout.header_row and not chosen and (title := title_of_another_quantity(layout)):
        yield (
            f"{quoted(title)} suggests that its second column is no runtime. "
            f"Give the times, under a header such as “Cores, Time (s)”, {_OR_CORRECT}"
        )
    names = listed([column.name for column in columns if column.header])
    if not counted:
        yield f"none of {names} is known as a count. Name it Cores, Threads, Ranks or Nodes, {_OR_CORRECT}"
    if rates and (times or len({column.pace for column in rates}) > 1 or (len(rates) > 1 and not chosen)):
        rivals = listed([column.name for column in (*times, *rates)])
        yield f"{rivals} could each give the runtime. Keep one, {_OR_CORRECT}"
    if rates and by_role["size"] and not names_pace(rates[0].header):
        yield f"{rates[0].name} may count work that grows with the size. Give times, or ignore the size."
    if not (times or rates):
        yield f"none of {names} is known as the runtime. Name that column “Time (s)”, {_OR_CORRECT}"
    if len(times) > 1 and not chosen and not _are_repeats(times):
        names = listed([column.name for column in times])
        yield f"{names} could each be the runtime. Keep one, name repeats “Run 1”, “Run 2”, {_OR_CORRECT}"
    if len(times) == 1 and not chosen and meaning_of(times[0].header).qualified:
        for rival in (column for column in by_role["ignored"] if may_be_whole_run(column.header)):
            yield (
                f"{times[0].name} may time only a part of the run, and {rival.name} all of it. "
                f"Name the runtime “Runtime (s)”, {_OR_CORRECT}"
            )
    for role in (*COUNTS, "size"):
        if len(by_role[role]) > 1:
            names = listed([column.name for column in by_role[role]])
            yield f"{names} each give the {ROLES[role].lower()}. Rename all but one, {_OR_CORRECT}"
    for column in times:
        if not correction.time_unit and _has_strange_unit(column) and _has_bare(column, layout):
            yield f"column {column.name} has no known unit. Write (s) or (min), or set it in the preview."


def _has_strange_unit(column: Column) -> bool:
    """Such as "(ticks)" or "(10^3 s)", but not "(wall)" or the argument in "t(p)"."""
    if re.search(r"[(\[][^)\]]*(?:10\^|10³|1e\d|100)", column.header):
        return True
    bracket = re.search(r"[(\[]([^\s)\]]{2,})[)\]]", column.header)
    return bool(bracket and not column.unit and meaning_of(bracket[1]).role != "time")


def _has_bare(column: Column, layout: Layout) -> bool:
    return any(
        is_figure(cell := row.cell(column.index)) and not re.search("[a-z:]", cell) for row in layout.body
    )


def _are_repeats(times: Sequence[Column]) -> bool:
    repeats = [repeat for column in times if (repeat := meaning_of(column.header).repeat)]
    numbers = sorted(number for _, number in repeats)
    consecutive = numbers in (list(range(len(times))), list(range(1, len(times) + 1)))
    return consecutive and len({stem for stem, _ in repeats}) == 1
