"""Changing a password, and resetting a forgotten one."""

import logging
from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.auth.views import PasswordResetConfirmView, PasswordResetView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.debug import sensitive_post_parameters

from assessments.accounts import letters
from assessments.accounts.password_forms import ChangePasswordForm, NewPasswordForm, ResetForm
from assessments.common import access, limits
from assessments.common.forms import posted
from assessments.models import User

log = logging.getLogger(__name__)


@sensitive_post_parameters()
def change(request: HttpRequest) -> HttpResponse:
    if not (user := access.signed_in(request)).has_usable_password():
        return redirect("accounts:profile")
    form = ChangePasswordForm(user, posted(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
        return redirect("accounts:profile")
    return form.with_status(render(request, "accounts/password.html", {"form": form}))


class ResetLinks(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        """A link ends with the sessions, so one from before a deactivation stays dead."""
        return f"{super()._make_hash_value(user, timestamp)}{user.get_session_auth_hash()}"


class ResetView(PasswordResetView):
    token_generator = ResetLinks()
    template_name = "accounts/reset.html"
    form_class = ResetForm
    success_url = reverse_lazy("accounts:sign_in")

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"network": limits.network(self.request)}

    def form_valid(self, form: ResetForm) -> HttpResponse:
        where = letters.whereabouts(form.cleaned_data["email"])
        messages.info(self.request, f"If that address has an account, a link {where}. It lasts an hour.")
        return super().form_valid(form)

    def form_invalid(self, form: ResetForm) -> HttpResponse:
        return form.with_status(super().form_invalid(form))


class SetPasswordView(PasswordResetConfirmView):
    token_generator = ResetLinks()
    template_name = "accounts/set_password.html"
    form_class = NewPasswordForm
    post_reset_login = True  # Which also lets in someone whose sign-ins a stranger has used up.
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        return super().render_to_response(context, status=200 if self.validlink else 404, **options)

    @transaction.atomic
    def form_valid(self, form: NewPasswordForm) -> HttpResponse:
        """Somebody else may have had the account, so every other way into it closes."""
        user: User = form.user
        user.is_confirmed = True
        user.save(update_fields=["is_confirmed"])
        user.tokens.all().delete()
        user.identities.all().delete()
        log.info("%r reset their password", user.email)
        response = super().form_valid(form)
        messages.success(self.request, "Your password is set, and your other browsers are signed out.")
        return response
