from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.evidence.figures import FiguresForm, entries
from assessments.evidence.services import type_figures
from assessments.machines.porting.calculator import BreakEvenForm
from assessments.machines.porting.figures import HINTS
from assessments.models import Assessment
from assessments.results.citations import Citations
from assessments.scoring.case import Case
from perfclinic.model.porting import ESTIMATE
from perfclinic.porting.break_even import KINDS
from reports.charts import break_even_chart
from reports.porting import Advice


@require_http_methods(["GET", "HEAD", "POST"])
@in_turn(Assessment)
def page(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.for_form(request, assessment_id)
    form = FiguresForm(assessment, posted(request), HINTS)
    if form.is_valid():
        changed = type_figures(assessment, access.signed_in(request), form.edits())
        messages.success(request, "Saved the figures." if changed else "No figure had changed.")
        return redirect("porting:page", assessment.pk)
    case = Case(assessment)
    context = {
        "assessment": assessment,
        "may_edit": access.may_edit(request, assessment),
        "citations": Citations(assessment.pk, case.result),
        "unread": case.readings.awaited,
        "advice": Advice(case.result.porting, most_worked=None) if case.result.porting else None,
        "estimate": ESTIMATE,
        "form": form,
        "entries": entries(form),
    }
    return render(request, "porting/page.html", context)


@login_not_required
@require_safe
def calculator(request: HttpRequest) -> HttpResponse:
    if (kind := request.GET.get("kind", next(iter(KINDS)))) not in KINDS:
        raise Http404
    form = BreakEvenForm(kind, request.GET)
    context = {"kinds": KINDS, "kind": kind, "chosen": KINDS[kind], "form": form}
    if form.is_valid():
        context |= {"answer": form.answer, "chart": break_even_chart(form.answer)}
    return render(request, "porting/break_even.html", context)
