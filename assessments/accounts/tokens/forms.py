from datetime import timedelta

from django import forms


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=200,
        help_text="Say where it will be used, such as “login node” or “nightly CI”.",
        error_messages={"required": "Give the token a name."},
    )
    lifetime = forms.TypedChoiceField(
        label="Expires after",
        choices=[("30", "30 days"), ("90", "90 days"), ("365", "A year"), ("", "Never")],
        coerce=lambda days: timedelta(days=int(days)),
        empty_value=None,
        initial="90",
        required=False,
        widget=forms.RadioSelect({"class": "inline"}),
    )
