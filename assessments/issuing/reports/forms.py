from django import forms


class IssueForm(forms.Form):
    """What the confirmation page showed, so that nothing else gets issued."""

    version = forms.IntegerField(min_value=1, widget=forms.HiddenInput)
    confirmed = forms.CharField(max_length=64, widget=forms.HiddenInput)
