"""The register's pages. Every assessor may change it."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from assessments.common import access
from assessments.common.editing import authors
from assessments.common.editing.basis import has_changed
from assessments.common.editing.turns import in_turn
from assessments.common.refusal import RefusedError
from assessments.evidence.source import page_holding, source_page
from assessments.machines import services, showing, snapshots
from assessments.machines.forms import NewMachineForm, OutputForm, PickForm
from assessments.models import Assessment, RegisteredMachine
from perfclinic.files.toml import write_toml
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.machines.content import in_order
from perfclinic.model.machines.machine import ACCELERATOR, NODE, PRESETS
from perfclinic.readers.document import Document

MOST_NOTES = 8


def registered(request: HttpRequest, machine_id: UUID) -> RegisteredMachine:
    access.assessor(request)
    return get_object_or_404(RegisteredMachine, pk=machine_id)


@require_safe
def machines(request: HttpRequest) -> HttpResponse:
    access.assessor(request)
    rows = RegisteredMachine.objects.all()
    listing = [(row, snapshots.accelerators_in_words(row.figures.get("accelerator", []))) for row in rows]
    return render(request, "machines/list.html", {"machines": listing})


def add(request: HttpRequest) -> HttpResponse:
    by = access.assessor(request)
    form = NewMachineForm(request.POST, request.FILES) if request.method == "POST" else NewMachineForm()
    if form.is_valid():
        try:
            added, outcome = services.register(by, form.cleaned_data["content"], form.cleaned_data["files"])
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"{added} is in the register.")
            _show_notes(request, outcome)
            return redirect(added)
    return render(request, "machines/add.html", {"form": form})


def machine(request: HttpRequest, machine_id: UUID) -> HttpResponse:
    """Its figures, and the form for more tool output."""
    row = registered(request, machine_id)
    form = OutputForm(request.POST, request.FILES) if request.method == "POST" else OutputForm()
    if form.is_valid():
        try:
            outcome = services.add_output(row, access.assessor(request), form.cleaned_data["files"])
        except RefusedError as refusal:
            row.refresh_from_db()
            form.add_error(None, str(refusal))
        else:
            changed = listed(outcome.changed, most=12)
            messages.success(
                request, f"Taken from the output: {changed}." if changed else "No figure changed."
            )
            _show_notes(request, outcome)
            return redirect(row)
    outputs = list(row.outputs.defer("data"))
    ids, accelerators = {each.name: each.pk for each in outputs}, services.accelerators_of(row)
    context = {
        "machine": row,
        "form": form,
        "outputs": outputs,
        "node": showing.rows(row.figures, NODE, row.pk, ids),
        "accelerators": [
            (n, showing.rows(part, ACCELERATOR, row.pk, ids)) for n, part in accelerators.items()
        ],
        "presets": [name for name in PRESETS if name not in accelerators],
    }
    return render(request, "machines/machine.html", context)


def _show_notes(request: HttpRequest, outcome: services.Outcome) -> None:
    for note in outcome.notes[:MOST_NOTES]:
        messages.warning(request, note)
    if more := len(outcome.notes[MOST_NOTES:]):
        messages.warning(request, f"There are {more} more such notes. Add fewer files at once to see them.")


@require_safe
def output(request: HttpRequest, machine_id: UUID, output_id: UUID) -> HttpResponse:
    row = registered(request, machine_id)
    file = get_object_or_404(row.outputs, pk=output_id)
    asked = request.GET.get("line", "")
    line = int(asked) if asked.isdecimal() and len(asked) < 10 else 0
    lines = Document(EvidenceFile.in_memory(file.name, bytes(file.data))).lines()
    page = source_page(lines, page_holding(line or 1))
    return render(request, "machines/output.html", {"machine": row, "file": file, "page": page, "line": line})


@require_safe
def export(request: HttpRequest, machine_id: UUID) -> HttpResponse:
    row = registered(request, machine_id)
    name = slugify(row.name, allow_unicode=True)[:60] or "machine"
    headers = {
        "Content-Type": "application/toml; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, f"{name}.toml"),
    }
    return HttpResponse(write_toml(in_order(row.content)), headers=headers)


@require_POST
@in_turn(Assessment)
def pick(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.assessed(request, assessment_id)
    snapshot = snapshots.snapshot_of(assessment)
    form = PickForm(
        snapshot.machine if snapshot else None,
        request.POST,
        author_of=lambda _: authors.of_decision(assessment, "machine"),
    )
    if not form.is_valid():
        back = reverse("casework:machine", args=[assessment.pk])
        page = {"title": "Pick the machine", "button": "Use its figures", "back": back}
        return render(request, "casework/again.html", {"assessment": assessment, "form": form, **page})
    try:
        if has_changed(request, snapshot and snapshot.outdated):
            raise RefusedError("Nothing was refreshed: the figures changed after you opened the page.")
        snapshots.pick(assessment, access.signed_in(request), chosen := form.cleaned_data["machine"])
    except RefusedError as refusal:
        messages.error(request, str(refusal))
    else:
        used = f"This assessment has today's figures for {chosen}."
        messages.success(request, used if chosen else "This assessment uses no registered machine.")
    return redirect("casework:machine", assessment.pk)
