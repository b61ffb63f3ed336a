"""Every submitted request, for assessors."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import TextField
from django.db.models.functions import Cast
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from assessments.casework.forms import LongSelect, assessors
from assessments.common import access
from assessments.examples.services import add_examples
from assessments.models import Assessment, AssessmentQuerySet, Stage, User
from perfclinic.model.formatting import counted
from perfclinic.model.verdicts import RUBRICS, Verdict

PAGE_SIZE = 25


class FilterForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "Code, owner, revision or machine"}),
    )
    stage = forms.ChoiceField(
        required=False, choices=[("", "Any"), *(c for c in Stage.choices if c[0] != Stage.DRAFT)]
    )
    assessor = forms.ChoiceField(required=False, widget=LongSelect)
    verdict = forms.ChoiceField(required=False, choices=[("", "Any"), *((v.value, v.label) for v in Verdict)])
    rubric = forms.ChoiceField(
        label="Verdict on", required=False, choices=[("", "Any rubric"), *RUBRICS.items()]
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = [(pk, name or email) for pk, name, email in assessors().values_list("pk", "name", "email")]
        cast(forms.ChoiceField, self.fields["assessor"]).choices = [("", "Any"), ("nobody", "Nobody"), *names]

    def narrow(self, found: AssessmentQuerySet) -> AssessmentQuerySet:
        """A filter that is not valid shows its error and narrows nothing."""
        self.full_clean()
        wanted = self.cleaned_data
        for word in wanted.get("q", "").casefold().split():
            found = found.filter(keywords__contains=word)
        if stage := wanted.get("stage"):
            found = found.filter(stage=stage)
        if assessor := wanted.get("assessor"):
            found = found.assigned_to(None if assessor == "nobody" else User.objects.get(pk=assessor))
        if verdict := wanted.get("verdict"):
            # As text, which both databases write alike. Parsing the JSON of every row is far slower.
            entry = f'"{rubric}": "{verdict}"' if (rubric := wanted.get("rubric")) else f'"{verdict}"'
            found = found.alias(text=Cast("verdicts", TextField())).filter(text__contains=entry)
        return found


def _page(found: AssessmentQuerySet, number: str | None) -> "Page[Assessment]":
    """Pages through the index alone, and then fetches the rows that are shown."""
    ids = found.latest_first().values_list("pk", flat=True)
    if len(first := list(ids[: PAGE_SIZE + 1])) <= PAGE_SIZE:  # That passed over all, so do not do it again.
        ids = Assessment.objects.filter(pk__in=first).latest_first().values_list("pk", flat=True)
    page: Page[Any] = Paginator(ids, PAGE_SIZE).get_page(number)
    page.object_list = list(Assessment.objects.filter(pk__in=list(page)).for_listing())
    return page


@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    submitted = Assessment.objects.open_to(access.assessor(request))
    form = FilterForm(request.GET)
    page = _page(form.narrow(submitted), request.GET.get("page"))
    return render(request, "casework/queue.html", {"form": form, "page": page})


@require_POST
def examples(request: HttpRequest) -> HttpResponse:
    added = add_examples(access.assessor(request))
    if added:
        messages.success(request, f"Added {counted(len(added), 'worked example')}.")
    else:
        messages.info(request, "The worked examples are already here.")
    return redirect("casework:queue")
