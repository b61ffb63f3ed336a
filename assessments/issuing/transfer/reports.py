"""The issued reports in an export. They must be whole, though nobody can vouch for what they say."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from assessments.issuing.transfer.record import START_AGAIN, Record, ReportEntry, read_json
from perfclinic.files.folder import RECORD
from perfclinic.files.stored_result import SCHEMA, from_stored
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.result import Result
from perfclinic.studies.reassessment import side_by_side
from reports.document import Edition
from reports.html import render_html
from reports.side_by_side import Heading, render_body


class IssuedReport(NamedTuple):
    entry: ReportEntry
    result: dict[str, Any]
    files: dict[str, EvidenceFile]  # By extension. Empty if they had not been made yet.


def issued_reports(record: Record, files: Mapping[str, EvidenceFile]) -> list[IssuedReport]:
    if len({(entry.kind, entry.version) for entry in record.reports}) < len(record.reports):
        raise InputError(f"{RECORD} lists one version of a report twice. {START_AGAIN}")
    return [_report(entry, files) for entry in record.reports]


def _report(entry: ReportEntry, files: Mapping[str, EvidenceFile]) -> IssuedReport:
    if set(entry.files) not in ({"json"}, {"json", "pdf", "html", "md"}):
        raise InputError(f"{RECORD} lists only some of the files of {entry.path('*')}. {START_AGAIN}")
    found = dict[str, EvidenceFile]()
    for extension, checksum in entry.files.items():
        if (path := entry.path(extension)) not in files:
            raise InputError(f"{path} is missing. {START_AGAIN}")
        if files[path].sha256 != checksum:
            raise InputError(f"{path} has changed since it was issued. {START_AGAIN}")
        found[extension] = files[path]
    return IssuedReport(entry, _frozen_result(found.pop("json")), found)


def _frozen_result(file: EvidenceFile) -> dict[str, Any]:
    with file.open() as stream:
        stored = read_json(file.name, stream.read())
    if isinstance(schema := stored.get("schema"), int) and schema > SCHEMA:
        raise InputError(
            f"{file.name} has schema {schema}, but this site reads schema {SCHEMA}. "
            "Ask an administrator to upgrade Perfclinic."
        )
    try:
        _show(from_stored(stored))
    except Exception as error:
        raise InputError(f"{file.name} is not a result that Perfclinic can show. {START_AGAIN}") from error
    return stored


def _show(result: Result) -> None:
    """As pages will. The right types are not enough for them: its parts must fit together."""
    render_html(result, Edition())
    render_body(side_by_side(result, result), Heading("", ""))
