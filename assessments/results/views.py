from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from assessments.common import access
from assessments.evidence.listing import listing
from assessments.results.citations import Citations
from assessments.results.forms import MethodForm
from assessments.results.page import PageWriter
from assessments.scoring.case import Case, result_of
from perfclinic.model.decisions import standing
from perfclinic.model.result import UNKNOWN_FILES


@require_safe
def page(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.readable(request, assessment_id)
    case = Case(assessment)
    inputs, result = case.inputs, case.result
    files = [f for f in result.files if not f.exclusion and f.sha256 not in case.readings.unread]
    context = {
        "assessment": assessment,
        "may_edit": access.may_edit(request, assessment),
        "result": result,
        "unread": case.readings.awaited,
        "uncounted": sum(len(file.uncounted) for file in listing(case)),
        "unusable_files": [file for file in files if file.error],
        "unknown_files": [file for file in files if file.is_unknown],
        "unknown_advice": UNKNOWN_FILES,
        "warned_files": [file for file in files if file.warnings and not file.error],
        "has_evidence": bool(inputs.files or assessment.figures),
        "method_record": standing(inputs.decisions, "method").get(""),
        "method_form": MethodForm(result.method),
    }
    sections = list(PageWriter(request, Citations(assessment.pk, result), context).page())
    return render(request, "results/page.html", context | {"sections": sections})


@require_safe
def derivation(request: HttpRequest, assessment_id: UUID, fact_id: str) -> HttpResponse:
    assessment = access.readable(request, assessment_id)
    result = result_of(assessment)
    citations = Citations(assessment.pk, result)
    if (citation := citations.trace(fact_id)) is None:
        raise Http404
    workings = [(r, w) for r in result.ordered_rubrics for w in r.workings if w.result.fact == fact_id]
    context = {"assessment": assessment, "citation": citation, "citations": citations, "workings": workings}
    return render(request, "results/derivation.html", context)
