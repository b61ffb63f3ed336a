"""A code's assessments over time, and any two of them side by side."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from assessments.common import access
from assessments.common.editing.turns import turn
from assessments.common.forms import posted
from assessments.common.storage import Stored, read_intact
from assessments.models import Assessment
from assessments.studies.codes import services
from assessments.studies.codes.forms import SidesForm
from assessments.studies.codes.marks import Marking
from assessments.studies.codes.sides import Side, assessments_of, link, sides_of
from assessments.studies.codes.timeline import timeline
from perfclinic.studies.reassessment import side_by_side
from reports.charts.scores_over_time import scores_over_time
from reports.side_by_side import Heading, render_body


def _assessments(request: HttpRequest, code_id: UUID) -> list[Assessment]:
    if not (assessments := assessments_of(code_id, access.signed_in(request))):
        raise Http404
    return assessments


def _chosen(request: HttpRequest, code_id: UUID) -> tuple[list[Side], tuple[Side, Side] | None]:
    """All that the user may compare, and the two of them that the address names."""
    sides = sides_of(_assessments(request, code_id), access.signed_in(request))
    by_id = {str(side.id): side for side in sides}
    before, after = request.GET.get("before", ""), request.GET.get("after", "")
    if any(wanted and wanted not in by_id for wanted in (before, after)):
        raise Http404
    if not (before and after) or before == after:
        messages.warning(request, "Choose two different assessments to compare.")
        return sides, None
    return sides, (by_id[before], by_id[after])


@require_safe
def code(request: HttpRequest, code_id: UUID) -> HttpResponse:
    assessments, user = _assessments(request, code_id), access.signed_in(request)
    rows = list(timeline(assessments, user))
    scored = [row.side for row in rows if row.side]
    context = {
        "code": assessments[0].code,
        "rows": rows,
        "latest": next((each for each in reversed(assessments) if each.is_accepted), None),
    }
    if len(scored) > 1:
        chart = scores_over_time([(side.revision, side.result) for side in scored])
        context |= {"chart": chart, "sides": SidesForm(sides_of(assessments, user), *scored[-2:])}
    return render(request, "codes/code.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def compare(request: HttpRequest, code_id: UUID) -> HttpResponse:
    """POST marks what differs, for everyone who compares the two."""
    user = access.signed_in(request)
    if request.method == "POST" and not Assessment.objects.editable_by(user).filter(code=code_id).exists():
        raise Http404
    sides, chosen = _chosen(request, code_id)
    if chosen is None:
        return redirect("codes:code", code_id)
    before, after = chosen
    marking = Marking(before, after)
    with turn(request, Assessment, marking.assessment.pk):
        form = None
        if access.may_edit(request, marking.assessment):
            if (form := marking.form(posted(request))).is_valid():
                marking.save(form.cleaned_data, user)
                return redirect(link(before, after))
        elif request.method == "POST":
            raise Http404
    report = services.current_pdf(before, after, marking.marks)
    context: dict[str, object] = {
        "code": after.assessment.code,
        "report": report,
        "job": report and services.job_of(report),
        "here": link(before, after),
        "pdf": link(before, after, "codes:pdf"),
    }
    if request.headers.get("HX-Target") == "pdf":
        return render(request, "codes/pdf.html", context)
    pair = side_by_side(
        before.result, after.result, changed=marking.marks["changed"], results=marking.marks["results"]
    )
    context |= {"form": form, "is_confounded": bool(pair.circumstances.confounders)}
    marks_form = render_to_string("codes/marking.html", context, request)
    context |= {
        "body": render_body(pair, Heading(before.label, after.label), marks_form),
        "sides": SidesForm(sides, before, after),
        "reversed": sides.index(before) > sides.index(after),
    }
    return render(request, "codes/compare.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def pdf(request: HttpRequest, code_id: UUID) -> HttpResponse:
    """POST asks for it, and GET fetches it."""
    _, chosen = _chosen(request, code_id)
    if chosen is None:
        return redirect("codes:code", code_id)
    marks = Marking(*chosen).marks
    if request.method == "POST":
        services.request_pdf(*chosen, marks)
    elif not ((report := services.current_pdf(*chosen, marks)) and report.file):
        messages.warning(request, "There is no PDF yet of these two as they now stand.")
    elif (content := read_intact(Stored(**report.file))) is None:
        services.remove_pdf(report)
        messages.error(request, "The PDF was missing or damaged. Make it again.")
    else:
        name = slugify(str(chosen[1].assessment), allow_unicode=True)[:50] or "code"
        disposition = content_disposition_header(True, f"{name}-side-by-side.pdf")
        return HttpResponse(content, "application/pdf", headers={"Content-Disposition": disposition})
    return redirect(link(*chosen))
