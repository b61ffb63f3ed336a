from collections.abc import Mapping

from django import forms
from django.forms import BoundField

from perfclinic.measuring.kit.options import OPTIONS

USUAL = ("account", "partition", "modules", "nodes", "sizes", "time")


class KitForm(forms.Form):
    """The command's options as text. The planner checks them, so that both refuse the same."""

    def __init__(self, data: Mapping[str, str]) -> None:
        super().__init__(data)
        for key, option in OPTIONS.items():
            self.fields[key] = forms.CharField(
                label=option.label, help_text=option.help, required=False, max_length=2000
            )

    def usual(self) -> list[BoundField]:
        return [self[key] for key in USUAL]

    def further(self) -> list[BoundField]:
        return [field for field in self if field.name not in USUAL]

    def uses_further(self) -> bool:
        return any(field.value() for field in self.further())
