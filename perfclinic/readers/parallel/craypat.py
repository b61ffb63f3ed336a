"""CrayPat's report, from pat_report or perftools-lite: the layout, the time, functions and the MPI share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from perfclinic.model.facts import Run
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import Entry, labelled
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

BANNER, PROFILE = "CrayPat/X:", "Profile by Function"
PROFILES = (PROFILE, f"{PROFILE} Group and Function")
BALANCE, CLOCK = "Load Balance", "Wall Clock Time"
RANKS, PER_NODE, THREADS = "number of pes (mpi ranks)", "numbers of pes per node", "numbers of threads per pe"
LITE_TIME, COMMAND, STATUS = "avg process time", "program invocation", "exit status"
MPI, SYNC = "MPI", "MPI_SYNC"  # The second is the wait before a collective, which only a trace times apart.
MOST_ROWS = 20_000


class Row(NamedTuple):
    line: int
    depth: int  # 0 for the total.
    name: str
    cells: dict[str, str]  # By the column's title.

    def number(self, *titles: str) -> float | None:
        return next((_number(self.cells[title]) for title in titles if title in self.cells), None)

    @property
    def share(self) -> float:
        return (self.number("Samp%", "Time%") or 0) / 100

    def cited(self, *titles: str) -> list[Cell]:
        return [Cell(self.line, title, self.cells[title]) for title in titles if self.cells.get(title)]


@dataclass
class Table:
    title: str
    line: int
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    is_whole: bool = False

    def feed(self, number: int, line: str) -> None:
        text = line.strip()
        bars = re.match(r"\d?\|*", text)[0] if "|" in text[:2] else ""  # type: ignore[index]
        if text.startswith(("|=", "==")):
            self.is_whole = True
        elif not self.columns and "|" in text:
            self.columns = [cell.strip() for cell in text.split("|")]
        elif not self.rows and line.count("|") == len(self.columns) - 1 and not re.match(r"\|? *\d", text):
            self.columns = [
                f"{a} {b.strip()}".strip() for a, b in zip(self.columns, line.split("|"), strict=True)
            ]
        elif len(self.rows) < MOST_ROWS and self.columns and "|" in text:
            *cells, name = (cell.strip() for cell in text[len(bars) :].split("|", len(self.columns) - 1))
            if len(cells) == len(self.columns) - 1:
                depth = int(bars[0]) if bars[:1].isdecimal() else len(bars)
                self._add(Row(number, depth, name, dict(zip(self.columns, cells, strict=False))))

    def _add(self, row: Row) -> None:
        if any(row.cells.values()):
            self.rows.append(row)
        elif self.rows:  # An only child has no figures of its own.
            self.rows.append(self.rows[-1]._replace(depth=self.rows[-1].depth + 1, name=row.name))

    @property
    def groups(self) -> dict[str, Row]:
        has_groups = bool(self.columns) and self.columns[-1].startswith("Group")
        return {row.name: row for row in self.rows if has_groups and row.depth == 1}


@dataclass
class Report:
    line: int
    version: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)

    def table(self, title: str) -> Table | None:
        return next((table for table in self.tables if table.title.startswith(title) and table.rows), None)

    def count(self, label: str, rest: str = "") -> int | None:
        found = re.fullmatch(rf"([\d,]{{1,11}}){rest}", self.entries.get(label, Entry(0, "")).text)
        return int(_number(found[1]) or 0) or None if found else None


def _number(text: str) -> float | None:
    found = re.fullmatch(r"(\d[\d,]{0,24}(?:\.\d{1,12})?)(?:%| secs)?", text)
    return float(found[1].replace(",", "")) if found else None


def _reports(document: Document) -> Iterator[Report]:
    report, table, open_label = Report(1), None, ""
    for number, line in document.lines():
        if line.lstrip().startswith(BANNER):
            yield report
            report, table = Report(number, "".join(line.split()[2:3])), None
        elif titled := re.match(r"\s*+Table \d+: +(.+)", line):
            title = titled[1].partition(" (")[0].strip()
            table = Table(title, number) if title in PROFILES or title.startswith((BALANCE, CLOCK)) else None
            report.tables += [table] if table and len(report.tables) < 20 else []
        elif table and not table.is_whole and (not line.strip() or "|" in line):
            table.feed(number, line)
        elif open_label and line.strip():  # A long command stands on the line below its label.
            report.entries[open_label], open_label = Entry(number, line.strip()), ""
        else:
            table, (label, text) = None, labelled(line)
            if label in (RANKS, PER_NODE, THREADS, LITE_TIME, COMMAND, STATUS):
                report.entries.setdefault(label, Entry(number, text))
                open_label = label if label == COMMAND and not text else ""
    yield report


def read(document: Document, out: Collector) -> None:
    # The program prints the banner alone when it starts.
    for report in (each for each in _reports(document) if RANKS in each.entries or each.table(PROFILE)):
        out.version = report.version
        is_first, run = not out.values, _add_run(out, report)
        if table := report.table(PROFILE):
            _add_functions(out, run, table)
            _add_mpi(out, run, table)
            _add_balance(out, run, report.table(BALANCE), table)
        if not (table and table.is_whole):
            out.warn(
                f"CrayPat's table “{PROFILE}” is missing or cut short. Add the whole report.", report.line
            )
        if is_first:
            out.headline(run, "elapsed", "ranks", "nodes", "mpi_fraction", "load_balance")
            out.values |= {"threads": run.threads} if run.threads else {}


def _add_run(out: Collector, report: Report) -> Run:
    ranks, threads, nodes = report.count(RANKS), report.count(THREADS), None
    if ranks and (per_node := report.count(PER_NODE, r"(?: +PEs? on each of +[\d,]+ +Nodes)?")):
        stated = re.search(r"of +([\d,]+)", report.entries[PER_NODE].text)
        count = int(_number(stated[1]) or 0) if stated else 1
        nodes = count if count * per_node == ranks else None  # Otherwise further lines list unlike nodes.
    # pat_build names its copy of the program app+pat.
    command = re.sub(r"^(\S+?)\+(?:pat|apa|samp)\b", r"\1", report.entries.get(COMMAND, Entry(0, "")).text)
    status = re.match(r"[1-9]\d*", report.entries.get(STATUS, Entry(0, "")).text)
    run = out.run(
        "profile",
        report.line,
        label=command,
        command=command,
        ranks=ranks,
        threads=threads,
        nodes=nodes,
        failure=f"exit status {status[0][:9]}" if status else "",
    )
    for metric, value, label in (("ranks", ranks, RANKS), ("nodes", nodes, PER_NODE)):
        if value:
            out.add(run, metric, value, report.entries[label].line, text=report.entries[label].text)
    if (clock := report.table(CLOCK)) and (mean := clock.rows[0]).depth == 0:
        out.add(run, "elapsed", mean.number("Process Time"), cells=mean.cited("Process Time"))
    elif lite := report.entries.get(LITE_TIME):
        out.add(run, "elapsed", _number(lite.text), lite.line, text=lite.text)
    return run


def _add_functions(out: Collector, run: Run, table: Table) -> None:
    depth = 2 if table.groups else 1
    functions = [
        Function(
            row.name,
            row.line,
            row.share,
            row.number("Time"),
            cells=row.cited("Samp%", "Time%"),
            own_cells={"self_time": row.cited("Time")},
        )
        for row in table.rows
        if row.depth == depth and row.share <= 1
    ]
    add_functions(out, run, functions)


def _add_mpi(out: Collector, run: Run, table: Table) -> None:
    """A group that is not listed is under the report's threshold, or was not traced."""
    groups = [row for name, row in table.groups.items() if name in (MPI, SYNC)]
    if not (table.is_whole and 0 < (share := sum(row.share for row in groups)) <= 1.002):
        return
    cells = [cell for row in groups for cell in row.cited("Samp%", "Time%")]
    out.add(run, "mpi_fraction", min(1, share), place=" + ".join(row.name for row in groups), cells=cells)
    if sync := table.groups.get(SYNC):
        for metric in ("collective_wait_share", "collective_share"):
            out.add(run, metric, sync.share / share, place="MPI_SYNC ÷ all MPI", bound="lower", cells=cells)


