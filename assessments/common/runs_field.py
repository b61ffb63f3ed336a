"""Example runtimes as rows of inputs, which need no JavaScript."""

from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from perfclinic.model.description import parse_value
from perfclinic.model.errors import InputError
from perfclinic.model.fields import EXAMPLE_RUN, Field

MOST_RUNS, LONGEST_CELL = 50, 200
Run = dict[str, str]


def _fault(part: Field, run: Run) -> str:
    text = str(run.get(part.key, ""))
    if not text:
        return "Say how long it took, or empty the row." if run and part.key == "runtime" else ""
    if len(text) > LONGEST_CELL or "\0" in text:
        return f"Use plain text of at most {LONGEST_CELL} characters."
    try:
        parse_value(part, text)
    except InputError as error:
        return str(error)
    return ""


class RunsWidget(forms.Widget):
    """The rows that hold something, then an empty one."""

    template_name = "parts/runs.html"
    use_fieldset = True

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> list[Run]:
        numbers = takewhile(lambda number: f"{name}-{number}-runtime" in data, count())
        rows = ({p.key: data.get(f"{name}-{n}-{p.key}", "").strip() for p in EXAMPLE_RUN} for n in numbers)
        return [{key: text for key, text in row.items() if text} for row in rows if any(row.values())]

    def value_omitted_from_data(self, data: Mapping[str, Any], files: Any, name: str) -> bool:
        return f"{name}-0-runtime" not in data

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, attrs)
        refused = "aria-invalid" in context["widget"]["attrs"]
        rows = [
            [
                {
                    "name": f"{name}-{number}-{part.key}",
                    "label": part.label,
                    "text": str(run.get(part.key, "")),
                    "error": refused and _fault(part, run),
                }
                for part in EXAMPLE_RUN
            ]
            for number, run in enumerate([*(value or []), {}])
        ]
        # The error summary links to the first cell at fault.
        linked = next((cell for row in rows for cell in row if cell["error"]), rows[-1][0])
        return context | {"rows": rows, "linked": linked["name"]}


class RunsField(forms.Field):
    widget = RunsWidget

    def to_python(self, value: list[Run] | None) -> list[Run]:
        return value or []

    def validate(self, value: list[Run]) -> None:
        super().validate(value)
        if len(value) > MOST_RUNS:
            raise ValidationError(f"Give at most {MOST_RUNS} runs. Empty the rows that matter least.")
        faults = [
            f"Run {number}, {part.label}: {fault}"
            for number, run in enumerate(value, start=1)
            for part in EXAMPLE_RUN
            if (fault := _fault(part, run))
        ]
        if faults:
            raise ValidationError(faults)
