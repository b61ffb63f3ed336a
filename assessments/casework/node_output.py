"""The machine form, filled from what lscpu, likwid-topology or /proc/meminfo printed."""

from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from assessments.evidence.forms import SeveralFilesField
from perfclinic.model.fields import SECTIONS
from perfclinic.model.formatting import quantity
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.recognising import read_file

LARGEST = 1_000_000  # Bytes.
KEYS = {field.key for field in SECTIONS["machine"]}


class Filled(NamedTuple):
    answers: QueryDict
    labels: list[str]  # Of the fields that the output gave.
    notes: list[str]


class NodeOutputForm(forms.Form):
    output = forms.CharField(
        label="Paste the output",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 3, "class": "commands", "spellcheck": "false", "wrap": "off"}),
    )
    uploads = SeveralFilesField(label="Or choose its files", required=False)

    def has_output(self) -> bool:
        return self.is_bound and bool(self["uploads"].data or (self["output"].data or "").strip())

    def fill(self, typed: QueryDict) -> Filled:
        """The answers as typed, with what the output says in place. Call it on a valid form."""
        filled = Filled(typed.copy(), [], [])
        for field in SECTIONS["machine"]:
            if found := self.cleaned_data["machine"].get(field.key):
                if (before := typed.get(field.key, "").strip()) not in ("", found):
                    filled.notes.append(f"{field.label} was “{before}”, and is now “{found}”.")
                filled.answers[field.key] = found
                filled.labels.append(field.label)
        filled.notes.extend(self.cleaned_data["warnings"])
        return filled

    def clean(self) -> dict[str, Any]:
        """Adds "machine", the fields found, and "warnings". Of two files, the first to give a figure wins."""
        machine: dict[str, str] = {}
        warnings: list[str] = []
        for file in self._given():
            reading = read_file(file)
            runs = {run.id: run for run in reading.runs if run.purpose == "machine"}
            facts = [f for f in reading.facts if f.run in runs and f.metric in KEYS and not f.scope]
            if not facts:
                fault = f"{file.name} does not describe a node. Give the whole output of lscpu."
                raise forms.ValidationError(reading.error if reading.format and reading.error else fault)
            for fact in facts:
                machine.setdefault(fact.metric, quantity(fact.value, fact.unit))
                if fact.metric == "cores_per_node" and runs[fact.run].label:
                    machine.setdefault("processor", runs[fact.run].label)
            warnings += reading.warnings
        if not machine and not self.errors:
            raise forms.ValidationError("Paste the output, or choose a file.")
        return self.cleaned_data | {"machine": machine, "warnings": warnings}

    def _given(self) -> list[EvidenceFile]:
        contents = [
            (file.name, file.read(LARGEST + 1)) for file in self.cleaned_data.get("uploads", ()) if file
        ]
        if (text := self.cleaned_data.get("output", "")).strip():
            contents.insert(0, ("The pasted text", f"{text}\n".encode()))
        for name, content in contents:
            if len(content) > LARGEST:
                raise forms.ValidationError(f"{name} is over 1 MB. Give only the description of the node.")
        return [EvidenceFile.in_memory(name, content) for name, content in contents]