def _add_balance(out: Collector, run: Run, by_rank: Table | None, profile: Table) -> None:
    """The maxima of several groups may be different ranks', so one group must hold the time outside MPI."""
    user, groups = profile.groups.get("USER"), profile.groups
    outside = 1 - sum(groups[name].share for name in (MPI, SYNC) if name in groups)
    if not user or (run.ranks or 1) == 1 or not out.value(run, "mpi_fraction") or user.share < 0.98 * outside:
        return
    mean, above = user.number("Time", "Samp"), user.number("Imb. Time", "Imb. Samp")
    most, cells = None, user.cited("Time", "Samp", "Imb. Time", "Imb. Samp")
    if by_rank and (group := by_rank.groups.get("USER")):
        busiest = next((row for row in by_rank.rows if row.line > group.line), None)
        if busiest and busiest.name.startswith("pe.") and "[mmm]" in by_rank.columns[-1]:
            mean, most = group.number("Time", "Samp"), busiest.number("Time", "Samp")
            cells = [*group.cited("Time", "Samp"), *busiest.cited("Time", "Samp")]
    elif mean and above is not None and run.threads == 1:  # With threads, Imb. may be among those.
        most = mean + above
    if mean and most and mean <= most:
        out.add(run, "load_balance", mean / most, place="mean ÷ longest time outside MPI", cells=cells)


READER = Reader(
    "craypat",
    "CrayPat",
    "pat_build app, srun ./app+pat, then pat_report app+pat+*/ > report.txt",
    "Hotspots; MPI share, waiting and load balance",
    read,
    marks=(BANNER, PROFILE),
)
