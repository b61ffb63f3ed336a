"""The assessor's pages for the machine, the checklist and the outcome."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from assessments.casework import hints, services
from assessments.casework.answers import answers
from assessments.casework.early_checks import OF_PRE_ASSESSMENT, raised
from assessments.casework.forms import OutcomeForm
from assessments.casework.node_output import NodeOutputForm
from assessments.common import access
from assessments.common.editing import authors
from assessments.common.editing.basis import has_changed
from assessments.common.editing.turns import in_turn
from assessments.common.forms import SectionForm, posted
from assessments.common.refusal import RefusedError
from assessments.machines.forms import PickForm
from assessments.machines.hints import MACHINE
from assessments.machines.snapshots import snapshot_of
from assessments.models import Assessment, Stage
from perfclinic.model.errors import InputError
from perfclinic.model.fields import SECTIONS

CHECKLIST = [field for field in SECTIONS["pre_assessment"] if field.key not in ("outcome", "reasons")]
RESUBMITTED = (
    "The request was returned and submitted again after you opened the page. "
    "Read it, then send this again if it holds."
)


@require_safe
def summary(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.readable(request, assessment_id)
    context = {
        "assessment": assessment,
        "may_change": assessment.assessor == request.user and assessment.stage != Stage.REJECTED,
        "machine": answers(SECTIONS["machine"], assessment.machine),
        "snapshot": snapshot_of(assessment),
        "checklist": answers(CHECKLIST, assessment.checklist),
        "checks": raised(assessment, OF_PRE_ASSESSMENT),
    }
    return render(request, "casework/pre_assessment.html", context)


def _saved(
    request: HttpRequest, assessment: Assessment, section: services.Section, form: SectionForm
) -> bool:
    if form.is_valid():
        try:
            services.save_section(assessment, access.signed_in(request), section, form.cleaned_data)
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"The {services.COLUMNS[section]} is saved.")
    return form.is_valid()


@in_turn(Assessment)
def machine(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.assessed(request, assessment_id)
    snapshot = snapshot_of(assessment)
    # One form holds the node's output and the answers, so that neither button drops the other's part.
    output = NodeOutputForm(posted(request), request.FILES or None)
    is_filling = "fill" in request.POST or output.has_output()
    filled = output.fill(request.POST) if is_filling and output.is_valid() else None
    form = SectionForm(
        SECTIONS["machine"],
        assessment.machine,
        filled.answers if filled else posted(request),
        hints=MACHINE,
        author_of=lambda key: authors.of_field(assessment, f"machine.{key}"),
    )
    if not is_filling and _saved(request, assessment, "machine", form):
        return redirect(assessment)
    context = {
        "assessment": assessment,
        "form": form,
        "output": output if is_filling and not filled else NodeOutputForm(),
        "filled": filled,
        "snapshot": snapshot,
        "may_change": assessment.stage != Stage.REJECTED,
        "pick": PickForm(snapshot.machine if snapshot else None),
    }
    return render(request, "casework/machine.html", context)


@in_turn(Assessment)
def checklist(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.assessed(request, assessment_id)
    form = SectionForm(
        CHECKLIST,
        assessment.checklist,
        posted(request),
        hints=hints.CHECKLIST,
        author_of=lambda key: authors.of_field(assessment, f"pre_assessment.{key}"),
    )
    if _saved(request, assessment, "pre_assessment", form):
        return redirect(assessment)
    return render(request, "casework/checklist.html", {"assessment": assessment, "form": form})


@in_turn(Assessment)
def outcome(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.assessed(request, assessment_id)
    form = OutcomeForm(posted(request))
    if assessment.stage != Stage.SUBMITTED and not form.is_bound:
        return redirect("casework:pre_assessment", assessment.pk)
    if assessment.stage == Stage.SUBMITTED and has_changed(request, assessment.submitted_at):
        form.add_error(None, RESUBMITTED)
    if form.is_valid():
        stage = Stage(form.cleaned_data["outcome"])
        try:
            services.conclude(assessment, access.signed_in(request), stage, form.cleaned_data["reasons"])
        except (RefusedError, InputError) as refusal:  # InputError: the site's method file is faulty.
            assessment.refresh_from_db()
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"The request is {stage.value}.")
            return redirect(assessment)
    context = {"assessment": assessment, "form": form, "checks": raised(assessment, OF_PRE_ASSESSMENT)}
    return render(request, "casework/outcome.html", context)
