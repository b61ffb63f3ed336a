from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from assessments.common import access
from assessments.common.editing.files import OneFileField
from assessments.common.refusal import RefusedError
from assessments.issuing.transfer import following
from assessments.issuing.transfer.exporting import export_response
from assessments.issuing.transfer.importing import import_zip
from assessments.models import RegisteredMachine
from assessments.scoring.site_graphs import in_force
from perfclinic.model.formatting import quantity


class ImportForm(forms.Form):
    file = OneFileField(
        label="Zip file",
        help_text=f"Up to {quantity(settings.LARGEST_UPLOAD, 'B')}. A large one takes a few minutes.",
        error_messages={"required": "Choose a zip file.", "empty": "That file is empty. Download it again."},
    )


@require_http_methods(["GET", "HEAD", "POST"])
def import_page(request: HttpRequest) -> HttpResponse:
    user = access.assessor(request)
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            imported = import_zip(form.cleaned_data["file"], user)
        except RefusedError as refusal:
            form.add_error("file", f"{refusal} Nothing was imported.")
        else:
            if imported.is_new:
                messages.success(request, f"Imported {imported.assessment}. You are its assessor.")
            else:
                messages.info(request, "That zip had been imported already, as this assessment.")
            for warning in imported.warnings:
                messages.warning(request, warning)
            return redirect(imported.assessment)
    return render(request, "transfer/import.html", {"form": form})


@require_safe
def export(request: HttpRequest, assessment_id: UUID) -> HttpResponseBase:
    assessment = access.readable(request, assessment_id)
    try:
        return export_response(assessment)
    except RefusedError as refusal:
        messages.error(request, f"Nothing was exported. {refusal}")
        return redirect(assessment)


@require_http_methods(["GET", "HEAD", "POST"])
def follow(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    if request.method == "POST":
        following.follow_site(assessment, access.signed_in(request))
        messages.success(request, "The assessment now uses this site's graphs and machines.")
    if assessment.follows_site:
        return redirect(assessment)
    leaving = following.replaceable(assessment)
    context = {
        "assessment": assessment,
        "its_graphs": [made.subject for made in leaving if made.kind == "graph"],
        "its_machines": [made.subject for made in leaving if made.kind == "machine"],
        "site_graphs": [name for name, row in in_force().items() if not row.is_shipped],
        "site_machines": RegisteredMachine.objects.filter(is_retired=False).values_list("name", flat=True),
    }
    return render(request, "transfer/follow.html", context)
