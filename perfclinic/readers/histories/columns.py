"""What each column of a history's table holds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.histories.quantities import is_rate, names_workload, standard_unit
from perfclinic.readers.tables.body import SUMMARY
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.correction import Correction
from perfclinic.readers.tables.finding import Table, find_tables
from perfclinic.readers.tables.likeness import Sought
from perfclinic.readers.tables.words import BRACKETS, word_set, words_of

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


class HistoryTable(NamedTuple):
    found: Table
    roles: dict[str, int]
    rows: list[Row]

    @property
    def headers(self) -> tuple[str, ...]:
        return self.found.layout.headers

    def cell(self, row: Row, role: str) -> str:
        return row.cell(self.roles[role]) if role in self.roles else ""


def history_tables(file: EvidenceFile) -> list[HistoryTable]:
    """One for a text file, or one for each sheet that has a history."""
    found = [_table(each) for each in find_tables(file, Correction(), Sought(_named)) if each.layout.named]
    whole = [table for table in found if not _missing(table)]
    if found and not whole:
        names, line = listed([f"“{role}”" for role in _missing(found[0])]), found[0].found.layout.header_row
        raise InputError(f"line {line}: no column is headed {names}. Add or rename it.")
    return whole


def _missing(table: HistoryTable) -> list[str]:
    return [role for role in ("commit", "benchmark", "value") if role not in table.roles]


def _named(headers: Sequence[str]) -> int:
    roles = _roles(headers)
    return len(roles) if len(roles.keys() & {"commit", "date", "benchmark", "value"}) >= 3 else 0


def _table(found: Table) -> HistoryTable:
    roles, header = _roles(found.layout.headers), list(filter(None, found.layout.headers))
    # A line with one cell is a note; a header comes again where files were joined.
    body = [row for row in found.layout.body if len(row.filled) > 1 and row.filled != header]
    body = [row for row in body if not row.comment] or body  # Changes may be numbered "#12".
    return HistoryTable(found, roles, [row for row in body if not _is_summary(row, roles)])


def _is_summary(row: Row, roles: dict[str, int]) -> bool:
    incomplete = not all(row.cell(roles[role]) for role in ("commit", "date", "benchmark") if role in roles)
    return incomplete and bool(SUMMARY.fullmatch(row.filled[0]))


def _roles(headers: Sequence[str]) -> dict[str, int]:
    names = [" ".join(words_of(split_header(cell)[0])) for cell in headers[:200]]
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


def other_columns(table: HistoryTable) -> Iterator[tuple[int, bool]]:
    """Each column without a role, and whether it is a parameter."""
    for index, name in enumerate(table.headers):
        if name and index not in table.roles.values() and any(row.cell(index) for row in table.rows):
            words = set(words_of(name))
            named = names_workload(name) or bool(
                words & {"param", "params", "parameter", "parameters", "size"}
            )
            yield index, named or (not words <= _NO_PARAMETER and _tells_cases_apart(table, index))


def _tells_cases_apart(table: HistoryTable, index: int) -> bool:
    """A parameter differs within a commit, unlike an author, and recurs, unlike a second measurement."""
    at_commit, commits = defaultdict(set), defaultdict(set)
    for row in table.rows:
        commit, subject = table.cell(row, "commit"), table.cell(row, "benchmark")
        at_commit[commit, subject, table.cell(row, "machine")].add(row.cell(index))
        commits[subject, row.cell(index)].add(commit)
    recurring = sum(len(seen) for seen in commits.values() if len(seen) > 1)
    recurs = 2 * recurring >= sum(map(len, commits.values())) or len({key[0] for key in at_commit}) == 1
    return recurs and any(len(seen) > 1 for seen in at_commit.values())
