"""Signing in through the provider, and connecting an account to it."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.encoding import iri_to_uri
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from assessments.accounts import confirming, identities, invitations, provider
from assessments.accounts.password_forms import PresentPasswordForm
from assessments.accounts.views import wanted_page
from assessments.common import access, limits
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError

View = Callable[[HttpRequest], HttpResponse]


def with_provider(view: View) -> View:
    """Hides a page where there is no provider, and explains whatever goes wrong with it."""

    @wraps(view)
    @never_cache
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        try:
            return view(request)
        except limits.LimitError as refusal:
            return refusal.mark(_failure(request, str(refusal)))
        except RefusedError as refusal:
            return _failure(request, str(refusal))
        except provider.ProviderError:
            reason = f"No usable answer came from {settings.OIDC_NAME}. Try again in a few minutes."
            return _failure(request, f"{reason} If it goes on, tell an administrator of this site.", 502)

    return guarded


@login_not_required
@with_provider
@require_GET  # A link, since the content security policy lets no form lead to another site.
def sign_in(request: HttpRequest) -> HttpResponse:
    limits.spend(limits.PROVIDER_VISITS, limits.network(request))
    errand = provider.Errand(wanted_page(request), invitation=request.GET.get("invitation", ""))
    return HttpResponseRedirect(provider.depart(request, errand))


@with_provider
@sensitive_post_parameters()
def connect(request: HttpRequest) -> HttpResponse:
    if not (user := access.signed_in(request)).has_usable_password():
        return redirect("accounts:profile")
    form = PresentPasswordForm(posted(request))
    form.user = user
    if not form.is_valid():
        return form.with_status(render(request, "accounts/connect.html", {"form": form}))
    limits.spend(limits.PROVIDER_VISITS, limits.network(request))
    onward = iri_to_uri(provider.depart(request, provider.Errand(reverse("accounts:profile"), str(user.pk))))
    response = render(request, "accounts/onward.html", {"onward": onward})
    response["Refresh"] = f"0; url={onward}"  # The policy's form-action would block a redirect.
    return response


@login_not_required
@with_provider
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    errand, claims = provider.arrive(request)
    if errand.connecting:
        if errand.connecting != str(request.user.pk):
            raise RefusedError("You were signed out meanwhile. Sign in, and connect again.")
        identities.connect(access.signed_in(request), claims)
        messages.success(request, f"You can now sign in through {settings.OIDC_NAME}.")
        return HttpResponseRedirect(errand.next)
    user = identities.admit(claims, invitations.opened_by(errand.invitation))
    is_new = user.last_login is None
    login(request, user)
    if is_new:
        confirming.greet(request, user)
    if invitations.opened_by(errand.invitation):  # They had an account, so it has yet to be accepted.
        return redirect("accounts:accept", errand.invitation)
    return HttpResponseRedirect(errand.next)


@with_provider
@require_POST
def disconnect(request: HttpRequest) -> HttpResponse:
    identities.disconnect(access.signed_in(request))
    messages.success(request, f"Your account is disconnected from {settings.OIDC_NAME}.")
    return redirect("accounts:profile")


def _failure(request: HttpRequest, reason: str, status: int = 403) -> HttpResponse:
    return render(request, "accounts/provider_failure.html", {"reason": reason}, status=status)
