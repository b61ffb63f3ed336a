"""The owner's consent to publication, and withdrawal."""

from collections.abc import Iterator
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.issuing.gallery import services
from assessments.models import Assessment, Publication
from perfclinic.files.stored_result import from_stored
from perfclinic.model.description import as_text
from perfclinic.model.fields import SECTIONS, Field
from perfclinic.model.result import Result
from perfclinic.model.time_spent import SourceLine
from reports.sections.findings import quoted_places

# The answers that most often name a person, a private address or a path on a cluster.
PERSONAL = ("contact", "repository", "benchmark_input")


class ConsentForm(forms.Form):
    consent = forms.BooleanField(
        label="I have read this version, may speak for the code, and agree that anyone can read it",
        error_messages={"required": "Tick this box to publish the report."},
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@in_turn(Assessment)
def publish(request: HttpRequest, assessment_id: UUID, report_id: UUID) -> HttpResponse:
    assessment = access.owned(request, assessment_id)
    report = get_object_or_404(services.issued_reports(assessment), pk=report_id)
    if publication := Publication.objects.filter(report=report).first():
        return redirect(publication)
    form = ConsentForm(posted(request))
    if not form.is_valid():
        result = from_stored(report.result)
        answers = list(_answers(result))
        context = {
            "assessment": assessment,
            "report": report,
            "result": result,
            "form": form,
            "obstacle": services.obstacle(report),
            "personal": [(field.label, text) for field, text in answers if field.key in PERSONAL],
            "others": [(field, text) for field, text in answers if field.key not in PERSONAL],
            "quoted": _quoted(result),
            "declined": result.description.get("code", {}).get("may_publish") is False,
        }
        return render(request, "gallery/publish.html", context)
    try:
        publication = services.publish(report, access.signed_in(request))
    except RefusedError as refusal:
        messages.error(request, f"Nothing was published. {refusal}")
        return redirect("reporting:list", assessment.pk)
    messages.success(request, "The report is public. You can withdraw it on the assessment's Reports tab.")
    return redirect(publication)


def _answers(result: Result) -> Iterator[tuple[Field, str]]:
    """The request as the report prints it."""
    typed = result.description.get("code", {})
    for field in SECTIONS["code"]:
        if text := as_text(field, typed.get(field.key)):
            yield field, text


def _quoted(result: Result) -> list[tuple[str, list[SourceLine]]]:
    """The source lines that the report prints, by file, each once."""
    files: dict[str, set[SourceLine]] = {}
    for place in quoted_places(result):
        files.setdefault(place.file, set()).update(place.spot.source)
    return [(file, sorted(lines, key=lambda line: line.number)) for file, lines in files.items()]


@require_POST
@in_turn(Assessment)
def withdraw(request: HttpRequest, assessment_id: UUID, report_id: UUID) -> HttpResponse:
    user = access.signed_in(request)
    assessment = get_object_or_404(services.withdrawable_by(user), pk=assessment_id)
    report = get_object_or_404(services.issued_reports(assessment).defer("result"), pk=report_id)
    earlier = services.public_reports(assessment).filter(version__lt=report.version)
    for each in [report, *earlier] if "earlier" in request.POST else [report]:
        services.withdraw(each, user)
        messages.success(request, f"Version {each.version} is no longer public.")
    if (listed := services.public_reports(assessment).first()) and listed in earlier:
        text = f"Version {listed.version} is still public, and the gallery now lists it, as superseded."
        messages.warning(request, text)
    return redirect("reporting:list", assessment.pk)
