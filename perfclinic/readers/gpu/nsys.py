"""Nsight Systems: the reports of `nsys stats` as CSV, and its summaries as aligned columns too."""

import re

from perfclinic.readers.document import Document
from perfclinic.readers.gpu.cells import SECONDS, cells_of, number
from perfclinic.readers.gpu.kernels import LAUNCHES, TIME, Listing
from perfclinic.readers.gpu.nsys_reports import MEDIAN, START, Reports
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

MAGIC = b"NVIDIA Tegra Profiler Report"
REPORTS = "cuda_gpu_kern_sum,cuda_gpu_mem_time_sum,cuda_api_sum,cuda_gpu_trace"
COMMAND = f"nsys stats -f csv -r {REPORTS} run.nsys-rep > nsys.csv"
HEADER = re.compile(r'\s*+"?(Time ?\(%\)|Start ?\(|Total ?\(|Start"?,|PID"?,)')
STATISTICS = {"Time", "Avg", "Med", "Min", "Max", "StdDev", "Average", "Minimum", "Maximum"}
# A report is known by its other columns.
SUMMARIES: dict[tuple[str, ...], str] = {
    ("Total Time", "Instances", "Name"): "kernel",
    ("Total Time", "Count", "Operation"): "memory",
    ("Total Time", "Operations", "Operation"): "memory",
    ("Total Time", "Operations", "Name"): "memory",
    ("Total Time", "Num Calls", "Name"): "api",
    ("Total Time", "Calls", "Name"): "api",
}
CUDA_CALL = re.compile(r"cu(da)?[A-Z]")  # The system's calls are reported under the same header.
# `nsys stats` names its database before each report, and `nsys profile` its raw data at the end of a run.
RECORDING = re.compile(r"\s*+(?:Processing \[([^\]]+)\] with |Generating '.+\.qdstrm')")


class Table:
    def __init__(self, line: str, number: int) -> None:
        self.line, self.is_csv = number, "," in line
        header = cells_of(line.strip()) if self.is_csv else re.split(r"\s{2,}", line.strip())
        self.header = header
        self.names = [cell.partition("(")[0].strip() for cell in header]
        self.units = [cell.partition("(")[2].rstrip(")") or "ns" for cell in header]
        self.kind = SUMMARIES.get(tuple(name for name in self.names if name not in STATISTICS), "")
        if self.is_csv and {"Start", "Duration", "GrdX", "Name"} <= set(self.names):
            self.kind = "trace"
        self.listing, self.is_open = Listing(), False

    def cells(self, line: str) -> list[str]:
        return cells_of(line) if self.is_csv else line.strip().split(None, len(self.names) - 1)

    def cell(self, cells: list[str], name: str, line: int) -> list[Cell]:
        """None or one."""
        if name not in self.names:
            return []
        index = self.names.index(name)
        return [Cell(line, self.header[index], cells[index].strip()[:60], index if self.is_csv else None)]

    def seconds(self, cells: list[str], name: str) -> float | None:
        if name not in self.names:
            return None
        index = self.names.index(name)
        value, scale = number(cells[index], self.units[index] == "ns"), SECONDS.get(self.units[index])
        return None if value is None or scale is None else value * scale


class Parser:
    """A run's reports come in any order. The next run begins where one repeats, or the database changes."""

    def __init__(self, collector: Collector) -> None:
        self.collector, self.has_reports = collector, False
        self._table: Table | None = None
        self._reports: Reports | None = None
        self._database = ""

    def feed(self, line: str, at: int) -> None:
        if recorded := RECORDING.match(line):
            self._close_table()
            if not recorded[1] or self._database not in ("", recorded[1]):
                self.close_run()
            self._database = recorded[1] or ""
        elif HEADER.match(line) or line.lstrip().startswith("** "):
            self._close_table()
            self._table = Table(line, at)
            self.has_reports |= self._table.kind not in ("", "api")
        elif line.startswith("SKIPPED: ") and "CUDA" in line:
            self.collector.warn(f"nsys says: “{line.strip()[:300]}”", at)
        elif self._table and self._table.kind and re.match(r'\s*+"?\d', line):
            self._take(self._table, line, at)

    def close_run(self) -> None:
        self._close_table()
        if self._reports:
            self._reports.report(self.collector)
        self._reports = None

    def _close_table(self) -> None:
        table, self._table = self._table, None
        if self._reports and table and table.is_open and table.listing.covered < 1:
            self._reports.lacks_rows(table.kind, table.listing.covered)
            self.collector.warn(table.listing.warning, table.line)

    def _open(self, table: Table) -> Reports:
        if self._reports and not table.is_open and table.kind in self._reports.kinds:
            self._reports.report(self.collector)
            self._reports = None
        self._reports = self._reports or Reports(table.line)
        self._reports.kinds.add(table.kind)
        table.is_open = True
        return self._reports

    def _take(self, table: Table, line: str, at: int) -> None:
        cells = table.cells(line)
        whole = len(cells) == len(table.names) and not (table.is_csv and line.count('"') % 2)
        if whole and (self._event if table.kind == "trace" else self._summary)(table, cells, at):
            return
        if table.is_csv and len(cells) > 1:
            if table.is_open or table.kind != "api":
                self._open(table).lacks_rows(table.kind)
            self.collector.warn("The row is cut short or damaged, so its report's totals are too low.", at)

    def _event(self, table: Table, cells: list[str], line: int) -> bool:
        start, time = table.seconds(cells, "Start"), table.seconds(cells, "Duration")
        if start is None or time is None:
            return False
        device = cells[table.names.index("Device")] if "Device" in table.names else ""
        cited = {TIME: table.cell(cells, "Duration", line), LAUNCHES: table.cell(cells, "Name", line)}
        cited[START] = table.cell(cells, "Start", line)
        self._open(table).event(cells[table.names.index("Name")].strip(), device, start, time, line, cited)
        return True

    def _summary(self, table: Table, cells: list[str], line: int) -> bool:
        time, count, name = table.seconds(cells, "Total Time"), number(cells[2], True), cells[-1].strip()
        if time is None or not count or not name:
            return False
        table.listing.add(time, number(cells[0]))
        columns = {TIME: "Total Time", LAUNCHES: table.names[2], MEDIAN: "Med"}
        cited = {key: table.cell(cells, column, line) for key, column in columns.items()}
        if table.kind == "kernel":
            self._open(table).kernel(name, time, round(count), table.seconds(cells, "Med"), line, cited)
        elif table.kind == "memory":
            self._open(table).copy(name, time, line, cited)
        elif CUDA_CALL.match(name):
            self._open(table).call(name, time, round(count), line, cited)
        return True


def read(document: Document, collector: Collector) -> None:
    if document.head.startswith(MAGIC):
        raise collector.fault(f"this is Nsight Systems' binary report. Export it with: {COMMAND}")
    parser = Parser(collector)
    for at, line in document.lines():
        parser.feed(line, at)
    parser.close_run()
    if parser.has_reports and not collector.values:
        raise collector.fault(f"the reports of nsys hold no rows. Export them again with: {COMMAND}")


READER = Reader(
    "nsys-stats",
    "Nsight Systems",
    COMMAND,
    "Kernels, copies and idle time on the GPU",
    read,
    marks=("Total Time (", "Total Time,", "Total Time  ", "CorrId"),
    kind="bulk",
    claims=lambda head: head.startswith(MAGIC),
)
