"""Adding files, and setting them aside."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.core.files.base import ContentFile, File
from django.core.files.uploadedfile import UploadedFile

from assessments.common.editing.files import CarriedFiles
from assessments.common.editing.forms import EditForm
from assessments.evidence.listing import Listed
from perfclinic.model.formatting import quantity
from perfclinic.readers import recognising

LARGEST_FILE = recognising.MOST_BYTES
LONGEST_PASTE = 500_000  # Characters.


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFilesInput
    bound_field_class = CarriedFiles

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None]]


class UploadForm(forms.Form):
    """A file that is too large is refused alone, since a browser cannot refill the field with the rest."""

    packed = r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$"  # These may be as large as a whole upload, for traces.

    uploads = SeveralFilesField(
        label="Files",
        allow_empty_file=True,
        error_messages={"required": "Choose at least one file."},
    )

    # Django drops the folders from a file's name, so the page's script sends them apart.
    paths = forms.JSONField(required=False, widget=forms.HiddenInput)

    def clean_paths(self) -> list[str]:
        paths, files = self.cleaned_data["paths"] or [], self.cleaned_data.get("uploads", [])
        if not isinstance(paths, list) or (paths and len(paths) != len(files)):
            raise forms.ValidationError("The files did not all arrive. Choose them again.")
        return ["".join(filter(str.isprintable, str(path))) for path in paths]  # As Django does with a name.

    @property
    def limits(self) -> dict[str, int]:
        return {
            "files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
            "each": LARGEST_FILE,
            "total": settings.LARGEST_UPLOAD,
        }

    def accepted(self) -> list["File[bytes]"]:
        files = self.cleaned_data["uploads"]
        named = zip(files, self.cleaned_data["paths"] or [file.name for file in files], strict=True)
        return [File(file, name) for file, name in named if self._fits(file)]

    def refusals(self) -> list[str]:
        return [
            f"{file.name} was not added: it is over the limit of {quantity(LARGEST_FILE, 'B')}. "
            "Measure a shorter run."
            for file in self.cleaned_data["uploads"]
            if not self._fits(file)
        ]

    def _fits(self, file: UploadedFile) -> bool:
        return (file.size or 0) <= LARGEST_FILE or bool(
            re.search(self.packed, file.name or "", re.IGNORECASE)
        )


class PasteForm(forms.Form):
    text = forms.CharField(
        label="Text",
        strip=False,
        widget=forms.Textarea({"rows": 6, "class": "commands", "spellcheck": "false", "wrap": "off"}),
        help_text="A tool’s output, or a table of runs. Two bare columns are cores and seconds.",
        error_messages={"required": "Paste a table or a tool’s output."},
    )
    name = forms.CharField(
        label="Name (optional)",
        required=False,
        max_length=200,
        help_text="It labels a series in charts. A name such as threads-16 gives a timing its count.",
    )

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"].replace("\r\n", "\n")
        if not text.strip():
            raise forms.ValidationError("Paste a table or a tool’s output.")
        if len(text) > LONGEST_PASTE:
            raise forms.ValidationError(f"This is over {LONGEST_PASTE:,} characters. Upload it as a file.")
        return text

    def as_file(self) -> "ContentFile[bytes]":
        return ContentFile(self.cleaned_data["text"].encode(), self.cleaned_data["name"] or "pasted.txt")


class FilterForm(forms.Form):
    q = forms.CharField(label="Name or tool", required=False, widget=forms.SearchInput)
    attention = forms.BooleanField(label="Only those that need attention", required=False)

    def matching(self, files: list[Listed]) -> list[Listed]:
        if not self.is_valid():
            return files
        words, attention = self.cleaned_data["q"].casefold(), self.cleaned_data["attention"]
        found = (file for file in files if words in " ".join([file.evidence.name, *file.tools]).casefold())
        return [file for file in found if not attention or file.needs_attention]


class SetAsideForm(EditForm):
    stated = ["reason"]
    reason = forms.CharField(
        label="Why it should not count",
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text="The file is kept, and the report lists it with this reason. You can restore it.",
        error_messages={"required": "Give a reason. The report prints it."},
    )
