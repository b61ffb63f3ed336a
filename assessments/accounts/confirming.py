"""The link by which people show that their account's address is theirs."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.http import require_POST, require_safe

from assessments.accounts import letters
from assessments.common import access, limits
from assessments.common.editing.unsaved import typed
from assessments.models import User

SALT = "perfclinic.confirmation"
LINK_LIFE = timedelta(days=3)


class UnconfirmedMiddleware(MiddlewareMixin):
    """Whoever has yet to confirm may look after their account, and send no other form."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if request.method in ("GET", "HEAD") or not getattr(view, "login_required", True):
            return None
        is_own_account = request.resolver_match and request.resolver_match.namespace == "accounts"
        if request.user.is_authenticated and request.user.awaits_confirmation and not is_own_account:
            context = {"typed": typed(request.POST.lists())}
            return render(request, "accounts/unconfirmed.html", context, status=403)
        return None


def greet(request: HttpRequest, newcomer: User) -> None:
    if newcomer.awaits_confirmation:
        _send_link(request, newcomer)


@require_POST
def ask(request: HttpRequest) -> HttpResponse:
    user = access.signed_in(request)
    try:
        limits.spend(limits.CONFIRMATION_MAILS, str(user.pk))
    except limits.LimitError as refusal:
        messages.error(request, str(refusal))
    else:
        _send_link(request, user)
    return redirect("accounts:profile")


@require_safe
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    """Needs the account too. Otherwise a click would vouch for whoever signed up with one's address."""
    user = access.signed_in(request)
    try:
        is_theirs = signing.loads(token, salt=SALT, max_age=LINK_LIFE) == str(user.pk)
    except signing.BadSignature:
        is_theirs = False
    if is_theirs:
        User.objects.filter(pk=user.pk).update(is_confirmed=True)
        messages.success(request, "Your address is confirmed.")
    else:
        messages.error(request, "That link is incomplete, more than three days old, or for another account.")
    return redirect("accounts:profile")


def _send_link(request: HttpRequest, user: User) -> None:
    letters.send(user.email, "confirmation", token=signing.dumps(str(user.pk), salt=SALT))
    messages.info(request, f"A confirmation link {letters.whereabouts(user.email)}.")
