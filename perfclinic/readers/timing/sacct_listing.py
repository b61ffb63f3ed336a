"""Parses sacct's listing into jobs and their steps, keeping every column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from perfclinic.model.errors import InputError
from perfclinic.readers.document import Document

FIELDS = re.compile(
    r"(Job|Alloc|Req|Ave|Max|Min|TRES|Consumed|Timelimit|CPUTime|Elapsed|Resv|Assoc|WCKey|Planned|Reserv|Submit"
    r"|System|User|Derived|QOS|Std|Exit|Partit|NodeL|TotalC)\w*|N(CPUS|Nodes|Tasks)|Account|State|Start|End"
    r"|Eligible|Cluster|Comment|Constraints|Flags|Group|[GU]ID|Layout|Priority|Reason|Suspended|WorkDir"
    r"|AdminComment|Container|Extra|Licenses"
)
JOB_ID = re.compile(r"\d+(?:_(?:\d*|\[[^\]]*\]?))?(?:\+\d+)?(?:\.[\w+]*)?\+?")
STATE = re.compile(r"(?:[A-Z_]+(?: by? ?\d*| )?\+?)?")
NUMERIC = re.compile(r"[\d.:-]*[KMGTP]?\+?|INVALID")
# What a column can hold. It tells where a free text ends, since sacct quotes nothing.
FORMS = {"JobID": JOB_ID, "JobIDRaw": JOB_ID, "State": STATE} | dict.fromkeys(
    ("ExitCode", "NNodes", "AllocNodes", "NTasks", "NCPUS", "AllocCPUS", "Elapsed", "ElapsedRaw", "TotalCPU"),
    NUMERIC,
)
FREE_TEXT = re.compile(r"JobName|SubmitLine|\w*Comment|Constraints|WorkDir|Std\w+|Extra|Container")
COMMA_LIST = re.compile(r"NodeList|Partition|Flags|Licenses|\w*TRES\w*")
MOST_ROWS = 500_000  # Of jobs and steps.
MOST_LINES = 200  # Of one row.
# Values whose form shows that nothing was cut off their end.
WHOLE = re.compile(r"(\d+-)?\d+:\d\d:\d\d|\d\d:\d\d\.\d{3}|[\d.]+[KMGT]|COMPLETED|FAILED|TIMEOUT|0:0")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # By sacct's own names for its columns.
    lines: dict[str, int] = field(default_factory=dict)  # Of each cell, where the row runs over several.

    @property
    def id(self) -> str:
        return self.cells.get("JobID") or self.cells.get("JobIDRaw", "")

    @property
    def name(self) -> str:
        return self.cells.get("JobName", "")


@dataclass
class Job:
    row: Row
    steps: list[Row] = field(default_factory=list)


@dataclass
class Listing:
    jobs: list[Job] = field(default_factory=list)
    cut_lines: list[int] = field(default_factory=list)  # Rows that lack some of their cells.
    cut_jobs: set[str] = field(default_factory=set)
    header_line: int | None = None


def parse_listing(document: Document) -> Listing:
    listing, jobs, latest = Listing(), dict[str, Job](), None
    for count, row in enumerate(_rows(document, listing), start=1):
        if count > MOST_ROWS:
            raise InputError(
                f"it lists more than {MOST_ROWS:,} jobs and steps. Choose fewer with sacct's -j."
            )
        stem = row.id.partition(".")[0].rstrip("+")
        if _is_step(row) and latest and (latest.row.id == stem or _shortened(row, latest.row)):
            latest.steps.append(row)
        elif "." in row.id and stem in jobs:
            jobs[stem].steps.append(row)
        elif "." in row.id and (stem in listing.cut_jobs or row.id.endswith(".extern")):
            continue  # Without their job's row, these would pass for jobs.
        else:  # A job that is listed again, as after requeueing, replaces its earlier row.
            latest = jobs[f"line {row.line}" if row.id.endswith("+") else row.id] = Job(row)
    listing.jobs = list(jobs.values())
    return listing


def _is_step(row: Row) -> bool:
    """A long id is shortened before its dot, but only steps have tasks and memory."""
    telling = row.name in ("batch", "extern") or row.cells.get("NTasks") or row.cells.get("MaxRSS")
    return "." in row.id or (row.id.endswith("+") and bool(telling))


def _shortened(step: Row, job: Row) -> bool:
    return step.id.endswith("+") and "." not in step.id and job.id.startswith(step.id[:-1])


def _rows(document: Document, listing: Listing) -> Iterator[Row]:
    table: _Parsable | _FixedWidth | None = None
    previous = ""
    for number, line, unfinished in _lines(document):
        if "JobID" in line and (found := _delimited_header(line)):
            table, listing.header_line = _Parsable(*found), number
        elif "JobID" in previous and re.fullmatch(r"[ -]+", line) and _is_header(previous.split()):
            table, listing.header_line = _FixedWidth(previous, line), number - 1
        elif table and (row := table.row(number, line, unfinished, listing)):
            yield row
        previous = line


class _FixedWidth:
    def __init__(self, header: str, dashes: str) -> None:
        self.spans = [found.span() for found in re.finditer(r"-+", dashes)]
        self.names = [header[start:end].strip() for start, end in self.spans]

    def row(self, number: int, line: str, unfinished: bool, listing: Listing) -> Row | None:
        if any(line[end : end + 1].strip() for _, end in self.spans):
            return None
        cells = [line[start:end].strip() for start, end in self.spans if end <= len(line) or not unfinished]
        row = Row(number, dict(zip(self.names, cells, strict=False)))
        if not (JOB_ID.fullmatch(row.id) and STATE.fullmatch(row.cells.get("State", ""))):
            return None
        if len(cells) == len(self.names) and sum(map(bool, cells)) > 1:
            return row
        if unfinished:
            listing.cut_lines.append(number)
        return None


class _Parsable:
    """A name or a command line may hold the delimiter, or run over several lines."""

    def __init__(self, delimiter: str, names: list[str]) -> None:
        self.delimiter, self.names = delimiter, names
        self.forms = [FORMS.get(name) for name in names]
        self.free = [
            column
            for column, name in enumerate(names)
            if FREE_TEXT.fullmatch(name) or (delimiter == "," and COMMA_LIST.fullmatch(name))
        ]
        self.held: list[str] = []  # The lines of a row that has not ended yet.

    def row(self, number: int, line: str, unfinished: bool, listing: Listing) -> Row | None:
        if row := self._whole(number, line, unfinished):
            self.held = []
            return row
        start = Row(number, dict(zip(self.names, map(str.strip, line.split(self.delimiter)), strict=False)))
        if JOB_ID.fullmatch(start.id) and (self.delimiter in line or unfinished):
            self.held = [line]
            listing.cut_lines.append(number)  # Until its end is found.
            listing.cut_jobs.add(start.id)
        elif 0 < len(self.held) < MOST_LINES:
            self.held.append(line)
            if row := self._whole(listing.cut_lines[-1], "\n".join(self.held), unfinished):
                self.held = []
                listing.cut_lines.pop()
        return row

    def _whole(self, number: int, text: str, unfinished: bool) -> Row | None:
        pieces = text.split(self.delimiter)
        if unfinished and not WHOLE.fullmatch(pieces[-1].strip()):
            pieces[-1] = ""
        cells = self._fitted(pieces) if len(pieces) >= len(self.names) else []
        if sum(bool(cell.strip()) for cell in cells) < 2:
            return None
        starts = accumulate((cell.count("\n") for cell in cells), initial=number)
        lines = dict(zip(self.names, starts, strict=False)) if "\n" in text else {}
        return Row(number, dict(zip(self.names, map(str.strip, cells), strict=True)), lines)

    def _fitted(self, pieces: list[str]) -> list[str]:
        """Each free text takes as few pieces as let the columns after it fit. Empty if none do."""
        ends = [*self.free, len(self.names)]
        cells, at = pieces[: ends[0]], ends[0]
        if not self._fits(cells, 0):
            return []
        for column, end in pairwise(ends):
            width, latest = end - column - 1, len(pieces) - len(self.names) + column + 1
            stops = range(latest if end == len(self.names) else at + 1, latest + 1)
            stop = next((stop for stop in stops if self._fits(pieces[stop : stop + width], column + 1)), None)
            if stop is None:
                return []
            cells += [self.delimiter.join(pieces[at:stop]), *pieces[stop : stop + width]]
            at = stop + width
        return cells if at == len(pieces) else []

    def _fits(self, pieces: list[str], column: int) -> bool:
        return all(
            form.fullmatch(piece.strip()) if form else "\n" not in piece
            for piece, form in zip(pieces, self.forms[column:], strict=False)
        )


def _lines(document: Document) -> Iterator[tuple[int, str, bool]]:
    held = None
    for numbered in document.lines():
        if held:
            yield *held, False
        held = numbered
    if held:
        yield *held, document.ends_in_mid_line


def _delimited_header(line: str) -> tuple[str, list[str]] | None:
    for delimiter in "|,;\t":
        if _is_header(names := line.strip(" ").split(delimiter)):
            return delimiter, names
    return None


def has_header(document: Document) -> bool:
    """Many a long log echoes its JobID, and holds no listing."""
    lines = (line for _, line in document.near(["JobID"]).lines() if "JobID" in line)
    return any(_delimited_header(line) or _is_header(line.split()) for line in lines)


def _is_header(names: list[str]) -> bool:
    """Someone's own table may have a JobID too, beside columns that sacct does not have."""
    names = names if names[-1:] != [""] else names[:-1]
    own = [name for name in names if not FIELDS.fullmatch(name)]
    return len(names) > 1 and bool({"JobID", "JobIDRaw"} & set(names)) and len(own) <= len(names) // 12
