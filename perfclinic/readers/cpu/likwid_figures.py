"""One figure for all threads from a row of LIKWID's tables."""

from statistics import fmean
from typing import Literal, NamedTuple

from perfclinic.model.facts import Bound
from perfclinic.readers.cpu.likwid_tables import Section
from perfclinic.readers.reading import Cell

Statistic = Literal["Sum", "Max", "Avg"]
ZERO_UP_TO = (("Max", 1.0), ("%ile 75", 0.75), ("%ile 50", 0.5), ("%ile 25", 0.25))


class Figure(NamedTuple):
    value: float
    cells: list[Cell]
    place: str
    bound: Bound = "exact"


def name_among(section: Section, *names: str) -> str:
    return next((name for name in names if name in section.rows or name in section.statistics), "")


def figure(section: Section, statistic: Statistic, *names: str) -> Figure | None:
    """As printed where there is a STAT table, unless that takes a missing figure for 0."""
    name = name_among(section, *names)
    row, summary = section.rows.get(name), section.statistics.get(name)
    values = [value for value in row.cells.values() if value is not None] if row else []
    is_whole = not row or len(values) == len(row.cells)
    if summary and is_whole and (value := summary.cells.get(statistic)) is not None:
        return Figure(value, summary.cited(statistic), f"{statistic} of “{summary.label}”")
    if not (row and values):
        return None
    value = {"Sum": sum(values), "Max": max(values), "Avg": fmean(values)}[statistic]
    place = f"“{row.label}”" if len(row.cells) == 1 else f"{statistic} of “{row.label}”"
    return Figure(value, row.cited(), place, "exact" if is_whole or statistic == "Avg" else "lower")


def busy_mean(section: Section, name: str) -> Figure | None:
    """The mean over the threads that counted: an idle one has no clock or CPI."""
    row, summary = section.rows.get(name), section.statistics.get(name)
    if row and not all(row.cells.values()):
        busy = [value for value in row.cells.values() if value]
        return Figure(fmean(busy), row.cited(), f"mean of “{row.label}” where above 0") if busy else None
    return figure(section, "Avg", name) if row or (summary and summary.cells["Min"]) else None


def zero_share(section: Section, name: str, trace: float = 0) -> Figure | None:
    """The share of threads at 0, or within this trace of the highest. A STAT table gives its least."""
    highest = figure(section, "Max", name)
    nothing = highest.value * trace if highest else 0
    if row := section.rows.get(name):
        zeros = sum((value or 0) <= nothing for value in row.cells.values())
        return Figure(zeros / len(row.cells), row.cited(), f"{zeros} of {len(row.cells)} in “{row.label}”")
    if not (summary := section.statistics.get(name)):
        return None
    for column, share in (*ZERO_UP_TO, ("Min", 1 / (thread_count(section) or 10**6))):
        if (value := summary.cells.get(column)) is not None and value <= nothing:
            place = f"{column} of “{summary.label}”"
            return Figure(share, summary.cited(column), place, "exact" if share == 1 else "lower")
    return Figure(0, summary.cited("Min"), f"Min of “{summary.label}”") if summary.cells["Min"] else None


def thread_count(section: Section) -> int | None:
    if section.threads:
        return len(section.threads)
    # Sum ÷ Avg, from the row that rounding has harmed least.
    pairs = [(row.cells["Avg"] or 0, row.cells["Sum"] or 0) for row in section.statistics.values()]
    mean, total = max(pairs, default=(0, 0))
    return round(total / mean) if 0 < mean <= total <= mean * 10**7 else None
