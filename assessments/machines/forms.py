from collections.abc import Mapping
from functools import partial
from typing import Any

from django import forms
from django.http import QueryDict

from assessments.common.editing.forms import EditForm
from assessments.common.forms import Hint, form_field
from assessments.evidence.forms import SeveralFilesField
from assessments.evidence.own_files import read_uploaded_toml
from assessments.machines.services import Upload
from assessments.models import RegisteredMachine
from perfclinic.model.errors import InputError
from perfclinic.model.fields import Field
from perfclinic.model.machines.content import LONGEST_NAME, Content, machine_from, parse_figure
from perfclinic.model.machines.machine import Figure

LARGEST = 5_000_000  # Bytes.
NO_NAME = "Give it a name."


class OutputForm(forms.Form):
    uploads = SeveralFilesField(label="Choose the files", required=False, allow_empty_file=True)
    output = forms.CharField(
        label="Or paste the output",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 3, "class": "commands", "spellcheck": "false", "wrap": "off"}),
    )

    def given(self) -> list[Upload]:
        files = [(f.name, f.read(LARGEST + 1)) for f in self.cleaned_data.get("uploads", ()) if f]
        if (text := self.cleaned_data.get("output", "")).strip():
            files.append(("pasted.txt", text.replace("\r\n", "\n").encode() + b"\n"))
        for name, data in files:
            if len(data) > LARGEST:
                raise forms.ValidationError(
                    f"{name} is over 5 MB. Of a profile, one launch is enough: ncu -c 1."
                )
        return files

    def clean(self) -> dict[str, Any]:
        if not (files := self.given()) and not self.errors:
            raise forms.ValidationError("Choose a file, or paste the output.")
        return {"files": files}


class NewMachineForm(OutputForm):
    name = forms.CharField(
        max_length=LONGEST_NAME,
        required=False,
        help_text="The cluster, and the kind of node if it has several.",
    )
    field_order = ["name"]

    def clean(self) -> dict[str, Any]:
        """A machine file among the files gives the content to start from."""
        files = self.given()
        described = [file for file in files if file[0].lower().endswith(".toml")]
        if len(described) > 1:
            raise forms.ValidationError("Add one machine file at a time.")
        name = self.cleaned_data.get("name")
        content = self._read(*described[0], name) if described else {"name": name}
        if not content["name"] and not self.errors:
            self.add_error("name", NO_NAME)
        return {"content": content, "files": [file for file in files if file not in described]}

    @staticmethod
    def _read(file: str, data: bytes, name: str | None) -> Content:
        try:
            content = {"source": file} | read_uploaded_toml(file, data) | ({"name": name} if name else {})
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        try:
            machine_from(content)
        except InputError as error:
            raise forms.ValidationError(f"{file}: {error}") from error
        return content


class FiguresForm(EditForm):
    """A node or an accelerator."""

    def __init__(
        self,
        figures: Mapping[str, Figure],
        hints: Mapping[str, Hint],
        stored: Content,
        data: Mapping[str, Any] | None,
        **options: Any,
    ) -> None:
        super().__init__(data, initial={**stored, "source": ""}, **options)
        name: dict[str, Any] = {
            "required": True,
            "max_length": LONGEST_NAME,
            "error_messages": {"required": NO_NAME},
        }
        self.fields["name"] = form_field(Field("name", "Name"), *hints["name"], **name)
        for key, figure in figures.items():
            field = self.fields[key] = form_field(Field(key, figure.label), *hints[key])
            field.validators.append(partial(_check, figure))
            if figure.unit != "text":
                field.widget.attrs |= {"class": "figure", "spellcheck": "false"}
        self.fields["source"] = form_field(
            Field("source", "Source of the figures that you typed"),
            "It is shown beside each figure that you added or changed here. The others keep theirs.",
            "The cluster's documentation, March 2026",
            max_length=300,
        )

    def edits(self) -> dict[str, str]:
        return {
            key: text
            for key, text in self.cleaned_data.items()
            if key in self.changed_data and key != "source"
        }

    def clean(self) -> None:
        typed = any(text for key, text in self.edits().items() if key != "name")
        if typed and self.cleaned_data.get("source") == "":
            self.add_error("source", "Say where the figures come from. Reports cite this.")


def _check(figure: Figure, typed: str) -> None:
    try:
        parse_figure(figure, typed)
    except InputError as error:
        raise forms.ValidationError(str(error), code="unreadable") from error


class PickForm(EditForm):
    stated = ["machine"]
    machine = forms.ModelChoiceField(
        RegisteredMachine.objects.all(),
        label="Registered machine",
        required=False,
        empty_label="None",
        error_messages={"invalid_choice": "That machine has been retired. Choose another."},
    )

    def __init__(
        self, current: RegisteredMachine | None, data: QueryDict | None = None, **options: Any
    ) -> None:
        super().__init__(data, initial={"machine": current}, **options)
        rows = RegisteredMachine.objects.all()
        offered = rows.filter(is_retired=False) | rows.filter(pk__in=[current.pk] if current else [])
        self.fields["machine"].queryset = offered  # type: ignore[attr-defined]
