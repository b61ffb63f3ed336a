"""Caliper's runtime report: a tree of the regions that the code marks, nested by their indent."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

TITLES = r"M(?:in|ax) time/rank|Time % \([EI]\)|Time \([EI]\)|(?:In|Ex)clusive time|Time %|Avg time/rank"
LONGEST = ("Max time/rank", "Time (I)", "Inclusive time")
ROUNDING, MOST_ROWS = 1e-3, 100_000  # In percent.


@dataclass
class Region:
    line: int
    indent: int
    name: str
    cells: dict[str, str]
    children: list["Region"] = field(default_factory=list)

    @property
    def percent(self) -> float:
        return float(self.cells.get("Time % (E)") or self.cells["Time %"])

    @property
    def below(self) -> float:
        return sum(child.percent for child in self.children)


def read(document: Document, out: Collector) -> None:
    columns: dict[str, int] = {}
    first, regions = 0, list[Region]()
    for number, line in document.lines():
        if columns and len(regions) < MOST_ROWS and (region := _region(number, line, first, columns)):
            regions.append(region)
            continue
        _add(out, regions)
        columns, regions = {}, []
        if (path := re.match(r" *+Path +", line)) and "Time %" in line:
            first, columns = path.end(), {title[0]: title.start() for title in re.finditer(TITLES, line)}
    _add(out, regions)


def _region(number: int, line: str, first: int, columns: dict[str, int]) -> Region | None:
    """A column starts where its title does. Others may be blank, so words cannot be counted."""
    name, cells = line[:first].rstrip(), {}
    for title, start in columns.items():
        if found := re.match(rf" {{1,{len(title)}}}(\d{{1,12}}\.\d{{1,12}})(?!\S)", line[start - 1 :]):
            cells[title] = found[1]
    if name and not line[first:].strip() and len(line) > first:  # A region that only encloses others.
        cells = dict.fromkeys(columns, "0")
    if not name or len(cells) < len(columns) or not {"Time %", "Time % (E)"} & cells.keys():
        return None
    return Region(number, len(name) - len(name.lstrip()), name.strip(), cells)


def _add(out: Collector, regions: list[Region]) -> None:
    if not regions:
        return
    roots, above = list[Region](), list[Region]()
    for region in regions:
        while above and above[-1].indent >= region.indent:
            above.pop()
        (above[-1].children if above else roots).append(region)
        above.append(region)
    run, is_first = out.run("profile", regions[0].line), not out.values
    is_inclusive = _is_inclusive(regions)
    if is_inclusive is None:
        out.warn(
            "The table does not show whether a region's time includes its children's, or it is cut short. "
            "Record again with CALI_CONFIG=runtime-report,calc.inclusive.",
            regions[0].line,
        )
        return
    named = defaultdict(list)
    for region in regions:
        named[region.name].append(region)
    functions = [_function(name, alike, is_inclusive) for name, alike in named.items()]
    add_functions(out, run, functions)
    if calls := [function for function in functions if function.name.startswith("MPI_")]:
        share, cells = min(1, sum(each.share for each in calls)), [c for each in calls for c in each.cells]
        out.add(run, "mpi_fraction", share, place="sum over the MPI calls", cells=cells)
    for root in roots:
        whole = float(root.cells.get("Time % (I)") or (root.percent if is_inclusive else 0))
        if whole >= 99 and (time := next(filter(None, map(root.cells.get, LONGEST)), None)):
            out.add(run, "elapsed", float(time), root.line, text=time)
    if is_first:
        out.headline(run, "elapsed", "mpi_fraction")


def _is_inclusive(regions: list[Region]) -> bool | None:
    """The same header stands over both kinds of time, so only the figures can tell."""
    if {"Time % (E)", "Exclusive time"} & regions[0].cells.keys():
        return False
    if any(region.percent < region.below - ROUNDING for region in regions):
        return False
    total = sum(region.percent for region in regions)
    if total > 100 + ROUNDING * len(regions) or not any(region.children for region in regions):
        return True
    return False if total > 99.9 else None


def _function(name: str, alike: list[Region], is_inclusive: bool) -> Function:
    percent = sum(region.percent - region.below if is_inclusive else region.percent for region in alike)
    used = [*alike, *(child for region in alike for child in region.children if is_inclusive)]
    cells = [Cell(each.line, "Time %", each.cells.get("Time % (E)") or each.cells["Time %"]) for each in used]
    return Function(name, alike[0].line, min(1, max(0, percent) / 100), rows=len(alike), cells=cells)


READER = Reader(
    "caliper-report",
    "Caliper",
    "CALI_CONFIG=runtime-report,calc.inclusive,profile.mpi mpirun -np 64 ./app",
    "Hotspots; MPI share",
    read,
    marks=("Max time/rank", "Time % (E)", "Exclusive time"),
)
