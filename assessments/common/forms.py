"""Forms for the fields of assessment.toml. They check as the folder reader does, and keep text as typed."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, QueryDict
from django.template.loader import render_to_string

from assessments.common.editing.forms import EditForm
from assessments.common.runs_field import RunsField
from perfclinic.model.description import PARSERS, as_text, parse_value
from perfclinic.model.errors import InputError
from perfclinic.model.fields import Field
from perfclinic.model.verdicts import RUBRICS

EMPTY: tuple[Any, ...] = (None, "", [])
LONGEST_LINE, LONGEST_TEXT = 1000, 50_000
REQUIRED = {"required": "This needs an answer."}


class Hint(NamedTuple):
    help: str = ""  # Backticks mark code.
    example: str = ""


class TextField(forms.CharField):
    """Browsers send line ends as CRLF, which would break a job script."""

    def to_python(self, value: Any) -> str:
        text = (super().to_python(value) or "").replace("\r\n", "\n").replace("\r", "\n")
        return text.lstrip("\n").rstrip()


class FlagField(forms.NullBooleanField):
    """Yes, no or unanswered: a box left unticked would claim "no"."""

    widget = forms.RadioSelect(
        {"class": "inline"}, choices=[("true", "Yes"), ("false", "No"), ("", "Not answered")]
    )

    def prepare_value(self, value: Any) -> str:
        return {True: "true", False: "false", None: ""}[self.to_python(value)]

    def validate(self, value: bool | None) -> None:
        if value is None and self.required:
            raise ValidationError("Choose yes or no.", code="required")


def form_field(field: Field, help: str = "", example: str = "", **options: Any) -> forms.Field:
    """Optional unless `required=True`; other options go to Django's field."""
    options = {"label": field.label, "required": False, "error_messages": REQUIRED, **options}
    if help or example:
        context = {"text": help, "example": example, "block_example": field.kind == "commands"}
        options["help_text"] = render_to_string("parts/help.html", context)
    if field.kind == "flag":
        return FlagField(**options)
    if field.kind == "runs":
        return RunsField(**options)
    if field.options:
        return _choice_field(field, options)
    if field.kind in ("prose", "commands"):
        code = {"rows": 5, "class": "commands", "spellcheck": "false"} if field.kind == "commands" else {}
        options.setdefault("widget", forms.Textarea({"rows": 3} | code))
        options.setdefault("max_length", LONGEST_TEXT)
        return TextField(strip=field.kind == "prose", **options)
    if field.kind in PARSERS:
        options.setdefault("widget", forms.TextInput({"class": "figure", "spellcheck": "false"}))
    options.setdefault("max_length", LONGEST_LINE)
    return TextField(validators=[partial(_check, field)], **options)


def _choice_field(field: Field, options: dict[str, Any]) -> forms.Field:
    choices = [(name, RUBRICS.get(name, name[0].upper() + name[1:])) for name in field.options]
    if field.kind == "choices":
        widget = forms.CheckboxSelectMultiple({"class": "inline"})
        return forms.MultipleChoiceField(choices=choices, widget=widget, **options)
    unanswered = [] if options["required"] else [("", "Not answered")]
    radios = forms.RadioSelect({"class": "inline"})
    return forms.ChoiceField(choices=choices + unanswered, widget=radios, **options)


def _check(field: Field, typed: str) -> None:
    try:
        parse_value(field, typed)
    except InputError as error:
        raise ValidationError(str(error), code="unreadable") from error


def initial_value(field: Field, stored: Any) -> Any:
    """An imported folder may spell an option differently, or hold text as a list of lines."""
    if stored in EMPTY or field.kind in ("flag", "runs"):
        return stored
    return parse_value(field, stored) if field.options else as_text(field, stored)


def merged(stored: Mapping[str, Any], answers: Mapping[str, Any]) -> dict[str, Any]:
    """A section with these answers in it. An empty answer is left out; "no" is an answer."""
    return {key: value for key, value in {**stored, **answers}.items() if value not in EMPTY}


def posted(request: HttpRequest) -> QueryDict | None:
    """`request.POST or None` would take an empty submission for a first visit."""
    return request.POST if request.method == "POST" else None


class SectionForm(EditForm):
    """Asks for some fields of one section; `merged(stored, form.cleaned_data)` is the new section."""

    def __init__(
        self,
        asked: Iterable[Field],
        stored: Mapping[str, Any],
        data: Mapping[str, Any] | None = None,
        *,
        hints: Mapping[str, Hint] | None = None,
        offered: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        """What is `offered` fills its field in place of what is stored."""
        super().__init__(data, **options)
        shown = {**stored, **(offered or {})}
        for field in asked:
            self.fields[field.key] = form_field(field, *(hints or {}).get(field.key, Hint()))
            self.initial[field.key] = initial_value(field, shown.get(field.key))
            self.saved[field.key] = initial_value(field, stored.get(field.key))
