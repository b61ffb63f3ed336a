"""The job that turns a report's frozen result into its files."""

from typing import Literal, cast
from uuid import UUID

from django.core.files.base import ContentFile
from django.db import transaction

from assessments.common.jobs import Advance
from assessments.common.notices import occasions
from assessments.common.storage import discard, storing
from assessments.models import Assessment, Report
from perfclinic.files.stored_result import from_stored
from reports.document import Edition
from reports.html import render_html
from reports.markdown import render_markdown_report
from reports.pdf import render_pdf


def make_files(report_id: UUID, advance: Advance) -> None:
    report = Report.objects.filter(pk=report_id).first()
    if report is None or report.files:
        return
    result, edition = from_stored(report.result), _edition(report)
    advance(10, "Drawing the charts")
    contents = {
        "html": render_html(result, edition).encode(),
        "md": render_markdown_report(result, edition).encode(),
    }
    advance(35, "Laying out the pages")
    contents["pdf"] = render_pdf(result, edition)
    advance(90, "Storing the files")
    _keep(report, contents, advance)


def _edition(report: Report) -> Edition:
    kind = cast(Literal["final", "pre_assessment"], report.kind)
    return Edition(kind=kind, version=report.version, author=report.author_name, date=report.created_at)


def _keep(report: Report, contents: dict[str, bytes], advance: Advance) -> None:
    """All the files and the notice of them, or nothing."""
    with storing(report.assessment_id) as store:
        files = {extension: store(ContentFile(content)) for extension, content in contents.items()}
        with transaction.atomic():
            # Assessment, report, job: deleting locks them in this order too.
            Assessment.objects.select_for_update(no_key=True).filter(pk=report.assessment_id).exists()
            if report.attach({extension: stored._asdict() for extension, stored in files.items()}):
                occasions.report_made(report)
                advance(99, "Storing the files")  # Undoes it all if this worker has lost the job.
                return
        discard(files.values())
