from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from assessments.common import access, limits
from assessments.common.jobs import queue
from assessments.common.refusal import RefusedError
from assessments.common.storage import database_lacks_room
from assessments.issuing.reports import services
from assessments.issuing.reports.forms import IssueForm
from assessments.models import Assessment, Membership
from assessments.scoring.case import Case
from assessments.walks.showing import doubts_context
from assessments.walks.topics import doubted, topics_of
from perfclinic.model.decisions import standing
from perfclinic.model.result import Rubric
from perfclinic.model.verdicts import Verdict


@require_safe
@never_cache
def report_list(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment, user = access.visible(request, assessment_id), access.signed_in(request)
    reports = services.reports_with_jobs(assessment, user)
    context = {
        "assessment": assessment,
        "reports": reports,
        "pending": any(not report.files and (job is None or job.is_pending) for report, job in reports),
        "no_room": database_lacks_room(),
        "may_retry": assessment.memberships.filter(user=user, role=Membership.Role.ASSESSOR).exists(),
    }
    if request.headers.get("HX-Target") == "reports":
        return render(request, "reporting/progress.html", context)
    if assessment.is_accepted and assessment.is_open_to(user):
        context |= _next_version(assessment) | {"may_edit": access.may_edit(request, assessment)}
    return render(request, "reporting/list.html", context)


def _next_version(assessment: Assessment) -> dict[str, object]:
    last, drafted = services.last_released(assessment), assessment.reports.drafts().first()
    context: dict[str, object] = {"last": last, "version": services.version_after(last)}
    if not (last or drafted):
        return context
    case = Case(assessment)
    if unread := case.readings.awaited:  # As after an upgrade. What lacks files cannot be compared.
        return context | {"unread": unread}
    result = case.result
    if last and not services.holds(last, result):
        context["reworded" if services.is_only_reworded(last, result) else "changed"] = True
    context["additions"] = last and services.additions(last, result)
    context["draft_is_old"] = drafted and not services.holds(drafted, result)
    return context


@require_POST
def draft(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    if _is_within_limit(request):
        services.request_draft(assessment, by=access.signed_in(request))
    return redirect("reporting:list", assessment.pk)


def _is_within_limit(request: HttpRequest) -> bool:
    """Tells the person if not."""
    try:
        if not (user := access.signed_in(request)).is_assessor:
            limits.spend(limits.REPORTS, str(user.pk))
    except limits.LimitError as error:
        messages.error(request, str(error))
        return False
    return True


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def issue(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    form = IssueForm(request.POST)
    if request.method != "POST" or not form.is_valid():
        return _confirmation(request, assessment)
    if not _is_within_limit(request):
        return redirect("reporting:issue", assessment.pk)
    try:
        report = services.issue_report(assessment, by=access.signed_in(request), **form.cleaned_data)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect("reporting:issue", assessment.pk)
    except services.OutOfDateError:
        messages.error(request, "Nothing was issued: the assessment has changed meanwhile. Check it again.")
        return redirect("reporting:issue", assessment.pk)
    messages.success(request, f"Version {report.version} is issued.")
    return redirect("reporting:list", assessment.pk)


def _confirmation(request: HttpRequest, assessment: Assessment) -> HttpResponse:
    case = Case(assessment)
    result, last = case.result, services.last_released(assessment)
    version, topics = services.version_after(last), topics_of(case)
    context = {
        "assessment": assessment,
        "form": IssueForm(initial={"version": version, "confirmed": services.fingerprint(result)}),
        "version": version,
        "last": last,
        "unchanged": last is not None and services.holds(last, result),
        "additions": last and services.additions(last, result),
        "result": result,
        "may_edit": True,
        "unread": case.readings.awaited,
        "not_assessed": [r for r in result.ordered_rubrics if r.verdict == Verdict.NOT_ASSESSED],
        "open_checks": [check for check in result.checks if not check.dismissal],
        "unused_files": [file for file in result.files if file.error and not file.exclusion],
        "undecided": case.undecided_workloads,
        "lapsed": _lapsed_overrides(case),
        "doubted": doubted(topics),
        "unfinished": [topic for topic in topics if topic.is_unfinished],
        **doubts_context(case),
    }
    return render(request, "reporting/issue.html", context)


def _lapsed_overrides(case: Case) -> list[tuple[Rubric, Verdict]]:
    overrides = standing(case.inputs.decisions, "override")
    lapsed = (each for each in case.result.ordered_rubrics if each.name in overrides and not each.override)
    return [(rubric, Verdict(overrides[rubric.name].value)) for rubric in lapsed]


@require_POST
def retry(request: HttpRequest, assessment_id: UUID, report_id: UUID) -> HttpResponse:
    assessment = access.assessed(request, assessment_id)
    queue.retry(get_object_or_404(assessment.jobs, kind=services.JOB_KIND, target=report_id))
    return redirect("reporting:list", assessment.pk)
