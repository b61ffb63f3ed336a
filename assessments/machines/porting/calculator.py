"""The break-even calculator's form. It is sent by GET, so its address holds the whole calculation."""

from django import forms
from django.http import QueryDict

from perfclinic.model.errors import InputError
from perfclinic.porting.break_even import KINDS, BreakEven, Parameter, break_even, parse


class ParameterField(forms.CharField):
    def __init__(self, parameter: Parameter, in_formula: bool) -> None:
        self.parameter = parameter
        super().__init__(
            label=parameter.label,
            help_text=f"“{parameter.key}” in the formula" if in_formula else "",
            required=parameter.required,
            max_length=60,
            widget=forms.TextInput({"class": "figure", "spellcheck": "false"}),
            error_messages={"required": f"Give a figure, such as {parameter.example}."},
        )

    def clean(self, value: str | None) -> float | None:
        try:
            return parse(self.parameter, text) if (text := super().clean(value)) else None
        except InputError as error:
            raise forms.ValidationError(str(error), code="unreadable") from error


class BreakEvenForm(forms.Form):
    """An address that gives no figure shows the kind's worked example."""

    answer: BreakEven

    def __init__(self, kind: str, query: QueryDict) -> None:
        self.kind, parameters = kind, KINDS[kind].parameters
        self.is_example = not any(each.key in query for each in parameters)
        example = {each.key: each.example for each in parameters} | {"unit": KINDS[kind].unit}
        super().__init__(example if self.is_example else query)
        self.needed = [each.key for each in parameters if each.required]
        self.fields |= {
            each.key: ParameterField(each, each.key in KINDS[kind].formula) for each in parameters
        }
        self.fields["unit"] = forms.CharField(
            label="What work is counted in",
            required=False,
            max_length=30,
            widget=forms.TextInput({"class": "figure"}),
        )

    def clean(self) -> None:
        if self.errors:
            return
        values = {key: value for key, value in self.cleaned_data.items() if value is not None}
        unit = values.pop("unit")
        try:
            self.answer = break_even(self.kind, values, unit)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
