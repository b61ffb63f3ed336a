"""A large body is refused by its headers alone, unless this person may upload that much to this route.

The web server asks before it buffers one: see perfclinic_site/buffering.py.
"""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import is_valid_path

from assessments.accounts.tokens.services import find
from assessments.common import access, quota

ONLY_ASKING = "perfclinic.only_asking"  # A key of the WSGI environment, which no client can set.
GO_ON = 204

# Each route that takes files, and how its view finds that the person may. These raise Http404 if not.
DOORS: dict[str, Callable[..., Any]] = {
    "api:import_assessment": access.assessor,
    "api:list_evidence": access.editable,  # An address goes by the name of its first operation.
    "casework:drop": access.signed_in,
    "casework:machine": access.assessed,
    "comparisons:add": access.signed_in,
    "evidence:paste": access.editable,
    "evidence:upload": access.editable,
    "graphs:add": access.administrator,
    "histories:add": access.signed_in,
    "histories:replace": lambda request, history_id: get_object_or_404(request.user.studies, pk=history_id),
    "machines:add": access.assessor,
    "machines:machine": lambda request, **_: access.assessor(request),
    "transfer:import": access.assessor,
    "walks:question": lambda request, assessment_id, **_: access.editable(request, assessment_id),
}


def is_large(size: int) -> bool:
    """More than Django takes of any form without files."""
    return size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """It acts before any `process_view`, since that of CSRF reads the body."""

    def guard(request: HttpRequest) -> HttpResponse:
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and is_large(int(length)) and (refusal := _refusal(request, int(length))):
            return refusal
        return HttpResponse(status=GO_ON) if request.META.get(ONLY_ASKING) else get_response(request)

    return guard


def _refusal(request: HttpRequest, size: int) -> HttpResponse | None:
    route = is_valid_path(request.path_info)
    is_api = request.path_info.startswith("/api/")
    if request.method != "POST" or not route or route.view_name not in DOORS:
        most = quota.in_words(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        return _answer(request, is_api, 413, f"This address takes no more than {most}. Send less at once.")
    if is_api:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if not (token := find(secret.strip()) if scheme.lower() == "bearer" else None):
            return _answer(request, is_api, 401, "The token is missing, unknown, expired or revoked.")
        request.user = token.user
    if not request.user.is_authenticated:
        return _answer(request, is_api, 403, "You are not signed in. Sign in, then send the files again.")
    if request.user.awaits_confirmation:
        return _answer(request, is_api, 403, "Confirm your address, then send the files again.")
    try:
        DOORS[route.view_name](request, **route.kwargs)
        quota.check(request.user, size)
    except Http404:
        return _answer(request, is_api, 404, "There is no such thing, or it is not yours to add files to.")
    except quota.QuotaError as error:
        return _answer(request, is_api, 413, str(error))
    return None


def _answer(request: HttpRequest, is_api: bool, status: int, message: str) -> HttpResponse:
    if is_api:
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return JsonResponse({"detail": message}, status=status, headers=headers)
    if not request.accepts("text/html"):  # Our script for uploads.
        return JsonResponse({"error": f"Nothing was added. {message}"}, status=status)
    return render(request, "accounts/not_received.html", {"message": message}, status=status)
