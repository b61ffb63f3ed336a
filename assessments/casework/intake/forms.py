from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError

from assessments.casework.intake.hints import HINTS
from assessments.casework.intake.steps import NEEDED, Step
from assessments.common.forms import SectionForm, form_field, initial_value
from assessments.models import Code
from perfclinic.model.description import suggested_rubrics
from perfclinic.model.fields import FIELDS


def suggestion(request: Mapping[str, Any]) -> list[str]:
    models = initial_value(FIELDS["code.parallel_models"], request.get("parallel_models"))
    return suggested_rubrics(models or [])


class StepForm(SectionForm):
    """Only going on to the next step asks for the needed answers; leaving for later does not."""

    needed = NEEDED

    def __init__(
        self, step: Step, stored: Mapping[str, Any], data: Mapping[str, Any] | None, **options: Any
    ) -> None:
        offered = {} if "rubrics" in stored else {"rubrics": suggestion(stored)}
        super().__init__(step.fields, stored, data, hints=HINTS, offered=offered, **options)
        sent = data or {}
        self.action = "leave" if "onward" in sent else sent.get("action", "continue")
        if "name" in self.fields:
            self.fields["name"] = form_field(
                FIELDS["code.name"], *HINTS["name"], max_length=Code.LONGEST_NAME
            )
        for key in self.fields.keys() & NEEDED.keys():
            self.fields[key].required = self.action == "continue"
            self.fields[key].error_messages["required"] = NEEDED[key]

    def clean_parallel_models(self) -> list[str]:
        models: list[str] = self.cleaned_data["parallel_models"]
        if "none" in models and len(models) > 1:
            raise ValidationError("Tick either None or the models that the code uses.")
        return models
