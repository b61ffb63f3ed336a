"""An mpiP report, split into its heading and its tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import labelled, number_in
from perfclinic.readers.reading import Cell

END = "End of Report"
MOST_RANKS_CITED = 101  # At two cells each, more than a figure keeps.


class Row(NamedTuple):
    line: int
    cells: list[str]

    def number(self, column: int) -> float | None:
        return number_in(self.cells[column]) if column < len(self.cells) else None

    def has_numbers(self, *columns: int) -> bool:
        return all(0 <= value < 1e30 if (value := self.number(c)) is not None else False for c in columns)

    def figure(self, column: int) -> float:
        return self.number(column) or 0


def cited(rows: Iterable[Row], columns: Mapping[int, str]) -> Iterator[Cell]:
    """Those columns, by their titles, of each row."""
    for row in rows:
        for column, title in columns.items():
            if column < len(row.cells):
                yield Cell(row.line, f"{title} of {row.cells[0]}", row.cells[column])


@dataclass
class Report:
    line: int
    heading: dict[str, str] = field(default_factory=dict)
    hosts: set[str] = field(default_factory=set)
    sections: dict[str, list[Row]] = field(default_factory=dict)
    site_times: dict[tuple[str, str], list[float]] = field(default_factory=dict)  # Each rank's, in ms.
    site_rows: dict[tuple[str, str], list[Row]] = field(default_factory=dict)  # The first of those.

    def rows(self, title: str) -> list[Row]:
        return next((rows for name, rows in self.sections.items() if name.startswith(title)), [])

    def finished_rows(self, title: str) -> list[Row]:
        """Nothing from a table that no other follows, as it may be cut."""
        return [] if next(reversed(self.sections), "").startswith(title) else self.rows(title)


def reports_in(document: Document) -> Iterator[Report]:
    report: Report | None = None
    title = ""
    for number, line in document.lines():
        line = line.strip()
        if line == "@ mpiP" or (not report and line.startswith(("@--- MPI Time (", "@--- Task Time Stat"))):
            if report:
                yield report
            report, title = Report(number), ""
        if not report or title == END:
            continue
        if line.startswith("@---"):
            title = line.strip("@- ")
            report.sections.setdefault(title, [])
        elif line.startswith("@"):
            label, text = labelled(line[1:])
            report.heading.setdefault(label, text)
            if label == "mpi task assignment":
                report.hosts.update(text.split()[1:2])
        elif title.startswith("Callsite") and "*" not in line and "(all callsites" not in title:
            # Rows for every rank at every call site make up most of a large report, so little is kept.
            row = Row(number, line.split())
            if title.startswith("Callsite Time") and len(row.cells) == 9 and row.has_numbers(2, 3, 5):
                times = report.site_times.setdefault((row.cells[0], row.cells[1]), [])
                times.append(row.figure(3) * row.figure(5))
                if len(times) <= MOST_RANKS_CITED:
                    report.site_rows.setdefault((row.cells[0], row.cells[1]), []).append(row)
        elif title and line:
            report.sections[title].append(Row(number, line.split()))
    if report:
        yield report
