from typing import Any
from unicodedata import normalize
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.dateformat import format as format_date
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from assessments.casework.deleting import services
from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.common.notices import occasions
from assessments.common.refusal import RefusedError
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
    said = f"The assessment of {form.expected} is deleted."
    if assessment.erased_at:
        said += f" An administrator can bring it back before {format_date(assessment.erased_at, 'j F Y')}."
    messages.success(request, said)
    return redirect("home")


@require_safe
@never_cache
def listing(request: HttpRequest) -> HttpResponse:
    access.administrator(request)
    found = services.deleted().for_listing().select_related("deleted_by").order_by("-deleted_at", "pk")
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    return render(request, "deleting/list.html", {"page": page, "days": Assessment.KEPT_AFTER_DELETION.days})


@require_POST
def bring_back(request: HttpRequest, deleted_id: UUID) -> HttpResponse:
    by = access.administrator(request)
    if (assessment := services.deleted().filter(pk=deleted_id).first()) is None:
        return _no_longer_deleted(request, deleted_id)
    try:
        services.bring_back(assessment, by)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect("deleting:list")
    messages.success(request, f"The assessment of {assessment} is back.")
    return redirect(assessment)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def erase(request: HttpRequest, deleted_id: UUID) -> HttpResponse:
    by = access.administrator(request)
    if (assessment := services.deleted().filter(pk=deleted_id).first()) is None:
        return _no_longer_deleted(request, deleted_id)
    form = DeleteForm(assessment, posted(request))
    if not form.is_valid():
        return render(request, "deleting/erase.html", {"form": form, "deleted": assessment})
    services.erase_now(assessment, by)
    messages.success(request, f"The assessment of {form.expected} is erased.")
    return redirect("deleting:list")


def _no_longer_deleted(request: HttpRequest, deleted_id: UUID) -> HttpResponse:
    """Another tab or another administrator was quicker."""
    back = get_object_or_404(Assessment.objects.visible_to(access.signed_in(request)), pk=deleted_id)
    messages.info(request, f"Nothing was changed: the assessment of {back} is not deleted now.")
    return redirect(back)


def _at_stake(assessment: Assessment, user: User) -> dict[str, Any]:
    """An owner learns nothing here of work that has not been released."""
    return {
        "assessment": assessment,
        "days": Assessment.KEPT_AFTER_DELETION.days,
        "evidence": assessment.evidence.count() if assessment.is_open_to(user) else None,
        "reports": assessment.reports.released().count(),
        "comments": assessment.comments.count(),
        "is_public": Publication.objects.filter(report__assessment=assessment).exists(),
        "others": assessment.code.assessments.visible_to(user).exclude(pk=assessment.pk).count(),
        "told": occasions.told_of_deletion(assessment, user),
    }
