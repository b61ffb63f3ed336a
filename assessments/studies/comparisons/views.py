from collections import Counter
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from assessments.common.access import signed_in
from assessments.common.editing.authors import Author
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.models import Study
from assessments.studies import services
from assessments.studies.comparisons import presenting
from assessments.studies.comparisons.analysis import COMPARISON, SIDES, add_example
from assessments.studies.comparisons.forms import MARKS, JudgingForm, RunsForm
from assessments.studies.views import own
from perfclinic.model.formatting import listed, number, percent
from perfclinic.studies.comparison import TOLERANCE, Comparison, verdict_word
from perfclinic.studies.comparison.result_json import json_document
from reports.charts.comparison_forest import Forest
from reports.charts.comparison_runs import time_and_memory_chart

KIND = Study.Kind.COMPARISON
TASKS_ON_A_PAGE = 24


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    studies = signed_in(request).studies.filter(kind=KIND).select_related("assessment__code")
    page = Paginator(studies, 50).get_page(request.GET.get("page"))
    return render(request, "comparisons/list.html", {"page": page})


@require_POST
def example(request: HttpRequest) -> HttpResponse:
    return redirect(add_example(signed_in(request)))


@require_http_methods(["GET", "HEAD", "POST"])
def add(request: HttpRequest) -> HttpResponse:
    initial = {"assessment": request.GET.get("assessment")}
    form = RunsForm(posted(request), request.FILES or None, user=signed_in(request), initial=initial)
    if form.is_valid():
        sides = {side: form.runs(side) for side in SIDES}
        title = " against ".join(listed([file.name for file in sides[side]], 2) for side in SIDES)
        study = form.study(KIND, title, tolerance=form.cleaned_data["tolerance"] / 100)
        if not (error := COMPARISON.outcome(services.create(study, sides)).error):
            return redirect(study)
        services.delete(study)
        form.add_error(None, error)
    return render(request, "comparisons/add.html", {"form": form})


@require_http_methods(["GET", "HEAD", "POST"])
@in_turn(Study)
def page(request: HttpRequest, study_id: UUID) -> HttpResponse:
    study = own(request, study_id, KIND)
    outcome = COMPARISON.outcome(study)
    marked, comparison = {name: study.options.get(name, []) for name in MARKS}, outcome.result
    columns = [*marked["changed"], *marked["results"]]
    if comparison:
        found = (each.column for each in comparison.confounders)
        columns = [*comparison.before.columns, *comparison.after.columns, *found, *columns]
    form = JudgingForm(
        posted(request),
        columns={column: column for column in columns},
        initial=marked | {"tolerance": number(100 * study.options.get("tolerance", TOLERANCE), 10)},
        author_of=lambda _: Author("You"),
    )
    if form.is_valid():
        marked = {name: form.cleaned_data.get(name, []) for name in MARKS}
        services.set_options(study, **marked, tolerance=form.cleaned_data["tolerance"] / 100)
        return redirect(study)
    context = {"study": study, "outcome": outcome, "form": form}
    return render(
        request, "comparisons/page.html", context | (_shown(request, comparison) if comparison else {})
    )


@require_safe
def download(request: HttpRequest, study_id: UUID) -> HttpResponse:
    study = own(request, study_id, KIND)
    if (comparison := COMPARISON.outcome(study).result) is None:
        return redirect(study)
    headers = {"Content-Disposition": 'attachment; filename="comparison.json"'}
    return JsonResponse(json_document(comparison), json_dumps_params={"indent": 1}, headers=headers)


def _shown(request: HttpRequest, comparison: Comparison) -> dict[str, Any]:
    counts = Counter(task.time.verdict for task in comparison.tasks)
    only = wanted if (wanted := request.GET.get("verdict")) in counts else None
    ranked = [pair for pair in enumerate(comparison.tasks, 1) if only in (None, pair[1].time.verdict)]
    tasks = Paginator(ranked, TASKS_ON_A_PAGE).get_page(request.GET.get("page"))
    total = comparison.total
    forest = Forest([total.time, *(task.time for _, task in tasks)], comparison.tolerance)
    memory, memory_time = presenting.of_memory(total.memory, total.memory_time)
    return {
        "comparison": comparison,
        "headline": presenting.headline(comparison),
        "noise": presenting.noise(comparison),
        "exceptions": list(presenting.exceptions(comparison)),
        "total": {
            "time": presenting.Shown(total.time),
            "memory": memory,
            "memory_time": memory_time,
            "forest": forest.row(total.time),
        },
        "tolerance": percent(comparison.tolerance),
        "verdicts": [(verdict, verdict_word(verdict), count) for verdict, count in sorted(counts.items())],
        "only": only,
        "page": tasks,
        "axis": forest.axis(),
        "rows": list(presenting.rows(comparison, list(tasks), forest)),
        "with_memory": sum(task.memory is not None for task in comparison.tasks),
        "paired": sum(task.pairs > 0 for task in comparison.tasks),
        "time_and_memory": time_and_memory_chart(comparison.tasks),
        "time_patterns": [note for note in comparison.notes if note.id != "reading"],
        "readings": [note for note in comparison.notes if note.id == "reading"],
        "sides": {"Before": comparison.before, "After": comparison.after},
    }
