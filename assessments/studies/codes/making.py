"""The job that makes the PDF of two assessments side by side."""

from uuid import UUID

from django.core.files.base import ContentFile
from django.db import transaction

from assessments.common.jobs import Advance
from assessments.common.storage import discard, storing
from assessments.models import SideBySideReport
from perfclinic.files.stored_result import from_stored
from perfclinic.studies.reassessment import side_by_side
from reports.side_by_side import Heading, render_pdf


def make_side_by_side(report_id: UUID, advance: Advance) -> None:
    unmade = SideBySideReport.objects.filter(pk=report_id, file={})
    if (report := unmade.first()) is None:
        return
    advance(10, "Comparing the assessments")
    content = report.content
    before, after = from_stored(content["before"]), from_stored(content["after"])
    pair = side_by_side(before, after, changed=content.get("changed", ()), results=content.get("results", ()))
    advance(35, "Laying out the pages")
    old, new = content["labels"]
    pdf = render_pdf(pair, Heading(old, new, content["is_draft"], report.created_at))
    with storing(report.after_id) as store:
        stored = store(ContentFile(pdf))
        with transaction.atomic():
            if unmade.update(file=stored._asdict()):
                advance(99, "Storing the file")  # Undoes that if this worker has lost the job.
                return
        discard([stored])  # Another worker was first, or it has been replaced.
