from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.html import format_html

from assessments.casework.intake.hints import HINTS
from assessments.casework.intake.steps import NEEDED, Step
from assessments.common.forms import SectionForm, form_field, initial_value
from assessments.models import Code
from perfclinic.model.description import suggested_rubrics
from perfclinic.model.fields import FIELDS
from perfclinic.model.setup import Stated


def suggestion(request: Mapping[str, Any]) -> list[str]:
    models = initial_value(FIELDS["code.parallel_models"], request.get("parallel_models"))
    return suggested_rubrics(models or [])


def _help(stated: Stated, *, is_offered: bool) -> str:
    if not is_offered:
        text = "The runs show {}. Tick all that the code uses: rubrics for the others are then left out."
        return format_html(text, stated.value)
    return format_html("From {}. Correct it if it is wrong.", stated.source or "the files that were sent")


class StepForm(SectionForm):
    """Only going on to the next step asks for the needed answers; leaving for later does not."""

    needed = NEEDED

    def __init__(
        self,
        step: Step,
        stored: Mapping[str, Any],
        data: Mapping[str, Any] | None,
        prefilled: Mapping[str, Stated] | None = None,
        **options: Any,
    ) -> None:
        """Only a request that is being assessed is `prefilled`, and it needs no answer."""
        stated = {f.key: prefilled[f.key] for f in step.fields if prefilled and f.key in prefilled}
        # No box is ticked in advance: a code may have more parallel models than its runs show.
        self.offers = {key: each.value for key, each in stated.items() if key != "parallel_models"}
        offered: dict[str, Any] = dict(self.offers)
        if "rubrics" not in stored:
            offered["rubrics"] = suggestion(stored)
        super().__init__(step.fields, stored, data, hints=HINTS, offered=offered, **options)
        sent = data or {}
        self.action = "leave" if "onward" in sent else sent.get("action", "continue")
        if "name" in self.fields:
            self.fields["name"] = form_field(
                FIELDS["code.name"], *HINTS["name"], max_length=Code.LONGEST_NAME
            )
        for key, each in stated.items():
            self.fields[key].help_text = _help(each, is_offered=key in self.offers)
        if prefilled is not None:
            self.needed = {}
        for key in self.fields.keys() & self.needed.keys():
            self.fields[key].required = self.action == "continue"
            self.fields[key].error_messages["required"] = NEEDED[key]

    def clean(self) -> dict[str, Any]:
        """What the evidence says is nobody's answer. A browser may have changed its line ends."""
        for key, value in self.offers.items():
            if "".join(self.cleaned_data.get(key, "").split()) == "".join(value.split()):
                self.cleaned_data[key] = ""
        return self.cleaned_data

    def clean_parallel_models(self) -> list[str]:
        models: list[str] = self.cleaned_data["parallel_models"]
        if "none" in models and len(models) > 1:
            raise ValidationError("Tick either None or the models that the code uses.")
        return models
