"""One form for each thing that an assessor decides. Several share a page, so each has ids of its own."""

from typing import Any

from django import forms
from django.http import QueryDict

from assessments.common.editing.fields import MarkdownArea
from assessments.common.editing.forms import EditForm
from perfclinic.files.method_file import site_methods
from perfclinic.model.facts import short_id
from perfclinic.model.method import Method
from perfclinic.model.result import Check, Choice, Rubric
from perfclinic.model.verdicts import Verdict


class DecisionForm(EditForm):
    subject = forms.CharField(widget=forms.HiddenInput, strip=False)


class ReasonedForm(DecisionForm):
    """A decision that holds only for the figures that its author saw."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    reason = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 2}),
        max_length=2000,
        help_text="The report prints this with your name. The decision lapses if the figures change.",
        error_messages={"required": "Give a reason. The report prints it."},
    )

    stated = ["verdict", "reason"]

    def __init__(self, data: QueryDict | None, subject: str, fingerprint: str, **options: Any) -> None:
        super().__init__(data, initial={"subject": subject, "seen": fingerprint}, **options)
        self.is_stale = data is not None and data.get("seen", "") != fingerprint
        if data is not None:
            # The form comes back beside the figures as they are now, so sending it again is about those.
            self.data = data.dict() | {"seen": fingerprint}

    def clean(self) -> None:
        if self.is_stale:
            raise forms.ValidationError(
                "The figures changed after you opened the page. Read them, then send this again if it holds."
            )


class DismissalForm(ReasonedForm):
    def __init__(self, check: Check, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(
            data, check.key, check.fingerprint, auto_id=f"check-{short_id(check.key)}-%s", **options
        )
        self.saved["reason"] = check.dismissal and check.dismissal.reason
        self.fields["reason"].label = "Why it does not matter here"


class OverrideForm(ReasonedForm):
    verdict = forms.TypedChoiceField(
        label="Your verdict", coerce=Verdict, error_messages={"required": "Choose a verdict."}
    )
    field_order = ["verdict", "reason"]

    def __init__(self, rubric: Rubric, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(
            data, rubric.name, rubric.fingerprint, auto_id=f"override-{rubric.name}-%s", **options
        )
        if rubric.override:
            self.saved = {"verdict": rubric.verdict.value, "reason": rubric.override.reason}
        others = [(v.value, v.label) for v in Verdict if v != (rubric.computed_verdict or rubric.verdict)]
        _offer(self.fields["verdict"], [("", "Choose a verdict"), *others])


class NoteForm(DecisionForm):
    text = forms.CharField(
        required=False,
        widget=MarkdownArea({"rows": 6}),
        help_text="In Markdown. The report prints it. Save it empty to remove it.",
    )
    LONGEST = 50_000

    def __init__(self, subject: str, text: str = "", data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(
            data, initial={"subject": subject, "text": text}, auto_id=f"note-{subject}-%s", **options
        )
        self.fields["text"].label = "Summary" if subject == "summary" else "Note"

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"].replace("\r\n", "\n")
        if len(text) > self.LONGEST:
            raise forms.ValidationError(f"This has {len(text):,} characters. Shorten it to {self.LONGEST:,}.")
        return text


class ChoiceForm(DecisionForm):
    option = forms.ChoiceField(required=False)
    stated = ["option"]

    def __init__(self, choice: Choice, data: QueryDict | None = None, **options: Any) -> None:
        initial = {"subject": choice.key, "option": choice.chosen if choice.by_assessor else ""}
        super().__init__(data, initial=initial, auto_id=f"choice-{short_id(choice.key)}-%s", **options)
        self.fields["option"].label = choice.label
        offered = [(option.id, option.label) for option in choice.options]
        _offer(self.fields["option"], [("", "Let the method pick"), *offered])


class MethodForm(EditForm):
    stated = ["method"]
    method = forms.TypedChoiceField(
        help_text="The assessment keeps a copy of the method, so later changes to the site's do not alter it."
    )

    def __init__(self, current: Method, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(data, initial={"method": current.name}, **options)
        self.methods = {method.name: method for method in reversed(site_methods())}
        _offer(self.fields["method"], [(name, m.title) for name, m in reversed(self.methods.items())])

    def clean_method(self) -> Method:
        return self.methods[self.cleaned_data["method"]]


def _offer(field: Any, choices: list[tuple[str, str]]) -> None:
    field.choices = choices
