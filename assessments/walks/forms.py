import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.safestring import SafeString

from assessments.common.editing import authors
from assessments.common.editing.fields import MarkdownArea
from assessments.common.editing.forms import EditForm
from assessments.walks.pages import Stop
from assessments.walks.services import figure_subject, typed_figure
from decision_trees.answers import REPLIES, Answer, read_answer
from decision_trees.graph import SIDES, GraphError, Side
from perfclinic.diagnosis.answers import parse_figure, subject_of
from perfclinic.model.errors import InputError
from perfclinic.model.metrics import METRICS

# The sides to explore from now on.
EXPLORING: dict[str, tuple[Side, ...]] = {
    "explore-yes": ("yes",),
    "explore-no": ("no",),
    "explore-both": SIDES,
    "explore-neither": (),
}
EXAMPLES = {
    "ratio": "A share, such as 30 % or 0.3.",
    "s": "With its unit, such as 40 us or 1.5 s.",
    "B": "With its unit, such as 64 KiB.",
    "FLOP/s": "With its unit, such as 12 GFLOP/s.",
}


class FigureField(forms.CharField):
    def __init__(self, metric: str, typed: str) -> None:
        self.metric, unit = metric, METRICS[metric].unit
        flags = [("", "Not known"), ("yes", "Yes"), ("no", "No")]
        super().__init__(
            label=METRICS[metric].meaning,
            help_text=EXAMPLES.get(unit, ""),
            initial=typed,
            required=False,
            max_length=100,
            widget=forms.Select(choices=flags) if unit == "flag" else forms.TextInput({"class": "figure"}),
        )

    def validate(self, value: str) -> None:
        try:
            if value:
                parse_figure(self.metric, value)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class ReplyButtons(forms.Select):
    """The reply that the pressed button leaves. The page draws the buttons itself."""

    def __init__(self, suggested: Side | None) -> None:
        super().__init__(choices=list(REPLIES.items()))
        self.replies: dict[str, str | None] = {reply: reply for reply in REPLIES}
        self.replies |= {"withdraw": "", "accept": suggested}

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> str | None:
        return self.replies.get(data.get("action", ""))

    def value_omitted_from_data(self, data: Mapping[str, Any], files: Any, name: str) -> bool:
        return self.value_from_datadict(data, files, name) is None

    def render(self, *args: Any, **options: Any) -> SafeString:
        return SafeString("")


class QuestionForm(EditForm):
    """The action is the button that was pressed."""

    action = forms.ChoiceField(
        label="Answer",
        required=False,
        choices=[(name, name) for name in (*REPLIES, *EXPLORING, "accept", "save", "withdraw")],
        error_messages={"invalid_choice": "Choose Yes, No or Cannot measure."},
    )
    note = forms.CharField(
        required=False,
        max_length=4000,
        help_text="What you measured or why you judge so. The report prints it.",
        widget=MarkdownArea({"rows": 2}),
    )
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    stated = ["reply"]

    def __init__(self, stop: Stop, data: QueryDict | None, draft: str | None, kernel: str | None) -> None:
        """`kernel` is the id of the one that the page showed."""
        self.stop, self.step = stop, stop.step
        self.is_other_kernel = bool(self.step.question.subject) and not stop.pages.is_about(kernel)
        note = self.step.answer.note if self.step.answer else ""
        reply = self.step.answer.reply if self.step.answer and self.step.confirmed else ""
        initial = {"note": note if draft is None else draft, "reply": reply}
        super().__init__(data, initial=initial, author_of=self._author)
        buttons = ReplyButtons(self.step.suggestion.side)
        self.fields["reply"] = forms.CharField(label="Answer", required=False, widget=buttons)
        if data and (removed := data.get("remove", "")).startswith("figure-"):
            self.data = data.dict() | {removed: ""}  # The button beside a typed figure.
        self.metrics = self.step.question.metrics
        for metric in self.metrics:
            self.fields[f"figure-{metric}"] = FigureField(metric, typed_figure(metric, stop))
        if self.step.suggestion.side:
            self.fields["note"].help_text = "Needed if you override the evidence: why? The report prints it."

    @property
    def figures(self) -> list[forms.BoundField]:
        """Those that are missing, and those that were typed."""
        missing = {comparison.name for comparison in self.step.suggestion.missing}
        fields = ((metric, self[f"figure-{metric}"]) for metric in self.metrics)
        return [field for metric, field in fields if metric in missing or field.initial or field.data]

    @property
    def shown(self) -> str:
        """The suggestion on this page, which comes back as `seen`."""
        return json.dumps({"suggested": self.step.suggestion.side, "saw": self.step.suggestion.saw})

    def clean_seen(self) -> Answer:
        try:
            seen = read_answer(json.loads(self.cleaned_data["seen"] or "{}") | {"answer": "unknown"})
        except (GraphError, ValueError, TypeError):
            raise forms.ValidationError(
                "The page was damaged. Look at the evidence and answer again."
            ) from None
        return replace(seen, saw={name: value for name, value in seen.saw.items() if name in self.metrics})

    def clean(self) -> dict[str, Any]:
        action, seen = self.cleaned_data.get("action"), self.cleaned_data.get("seen")
        if self.stop.pages.is_newer_than(self.data.get("version")):
            raise forms.ValidationError(
                "The graph has a new version, so nothing was saved. Read the question again and answer it."
            )
        has_typed = any(name == "note" or name.startswith("figure-") for name in self.changed_data)
        if self.is_other_kernel and (has_typed or action not in ("save", "")):
            raise forms.ValidationError(
                "The evidence now gives this page another kernel, so nothing was saved. "
                "Check its name above, and send the form again if you mean that one."
            )
        if action in REPLIES and not self.stop.pages.walk.step_at(self.step.question.id):
            raise forms.ValidationError(
                f"The answers so far do not lead to {self.step.question.id}, so nothing was saved."
            )
        if action in REPLIES:
            overrides = seen is not None and seen.suggested not in (None, action)
        else:
            overrides = self.step.overrides and action != "withdraw"
        if overrides and self.cleaned_data.get("note") == "":
            self.add_error("note", "Give your reason for overriding the evidence.")
        return self.cleaned_data

    def changed_figures(self) -> dict[str, str]:
        """An empty text removes the figure."""
        changed = (metric for metric in self.metrics if f"figure-{metric}" in self.changed_data)
        return {metric: self.cleaned_data[f"figure-{metric}"] for metric in changed}

    def _author(self, name: str) -> authors.Author:
        assessment = self.stop.pages.case.assessment
        if name.startswith("figure-"):
            metric = name.removeprefix("figure-")
            return authors.of_decision(assessment, "figure", figure_subject(metric, self.step.subject))
        return authors.of_decision(assessment, "answer", subject_of(self.stop.place))

    def answer(self) -> Answer:
        reply, note = self.cleaned_data["action"], self.cleaned_data["note"]
        seen: Answer = self.cleaned_data["seen"]
        return Answer(reply, note=note, suggested=seen.suggested, saw=seen.saw)
