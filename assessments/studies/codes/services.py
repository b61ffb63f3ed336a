"""Asking for the PDF of two assessments. Their results are frozen here; a job makes the file."""

from functools import partial
from hashlib import sha256

from django.db import transaction

from assessments.common.jobs import queue
from assessments.common.storage import Stored, discard
from assessments.issuing.reports.services import fingerprint
from assessments.models import Job, SideBySideReport
from assessments.studies.codes.marks import Marks
from assessments.studies.codes.sides import Side
from perfclinic.files.stored_result import to_stored

JOB_KIND = "side_by_side"


def current_pdf(before: Side, after: Side, marks: Marks) -> SideBySideReport | None:
    """The one that shows the two as they are now, made or not."""
    report = SideBySideReport.objects.defer("content").filter(pair=_pair(before, after)).first()
    return report if report and report.fingerprint == _fingerprint(before, after, marks) else None


def job_of(report: SideBySideReport) -> Job | None:
    return Job.objects.filter(kind=JOB_KIND, target=report.pk).first()


def request_pdf(before: Side, after: Side, marks: Marks) -> SideBySideReport:
    """A pair has one PDF at most. Asking again changes nothing, unless its job has failed."""
    content = {
        "before": to_stored(before.result),
        "after": to_stored(after.result),
        "labels": [before.label, after.label],
        **marks,
        "is_draft": not (before.report and after.report),
    }
    with transaction.atomic():
        after.assessment.lock()
        if (report := current_pdf(before, after, marks)) is None:
            for outdated in SideBySideReport.objects.filter(pair=_pair(before, after)).select_for_update():
                remove_pdf(outdated)
            report = SideBySideReport.objects.create(
                before=before.assessment,
                after=after.assessment,
                pair=_pair(before, after),
                fingerprint=_fingerprint(before, after, marks),
                content=content,
            )
        queue.retry(queue.enqueue(after.assessment, JOB_KIND, report.pk))
    return report


@transaction.atomic
def remove_pdf(report: SideBySideReport) -> None:
    Job.objects.filter(kind=JOB_KIND, target=report.pk).delete()
    report.delete()
    if report.file:
        transaction.on_commit(partial(discard, [Stored(**report.file)]), robust=True)


def _pair(before: Side, after: Side) -> str:
    return f"{before.id} {after.id}"


def _fingerprint(before: Side, after: Side, marks: Marks) -> str:
    # An issued report never changes, so its id stands for its result.
    parts = (str(side.id) if side.report else fingerprint(side.result) for side in (before, after))
    return sha256(
        " ".join([*parts, *marks["changed"], *(f"={key}" for key in marks["results"])]).encode()
    ).hexdigest()
