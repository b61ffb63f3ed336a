"""The administrator's list of invitations, and the page that an invitation's link opens."""

from typing import cast
from uuid import UUID

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from assessments.accounts import invitations, letters
from assessments.accounts.forms import InvitationForm, NewAccountForm
from assessments.common import access
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.models import Invitation, User

# The link waits in the session until the next page shows it. Were it in the answer to the form, a double
# click or a reload would send a second invitation, which ends the first. No backup holds sessions.
FRESH = "fresh_invitation"


@never_cache
def listing(request: HttpRequest) -> HttpResponse:
    by, form = access.administrator(request), InvitationForm(posted(request))
    if form.is_valid():
        if not (account := User.objects.filter(email__iexact=form.cleaned_data["email"]).first()):
            return _invite(request, by, **form.cleaned_data)
        form.add_error(None, _has_account(account))
    found = Invitation.objects.select_related("invited_by").order_by("-invited_at")
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "fresh": request.session.pop(FRESH, None)}
    return render(request, "accounts/invitations.html", context)


@require_POST
def resend(request: HttpRequest, invitation_id: UUID) -> HttpResponse:
    by = access.administrator(request)
    if invitation := Invitation.objects.filter(pk=invitation_id).first():
        return _invite(request, by, invitation.email, invitation.role)
    return _gone(request)


@require_POST
def revoke(request: HttpRequest, invitation_id: UUID) -> HttpResponse:
    by = access.administrator(request)
    if invitation := Invitation.objects.filter(pk=invitation_id).first():
        invitations.revoke(invitation, by)
        messages.success(request, f"The invitation to {invitation.email} is revoked.")
        return redirect("accounts:invitations")
    return _gone(request)


@login_not_required
@never_cache
@sensitive_post_parameters()
def accept(request: HttpRequest, token: str) -> HttpResponse:
    if not (invitation := invitations.opened_by(token)):
        return render(request, "accounts/invitation_spent.html", status=404)
    account = User.objects.filter(email__iexact=invitation.email).first()
    # The link alone opens no account that exists, and is not for whoever else is signed in.
    may_accept = account == (request.user if request.user.is_authenticated else None)
    form = (Form if account else NewAccountForm)(posted(request) if may_accept else None)
    if form.is_valid():
        user = account or cast(NewAccountForm, form).account()
        try:
            invitations.accept(invitation, user)
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            login(request, user)
            messages.success(request, f"Welcome. Your role is {user.get_role_display().lower()}.")
            return redirect("home")
    context = {"invitation": invitation, "token": token, "may_accept": may_accept, "form": form}
    return render(request, "accounts/accept.html", context)


def _invite(request: HttpRequest, by: User, email: str, role: str) -> HttpResponse:
    link = invitations.invite(email, role, by)
    request.session[FRESH] = {"email": email, "link": link, "is_sent": letters.reach_people()}
    return redirect("accounts:invitations")


def _has_account(account: User) -> str:
    page = reverse("accounts:person", args=[account.pk])
    return format_html('This address has an account. <a href="{}">Change it instead</a>.', page)


def _gone(request: HttpRequest) -> HttpResponse:
    messages.info(request, "That invitation has already been accepted or revoked.")
    return redirect("accounts:invitations")
