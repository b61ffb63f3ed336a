"""scorep-score's table. Its times are summed over all locations, so it has no runtime and no layout."""

import re
from typing import NamedTuple

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

MARK = "time/visit[us]"
# With these, threads or a GPU's streams add their time to the ranks'.
CONCURRENT = {"OMP", "PTHREAD", "CUDA", "HIP", "OPENCL", "OPENACC", "KOKKOS"}
MOST_ROWS = 200_000


class Row(NamedTuple):
    line: int
    type: str
    region: str
    cells: dict[str, str]

    def number(self, column: str) -> float:
        return float(self.cells[column].replace(",", ""))

    def cited(self, column: str) -> list[Cell]:
        return [Cell(self.line, column, self.cells[column])]

    def function(self) -> Function:
        return Function(
            self.region,
            self.line,
            self.number("time[%]") / 100,
            self.number("time[s]"),
            self.number("visits"),
            cells=self.cited("time[%]"),
            own_cells={"self_time": self.cited("time[s]"), "calls": self.cited("visits")},
        )


def read(document: Document, out: Collector) -> None:
    columns: list[str] = []
    rows: list[Row] = []
    for number, line in document.lines():
        if MARK in line and {"type", "visits", "time[s]", "time[%]", "region"} <= set(words := line.split()):
            _add(out, rows)
            columns, rows = words[words.index("type") + 1 : -1], []
        elif columns and len(rows) < MOST_ROWS:
            # With -f, a mark before the type says what the filter does.
            kind, *cells = line.lstrip(" \t+-*").split(None, len(columns) + 1) or [""]
            if len(cells) > len(columns) and all(
                re.fullmatch(r"\d[\d,]{0,24}(\.\d{1,9})?", cell) for cell in cells[:-1]
            ):
                rows.append(Row(number, kind, cells[-1].strip(), dict(zip(columns, cells, strict=False))))
    _add(out, rows)


def _add(out: Collector, rows: list[Row]) -> None:
    groups = {row.type: row for row in reversed(rows) if row.type == row.region != "FLT"}
    if not (whole := groups.pop("ALL", None)):
        return
    run, is_first = out.run("profile", whole.line), not out.values
    if abs(sum(row.number("time[%]") for row in groups.values()) - 100) > 1 and whole.number("time[s]"):
        out.warn(
            "The groups do not add up to the whole, so rows are missing. Add all of the table.", whole.line
        )
        return
    if (mpi := groups.get("MPI")) and is_first:
        out.values["mpi_fraction"] = mpi.number("time[%]") / 100
    if mpi and not CONCURRENT & groups.keys():
        out.add(run, "mpi_fraction", mpi.number("time[%]") / 100, mpi.line, text=mpi.cells["time[%]"])
    regions = [row for row in rows if row.region not in (row.type, f"{row.type}-FLT")]
    seconds = [row.number("time[s]") for row in regions]
    # Rows are sorted by buffer size, so a shortened list may lack the function that takes most time.
    if regions and whole.number("time[s]") - sum(seconds) <= max(seconds) + 0.005 * len(seconds):
        add_functions(out, run, [row.function() for row in regions])
    elif regions:
        out.warn("The list of regions lacks much of the time, so it gives no hotspots.", regions[-1].line)


READER = Reader(
    "scorep-score",
    "scorep-score",
    "scorep-score -r scorep-*/profile.cubex",
    "Hotspots; MPI share",
    read,
    marks=(MARK,),
)
