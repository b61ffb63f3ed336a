"""An assessment as a zip: the folder that `perfclinic assess` takes, with its reports and its record."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, cast

import msgspec
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from assessments.common.refusal import RefusedError
from assessments.issuing.transfer import record
from assessments.issuing.transfer.zipping import zipped
from assessments.models import Assessment, Evidence, Report
from assessments.scoring.case import Case, as_decision
from assessments.scoring.readings.keeping import as_file
from decision_trees.loading import installed_texts
from perfclinic.files.decisions_file import write_decisions
from perfclinic.files.folder import DECISIONS, DESCRIPTION, RECORD
from perfclinic.files.toml import write_toml
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.inputs import EvidenceFile
from perfclinic.version import VERSION


def export_response(assessment: Assessment) -> StreamingHttpResponse:
    name = slugify(str(assessment), allow_unicode=True)[:60] or "assessment"
    headers = {
        "Content-Disposition": content_disposition_header(True, f"{name}.zip"),
        "Cache-Control": "private, no-cache",
    }
    return StreamingHttpResponse(export_zip(assessment), content_type="application/zip", headers=headers)


def export_zip(assessment: Assessment) -> Iterator[bytes]:
    """The same bytes until the assessment changes. Refuses at once if a stored file is missing."""
    Case(assessment)  # Files are read here, so that other writers do not wait for them.
    with transaction.atomic():
        assessment.lock()  # So that decisions, history and reports are of one moment.
        files = _files(Case(assessment))
    for file in files:
        _check_presence(file)
    return zipped(files, assessment.updated_at)


def _files(case: Case) -> list[EvidenceFile]:
    assessment = case.assessment
    own = [
        EvidenceFile.in_memory(DESCRIPTION, write_toml(dict(case.inputs.description))),
        EvidenceFile.in_memory(DECISIONS, write_decisions(_decisions(case))),
    ]
    rows = sorted(assessment.evidence.select_related("added_by", "archive"), key=lambda row: row.name)
    evidence = [_evidence_entry(case, row) for row in rows]
    # An unpacked archive gives its name to the folder of its files, and so has to lie elsewhere.
    unpacked = {entry.archive for entry in evidence}
    unpacked |= {entry.sha256 for entry in evidence if entry.unpacking_warnings is not None}
    files = [
        replace(file, name=f"{record.ARCHIVES}/{file.name}") if file.sha256 in unpacked else file
        for file in map(_read_once, rows)
    ]
    reports = [_report(row) for row in assessment.reports.released().order_by("kind", "version")]
    described = _record(case, own, evidence, [entry for entry, _ in reports])
    issued = [file for _, made in reports for file in made]
    return [*own, *files, *issued, EvidenceFile.in_memory(RECORD, record.as_json(described))]


def _read_once(row: Evidence) -> EvidenceFile:
    """Straight from the storage, or local copies of all the files would pile up until the zip ends."""
    return replace(as_file(row), open=partial(default_storage.open, row.storage_key, "rb"))


def _decisions(case: Case) -> list[Decision]:
    """All that were ever made, and then the graphs and machines that the site lends."""
    made = [as_decision(row) for row in case.assessment.decisions.all()]
    lent = (each for each in case.inputs.decisions if each.kind in ("graph", "machine") and each not in made)
    # PostgreSQL keeps keys in an order of its own, which would show as a difference between exports.
    return [replace(each, value=msgspec.to_builtins(each.value, order="sorted")) for each in (*made, *lent)]


def _evidence_entry(case: Case, row: Evidence) -> record.EvidenceEntry:
    reading = case.readings.read(as_file(row))
    is_unpacked = reading.format == "archive" and not reading.error
    return record.EvidenceEntry(
        name=row.name,
        sha256=row.sha256,
        added_by=row.added_by.name if row.added_by else row.added_by_name,
        added_at=row.added_at,
        archive=row.archive.sha256 if row.archive else None,
        unpacking_warnings=list(reading.warnings) if is_unpacked else None,
    )


def _report(row: Report) -> tuple[record.ReportEntry, list[EvidenceFile]]:
    entry = record.ReportEntry(cast(Any, row.kind), row.version or 0, row.author_name, row.created_at, {})
    files: dict[Any, EvidenceFile] = {
        "json": EvidenceFile.in_memory(entry.path("json"), msgspec.json.encode(row.result))
    }
    for extension, stored in sorted(row.files.items()):
        opener = partial(default_storage.open, stored["key"], "rb")
        files[extension] = EvidenceFile(entry.path(extension), stored["sha256"], stored["size"], opener)
    entry.files = {extension: file.sha256 for extension, file in files.items()}
    return entry, list(files.values())


def _record(
    case: Case,
    own: list[EvidenceFile],
    evidence: list[record.EvidenceEntry],
    reports: list[record.ReportEntry],
) -> record.Record:
    assessment, kept = case.assessment, standing(case.inputs.decisions, "graph")
    return record.Record(
        format=record.FORMAT,
        perfclinic=VERSION,
        code=assessment.name or assessment.code.name,
        stage=cast(Any, assessment.stage),
        is_example=assessment.is_example,
        owners=sorted(owner.name for owner in assessment.owners),
        assessor=assessor.name if (assessor := assessment.assessor) else "",
        created_at=assessment.created_at,
        submitted_at=assessment.submitted_at,
        checksums={file.name: file.sha256 for file in own},
        evidence=evidence,
        reports=reports,
        comments=[
            record.CommentEntry(c.author_name, c.written_at, c.text, c.edited_at)
            for c in assessment.comments.all()
        ],
        history=[
            record.EventEntry(
                event.actor_name,
                event.happened_at,
                event.summary,
                msgspec.convert(event.changes, list[record.Change]),
                event.owner_sees,
            )
            for event in assessment.events.order_by("id")
        ],
        shipped_graphs={name: text for name, text in installed_texts().items() if name not in kept},
    )


def _check_presence(file: EvidenceFile) -> None:
    try:
        file.open().close()
    except FileNotFoundError as error:
        raise RefusedError(
            f"The stored copy of {file.name} is missing. Ask an administrator to restore it from a backup."
        ) from error
