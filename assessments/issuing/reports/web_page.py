"""A report as a page of the site, written from its frozen result, so that its flame graph can zoom."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from assessments.common import access
from assessments.models import Report
from assessments.results.page import zoomable_flame
from perfclinic.files.stored_result import from_stored
from perfclinic.model.result import Result
from reports.blocks import Flames
from reports.html import ReportWriter


class WebWriter(ReportWriter):
    """Its numbers lead to the report's own table of sources, since an owner may not open the evidence."""

    serves_phones = True

    def __init__(self, request: HttpRequest, result: Result) -> None:
        super().__init__(result)
        self._request = request

    def flames(self, flames: Flames, level: int) -> str:
        return f"<h{level}>Flame graph</h{level}>{zoomable_flame(self._request, self.result)}"


@require_safe
def web_page(request: HttpRequest, assessment_id: UUID, report_id: UUID) -> HttpResponse:
    assessment = access.visible(request, assessment_id)
    report = get_object_or_404(assessment.reports.visible_to(access.signed_in(request)), pk=report_id)
    result = from_stored(report.result)
    # Without a frozen summary, the page would say what the assessor never issued.
    if report.kind != Report.Kind.FINAL or not result.summary.replies:
        return redirect("reporting:download", assessment.pk, report.pk, "html")
    later = assessment.reports.released().filter(kind=report.kind, version__gt=report.version or 0)
    context = {
        "assessment": assessment,
        "report": report,
        "result": result,
        "sections": list(WebWriter(request, result).report(summary_level=3)),
        "successor": report.version and later.defer("result").order_by("version").last(),
    }
    return render(request, "reporting/web_page.html", context)
