"""The public pages. None is cached, so that a withdrawal holds at once."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from assessments.issuing.gallery.services import issued_reports
from assessments.issuing.reports import downloads
from assessments.models import Publication
from perfclinic.files.stored_result import from_stored
from reports.charts import spider

PAGE_SIZE = 25
PUBLIC_FILES = ("pdf", "html")


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "Code, subject or machine"}),
    )


@login_not_required
@require_safe
@never_cache
def gallery(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    words = form.cleaned_data["q"] if form.is_valid() else ""
    found = Publication.objects.for_listing().mentioning(words)
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "gallery/list.html", {"form": form, "page": page, "words": words})


@login_not_required
@require_safe
@never_cache
def report_page(request: HttpRequest, publication_id: UUID) -> HttpResponse:
    publication = get_object_or_404(
        Publication.objects.select_related("report__assessment"), pk=publication_id
    )
    report = publication.report
    result = from_stored(report.result)
    later = issued_reports(report.assessment).filter(version__gt=report.version)
    context = {
        "publication": publication,
        "report": report,
        "result": result,
        "code": result.description.get("code", {}),
        "spider": spider(result),
        "open_checks": [check for check in result.checks if not check.dismissal],
        "is_self_assessed": report.author in report.assessment.owners,
        "is_superseded": later.exists(),
        "successor": Publication.objects.filter(report__in=later).order_by("report__version").last(),
    }
    return render(request, "gallery/report.html", context)


@login_not_required
@require_safe
@never_cache
def download(request: HttpRequest, publication_id: UUID, extension: str) -> HttpResponse:
    publications = Publication.objects.select_related("report").defer("report__result")
    publication = get_object_or_404(publications, pk=publication_id)
    if extension not in PUBLIC_FILES:
        raise Http404
    if response := downloads.stored_response(publication.report, extension, publication.name):
        return response
    messages.error(request, "That file is missing or damaged. The site's administrator can restore it.")
    return redirect(publication)
