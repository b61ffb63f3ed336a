from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict

from assessments.common import limits
from assessments.common.editing.forms import EditForm
from assessments.models import User

PASSWORD_HELP = "At least 8 characters, not only digits, and not a common password."
TAKEN = "An account with this address exists. Sign in instead, or reset its password."
ROLES = [
    (User.Role.OWNER, "Code owner: sends requests and sees only their own"),
    (User.Role.ASSESSOR, "Assessor: also sees every submitted request, and assesses"),
    (User.Role.ADMINISTRATOR, "Administrator: also manages people"),
]


def name_field() -> forms.CharField:
    return forms.CharField(
        label="Name",
        max_length=200,
        help_text="Shown with your comments and in reports.",
        widget=forms.TextInput({"autocomplete": "name"}),
        error_messages={"required": "Enter your name."},
    )


def email_field(missing: str, autocomplete: str = "email") -> forms.EmailField:
    return forms.EmailField(
        label="E-mail address",
        max_length=254,
        widget=forms.EmailInput({"autocomplete": autocomplete}),
        error_messages={"required": missing},
    )


class LimitedForm(forms.Form):
    """Spends from rate limits as it is cleaned. A refusal is one more error, so what was typed stays."""

    refusal: limits.LimitError | None = None

    def full_clean(self) -> None:
        try:
            super().full_clean()
        except limits.LimitError as refusal:
            self.refusal = refusal
            self.add_error(None, str(refusal))

    def with_status(self, page: HttpResponse) -> HttpResponse:
        return self.refusal.mark(page) if self.refusal else page


class ProfileForm(EditForm):
    name = name_field()


class NewAccountForm(forms.Form):
    name = name_field()
    password = forms.CharField(
        strip=False,
        help_text=PASSWORD_HELP,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        error_messages={"required": "Choose a password."},
    )

    def account(self) -> User:
        """Not yet saved."""
        user = User(email=self.cleaned_data.get("email", ""), name=self.cleaned_data["name"])
        user.set_password(self.cleaned_data["password"])
        return user


class AddressForm(LimitedForm):
    """Answers alike whether or not the address has an account."""

    email = email_field("Enter the address that you will sign in with.")

    def __init__(self, data: QueryDict | None, network: str) -> None:
        super().__init__(data)
        self.network = network

    def clean_email(self) -> str:
        email = User.objects.normalize_email(self.cleaned_data["email"])
        limits.spend(limits.SIGN_UPS, self.network)
        limits.spend(limits.SIGN_UP_MAILS, email.upper())
        return email


class SignUpForm(LimitedForm, NewAccountForm):
    email = email_field("Enter the address that you will sign in with.")
    field_order = ["name", "email", "password"]

    def __init__(self, data: QueryDict | None, network: str) -> None:
        super().__init__(data)
        self.network = network

    def clean_email(self) -> str:
        limits.spend(limits.SIGN_UPS, self.network)  # Here, because the answer tells who has an account.
        email = User.objects.normalize_email(self.cleaned_data["email"])
        if User.objects.filter(email__iexact=email).exists():
            raise ValidationError(TAKEN)
        return email


class ExamplesOfferForm(forms.Form):
    examples = forms.BooleanField(
        label="Add the worked examples",
        help_text="Scored assessments of real codes, and one small program before and after its cure.",
        required=False,
        initial=True,
    )


class FirstAdministratorForm(ExamplesOfferForm, SignUpForm):
    pass


class SignInForm(LimitedForm, auth_forms.AuthenticationForm):
    request: HttpRequest
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "The address or password is wrong, or the account has been deactivated.",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].error_messages["required"] = "Enter the address of your account."
        self.fields["password"].error_messages["required"] = "Enter your password."
        if self.is_bound:  # The error summary takes the focus.
            del self.fields["username"].widget.attrs["autofocus"]

    def clean(self) -> dict[str, Any]:
        # Upper case is how PostgreSQL compares addresses.
        account, network = self.cleaned_data.get("username", "").upper(), limits.network(self.request)
        with limits.counting_failures(
            (limits.GUESSES_FROM_NETWORK, network),
            (limits.GUESSES, f"{network} {account}"),
            (limits.GUESSES_AT_ACCOUNT, account),
        ):
            return super().clean()


class PersonForm(EditForm):
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect)
    is_active = forms.BooleanField(
        label="May sign in",
        help_text="Deactivating an account ends its sign-ins and API tokens for good. "
        "Its requests, comments and history stay.",
        required=False,
    )


class InvitationForm(forms.Form):
    email = email_field("Enter the address to invite.", autocomplete="off")
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect, initial=User.Role.OWNER)
