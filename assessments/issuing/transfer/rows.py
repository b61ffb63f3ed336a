"""The rows of an imported assessment. People are names here: none is matched to an account."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import msgspec
from django.utils import timezone

from assessments.common.jobs.queue import enqueue
from assessments.common.storage import Stored
from assessments.evidence.services import FIGURE_SECTIONS
from assessments.issuing.reports.services import JOB_KIND
from assessments.issuing.transfer.opening import Folder
from assessments.issuing.transfer.record import YEARS, Record
from assessments.issuing.transfer.reports import IssuedReport
from assessments.models import Assessment, Code, Comment, Decision, Event, Evidence, Stage, User
from assessments.scoring.readings.keeping import as_row, keep
from perfclinic.model import decisions
from perfclinic.readers.reading import Reading


def new_assessment(folder: Folder, name: str) -> Assessment:
    """Not yet saved, nor is its code. The name stands in where the folder gives none."""
    sections = {section: dict(values) for section, values in folder.inputs.description.items()}
    request, record = sections.get("code", {}), folder.record
    request["name"] = request.get("name") or (record and record.code) or name
    return Assessment(
        code=Code(name=(record and record.code) or str(request["name"])[: Code.LONGEST_NAME]),
        stage=record.stage if record else Stage.ACCEPTED,
        is_example=bool(record and record.is_example),
        import_checksum=folder.checksum,
        created_at=record.created_at if record else timezone.now(),
        submitted_at=record.submitted_at if record else timezone.now(),
        request=request,
        machine=sections.get("machine", {}),
        checklist=sections.get("pre_assessment", {}),
        figures={name: sections[name] for name in FIGURE_SECTIONS if name in sections},
    )


def add_decisions(assessment: Assessment, every: Iterable[decisions.Decision]) -> None:
    Decision.objects.bulk_create(
        Decision(
            assessment=assessment,
            kind=made.kind,
            subject=made.subject,
            value=made.value,
            reason=made.reason,
            seen=made.seen[:64],
            author_name=made.author[:200],
            made_at=_moment(made.time),
        )
        for made in every
    )


def _moment(written: str) -> datetime:
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        return timezone.now()
    return moment.replace(tzinfo=moment.tzinfo or UTC) if moment.year in YEARS else timezone.now()


def add_evidence(
    assessment: Assessment, files: Mapping[str, Stored], record: Record | None, by: User
) -> None:
    # Without an account behind it, an archive's own assessment.toml is passed over, as in a folder.
    rows = {
        checksum: Evidence(
            assessment=assessment,
            name=name,
            sha256=checksum,
            size=size,
            storage_key=key,
            added_by_name=by.name,
        )
        for name, (key, checksum, size) in files.items()
    }
    unpacked = {}
    for entry in record.evidence if record else ():
        if row := rows.get(entry.sha256):
            row.added_by_name, row.added_at = entry.added_by, entry.added_at
            row.archive = rows.get(entry.archive or "") if entry.archive != entry.sha256 else None
            if entry.unpacking_warnings is not None:  # Its files are here already.
                unpacked[row] = Reading("archive", warnings=tuple(entry.unpacking_warnings))
    Evidence.objects.bulk_create(rows.values())
    keep([as_row(row, None, reading) for row, reading in unpacked.items()])


def add_report(assessment: Assessment, report: IssuedReport, files: Mapping[str, Stored]) -> None:
    row = assessment.reports.create(
        kind=report.entry.kind,
        version=report.entry.version,
        result=report.result,
        files={extension: stored._asdict() for extension, stored in files.items()},
        author_name=report.entry.author,
        created_at=report.entry.time,
        is_imported=True,
    )
    if not files:
        enqueue(assessment, JOB_KIND, row.pk)


def add_past(assessment: Assessment, record: Record) -> None:
    Comment.objects.bulk_create(
        Comment(
            assessment=assessment,
            author_name=each.author,
            text=each.text,
            written_at=each.time,
            edited_at=each.edited,
        )
        for each in record.comments
    )
    Event.objects.bulk_create(
        Event(
            assessment=assessment,
            actor_name=each.actor,
            summary=each.summary,
            changes=msgspec.to_builtins(each.changes),
            owner_sees=each.owner_sees,
            happened_at=each.time,
        )
        for each in record.history
    )
