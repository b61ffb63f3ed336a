"""The frame of an assessment's pages, and what its request lacks."""

from typing import Any

from django import template
from django.db.models import Prefetch, prefetch_related_objects

from assessments.casework.intake.prefilling import prefilled
from assessments.casework.intake.steps import gaps
from assessments.casework.next_step import next_step
from assessments.casework.tabs import tabs_of
from assessments.models import Assessment, Membership, User
from assessments.scoring.forerunner import namesake
from perfclinic.model.result import Result

register = template.Library()


@register.simple_tag(takes_context=True)
def frame_of(context: template.Context, assessment: Assessment) -> dict[str, Any]:
    """It scores nothing, and takes the same few queries on every page."""
    request = context["request"]
    prefetch_related_objects([assessment], Prefetch("memberships", Membership.objects.select_related("user")))
    tabs = tabs_of(assessment, request.user, request.resolver_match)
    step, pdf = next_step(assessment, request.user)
    return {
        "is_open": assessment.is_open_to(request.user),
        "tabs": tabs,
        "inner_tabs": next((tab.inner for tab in tabs if tab.is_current), ()),
        "step": step,
        "pdf": pdf,
        "namesake": namesake(assessment, request.user) if "arrived" in request.GET else None,
    }


@register.inclusion_tag("intake/gaps.html")
def request_gaps(assessment: Assessment, result: Result, user: User) -> dict[str, Any]:
    return {
        "assessment": assessment,
        "gaps": gaps(assessment.request, prefilled(assessment, result)),
        "may_change": assessment.request_may_change_by(user),
    }
