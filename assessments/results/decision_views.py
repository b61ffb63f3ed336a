"""The results page's forms are sent here. One with an error comes back on a page of its own."""

from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from assessments.common import access
from assessments.common.editing import authors
from assessments.common.editing.basis import has_changed
from assessments.common.editing.turns import in_turn
from assessments.models import Assessment
from assessments.results import services
from assessments.results.forms import ChoiceForm, DismissalForm, MethodForm, NoteForm, OverrideForm
from assessments.scoring.case import result_of
from perfclinic.model.decisions import Kind
from perfclinic.model.result import Check, Choice, Result, Rubric
from perfclinic.model.verdicts import RUBRICS

GONE = "The evidence changed after you opened the page, and that no longer applies. Nothing was recorded."


@require_POST
@in_turn(Assessment)
def method(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    form = MethodForm(result_of(assessment).method, request.POST, author_of=_author(assessment, "method", ""))
    if not form.is_valid():
        return _again(request, assessment, form, "Switch the method")
    services.use_method(assessment, access.signed_in(request), form.cleaned_data["method"])
    messages.success(request, f"Scored again: {form.cleaned_data['method'].title}.")
    return _back(assessment)


@require_POST
@in_turn(Assessment)
def choice(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    offered, anchor = _offered(result_of(assessment), request.POST.get("subject", ""))
    if not offered:
        return _gone(request, assessment)
    form = ChoiceForm(offered, request.POST, author_of=_author(assessment, "choice", offered.key))
    if not form.is_valid():
        return _again(request, assessment, form, "Change the choice")
    services.choose(assessment, access.signed_in(request), offered, form.cleaned_data["option"])
    if request.POST.get("from") == "evidence":
        return redirect(reverse("evidence:list", args=[assessment.pk]) + "#evidence")
    return _back(assessment, anchor)


def _offered(result: Result, key: str) -> tuple[Choice | None, str]:
    """With the rubric that shows it, one that asks before any other."""
    for rubric in sorted(result.ordered_rubrics, key=lambda rubric: not rubric.question):
        asked = [rubric.question.as_choice] if rubric.question else []
        if offered := next((each for each in (*rubric.choices, *asked) if each.key == key), None):
            return offered, rubric.name
    benchmark = result.selected.choice
    return benchmark if benchmark and benchmark.key == key else None, ""


@require_POST
@in_turn(Assessment)
def note(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    subject = _subject(request, [*RUBRICS, "summary"])
    result = result_of(assessment)
    saved = result.summary_note if subject == "summary" else result.rubrics[subject].note
    form = NoteForm(subject, saved, request.POST, author_of=_author(assessment, "note", subject))
    if not form.is_valid():
        return _again(request, assessment, form, "Save the note")
    if form.cleaned_data["text"] != saved:
        services.write_note(assessment, access.signed_in(request), subject, form.cleaned_data["text"])
    return _back(assessment, subject)


@require_POST
@in_turn(Assessment)
def override(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    rubric = _rubric(request, assessment)
    form = OverrideForm(rubric, request.POST, author_of=_author(assessment, "override", rubric.name))
    if not form.is_valid():
        return _again(request, assessment, form, "Override the verdict", rubric=rubric)
    verdict, reason = form.cleaned_data["verdict"], form.cleaned_data["reason"]
    services.override_verdict(assessment, access.signed_in(request), rubric, verdict, reason)
    return _back(assessment, rubric.name)


@require_POST
@in_turn(Assessment)
def withdraw_override(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    rubric = _rubric(request, assessment)
    if rubric.override and has_changed(request, rubric.override):
        return _overtaken(
            request, assessment, "override", rubric.name, f"overrode the {rubric.title} verdict"
        )
    if rubric.override:
        services.withdraw_override(assessment, access.signed_in(request), rubric)
    return _back(assessment, rubric.name)


@require_POST
@in_turn(Assessment)
def dismiss(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    if (check := _check(request, assessment)) is None:
        return _gone(request, assessment)
    form = DismissalForm(check, request.POST, author_of=_author(assessment, "dismissal", check.key))
    if not form.is_valid():
        return _again(request, assessment, form, "Dismiss the check", check=check)
    services.dismiss_check(assessment, access.signed_in(request), check, form.cleaned_data["reason"])
    return _back(assessment, "checks")


@require_POST
@in_turn(Assessment)
def restore_check(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    if (check := _check(request, assessment)) is None:
        return _gone(request, assessment)
    if check.dismissal and has_changed(request, check.dismissal):
        return _overtaken(request, assessment, "dismissal", check.key, f"dismissed “{check.title}”")
    if check.dismissal:
        services.restore_check(assessment, access.signed_in(request), check)
    return _back(assessment, "checks")


def _subject(request: HttpRequest, known: Iterable[str]) -> str:
    if (subject := request.POST.get("subject", "")) not in known:
        raise Http404
    return subject


def _rubric(request: HttpRequest, assessment: Assessment) -> Rubric:
    return result_of(assessment).rubrics[_subject(request, RUBRICS)]


def _check(request: HttpRequest, assessment: Assessment) -> Check | None:
    return next((c for c in result_of(assessment).checks if c.key == request.POST.get("subject")), None)


def _author(assessment: Assessment, kind: Kind, subject: str) -> Callable[[str], authors.Author]:
    return lambda field: authors.of_decision(assessment, kind, subject)


def _overtaken(
    request: HttpRequest, assessment: Assessment, kind: Kind, subject: str, did: str
) -> HttpResponse:
    told = authors.of_decision(assessment, kind, subject).did(f"{did} anew")
    messages.error(request, f"{told} That stands. Read why before you undo it.")
    return _back(assessment)


def _again(
    request: HttpRequest, assessment: Assessment, form: Form, action: str, **about: Any
) -> HttpResponse:
    context = {"assessment": assessment, "form": form, "action": action, **about}
    return render(request, "results/decision.html", context)


def _gone(request: HttpRequest, assessment: Assessment) -> HttpResponse:
    messages.warning(request, GONE)
    return _back(assessment)


def _back(assessment: Assessment, anchor: str = "") -> HttpResponse:
    return redirect(reverse("results:page", args=[assessment.pk]) + (f"#{anchor}" if anchor else ""))
