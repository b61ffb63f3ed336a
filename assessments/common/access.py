"""How views find their user and their assessment: through the permission that they need."""

from typing import cast
from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from assessments.models import Assessment, User


def signed_in(request: HttpRequest) -> User:
    # LoginRequiredMiddleware has turned everyone else away.
    return cast(User, request.user)


def assessor(request: HttpRequest) -> User:
    if not (user := signed_in(request)).is_assessor:
        raise Http404
    return user


def administrator(request: HttpRequest) -> User:
    if not (user := signed_in(request)).is_administrator:
        raise Http404
    return user


def visible(request: HttpRequest, assessment_id: UUID) -> Assessment:
    return get_object_or_404(Assessment.objects.visible_to(signed_in(request)), pk=assessment_id)


def owned(request: HttpRequest, assessment_id: UUID) -> Assessment:
    return get_object_or_404(Assessment.objects.owned_by(signed_in(request)), pk=assessment_id)


def readable(request: HttpRequest, assessment_id: UUID) -> Assessment:
    return get_object_or_404(Assessment.objects.open_to(signed_in(request)), pk=assessment_id)


def assessed(request: HttpRequest, assessment_id: UUID) -> Assessment:
    return get_object_or_404(Assessment.objects.assessed_by(signed_in(request)), pk=assessment_id)


def editable(request: HttpRequest, assessment_id: UUID) -> Assessment:
    return get_object_or_404(Assessment.objects.editable_by(signed_in(request)), pk=assessment_id)


def for_form(request: HttpRequest, assessment_id: UUID) -> Assessment:
    """Every assessor may read the page, and only the assessment's own may send it."""
    return (editable if request.method == "POST" else readable)(request, assessment_id)


def may_edit(request: HttpRequest, assessment: Assessment) -> bool:
    return Assessment.objects.editable_by(signed_in(request)).filter(pk=assessment.pk).exists()
