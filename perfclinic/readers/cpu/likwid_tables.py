"""The tables that likwid-perfctr and likwid-mpirun print, as text or CSV, by region and group."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from perfclinic.readers.cpu.labelled import Entry, entry_in, number_in, stripped_lines
from perfclinic.readers.document import Document
from perfclinic.readers.reading import Cell

HEADING = re.compile(r"(?:Region (.{1,200}), )?Group (\d+): ?(.*)")
CSV_HEADING = re.compile(r"TABLE,(?:Region (.{1,200}?),)?Group (\d+) (Raw|Metric)( STAT)?,([^,]*)")
THREAD = re.compile(r"(?:HWThread|[Cc]ore) \d+|([^\s:]+):(\d+):\d+")  # The latter is host:rank:thread.
FIRST_COLUMNS = ("Event", "Metric", "Region Info")


class Row(NamedTuple):
    line: int
    label: str
    cells: dict[str, float | None]  # By column.
    texts: dict[str, str]

    def cited(self, *columns: str) -> list[Cell]:
        """Those columns, or all."""
        return [Cell(self.line, f"{self.label}, {name}", self.texts[name]) for name in columns or self.texts]


@dataclass
class Header:
    """What likwid-perfctr prints before it starts the program, and what that program turns out to be."""

    line: int = 0
    processor: str = ""
    clock: Entry | None = None
    has_tables: bool = False
    wraps_bench: bool = False
    reported_flops: Entry | None = None
    complaint: tuple[int, str] | None = None


@dataclass
class Section:
    """One region measured with one group. Rows go by their label in lower case, without brackets."""

    line: int
    header: Header
    region: str = ""
    group: str = ""
    threads: list[str] = field(default_factory=list)
    rows: dict[str, Row] = field(default_factory=dict)
    statistics: dict[str, Row] = field(default_factory=dict)
    tables: set[tuple[str, bool]] = field(default_factory=set)
    is_mpi: bool = False
    is_cut: bool = False


class Scan:
    """Goes through a file once, and holds its headers and sections."""

    def __init__(self, document: Document) -> None:
        self.headers = [Header()]
        self.sections: list[Section] = []
        self._processor = self._region = ""
        self._heading: Section | None = None  # Announced, but without a table yet.
        self._columns: list[str] = []
        self._is_csv = False
        self._borders = self._rows_due = 0
        for number, line in stripped_lines(document):
            self._line(number, line)
        if self.sections and (self._heading or self._is_open):
            self.sections[-1].is_cut = True

    @property
    def _is_open(self) -> bool:
        return bool(self._columns) and (self._rows_due > 0 or not self._is_csv)

    def _line(self, number: int, line: str) -> None:
        if line.startswith("+--"):
            self._borders += 1
            self._columns = self._columns if self._borders < 2 else []  # The second closes the table.
        elif line.startswith("|"):
            if line.endswith("|"):
                self._cells(number, [cell.strip() for cell in line[1:-1].split("|")], is_csv=False)
        elif match := CSV_HEADING.match(line):
            count = line.rstrip(",").rpartition(",")[2]
            self._columns, self._rows_due = [], int(number_in(count) or 0)
            if match[3] == "Raw" and not match[4]:
                self._announce(number, match[1] or "", match[5])
        elif match := HEADING.fullmatch(line):
            self._announce(number, match[1] or "", match[3])
        elif line.startswith("Group: ") and line[7:].isdecimal():
            self._announce(number, self._region, f"group {line[7:]}")
        elif not self._remark(number, line) and "," in line:
            self._cells(number, line.rstrip(",").split(","), is_csv=True)

    def _announce(self, number: int, region: str, group: str) -> None:
        self._heading = Section(number, self.headers[-1], region, group[:80])
        self._columns, self._region = [], ""

    def _remark(self, number: int, line: str) -> bool:
        """Notes what stands between tables."""
        header, entry = self.headers[-1], entry_in(number, line)
        if line == "LIKWID MICRO BENCHMARK":
            header.wraps_bench |= bool(header.line) and not header.has_tables
        elif line.startswith(("Cannot ", "ERROR", "Error", "Access to performance", "Marker API result")):
            header.complaint = header.complaint or (number, line[:200])
        elif entry and entry.label == "CPU name":
            self._processor = entry.text
        elif entry and entry.label == "CPU clock":
            # CSV repeats the header after the program has run.
            if "," not in line or header.has_tables or not header.line:
                self.headers.append(Header(number, self._processor, entry))
        elif entry and entry.label == "Number of Flops" and header.wraps_bench and not header.has_tables:
            header.reported_flops = entry
        elif entry and entry.label == "Region":
            self._region = entry.text[:200]
        else:
            return False
        return True

    def _cells(self, number: int, cells: list[str], *, is_csv: bool) -> None:
        columns = [cell for cell in cells[1:] if cell != "Counter"]
        is_statistics = {"Sum", "Min", "Max", "Avg"} <= set(columns)
        if cells[0] in FIRST_COLUMNS and columns and (is_statistics or all(map(THREAD.fullmatch, columns))):
            self._open(number, cells[0], [] if is_statistics else columns)
            self.sections[-1].is_mpi |= any(":" in column or "%ile" in column for column in columns)
            self._columns, self._is_csv, self._borders = cells, is_csv, 0
        elif self._columns and is_csv == self._is_csv and len(cells) == len(self._columns):
            self._row(number, cells)

    def _open(self, number: int, kind: str, threads: list[str]) -> None:
        table = (kind, bool(threads))
        # Tables are also pasted without their heading.
        if self._heading or not self.sections or table in self.sections[-1].tables:
            self.sections.append(self._heading or Section(number, self.headers[-1]))
        section, self._heading = self.sections[-1], None
        section.tables.add(table)
        section.threads = threads or section.threads
        section.header.has_tables = True

    def _row(self, number: int, cells: list[str]) -> None:
        section, label = self.sections[-1], cells[0].removesuffix(" STAT")
        named = zip(self._columns[1:], cells[1:], strict=True)
        texts = {column: cell for column, cell in named if column != "Counter"}
        row = Row(number, label, {column: number_in(text) for column, text in texts.items()}, texts)
        name = " ".join(re.sub(r"[\[\]]", " ", label).lower().split())
        (section.statistics if "Sum" in row.cells else section.rows).setdefault(name, row)
        self._rows_due -= self._columns[0] != "Region Info"
