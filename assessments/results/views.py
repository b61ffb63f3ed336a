from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from assessments.common import access
from assessments.evidence.listing import listing
from assessments.results.citations import Citations
from assessments.results.forms import MethodForm
from assessments.results.sections import section_for, shown_checks, shown_note
from assessments.scoring.case import Case, result_of
from perfclinic.model.decisions import standing
from perfclinic.model.result import UNKNOWN_FILES
from reports.charts import spider
from reports.findings import Findings
from reports.flames import chosen_flame
from reports.sections import hotspot_tables
from reports.time_section import time_section


@require_safe
def page(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.readable(request, assessment_id)
    case = Case(assessment)
    inputs, result = case.inputs, case.result
    files = [f for f in result.files if not f.exclusion and f.sha256 not in case.readings.unread]
    findings, spent = Findings(result), time_section(result)
    context = {
        "assessment": assessment,
        "may_edit": access.may_edit(request, assessment),
        "result": result,
        "citations": Citations(assessment.pk, result),
        "spider": spider(result),
        "findings": findings,
        "spent": spent,
        "flame": chosen_flame(result.time_spent, request.GET.get("profile", ""), request.GET.get("zoom", "")),
        "sections": [section_for(result, rubric, findings) for rubric in result.ordered_rubrics],
        "profiles": hotspot_tables(result),
        "general_checks": shown_checks(result.checks_on("")),
        "summary": shown_note("summary", result.summary_note),
        "unread": case.readings.awaited,
        "uncounted": sum(len(file.uncounted) for file in listing(case)),
        "unusable_files": [file for file in files if file.error],
        "unknown_files": [file for file in files if file.is_unknown],
        "unknown_advice": UNKNOWN_FILES,
        "warned_files": [file for file in files if file.warnings and not file.error],
        "remarked_files": [file for file in files if file.remarks and not file.error],
        "has_evidence": bool(inputs.files or assessment.figures),
        "method_record": standing(inputs.decisions, "method").get(""),
        "method_form": MethodForm(result.method),
    }
    return render(request, "results/page.html", context)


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
