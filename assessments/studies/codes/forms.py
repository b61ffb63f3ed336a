from django import forms
from django.utils.text import Truncator

from assessments.studies.codes.sides import Side


class SidesForm(forms.Form):
    before = forms.ChoiceField()
    after = forms.ChoiceField()

    def __init__(self, sides: list[Side], before: Side, after: Side) -> None:
        super().__init__(initial={"before": before.id, "after": after.id}, use_required_attribute=False)
        choices = [(side.id, f"{Truncator(side.revision).chars(24)}: {side.label}") for side in sides]
        for name in ("before", "after"):
            self.fields[name] = forms.ChoiceField(choices=choices, required=False)
