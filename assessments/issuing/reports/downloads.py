"""Reports as files: the stored ones, and previews of the assessment as it stands."""

import logging
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from assessments.common import access
from assessments.common.storage import Stored, read_intact
from assessments.models import Report
from assessments.scoring.case import result_of
from perfclinic.files.stored_result import from_stored
from reports.document import Edition
from reports.html import render_html
from reports.markdown import render_markdown_report
from reports.sources import figures_csv

CONTENT_TYPES = {
    "pdf": "application/pdf",
    "html": "text/html; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
}
# A report holds users' text and is kept for good. Should a flaw in the sanitiser ever let something
# through, it has no scripts, no network and none of this site's cookies.
SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"

logger = logging.getLogger(__name__)


@require_safe
def preview(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.readable(request, assessment_id)
    html = render_html(result_of(assessment), Edition(author=str(request.user)))
    return _file(html.encode(), _name(str(assessment)), "html")


@require_safe
def markdown(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.readable(request, assessment_id)
    text = render_markdown_report(result_of(assessment), Edition(author=str(request.user)))
    return _file(text.encode(), _name(str(assessment)), "md")


@require_safe
def stored_file(request: HttpRequest, assessment_id: UUID, report_id: UUID, extension: str) -> HttpResponse:
    assessment = access.visible(request, assessment_id)
    reports = assessment.reports.visible_to(access.signed_in(request))
    report = get_object_or_404(reports.defer("result"), pk=report_id)
    if response := stored_response(report, extension, str(assessment)):
        return response
    messages.error(request, "That file is missing or damaged. Ask an administrator to restore it.")
    return redirect("reporting:list", assessment.pk)


@require_safe
def sources(request: HttpRequest, assessment_id: UUID, report_id: UUID) -> HttpResponse:
    """The table that the PDF has attached, for readers whose viewer hides attachments."""
    assessment = access.visible(request, assessment_id)
    # A pre-assessment's result has scores that its report withholds.
    reports = assessment.reports.visible_to(access.signed_in(request)).filter(kind=Report.Kind.FINAL)
    report = get_object_or_404(reports, pk=report_id)
    name = _name(str(assessment), report.kind, report.version)
    return _file(figures_csv(from_stored(report.result)), f"{name}-sources", "csv")


def stored_response(report: Report, extension: str, code_name: str) -> HttpResponse | None:
    """None if the file is missing or damaged."""
    if extension not in report.files:
        raise Http404
    stored = Stored(**report.files[extension])
    if (content := read_intact(stored)) is None:
        logger.error("The stored file %s of report %s is missing or damaged", stored.key, report.pk)
        return None
    return _file(content, _name(code_name, report.kind, report.version), extension)


def _name(code_name: str, kind: str = Report.Kind.FINAL, version: int | None = None) -> str:
    code = slugify(code_name, allow_unicode=True)[:50] or "code"
    subject = "assessment" if kind == Report.Kind.FINAL else "pre-assessment"
    return f"{code}-{subject}-" + (f"v{version}" if version else "draft")


def _file(content: bytes, name: str, extension: str) -> HttpResponse:
    headers = {
        "Content-Type": CONTENT_TYPES[extension],
        "Content-Disposition": content_disposition_header(extension != "html", f"{name}.{extension}"),
        "Cache-Control": "private, no-cache",
    }
    if extension == "html":
        headers["Content-Security-Policy"] = SANDBOX
    return HttpResponse(content, headers=headers)
