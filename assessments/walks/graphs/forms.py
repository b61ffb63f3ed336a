from hashlib import sha256
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.utils.html import format_html

from assessments.common.forms import TextField
from assessments.common.refusal import RefusedError
from assessments.scoring import site_graphs as library
from assessments.walks.graphs import services
from decision_trees.graph import Graph

EDITOR = {"rows": 28, "class": "commands editor", "spellcheck": "false", "autocapitalize": "off"}


class GraphForm(forms.Form):
    """A chosen file takes the place of the text, so that its faults can be mended in the editor.

    It is therefore not carried after an error, which would undo the mending.
    """

    text = TextField(
        label="Data file",
        strip=False,
        widget=forms.Textarea(EDITOR),
        error_messages={"required": "Paste a graph's text, or choose its file."},
    )
    file = forms.FileField(
        label="Or upload it",
        required=False,
        help_text="A TOML file, which replaces the text above.",
        widget=forms.FileInput({"accept": ".toml,.txt"}),
    )
    graph: Graph

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._unreadable = ""
        if (upload := self.files.get("file")) and upload.size:
            try:
                self.data = {"text": _text_of(upload)}
                self.fields["text"].help_text = format_html("This is the text of {}.", upload.name)
            except RefusedError as refusal:
                self._unreadable = str(refusal)

    @property
    def checksum(self) -> str:
        """Of a valid text and the version that it follows. The preview's button sends it back."""
        current = library.in_force().get(self.graph.id)
        return sha256(f"{current and current.version} {self.cleaned_data['text']}".encode()).hexdigest()

    def clean_text(self) -> str:
        text = f"{self.cleaned_data['text']}\n"
        try:
            self.graph = services.checked(text)
        except RefusedError as refusal:
            raise ValidationError(str(refusal)) from None
        return text

    def clean_file(self) -> None:
        if self._unreadable:
            raise ValidationError(self._unreadable)


def _text_of(upload: UploadedFile) -> str:
    content = upload.read(services.MOST_BYTES + 1)
    if len(content) > services.MOST_BYTES:
        raise RefusedError(
            f"{upload.name} is over {services.MOST_BYTES // 1000} kB. Choose a graph's data file."
        )
    try:
        return str(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise RefusedError(f"{upload.name} is not text in UTF-8. Save it as that, or paste it.") from None
