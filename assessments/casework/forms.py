from typing import Any

from django import forms
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from assessments.common.editing.fields import MarkdownArea
from assessments.common.editing.forms import EditForm
from assessments.common.forms import TextField, form_field
from assessments.models import Stage, User
from perfclinic.model.fields import FIELDS


class LongSelect(forms.Select):
    """Django renders two templates for each option, which is slow for a hundred people."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value) or [""]
        rows = ((key, " selected" if str(key) in chosen else "", label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', rows)
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, options)


def assessors() -> QuerySet[User]:
    return User.objects.filter(is_active=True).exclude(role=User.Role.OWNER).order_by(Lower("name"))


class AssignForm(EditForm):
    stated = ["assessor"]
    assessor = forms.ModelChoiceField(
        assessors(),
        required=False,
        empty_label="Nobody",
        widget=LongSelect,
        error_messages={"invalid_choice": "That person is not an active assessor. Choose someone else."},
    )


class OutcomeForm(forms.Form):
    outcome = forms.ChoiceField(
        choices=[
            (Stage.ACCEPTED, "Accept: the assessment can start"),
            (Stage.RETURNED, "Return: the owner changes the request and submits it again"),
            (Stage.REJECTED, "Reject: the request is closed for good"),
        ],
        widget=forms.RadioSelect,
        error_messages={"required": "Choose whether to accept, return or reject the request."},
    )
    reasons = form_field(
        FIELDS["pre_assessment.reasons"],
        "Needed for a return or a rejection. The owner reads this, so say what to change.",
        "The build stops at the link step without HDF5. Please name the version that you use.",
    )

    def clean(self) -> dict[str, Any]:
        outcome = self.cleaned_data.get("outcome")
        if outcome in (Stage.RETURNED, Stage.REJECTED) and self.cleaned_data.get("reasons") == "":
            self.add_error("reasons", f"Tell the owner why the request is {outcome}.")
        return self.cleaned_data


def _comment_field(label: str) -> TextField:
    return TextField(
        label=label,
        max_length=20_000,
        strip=False,
        help_text="The owner and all assessors can read it. Markdown works, for lists, links and code.",
        widget=MarkdownArea({"rows": 5}),
        error_messages={"required": "Write something first."},
    )


class CommentForm(forms.Form):
    text = _comment_field("Add a comment")


class CorrectionForm(EditForm):
    text = _comment_field("Comment")
