from django import forms
from django.core.validators import URLValidator

from assessments.common.forms import REQUIRED
from decision_trees.guide import HARDWARE
from perfclinic.model.verdicts import RUBRICS


class ToolFilter(forms.Form):
    rubric = forms.ChoiceField(choices=[("", "Any"), *RUBRICS.items()], required=False)
    hardware = forms.ChoiceField(choices=[("", "Any"), *HARDWARE.items()], required=False)
    read = forms.BooleanField(required=False)


class VideoForm(forms.Form):
    title = forms.CharField(max_length=200, error_messages=REQUIRED)
    url = forms.CharField(
        label="Address",
        max_length=1000,
        validators=[URLValidator(["http", "https"])],
        widget=forms.URLInput,
        error_messages=REQUIRED | {"invalid": "Give a full web address, beginning with https:// or http://."},
    )
