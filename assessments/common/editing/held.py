"""A form that arrives after its sign-in has ended waits in the session, and is offered again afterwards."""

import json
from collections.abc import Callable
from secrets import token_urlsafe
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import escape_leading_slashes, url_has_allowed_host_and_scheme
from django.views import csrf
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from assessments.common import limits
from assessments.common.editing import unsaved
from perfclinic.model.formatting import listed

SESSION_KEY, MOST_FORMS = "held_forms", 5
# Anyone can have a form held, so these and the rate limit bound what a stranger can store.
LARGEST, KEPT_SECONDS = 300_000, 24 * 3600
HOLDS = limits.Limit("forms sent from your network without signing in", 60, 60)
ENDED = "Your sign-in has ended or changed. Copy anything that you typed, then load this page again."


class Held(NamedTuple):
    address: str
    page: str  # Where the form was, if the browser says.
    values: list[tuple[str, list[str]]]
    files: list[tuple[str, str]]  # Only their names.


class SignInMiddleware(LoginRequiredMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Forgets a form that has been sent again, so that Back cannot offer it a second time."""
        if getattr(request, "receipt_key", None) and (key := request.POST.get("held")):
            waiting = request.session.get(SESSION_KEY, [])
            request.session[SESSION_KEY] = [each for each in waiting if each[0] != key]
        return response

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if request.method == "POST" and "csrfmiddlewaretoken" in request.POST:
            return _hold(request)
        return super().handle_no_permission(request, view_func)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in anew voids the tokens of all open pages. Another site's form is never offered again."""
    own = [f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS]
    view = request.resolver_match and request.resolver_match.func
    if (
        request.method == "POST"
        and request.headers.get("Origin") in own
        and getattr(view, "login_required", True)
    ):
        return _hold(request)
    return csrf.csrf_failure(request, reason)


def _hold(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        return render(request, "parts/previewed.html", {"fault": ENDED})
    if not request.accepts("text/html"):
        return JsonResponse({"error": f"Nothing was added. {ENDED}"}, status=403)
    held = _held(request)
    if len(json.dumps(held)) > LARGEST or not _may_hold(request):
        return render(request, "resend.html", {"typed": unsaved.typed(held.values)}, status=403)
    key = token_urlsafe(8)
    request.session[SESSION_KEY] = [*request.session.get(SESSION_KEY, []), [key, held]][-MOST_FORMS:]
    onward = reverse("editing:resend", query={"form": key})
    if request.user.is_authenticated:
        return HttpResponseRedirect(onward)
    request.session.set_expiry(KEPT_SECONDS)
    messages.info(request, "Your sign-in had ended. Your form is kept: sign in to send it.")
    return redirect_to_login(onward)


def _held(request: HttpRequest) -> Held:
    page = request.headers.get("Referer", "")
    return Held(
        address=escape_leading_slashes(request.get_full_path()),
        page=page if url_has_allowed_host_and_scheme(page, request.get_host()) else "",
        values=[
            (name, values)
            for name, values in request.POST.lists()
            if name not in ("csrfmiddlewaretoken", "held") and "password" not in name
        ],
        files=[(name, listed([str(f.name) for f in files], 5)) for name, files in request.FILES.lists()],
    )


def _may_hold(request: HttpRequest) -> bool:
    try:
        limits.spend(HOLDS, limits.network(request))
    except limits.LimitError:
        return False
    return True


@require_safe
@never_cache
def resend(request: HttpRequest) -> HttpResponse:
    """The person presses the button: it may be someone else who has signed in."""
    stored = dict(request.session.get(SESSION_KEY, [])).get(request.GET.get("form"))
    if not stored:
        messages.info(request, "No form is waiting to be sent.")
        return redirect("home")
    request.session.set_expiry(None)  # A sign-in's usual length.
    held = Held(*stored)
    return render(
        request,
        "resend.html",
        {"held": held, "key": request.GET["form"], "typed": unsaved.typed(held.values)},
    )
