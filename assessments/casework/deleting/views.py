from typing import Any
from unicodedata import normalize
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from assessments.casework.deleting import services
from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.common.notices import occasions
from assessments.models import Assessment, Publication, User


def _plain(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


class DeleteForm(forms.Form):
    name = forms.CharField(
        label="Type the name of the code to confirm",
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
        error_messages={"required": "Nothing was deleted. Type the name first."},
    )

    def __init__(self, assessment: Assessment, data: Any) -> None:
        super().__init__(data)
        self.expected = str(assessment)

    def clean_name(self) -> None:
        if _plain(self.cleaned_data["name"]) != _plain(self.expected):
            raise forms.ValidationError(f"Nothing was deleted. The name is “{self.expected}”.")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@in_turn(Assessment)
def delete(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    user = access.signed_in(request)
    assessment = get_object_or_404(services.deletable_by(user), pk=assessment_id)
    form = DeleteForm(assessment, posted(request))
    if not form.is_valid():
        return render(request, "deleting/confirm.html", {"form": form} | _at_stake(assessment, user))
    services.delete_assessment(assessment, user)
    messages.success(request, f"The assessment of {form.expected} is deleted.")
    return redirect("home")


def _at_stake(assessment: Assessment, user: User) -> dict[str, Any]:
    """An owner learns nothing here of work that has not been released."""
    return {
        "assessment": assessment,
        "evidence": assessment.evidence.count() if user.is_assessor else None,
        "reports": assessment.reports.released().count(),
        "comments": assessment.comments.count(),
        "is_public": Publication.objects.filter(report__assessment=assessment).exists(),
        "others": assessment.code.assessments.visible_to(user).exclude(pk=assessment.pk).count(),
        "told": occasions.told_of_deletion(assessment, user),
    }
