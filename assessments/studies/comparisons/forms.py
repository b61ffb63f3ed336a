"""The two sets of runs, and how to judge them."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.files.base import ContentFile, File

from assessments.common.editing.forms import EditForm
from assessments.evidence.forms import LARGEST_FILE, LONGEST_PASTE, SeveralFilesField
from assessments.studies.comparisons.analysis import SIDES
from assessments.studies.forms import StudyForm
from perfclinic.model.formatting import quantity
from perfclinic.studies.comparison import TOLERANCE

MARKS = {
    "changed": ("Changed on purpose", "Tick only what is part of the change that you are testing."),
    "results": (
        "A result, not a setting",
        "Tick only what the runs gave or recorded, such as a checksum or a date.",
    ),
}


def _tolerance() -> forms.FloatField:
    wrong = "Give a percentage from 0 to 50, such as 2."
    return forms.FloatField(
        label="Tolerance (%)",
        initial=round(100 * TOLERANCE),
        min_value=0,
        max_value=50,
        widget=forms.TextInput({"class": "figure", "inputmode": "decimal"}),
        help_text="A smaller change than this does not matter to you.",
        error_messages=dict.fromkeys(["required", "invalid", "min_value", "max_value"], wrong),
    )


def _pasted(side: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 8, "class": "commands", "spellcheck": "false", "wrap": "off"})
    return forms.CharField(
        label=f"Or paste the runs {side}",
        required=False,
        strip=False,
        widget=widget,
        help_text="Used only if no file is chosen.",
    )


class RunsForm(StudyForm):
    before = SeveralFilesField(label="Files of the runs before", required=False)
    before_text = _pasted("before")
    after = SeveralFilesField(label="Files of the runs after", required=False)
    after_text = _pasted("after")
    tolerance = _tolerance()

    def clean(self) -> None:
        for side in SIDES:
            if side in self.errors or f"{side}_text" in self.errors:
                continue
            if len(self.cleaned_data[f"{side}_text"]) > LONGEST_PASTE:
                self.add_error(f"{side}_text", f"This is over {LONGEST_PASTE:,} characters. Upload a file.")
            elif not (files := self.runs(side)):
                self.add_error(side, "Choose a file, or paste the runs.")
            elif large := next((file for file in files if file.size > LARGEST_FILE), None):
                self.add_error(side, f"{large.name} is over the limit of {quantity(LARGEST_FILE, 'B')}.")

    def runs(self, side: str) -> list["File[bytes]"]:
        """Never both: the box may still hold the faulty runs that the chosen file mends."""
        if files := [file for file in self.cleaned_data[side] if file]:
            return files
        text = self.cleaned_data[f"{side}_text"].replace("\r\n", "\n")
        return [ContentFile(text.encode(), f"pasted-{side}.txt")] if text.strip() else []


class MarksForm(EditForm):
    """Says of what differs between two sides that it is no confounder."""

    def __init__(
        self, *args: Any, columns: Mapping[str, str], settings: Mapping[str, str] | None = None, **kwargs: Any
    ) -> None:
        """Both have the labels of what may be marked. A setting is no result."""
        super().__init__(*args, **kwargs)
        for name, labels in (("changed", {**(settings or {}), **columns}), ("results", columns)):
            if labels:
                self.fields[name] = forms.MultipleChoiceField(
                    label=MARKS[name][0],
                    help_text=MARKS[name][1],
                    required=False,
                    choices=list(labels.items()),
                    widget=forms.CheckboxSelectMultiple({"class": "inline"}),
                )
        self.order_fields(list(MARKS))

    def clean(self) -> None:
        if set(self.cleaned_data.get("changed", ())) & set(self.cleaned_data.get("results", ())):
            self.add_error("results", "Something is ticked as changed on purpose too. Tick it only once.")


class JudgingForm(MarksForm):
    tolerance = _tolerance()
