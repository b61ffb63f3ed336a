"""Operations on reports: ask for one, poll it, download it."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from ninja import Router, Schema, Status
from pydantic import Field

from assessments import models
from assessments.api import access
from assessments.api.casework import ONE
from assessments.api.errors import ApiError
from assessments.api.evidence import being_read
from assessments.api.schemas import Edits, Input, answers, download
from assessments.issuing.reports import downloads, services
from assessments.models import Assessment, Job
from assessments.scoring.case import Case
from perfclinic.model.formatting import listed

REPORT = ONE + "/reports/{uuid:report_id}"
router = Router(tags=["reports"])


class Report(Schema):
    id: UUID
    kind: models.Report.Kind
    version: int | None = Field(description="Null for a draft.")
    state: Literal["making", "ready", "failed"]
    error: str | None = Field(description="Why it failed.")
    created_at: datetime
    files: dict[str, str] = Field(description="The addresses of pdf, html and md, once it is ready.")


class ReportList(Schema):
    items: list[Report]


class Issue(Input):
    edits: Edits
    version: int = Field(strict=True, description="The next one, counting from 1.")


@router.get(ONE + "/reports", response=answers(ReportList))
def list_reports(request: HttpRequest, assessment_id: UUID) -> dict[str, Any]:
    """The newest first. An owner gets those that were released."""
    return {"items": _reports(request, access.visible(request, assessment_id))}


@router.post(ONE + "/reports/draft", response=answers(Report, 202))
def start_draft(request: HttpRequest, assessment_id: UUID) -> Status[Report]:
    """Start a draft of the result as it stands. It replaces the last draft, unless that says the same."""
    assessment = access.editable(request, assessment_id)
    if names := being_read(Case(assessment)):
        raise ApiError(409, f"Still being read: {listed(names, 3)}. Ask again when the result answers 200.")
    report = services.request_draft(assessment, access.signed_in(request))
    return Status(202, _report(request, assessment, report.pk))


@router.post(ONE + "/reports/issue", response=answers(Report, 202))
def issue_report(request: HttpRequest, assessment_id: UUID, body: Issue) -> Status[Report]:
    """Release a version to the owner, for good. Repeating the call gives the same report."""
    assessment, by = access.editable(request, assessment_id), access.signed_in(request)
    with transaction.atomic():
        assessment.lock()
        result, report = Case(assessment).result, services.last_released(assessment)
        if not (report and report.version == body.version and services.holds(report, result)):
            access.lock_unchanged(assessment, body.edits)
            if body.version != (due := services.version_after(report)):
                raise ApiError(409, f"version: The next version is {due}. Send that to issue it.", "version")
            try:
                confirmed = services.fingerprint(result)
                report = services.issue_report(assessment, by, version=due, confirmed=confirmed)
            except services.OutOfDateError as error:  # A worker has just finished reading a file.
                raise ApiError(409, "The result has just changed. Check it, and ask again.") from error
    return Status(202, _report(request, assessment, report.pk))


@router.get(REPORT, response=answers(Report))
def read_report(request: HttpRequest, assessment_id: UUID, report_id: UUID) -> Report:
    """Poll this until `state` is no longer "making"."""
    return _report(request, access.visible(request, assessment_id), report_id)


@router.get(
    REPORT + "/{extension}",
    response=answers(None),
    openapi_extra=download("application/pdf", "text/html", "text/markdown"),
)
def download_report(
    request: HttpRequest, assessment_id: UUID, report_id: UUID, extension: Literal["pdf", "html", "md"]
) -> HttpResponse:
    """The report as a file."""
    assessment = access.visible(request, assessment_id)
    report = _report(request, assessment, report_id)
    if report.state == "making":
        raise ApiError(409, "The report is still being made. Ask again shortly.")
    if report.state == "failed":
        raise ApiError(409, f"The report could not be made: {report.error} Its assessor can retry it.")
    row = assessment.reports.defer("result").get(pk=report_id)
    if (response := downloads.stored_response(row, extension, str(assessment))) is None:
        raise ApiError(409, "That file is missing or damaged. Ask an administrator to restore it.")
    return response


def _report(request: HttpRequest, assessment: Assessment, report_id: UUID) -> Report:
    if found := [each for each in _reports(request, assessment) if each.id == report_id]:
        return found[0]
    raise Http404


def _reports(request: HttpRequest, assessment: Assessment) -> list[Report]:
    return [_shown(*each) for each in services.reports_with_jobs(assessment, access.signed_in(request))]


def _shown(report: models.Report, job: Job | None) -> Report:
    failure = job.error if job and job.state == Job.State.FAILED else None
    paths = {
        extension: reverse("api:download_report", args=[report.assessment_id, report.pk, extension])
        for extension in report.files
    }
    return Report(
        id=report.pk,
        kind=models.Report.Kind(report.kind),
        version=report.version,
        state="ready" if report.files else "making" if failure is None else "failed",
        error=failure,
        created_at=report.created_at,
        files={extension: settings.SITE_URL + path for extension, path in paths.items()},
    )
