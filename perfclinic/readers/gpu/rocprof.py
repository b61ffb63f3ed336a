"""rocprof's CSV tables: counters and traces of versions 1 to 3, and kernel statistics."""

import re
from functools import partial

from perfclinic.readers.document import Document
from perfclinic.readers.gpu.cells import cells_of, number
from perfclinic.readers.gpu.kernels import LAUNCHES, TIME, Listing, Stream
from perfclinic.readers.gpu.rocprof_dispatches import ALIASES, NANOSECOND, Dispatches, is_kept
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

LONGEST_ROW = 2**21
MARKS = ("KernelName", "Kernel_Name", "TotalDurationNs")
NAMES = ALIASES | {"KernelName": "Kernel_Name", "gpu-id": "GPU_ID", "Agent_Id": "GPU_ID"}
NAMES |= {"queue-id": "Queue_ID", "Queue_Id": "Queue_ID", "pid": "Process_Id", "PID": "Process_Id"}
NAMES |= {"Index": "Dispatch_ID", "Dispatch_Id": "Dispatch_ID"}
# Statistics of calls, copies and domains have the same header as those of kernels.
NOT_A_KERNEL = re.compile(
    r"(_*hip[A-Z]\w*|hsa_\w+|n?r?ccl[A-Z]\w*|roctx\w+|Copy[A-Z]\w+To[A-Z]\w+|async-copy"
    r"|MEMORY_\w+|SCRATCH_MEMORY\w*|KERNEL_DISPATCH|[A-Z_]+_API\w*)"
)


class Table:
    def __init__(self, header: list[str], line: int, collector: Collector) -> None:
        self.header, self.collector = header, collector
        self.kept = [name for name in header if is_kept(name)]
        # Counters make kernels run one by one, so only a table without them is a timeline.
        counters = any(re.match(r"Counter_|(SQ|TC[CP]|GRBM)_", name) for name in header)
        times = {"Start_Timestamp", "End_Timestamp", "DispatchNs"}
        self.dispatches = Dispatches(collector, line, is_trace=not counters and set(self.kept) <= times)
        self._waiting: tuple[str, Stream, dict[str, float], int, dict[str, Cell]] | None = None
        self._listing = Listing()
        self._id: tuple[str | None, ...] = ()

    def feed(self, line: str, at: int) -> None:
        cells = cells_of(line)
        if cells[len(self.header) :] == [""]:  # Version 2 ends its rows with a comma.
            cells.pop()
        if len(cells) == len(self.header) and line.endswith("\n"):
            row = dict(zip(self.header, cells, strict=True))
            (self._statistics if "TotalDurationNs" in row else self._dispatch)(row, at)
        elif len(cells) > 2 and re.match(r'"|\d+,', line):
            self.dispatches.kernels.cut = True
            self.collector.warn("The row may be cut short and is left out, so the totals are too low.", at)

    def _statistics(self, row: dict[str, str], line: int) -> None:
        time, calls = number(row["TotalDurationNs"]), number(row["Calls"])
        self._listing.add(time or 0, number(row.get("Percentage", "")))
        if time is not None and calls and not NOT_A_KERNEL.fullmatch(row["Name"]):
            cited = {
                TIME: [self._cell(row, "TotalDurationNs", line)],
                LAUNCHES: [self._cell(row, "Calls", line)],
            }
            self.dispatches.kernels.launched(row["Name"], line, time * NANOSECOND, {}, cited, round(calls))

    def _cell(self, row: dict[str, str], column: str, line: int, label: str = "") -> Cell:
        return Cell(line, label or column, row[column][:60], self.header.index(column))

    def _dispatch(self, row: dict[str, str], line: int) -> None:
        """Version 3 gives each counter of a dispatch a row of its own."""
        identity = (row.get("Dispatch_ID"), row.get("Process_Id"))
        if not self._waiting or "Counter_Name" not in row or identity != self._id:
            self._flush()
            queue = f"queue {row['Queue_ID'][:20]}" if row.get("Queue_ID") else ""
            stream = Stream(row.get("GPU_ID", ""), row.get("Process_Id", ""), queue)
            self._waiting, self._id = (row["Kernel_Name"], stream, {}, line, {}), identity
        kernel, _, counters, _, cells = self._waiting
        columns = {name: name for name in self.kept}
        if is_kept(counter := NAMES.get(row.get("Counter_Name", ""), row.get("Counter_Name", ""))):
            columns[counter] = "Counter_Value"
        # Any row of a trace may turn out to be its last.
        is_cited = self.dispatches.is_trace or self.dispatches.kernels.cites(kernel)
        for name, column in columns.items():
            if (value := number(row.get(column, ""))) is not None:
                counters[name] = value
                if is_cited:
                    cells[name] = self._cell(row, column, line, name)

    def _flush(self) -> None:
        if self._waiting:
            self.dispatches.add(*self._waiting)

    def close(self) -> None:
        self._flush()
        if self._listing.covered < 1 and self.dispatches.kernels.tallies:
            self.dispatches.kernels.covered, self.dispatches.kernels.cut = self._listing.covered, True
            self.collector.warn(self._listing.warning, self.dispatches.line)
        self.dispatches.report()


def read(document: Document, collector: Collector) -> None:
    table: Table | None = None
    with document.stream() as stream:
        for at, line in enumerate(iter(partial(stream.readline, LONGEST_ROW), ""), start=1):
            if any(mark in line for mark in MARKS) and (header := _header(line)):
                if table:
                    table.close()
                table = Table(header, at, collector)
            elif table:
                table.feed(line, at)
    if table:
        table.close()
        if not collector.values:
            raise collector.fault(
                "rocprof's table holds no kernels. Add its kernel statistics, trace or counters."
            )


def _header(line: str) -> list[str] | None:
    names = [NAMES.get(cell, cell) for cell in cells_of(line)]
    is_dispatches = "Kernel_Name" in names and ("Dispatch_ID" in names or "Start_Timestamp" in names)
    return names if is_dispatches or names[:3] == ["Name", "Calls", "TotalDurationNs"] else None


READER = Reader(
    "rocprof",
    "rocprof",
    "rocprofv3 --pmc OccupancyPercent --output-format csv -- ./app",
    "GPU occupancy and operations; kernels",
    read,
    marks=MARKS,
    kind="bulk",
)
