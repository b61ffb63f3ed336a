"""Pages about one file."""

import re
from functools import partial
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from assessments.common import access
from assessments.common.editing import authors
from assessments.common.editing.basis import has_changed
from assessments.common.editing.onward import onward
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.evidence import services
from assessments.evidence.columns import ColumnsForm
from assessments.evidence.facts import PAGE_FACTS, by_run, cited, in_order
from assessments.evidence.forms import SetAsideForm
from assessments.evidence.listing import Listed, listing
from assessments.evidence.source import numbered_lines, page_holding, source_page
from assessments.evidence.trace_page import TracePage
from assessments.models import Assessment, Evidence
from assessments.scoring.case import Case
from assessments.scoring.readings.keeping import as_file
from perfclinic.model.formatting import figure
from perfclinic.readers.tables.preview import preview_table


@require_safe
def source(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    file = _listed(access.readable(request, assessment_id), checksum)
    if file.reading.trace:
        return redirect("evidence:trace", assessment_id, checksum)
    line = _number(request, "line")
    wanted = page_holding(line) if line else _number(request, "page") or 1
    figures = cited(file.reading, request.GET.get("fact"), line)
    page = source_page(numbered_lines(file), wanted, (cell for each in figures for cell in each.cells.kept))
    if not (page.lines or page.previous or page.next) and file.reading.facts:
        return _facts_page(request, file)  # A binary file has no lines.
    return _page(request, "evidence/source.html", file, page=page, cited_line=line, figures=figures)


@require_safe
def facts(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    return _facts_page(request, _listed(access.readable(request, assessment_id), checksum))


@require_safe
def trace(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    file = _listed(access.readable(request, assessment_id), checksum)
    if file.reading.trace is None:  # That page says whether it is still being read, or why it failed.
        return redirect("evidence:source", assessment_id, checksum)
    clicked = request.GET.get("fact")
    figures = [(fact, figure(fact)) for fact in file.reading.facts if not fact.scope or fact.id == clicked]
    shown = TracePage(file.reading.trace, request.GET)
    return _page(request, "traces/page.html", file, trace=shown, figures=figures)


def _facts_page(request: HttpRequest, file: Listed) -> HttpResponse:
    search, clicked = request.GET.get("q", "").strip(), request.GET.get("fact")
    found = in_order(file.reading, search)
    place = next((place for place, fact in enumerate(found) if fact.id == clicked), 0)
    page = Paginator(found, PAGE_FACTS).get_page(request.GET.get("page", place // PAGE_FACTS + 1))
    runs = list(by_run(file.reading, page))
    return _page(request, "evidence/facts.html", file, page=page, runs=runs, search=search)


@require_POST
def read_again(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    file = _listed(access.editable(request, assessment_id), checksum)
    if file.reading.error:
        services.read_again(file.evidence)
        messages.info(request, f"{file.evidence} is being read.")
    return redirect("evidence:list", assessment_id)


@require_safe
def download(request: HttpRequest, assessment_id: UUID, checksum: str) -> FileResponse:
    file = as_file(_evidence(access.readable(request, assessment_id), checksum))
    name = PurePosixPath(file.name).name
    return FileResponse(
        file.open(), as_attachment=True, filename=name, content_type="application/octet-stream"
    )


@in_turn(Assessment)
def columns(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    file = _listed(access.for_form(request, assessment_id), checksum)
    preview = None if file.unread else preview_table(as_file(file.evidence), file.correction)
    author = partial(authors.of_decision, file.evidence.assessment, "columns", checksum)
    form = ColumnsForm(preview, file.correction, posted(request), author_of=lambda _: author())
    undo = "undo" in request.POST
    if has_changed(request, file.correction, "basis-undo") if undo else has_changed(request, form.layout):
        form.add_error(None, f"{author().did('corrected this table')} Check it, then send yours again.")
    elif onward(request) and form.is_valid() and not form.has_changed():
        return redirect(onward(request))  # Saving would confirm the roles.
    elif undo or form.is_valid():
        correction = None if undo else form.correction()
        if (correction or None) != file.correction:
            services.correct_columns(file.evidence, access.signed_in(request), correction)
        if onward(request):
            messages.success(request, f"Your correction of {file.evidence} is saved.")
            return redirect(onward(request))
        messages.success(request, "Saved. This is how the table is understood now.")
        return redirect("evidence:columns", assessment_id, checksum)
    return _page(request, "evidence/columns.html", file, preview=preview, form=form)


@in_turn(Assessment)
def set_aside(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    file = _listed(access.editable(request, assessment_id), checksum)
    form = SetAsideForm(
        posted(request),
        initial={"reason": file.exclusion and file.exclusion.reason},
        author_of=lambda _: authors.of_decision(file.evidence.assessment, "exclusion", checksum),
    )
    if form.is_valid():
        notes = services.set_aside(file.evidence, access.signed_in(request), form.cleaned_data["reason"])
        messages.success(request, f"{file.evidence} is set aside and no longer counts.")
        for note in notes:
            messages.add_message(request, *note)
        return redirect("evidence:list", assessment_id)
    return _page(request, "evidence/set_aside.html", file, form=form)


@require_POST
@in_turn(Assessment)
def restore(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    file = _listed(access.editable(request, assessment_id), checksum)
    if file.exclusion and has_changed(request, file.exclusion.reason):
        author = authors.of_decision(file.evidence.assessment, "exclusion", checksum)
        messages.error(request, f"{author.did(f'set {file.evidence} aside anew')} Read why, then restore it.")
    elif file.exclusion:
        notes = services.restore(file.evidence, access.signed_in(request))
        messages.success(request, f"{file.evidence} is restored.")
        for note in notes:
            messages.add_message(request, *note)
    return redirect("evidence:list", assessment_id)


def _evidence(assessment: Assessment, checksum: str) -> Evidence:
    return get_object_or_404(assessment.evidence, sha256=checksum)


def _listed(assessment: Assessment, checksum: str) -> Listed:
    return listing(Case(assessment), [_evidence(assessment, checksum)])[0]


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,11}", text) else None


def _page(request: HttpRequest, template: str, file: Listed, **context: Any) -> HttpResponse:
    assessment = file.evidence.assessment
    shared = {"assessment": assessment, "may_edit": access.may_edit(request, assessment), "file": file}
    return render(request, template, shared | context)
