"""What every study is asked."""

from contextlib import suppress
from typing import Any

from django import forms

from assessments.models import Assessment, Study, User

MOST_OFFERED = 100  # A list of thousands takes seconds to draw.


class AssessmentField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Assessment) -> str:
        return f"{obj}, started {obj.created_at.day} {obj.created_at:%B %Y}"


class StudyForm(forms.Form):
    """Subclass it to ask for files and options."""

    title = forms.CharField(label="Title (optional)", max_length=200, required=False)
    assessment = AssessmentField(
        None,
        label="Assessment that it belongs to (optional)",
        required=False,
        empty_label="None",
        help_text="It stays yours alone either way.",
    )

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        field = self.fields["assessment"]
        assert isinstance(field, AssessmentField)
        field.queryset = Assessment.objects.visible_to(user).select_related("code").order_by("-updated_at")
        offered = list(field.queryset[:MOST_OFFERED])
        with suppress(forms.ValidationError):  # An older one may be named in the page's address.
            if (chosen := field.to_python(self["assessment"].value())) and chosen not in offered:
                offered.append(chosen)
        field.widget.choices = [
            ("", "None"),
            *((each.pk, field.label_from_instance(each)) for each in offered),
        ]

    def study(self, kind: str, default_title: str, **options: Any) -> Study:
        """Not yet saved."""
        title, assessment = self.cleaned_data["title"] or default_title, self.cleaned_data["assessment"]
        return Study(kind=kind, owner=self.user, assessment=assessment, title=title[:200], options=options)
