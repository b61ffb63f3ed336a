"""Finding a study, and the routes that every kind has."""

from uuid import UUID

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from assessments.common.access import signed_in
from assessments.models import Study
from assessments.studies import services


def own(request: HttpRequest, study_id: UUID, kind: str | None = None) -> Study:
    """Only its maker finds it."""
    studies = signed_in(request).studies.select_related("assessment__code")
    return get_object_or_404(studies.filter(kind=kind) if kind else studies, pk=study_id)


@require_POST
def retry(request: HttpRequest, study_id: UUID) -> HttpResponse:
    study = own(request, study_id)
    services.try_again(study)
    return redirect(study)


@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, study_id: UUID) -> HttpResponse:
    study = own(request, study_id)
    if request.method != "POST":
        return render(request, "studies/delete.html", {"study": study})
    services.delete(study)
    messages.success(request, f"Deleted “{study}”.")
    return redirect("comparisons:list" if study.kind == Study.Kind.COMPARISON else "histories:list")


@require_safe
def download(request: HttpRequest, study_id: UUID, input_id: UUID) -> FileResponse:
    stored = get_object_or_404(own(request, study_id).inputs, pk=input_id)
    try:
        file = default_storage.open(stored.storage_key, "rb")
    except FileNotFoundError as error:
        raise Http404 from error
    name = stored.name.rpartition("/")[2]
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")
