"""The form that says how many cores each timed run had, and whether it is a scaling point."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

from assessments.common.editing.forms import EditForm
from assessments.evidence.listing import Listed
from perfclinic.model.decisions import Decision
from perfclinic.model.facts import Run
from perfclinic.model.formatting import figure
from perfclinic.selection.corrections import lacks_counts

PAGE_RUNS = 100
LABELS = {"cores": "Cores in all", "nodes": "Nodes", "size": "Problem size", "scaling": "Scaling point"}


@dataclass(frozen=True)
class Timing:
    run: Run
    time: str

    @property
    def lacks_counts(self) -> bool:
        return lacks_counts(self.run)


def timings(files: Iterable[Listed]) -> list[Timing]:
    """Those that lack their count come first."""
    found = []
    for file in files:
        times = {fact.run: fact for fact in file.reading.facts if fact.metric == "elapsed" and not fact.scope}
        found += [Timing(run, figure(times[run.id])) for run in file.timings]
    return sorted(found, key=lambda timing: not timing.lacks_counts)


class CountsForm(EditForm):
    def __init__(self, shown: Sequence[Timing], data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.shown = shown
        for run in (timing.run for timing in shown):
            for key in LABELS:
                self.fields[f"{run.id}-{key}"] = _field(run, key)

    def rows(self) -> Iterator[tuple[Timing, list[forms.BoundField]]]:
        for timing in self.shown:
            yield timing, [self[f"{timing.run.id}-{key}"] for key in LABELS]

    def clean(self) -> dict[str, Any]:
        for run in (timing.run for timing in self.shown):
            cores, nodes = (self.cleaned_data.get(f"{run.id}-{key}") for key in ("cores", "nodes"))
            if cores and nodes and cores < nodes:
                self.add_error(f"{run.id}-cores", f"Give the cores of all {nodes} nodes together.")
        return self.cleaned_data

    def edits(self, decided: Mapping[str, Decision]) -> Iterator[tuple[Run, dict[str, Any] | None]]:
        """Each changed run with its new decision. An emptied field goes back to what the file says."""
        for run in (timing.run for timing in self.shown):
            before = decided[run.id].value if run.id in decided else {}
            after = dict(before)
            for key in LABELS:
                if f"{run.id}-{key}" in self.changed_data:
                    after[key] = self.cleaned_data[f"{run.id}-{key}"]
            after = {key: value for key, value in after.items() if value is not None}
            if after != before:
                yield run, after or None


def _field(run: Run, key: str) -> forms.Field:
    label = f"{LABELS[key]}, {run.title}"
    field: forms.Field
    if key == "scaling":
        field = forms.BooleanField(label=label, required=False, initial=run.purpose == "scaling")
    elif key == "size":
        field = forms.FloatField(
            label=label, required=False, min_value=1e-9, max_value=1e24, initial=run.size
        )
    else:
        count = getattr(run, key)
        field = forms.IntegerField(label=label, required=False, min_value=1, max_value=10**8, initial=count)
    # What is being typed survives when the list is refreshed for a file that has been read.
    field.widget.attrs |= {"aria-label": label, "hx-preserve": "true"}
    return field
