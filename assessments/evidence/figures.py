"""The form for typed figures, and what its page says about each of them."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from django import forms
from django.http import QueryDict

from assessments.common.editing import authors
from assessments.common.editing.forms import EditForm
from assessments.common.forms import Hint, form_field, initial_value
from assessments.evidence.guidance import HELP, RUBRIC_GUIDES, Guide
from assessments.evidence.services import with_typed
from assessments.models import Assessment, Event
from perfclinic.model.description import contradictions, parse_value
from perfclinic.model.fields import FIELDS
from perfclinic.model.formatting import number, quantity
from perfclinic.model.metrics import METRICS
from perfclinic.model.verdicts import RUBRICS

FIGURES = {name: field for name, field in FIELDS.items() if name.split(".")[0] in RUBRICS}
HINTS = {name: Hint(HELP[name]) for name in FIGURES}


class FiguresForm(EditForm):
    def __init__(
        self, assessment: Assessment, data: QueryDict | None, hints: Mapping[str, Hint] = HINTS
    ) -> None:
        """It asks for the fields that `hints` names."""
        super().__init__(data, author_of=partial(authors.of_field, assessment))
        self.assessment, self.stored = assessment, assessment.figures
        for name, hint in hints.items():
            field = FIELDS[name]
            self.fields[name] = form_field(field, *hint)
            self.initial[name] = initial_value(field, self.stored.get(name.split(".")[0], {}).get(field.key))

    def edits(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def clean(self) -> None:
        if self.errors:
            return
        asked = {name.split(".")[0] for name in self.fields}
        values = {
            f"{rubric}.{key}": parse_value(FIELDS[f"{rubric}.{key}"], typed)
            for rubric, section in with_typed(self.stored, self.edits(), asked).items()
            for key, typed in section.items()
            if typed != ""
        }
        for name, message in contradictions(values):
            self.add_error(name, message)


class Entry(NamedTuple):
    field: forms.BoundField
    understood: str  # Empty where nothing is saved.
    typed: Event | None  # None where it came with an imported folder.


class Group(NamedTuple):
    name: str
    title: str
    guide: Guide
    entries: list[Entry]


def entries(form: FiguresForm) -> list[Entry]:
    events = form.assessment.events.exclude(changes=[]).order_by("id")
    latest = {change["key"]: event for event in events for change in event.changes}
    return [Entry(each, _understood(each.name, each.initial), latest.get(each.name)) for each in form]


def groups(form: FiguresForm) -> Iterator[Group]:
    every = entries(form)
    for rubric, title in RUBRICS.items():
        own = [entry for entry in every if entry.field.name.startswith(f"{rubric}.")]
        yield Group(rubric, title, RUBRIC_GUIDES[rubric], own)


def _understood(name: str, typed: str | None) -> str:
    if not typed:
        return ""
    field = FIELDS[name]
    value = parse_value(field, typed)
    if not field.metric:
        return str(value)
    unit = METRICS[field.metric].unit
    return f"{number(100 * value, 6)}%" if unit == "ratio" else quantity(value, unit, 6)
