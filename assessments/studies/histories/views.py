from uuid import UUID

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from assessments.common.access import signed_in
from assessments.common.editing.basis import has_changed
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.models import Study
from assessments.studies.histories import services
from assessments.studies.histories.detail import detail, find
from assessments.studies.histories.forms import DirectionForm, HistoryForm, ResultsForm
from assessments.studies.histories.overview import overview
from assessments.studies.services import create
from assessments.studies.views import own

KIND = Study.Kind.HISTORY
with_form = require_http_methods(["GET", "HEAD", "POST"])


@require_safe
def history_list(request: HttpRequest) -> HttpResponse:
    studies = signed_in(request).studies.filter(kind=KIND).select_related("assessment__code")
    page = Paginator(studies, 50).get_page(request.GET.get("page"))
    return render(request, "histories/list.html", {"page": page})


@with_form
def add(request: HttpRequest) -> HttpResponse:
    initial = {"assessment": request.GET.get("assessment")}
    form = HistoryForm(posted(request), request.FILES or None, user=signed_in(request), initial=initial)
    if form.is_valid():
        return redirect(create(form.study(KIND, form.default_title()), {services.CURRENT: form.results()}))
    return render(request, "histories/add.html", {"form": form})


@require_safe
def page(request: HttpRequest, history_id: UUID) -> HttpResponse:
    study = own(request, history_id, KIND)
    outcome = services.HISTORY.outcome(study)
    earlier = services.earlier_files(study)
    context = {"study": study, "outcome": outcome, "history": outcome.result, "earlier": earlier}
    shown = overview(study, outcome.result, request.GET) if outcome.result else {}
    return render(request, "histories/page.html", context | shown)


@with_form
@in_turn(Study)
def benchmark(request: HttpRequest, history_id: UUID) -> HttpResponse:
    study = own(request, history_id, KIND)
    outcome = services.HISTORY.outcome(study)
    if (history := outcome.result) is None:
        return render(request, "histories/page.html", {"study": study, "outcome": outcome})
    if (index := find(history, request.GET)) is None:
        messages.warning(request, "These results hold no such benchmark. Choose one below.")
        return redirect(study)
    if (form := DirectionForm(posted(request))).is_valid():
        services.set_direction(study, history.benchmarks[index].name, **form.cleaned_data)
        return redirect(request.get_full_path())
    context = {"study": study, **detail(study, history, index, request.GET)}
    return render(request, "histories/benchmark.html", context)


@with_form
def replace(request: HttpRequest, history_id: UUID) -> HttpResponse:
    study = own(request, history_id, KIND)
    form = ResultsForm(posted(request), request.FILES or None)
    if form.is_valid():
        services.replace_files(study, form.results())
        return redirect(study)
    return render(request, "histories/add.html", {"form": form, "study": study})


@require_POST
@in_turn(Study)
def restore(request: HttpRequest, history_id: UUID) -> HttpResponse:
    study = own(request, history_id, KIND)
    if has_changed(request, services.earlier_files(study)):
        messages.error(request, "Nothing was restored: the uploads changed after you opened the page.")
    else:
        services.restore_files(study)
    return redirect(study)


@require_safe
def download(request: HttpRequest, history_id: UUID) -> HttpResponse:
    study = own(request, history_id, KIND)
    if (history := services.HISTORY.outcome(study).result) is None:
        return redirect(study)
    headers = {"Content-Disposition": 'attachment; filename="history.json"'}
    return HttpResponse(msgspec.json.encode(history), content_type="application/json", headers=headers)
