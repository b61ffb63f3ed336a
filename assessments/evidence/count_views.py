"""The page on which timed runs get their counts."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from assessments.common import access
from assessments.common.editing import authors
from assessments.common.editing.turns import in_turn
from assessments.evidence import services
from assessments.evidence.counts import PAGE_RUNS, CountsForm, timings
from assessments.evidence.listing import listing
from assessments.models import Assessment
from assessments.scoring.case import Case
from perfclinic.model.decisions import standing
from perfclinic.model.formatting import counted


@in_turn(Assessment)
def counts(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.for_form(request, assessment_id)
    case, only = Case(assessment), request.GET.get("file")
    runs = timings(file for file in listing(case) if only in (None, file.evidence.sha256))
    context = {"assessment": assessment, "may_edit": access.may_edit(request, assessment)}
    if request.method != "POST":
        page = Paginator(runs, PAGE_RUNS).get_page(request.GET.get("page"))
        return render(request, "evidence/counts.html", context | {"page": page, "form": CountsForm(page)})
    # Only the runs that the form showed: an unticked box of any other would read as "no".
    form = CountsForm(
        [each for each in runs if f"{each.run.id}-cores" in request.POST],
        request.POST,
        author_of=lambda name: authors.of_decision(assessment, "run", name.rpartition("-")[0]),
    )
    if not form.is_valid():
        return render(request, "evidence/counts.html", context | {"form": form})
    edits = list(form.edits(standing(case.inputs.decisions, "run")))
    services.correct_runs(assessment, access.signed_in(request), edits)
    messages.success(request, f"Saved {counted(len(edits), 'run')}." if edits else "No run had changed.")
    return redirect("evidence:list", assessment.pk)
