"""An assessment's overview, assignment, comments and history."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from assessments.casework import following, services
from assessments.casework.forms import AssignForm
from assessments.casework.tasks import assessor_tasks, owner_tasks
from assessments.common import access
from assessments.common.administrators import hold_administrators
from assessments.common.editing import authors
from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Stage
from assessments.scoring.forerunner import namesake
from assessments.studies.codes.sides import link_to_previous


@require_safe
def tasks(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment, user = access.visible(request, assessment_id), access.signed_in(request)
    prefetch_related_objects([assessment], "memberships__user")
    as_assessor = assessment.is_open_to(user)
    is_mine = as_assessor and assessment.assessor == user
    # Someone who is both has the owner's list only while the request is with them.
    as_owner = user in assessment.owners and (assessment.is_with_owner or not as_assessor)
    listed = owner_tasks(assessment) if as_owner else assessor_tasks(assessment, is_mine=is_mine)
    may_assign = as_assessor and user.is_assessor
    context = {
        "assessment": assessment,
        "tasks": listed,
        "assign_form": AssignForm(initial={"assessor": assessment.assessor}) if may_assign else None,
        "changes": assessment.changed_since_return() if assessment.stage == Stage.SUBMITTED else None,
        "comment": assessment.comments.last(),
        "namesake": namesake(assessment, user),
        "comparison": link_to_previous(assessment, user),
    }
    return render(request, "casework/tasks.html", context)


@require_safe
def next_step(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    """What a page polls for while a job is due to end."""
    return render(
        request, "casework/polled_step.html", {"assessment": access.visible(request, assessment_id)}
    )


def _for_assigning(request: HttpRequest, assessment_id: UUID) -> Assessment:
    """Waits for any change of role, or a request could go to someone who is just leaving."""
    access.assessor(request)
    assessment = access.readable(request, assessment_id)
    hold_administrators()
    access.signed_in(request).refresh_from_db()
    assessment.lock()
    return assessment


@require_POST
@transaction.atomic
def take(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = _for_assigning(request, assessment_id)
    try:
        services.take(assessment, access.signed_in(request))
        messages.success(request, "You are now the assessor of this request.")
    except RefusedError as refusal:
        messages.error(request, str(refusal))
    return redirect(assessment)


@require_POST
@transaction.atomic
def assign(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = _for_assigning(request, assessment_id)
    form = AssignForm(
        request.POST,
        initial={"assessor": assessment.assessor},
        author_of=lambda name: authors.of_field(assessment, name),
    )
    if not form.is_valid():
        page = {"title": "Change the assessor", "button": "Assign", "back": assessment.get_absolute_url()}
        return render(request, "casework/again.html", {"assessment": assessment, "form": form, **page})
    assessor = form.cleaned_data["assessor"]
    services.assign(assessment, assessor, access.signed_in(request))
    messages.success(request, f"Assigned to {assessor}." if assessor else "It is back in the queue.")
    return redirect(assessment)


@require_POST
def follow(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment, user = access.editable(request, assessment_id), access.signed_in(request)
    try:
        following.follow(assessment, request.POST.get("earlier", ""), user)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(assessment)
    messages.success(request, "The later assessment is now the reassessment of the earlier one.")
    return redirect(link_to_previous(assessment, user) or assessment)


@require_safe
def history(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.visible(request, assessment_id)
    events = assessment.events.all()
    if not assessment.is_open_to(access.signed_in(request)):
        events = events.filter(owner_sees=True)
    page = Paginator(events, 50).get_page(request.GET.get("page"))
    return render(request, "casework/history.html", {"assessment": assessment, "page": page})
