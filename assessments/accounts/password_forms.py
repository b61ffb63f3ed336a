from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.core.exceptions import ValidationError

from assessments.accounts import identities, letters
from assessments.accounts.forms import PASSWORD_HELP, LimitedForm, email_field
from assessments.common import limits
from assessments.models import User


class NewPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].label = "New password again"
        self.fields["new_password2"].help_text = ""

    def save(self, commit: bool = True) -> User:
        """Django saves the whole row, which would undo a deactivation made while the password was hashed."""
        user: User = super().save(commit=False)
        if commit:
            user.save(update_fields=["password"])
        return user


class PresentPasswordForm(LimitedForm):
    """So that a browser left signed in does not give the account away."""

    user: User
    old_password = forms.CharField(
        label="Present password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
        error_messages={"required": "Enter your password."},
    )

    def clean_old_password(self) -> None:
        with limits.counting_failures((limits.PASSWORD_CHECKS, str(self.user.pk))):
            if not self.user.check_password(self.cleaned_data["old_password"]):
                raise ValidationError("This is not the password of your account.")


class ChangePasswordForm(PresentPasswordForm, NewPasswordForm):
    field_order = ["old_password"]


class ResetForm(LimitedForm, auth_forms.PasswordResetForm):
    """Answers alike whether or not the address has an account."""

    email = email_field("Enter the address of your account.")

    def __init__(self, *args: Any, network: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.network = network

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        limits.spend(limits.RESETS, self.network)
        limits.spend(limits.RESET_MAILS, email.upper())
        return email

    def get_users(self, email: str) -> Iterable[User]:
        """Also those without a password, whom Django would leave waiting for an answer."""
        return User.objects.filter(email__iexact=email, is_active=True)

    def send_mail(
        self,
        subject_template_name: str,
        email_template_name: str,
        context: dict[str, Any],
        *_: Any,
        **__: Any,
    ) -> None:
        user = context["user"]
        # A password would let them stay after their institution has closed their account.
        needs_none = user.is_confirmed and not user.has_usable_password() and identities.of(user).exists()
        letter = "no_password" if needs_none else "reset"
        letters.send(user.email, letter, email=user.email, uid=context["uid"], token=context["token"])
