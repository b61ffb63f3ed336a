"""Giving results, and searching them."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.files.base import ContentFile, File

from assessments.common.forms import TextField
from assessments.evidence.forms import LARGEST_FILE, LONGEST_PASTE, SeveralFilesField, SeveralFilesInput
from assessments.studies.forms import StudyForm
from assessments.studies.results import SMALL
from perfclinic.files.archives import is_archive
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import quantity
from perfclinic.model.inputs import EvidenceFile
from perfclinic.studies.history.analysing import analyse

PASTED = "pasted.txt"


class ResultsForm(forms.Form):
    uploads = SeveralFilesField(
        label="An archive or a table",
        required=False,
        allow_empty_file=True,
        help_text="A zip or tar of the results of asv, pytest-benchmark or Google Benchmark, "
        "or a table of commit, date, benchmark and value.",
    )
    folder = SeveralFilesField(
        label="Or asv’s results folder",
        required=False,
        allow_empty_file=True,
        widget=SeveralFilesInput({"webkitdirectory": True}),
        help_text="The one that holds benchmarks.json. Pack one of over 2,000 files as an archive.",
    )
    text = TextField(
        label="Or paste a table",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 7, "class": "commands", "spellcheck": "false", "wrap": "off"}),
    )

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        if len(text) > LONGEST_PASTE:
            raise forms.ValidationError(f"This is over {LONGEST_PASTE:,} characters. Upload it as a file.")
        return text

    def clean(self) -> None:
        if self.errors:
            return
        if not (files := self.results()):
            self.add_error("uploads", "Choose an archive, a table or a folder, or paste a table.")
        elif fault := _fault(files):
            given = next(name for name in ("text", "uploads", "folder") if any(self.cleaned_data[name]))
            self.add_error(given, fault)

    def results(self) -> list["File[bytes]"]:
        text, chosen = self.cleaned_data["text"], self.cleaned_data["uploads"] + self.cleaned_data["folder"]
        pasted = [ContentFile(f"{text}\n".encode(), PASTED)] if text else []
        return [*filter(None, chosen), *pasted]

    def default_title(self) -> str:
        first, *others = self.results()
        return "Benchmark history" if others or first.name == PASTED else str(first.name)


class HistoryForm(ResultsForm, StudyForm):
    field_order = ["uploads", "folder", "text", "title", "assessment"]


def _fault(files: Sequence["File[bytes]"]) -> str:
    """What is quick to read is tried now, so that a mistake comes back with the form."""
    if large := next((file for file in files if file.size > LARGEST_FILE), None):
        return f"{large.name} is over the limit of {quantity(LARGEST_FILE, 'B')}. Leave out older results."
    if sum(file.size for file in files) > SMALL:
        return ""
    evidence = [EvidenceFile.in_memory(str(file.name), b"".join(file.chunks())) for file in files]
    try:
        if not any(map(is_archive, evidence)):
            analyse(evidence)
    except InputError as error:
        return str(error)
    return ""


class SearchForm(forms.Form):
    q = forms.CharField(label="Benchmark", required=False, widget=forms.SearchInput)

    def __init__(self, *args: Any, machines: Sequence[str]) -> None:
        super().__init__(*args)
        choices = [("", "All"), *((name, name) for name in machines if name)]
        self.fields["machine"] = forms.ChoiceField(label="Machine", required=False, choices=choices)
        self.has_machines = len(machines) > 1

    def finds(self, name: str, machine: str) -> bool:
        self.is_valid()
        words, wanted = self.cleaned_data.get("q", "").casefold().split(), self.cleaned_data.get("machine")
        return all(word in name.casefold() for word in words) and (not wanted or wanted == machine)


class DirectionForm(forms.Form):
    higher_is_better = forms.BooleanField(required=False)
