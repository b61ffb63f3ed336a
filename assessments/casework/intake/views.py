from secrets import token_hex
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from assessments.casework.answers import answers
from assessments.casework.early_checks import OF_REQUEST, raised
from assessments.casework.intake import services
from assessments.casework.intake.forms import StepForm, suggestion
from assessments.casework.intake.prefilling import prefilled
from assessments.casework.intake.steps import NEEDED, STEPS, Step, missing, step_after
from assessments.common import access
from assessments.common.editing import authors
from assessments.common.editing.onward import onward
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Stage
from assessments.scoring.case import result_of
from perfclinic.model.description import as_text
from perfclinic.model.fields import FIELDS
from perfclinic.model.setup import Stated

STARTED, MOST_STARTED = "started_requests", 20  # In the session: the draft that each address made.


def start(request: HttpRequest) -> HttpResponse:
    """The first step, which makes the draft when it is saved.

    Each visit gets an address of its own, so that Back leads to the draft that was made there.
    """
    user, first = access.signed_in(request), STEPS["code"]
    visit, started = request.GET.get("visit", "")[:16], request.session.get(STARTED, [])
    made = dict(started).get(visit)
    draft = Assessment.objects.owned_by(user).filter(pk=made).first() if made else None
    if draft:
        return step(request, assessment_id=draft.pk, slug=first.slug)
    if not visit and request.method != "POST":
        return redirect(reverse("intake:start", query={"visit": token_hex(4)}))
    form = StepForm(first, {"contact": f"{user.name}, {user.email}"}, posted(request))
    if form.is_valid():
        draft = services.start_request(user, form.cleaned_data)
        if visit:
            request.session[STARTED] = [*started, [visit, str(draft.pk)]][-MOST_STARTED:]
        return _onward(request, draft, first, form.action)
    return render(request, "intake/start.html", {"form": form, "step": first, "steps": STEPS.values()})


@require_POST
def reassess(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    earlier, user = access.visible(request, assessment_id), access.signed_in(request)
    try:
        assessment = services.reassess(earlier, user)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(earlier)
    if assessment.is_accepted and assessment.assessor == user and not assessment.evidence.exists():
        messages.success(request, "Add the new revision's runs, to compare them with the earlier ones.")
        return redirect("evidence:list", assessment.pk)
    if assessment.stage != Stage.DRAFT:
        messages.info(request, "This reassessment is already under way.")
        return redirect(assessment)
    if user not in assessment.owners:
        messages.success(
            request, "The owner has a draft of the new request, which asks for the new revision."
        )
        return redirect(earlier)
    return redirect(reverse("intake:step", args=[assessment.pk, "code"], query={"from": "check"}))


@in_turn(Assessment)
def step(request: HttpRequest, assessment_id: UUID, slug: str) -> HttpResponse:
    assessment = access.owned(request, assessment_id)
    if slug not in STEPS:
        raise Http404
    may_change = assessment.request_may_change_by(access.signed_in(request))
    form = StepForm(
        STEPS[slug],
        assessment.request,
        posted(request),
        _prefilled(request, assessment),
        author_of=lambda key: authors.of_field(assessment, f"code.{key}"),
    )
    context: dict[str, Any] = {"assessment": assessment, "form": form, "step": STEPS[slug]}
    if form.is_bound:
        form.full_clean()
        try:  # One unreadable answer does not hold back the others.
            services.save_answers(assessment, access.signed_in(request), form.cleaned_data)
            form.saved |= form.cleaned_data
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        if not form.errors:
            return _onward(request, assessment, STEPS[slug], form.action)
    elif not may_change:
        return redirect("intake:request", assessment.pk)
    context |= {"steps": STEPS.values(), "suggested": _suggested(assessment)}
    if may_change:
        context["saved_on_leaving"] = "step"
    return render(request, "intake/step.html", context)


def _prefilled(request: HttpRequest, assessment: Assessment) -> dict[str, Stated] | None:
    """None where there can be no evidence yet, or it is not for this person to see."""
    if assessment.is_accepted and assessment.is_open_to(access.signed_in(request)):
        return prefilled(assessment, result_of(assessment))
    return None


def _onward(request: HttpRequest, assessment: Assessment, saved: Step, action: str) -> HttpResponse:
    """`action` is the button pressed: continue, later, leave, add_run, check or the slug of a step."""
    if address := onward(request):
        return redirect(address)
    if action == "later":
        messages.success(request, "Your answers are saved. Come back whenever you like.")
        return redirect(assessment)
    if action == "add_run":
        here = reverse("intake:step", args=[assessment.pk, saved.slug], query=request.GET)
        return redirect(f"{here}#id_example_runs_0")
    if action == "continue" and request.GET.get("from") == "issue" and assessment.is_accepted:
        return redirect("reporting:issue", assessment.pk)
    following = STEPS.get(action)
    if action == "continue" and request.GET.get("from") != "check":
        following = step_after(saved)
    if following:
        return redirect("intake:step", assessment.pk, following.slug)
    return redirect("intake:request", assessment.pk)


def _suggested(assessment: Assessment) -> str:
    return as_text(FIELDS["code.rubrics"], suggestion(assessment.request))


def _answers_page(request: HttpRequest, assessment: Assessment, **more: Any) -> HttpResponse:
    chosen = as_text(FIELDS["code.rubrics"], assessment.request.get("rubrics"))
    may_change = assessment.request_may_change_by(access.signed_in(request))
    may_submit, stated = may_change and assessment.is_with_owner, _prefilled(request, assessment)
    context = {
        "assessment": assessment,
        "groups": [(step, answers(step.fields, assessment.request, stated)) for step in STEPS.values()],
        "may_change": may_change,
        "may_submit": may_submit,
        "checks": raised(assessment, OF_REQUEST) if may_submit else [],
        "needed": NEEDED,
        "suggested": "" if chosen == _suggested(assessment) else _suggested(assessment),
    }
    return render(request, "intake/request.html", context | more)


@require_safe
def check(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    """Check-your-answers while the owner has the request; afterwards the request as submitted."""
    return _answers_page(request, access.visible(request, assessment_id))


@require_POST
@in_turn(Assessment)
def submit(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.owned(request, assessment_id)
    if assessment.is_with_owner and (gaps := missing(assessment.request)):
        return _answers_page(request, assessment, problems=[(s, f, NEEDED[f.key]) for s, f in gaps])
    try:
        services.submit(assessment, access.signed_in(request))
        messages.success(request, "Your request is submitted. The outcome will appear on this page.")
    except RefusedError as refusal:
        messages.warning(request, str(refusal))
    return redirect(assessment)


def delete(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.owned(request, assessment_id)
    if request.method != "POST" and assessment.stage == Stage.DRAFT:
        return render(request, "intake/delete.html", {"assessment": assessment})
    if request.method != "POST":
        return redirect(assessment)
    try:
        services.delete_draft(assessment, access.signed_in(request))
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(assessment)
    messages.success(request, "The draft is deleted.")
    return redirect("home")
