"""Joining runs to a workload, and parting them from it."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.models import Assessment
from assessments.scoring.case import result_of
from assessments.scoring.changes import decide
from perfclinic.model.result import Selected
from perfclinic.selection.workloads import LINK, SEPARATE

MOST_FILES = 500
AS_FOUND = "Wherever the evidence puts it"


class PlaceForm(forms.Form):
    runs = forms.ChoiceField(label="Put these runs")
    workload = forms.ChoiceField(label="with", required=False)

    def __init__(self, selected: Selected, data: Any = None) -> None:
        super().__init__(data, auto_id="place-%s")
        members = [member for workload in selected.workloads for member in workload.members]
        files = [name for member in members if member.files[1:] for name in member.files][:MOST_FILES]
        self.movable = {member.key: member.title for member in members} | {name: name for name in files}
        self.places = {each.key: each.title for each in selected.workloads}
        self.places |= {SEPARATE: "Nothing else: a workload of their own", "": AS_FOUND}
        for name, labels in (("runs", self.movable), ("workload", self.places)):
            self.fields[name].choices = list(labels.items())  # type: ignore[attr-defined]

    @property
    def has_use(self) -> bool:
        return len(self.movable) > 1


@require_POST
@in_turn(Assessment)
def place(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    form = PlaceForm(result_of(assessment).selected, request.POST)
    if not form.is_valid():
        messages.error(
            request, "The evidence changed after you opened the page. Nothing was moved; choose again."
        )
    elif (runs := form.cleaned_data["runs"]) == (workload := form.cleaned_data["workload"]):
        messages.info(request, "Those runs are in that workload already.")
    else:
        summary = f"put {form.movable[runs]} with “{form.places[workload]}”"
        decide(assessment, access.signed_in(request), summary, "choice", LINK + runs, workload or None)
    return redirect(reverse("evidence:list", args=[assessment.pk]) + "#workloads")
