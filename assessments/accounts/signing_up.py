"""Accounts for people who have no invitation."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from assessments.accounts import forms, invitations, letters
from assessments.accounts.confirming import LINK_LIFE
from assessments.accounts.views import wanted_page
from assessments.common import limits
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.models import User

SALT = "perfclinic.sign-up"


@login_not_required
@sensitive_post_parameters()
def sign_up(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("home")
    if not settings.SIGN_UP_IS_OPEN:
        return render(request, "accounts/sign_up_closed.html", status=403)
    return _by_link(request) if letters.reach_people() else _at_once(request)


def _by_link(request: HttpRequest) -> HttpResponse:
    """Only the mailbox learns whether the address has an account.

    None is made yet. If one were, trying its password would give that away.
    """
    form = forms.AddressForm(posted(request), limits.network(request))
    if not form.is_valid():
        return form.with_status(render(request, "accounts/sign_up.html", {"form": form, "by_link": True}))
    email = form.cleaned_data["email"]
    if account := User.objects.filter(email__iexact=email).first():
        letters.send(account.email, "has_account", account=account)
    else:
        letters.send(email, "sign_up", token=signing.dumps([email, wanted_page(request)], salt=SALT))
    return render(request, "accounts/sign_up_sent.html", {"email": email})


def _at_once(request: HttpRequest) -> HttpResponse:
    """Where sign-up was opened on purpose although no link can be sent."""
    form = forms.SignUpForm(posted(request), limits.network(request))
    if form.is_valid():
        user = form.account()
        try:
            _save(user)
        except RefusedError as refusal:
            form.add_error("email", str(refusal))
        else:
            login(request, user)
            return HttpResponseRedirect(wanted_page(request))
    return form.with_status(render(request, "accounts/sign_up.html", {"form": form}))


@login_not_required
@never_cache
@sensitive_post_parameters()
def finish(request: HttpRequest, token: str) -> HttpResponse:
    """The link works once, since no account is ever removed."""
    try:
        email, onward = signing.loads(token, salt=SALT, max_age=LINK_LIFE)
    except signing.BadSignature:
        email = onward = ""
    if not (email and settings.SIGN_UP_IS_OPEN) or User.objects.filter(email__iexact=email).exists():
        return render(request, "accounts/sign_up_spent.html", status=404)
    form = forms.NewAccountForm(posted(request))
    if form.is_valid():
        user = form.account()
        user.email, user.is_confirmed = email, True
        try:
            if invitation := invitations.awaiting(email):
                invitations.accept(invitation, user)
            else:
                _save(user)
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            login(request, user)
            return HttpResponseRedirect(onward)
    return render(request, "accounts/sign_up_finish.html", {"form": form, "email": email})


def _save(user: User) -> None:
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:  # A double click: the first one made the account.
        raise RefusedError(forms.TAKEN) from None
