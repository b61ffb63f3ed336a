"""Finds a history's table in a file, and says what each of its columns holds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perfclinic.files.text import read_lines
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.histories.quantities import is_rate, names_workload, standard_unit
from perfclinic.readers.tables.aligned import aligned_rows
from perfclinic.readers.tables.cells import Row, delimited_rows, stated_delimiter
from perfclinic.readers.tables.words import BRACKETS, word_set, words_of
from perfclinic.readers.tables.workbook import read_sheets

LATEST_HEADER = 50
# Each role's names, the likeliest first.
_NAMES = {
    "commit": "commit|commit hash|commit id|commit sha|git commit|git sha|git hash|sha|hash"
    "|revision|rev|version",
    "date": "date|commit date|commit time|committed|author date|datetime|date time|timestamp|run date|day",
    "benchmark": "benchmark|benchmark name|bench|test|test name|name|case|metric",
    "value": "value|result|time|runtime|run time|elapsed|elapsed time|wall time|walltime|duration|median|mean"
    "|seconds|throughput|bandwidth|rate|score|measurement",
    "unit": "unit|units",
    "machine": "machine|machine name|host|hostname|host name|system",
    "environment": "environment|env|env name",
    "status": "status|state|outcome",
}
_NO_PARAMETER = word_set(
    "run rep repeat repetition trial sample attempt note notes comment comments remark remarks message "
    "author std stdev stddev sd error err min max mean median unnamed"
)


class Table(NamedTuple):
    header: Row
    roles: dict[str, int]
    rows: list[Row]
    delimiter: str
    sheet: str = ""

    def cell(self, row: Row, role: str) -> str:
        return row.cell(self.roles[role]) if role in self.roles else ""


def find_tables(file: EvidenceFile) -> list[Table]:
    """One for a text file, or one for each sheet that has a history."""
    if (sheets := read_sheets(file)) is not None:
        found = [table._replace(sheet=name) for name, rows in sheets.items() if (table := _table(rows, ""))]
    else:
        lines = read_lines(file, file.size) or []
        start = [line[:5000] for line in lines[:LATEST_HEADER]]
        tried = [table for way in _ways(start) if (table := _table(_split(start, way), way))]
        best = max(tried, key=lambda table: len(table.roles), default=None)
        found = [table] if best and (table := _table(_split(lines, best.delimiter), best.delimiter)) else []
    whole = [table for table in found if not _missing(table)]
    if found and not whole:
        names = listed([f"“{role}”" for role in _missing(found[0])])
        raise InputError(f"line {found[0].header.line}: no column is headed {names}. Add or rename it.")
    return whole


def _missing(table: Table) -> list[str]:
    return [role for role in ("commit", "benchmark", "value") if role not in table.roles]


def _ways(lines: Sequence[str]) -> list[str]:
    return [stated] if (stated := stated_delimiter(lines)) else ["\t", ";", "|", ",", "&", "  ", " "]


def _split(lines: Sequence[str], way: str) -> list[Row]:
    return delimited_rows(lines, way) if way.strip(" ") else aligned_rows(lines, widely=way == "  ")


def _table(rows: Sequence[Row], delimiter: str) -> Table | None:
    headers = [(row, _roles(row)) for row in rows[:LATEST_HEADER]]
    header, roles = max(headers, key=lambda pair: len(pair[1]), default=(Row(0, ()), {}))
    if len(roles.keys() & {"commit", "date", "benchmark", "value"}) < 3:
        return None
    # A line with one cell is a note; a header comes again where files were joined.
    body = [row for row in rows if row.line > header.line and len(row.filled) > 1]
    body = [row for row in body if not row.comment] or body  # Changes may be numbered "#12".
    body = [row for row in body if not _is_summary(row, roles)]
    return Table(header, roles, [row for row in body if row.filled != header.filled], delimiter)


def _is_summary(row: Row, roles: dict[str, int]) -> bool:
    incomplete = not all(row.cell(roles[role]) for role in ("commit", "date", "benchmark") if role in roles)
    return incomplete and row.filled[0].lower().rstrip(":") in ("total", "sum", "mean", "average", "median")


def _roles(header: Row) -> dict[str, int]:
    names = [" ".join(words_of(split_header(cell)[0])) for cell in header.cells[:200]]
    roles = {}
    for role, known in _NAMES.items():
        if name := next((name for name in known.split("|") if name in names), None):
            roles[role] = names.index(name)
    return roles


def split_header(header: str) -> tuple[str, str]:
    """A header's name and unit, as in "Time (ms)" and "time_ms"."""
    if bracket := BRACKETS.search(header):
        return BRACKETS.sub("", header), bracket[1].strip()
    if parts := re.fullmatch(r"(.+?)(?: in | / |[_ ,]+)([^_ ]+)", header[:200]):
        unit = parts[2]
        if standard_unit(unit) != (unit, 1) or unit in ("seconds", "bytes") or is_rate(unit):
            return parts[1], unit
    return header, "seconds" if header.lower() == "seconds" else ""


def other_columns(table: Table) -> Iterator[tuple[int, bool]]:
    """Each column without a role, and whether it is a parameter."""
    for index, name in enumerate(table.header.cells):
        if name and index not in table.roles.values() and any(row.cell(index) for row in table.rows):
            words = set(words_of(name))
            named = names_workload(name) or bool(
                words & {"param", "params", "parameter", "parameters", "size"}
            )
            yield index, named or (not words <= _NO_PARAMETER and _tells_cases_apart(table, index))


def _tells_cases_apart(table: Table, index: int) -> bool:
    """A parameter differs within a commit, unlike an author, and recurs, unlike a second measurement."""
    at_commit, commits = defaultdict(set), defaultdict(set)
    for row in table.rows:
        commit, subject = table.cell(row, "commit"), table.cell(row, "benchmark")
        at_commit[commit, subject, table.cell(row, "machine")].add(row.cell(index))
        commits[subject, row.cell(index)].add(commit)
    recurring = sum(len(seen) for seen in commits.values() if len(seen) > 1)
    recurs = 2 * recurring >= sum(map(len, commits.values())) or len({key[0] for key in at_commit}) == 1
    return recurs and any(len(seen) > 1 for seen in at_commit.values())
