"""Pages about the evidence as a whole."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.evidence import own_files, services
from assessments.evidence.counts import PAGE_RUNS, CountsForm, timings
from assessments.evidence.figures import FiguresForm, groups
from assessments.evidence.forms import FilterForm, PasteForm, UploadForm
from assessments.evidence.listing import Listed, listing
from assessments.evidence.workloads import PlaceForm
from assessments.models import Assessment, Job
from assessments.scoring.case import Case
from assessments.scoring.forerunner import namesake
from assessments.scoring.readings.current import JOB_KIND, SMALL
from assessments.scoring.readings.keeping import as_file
from perfclinic.files import archive_members, archives
from perfclinic.model.formatting import counted, listed
from perfclinic.model.verdicts import RUBRICS
from perfclinic.readers.registry import READERS
from perfclinic.readers.tables import finding
from perfclinic.readers.tables.preview import preview_table

PAGE_FILES, MOST_MESSAGES = 50, 5


@require_safe
def evidence_list(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    return _list_page(request, access.readable(request, assessment_id))


@require_POST
def upload(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        return _list_page(request, assessment, upload_form=form, form=form)
    for refusal in form.refusals():
        messages.error(request, refusal)
    evidence, own = own_files.sort_out(form.accepted())
    arrivals = services.add_files(assessment, access.signed_in(request), evidence)
    for note in own_files.take_in(assessment, access.signed_in(request), own):
        messages.add_message(request, *note)
    onward = _after_adding(request, assessment, arrivals)
    # A script would follow a redirect unseen, and the messages would be spent on it.
    return onward if request.accepts("text/html") else JsonResponse({"location": onward.url})


@require_POST
def paste(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    form = PasteForm(request.POST)
    if not form.is_valid():
        return _list_page(request, assessment, paste_form=form, form=form)
    arrivals = services.add_files(assessment, access.signed_in(request), [form.as_file()])
    return _after_adding(request, assessment, arrivals)


@in_turn(Assessment)
def figures(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.for_form(request, assessment_id)
    form = FiguresForm(assessment, posted(request))
    if form.is_valid():
        changed = services.type_figures(assessment, access.signed_in(request), form.edits())
        saved = "Saved the figures. Check below how each was understood."
        messages.success(request, saved if changed else "No figure had changed.")
        return redirect("evidence:figures", assessment.pk)
    context = {
        "assessment": assessment,
        "may_edit": access.may_edit(request, assessment),
        "form": form,
        "groups": list(groups(form)),
    }
    return render(request, "evidence/figures.html", context)


@require_safe
def progress(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    """What a page polls for while files are being read."""
    assessment = access.readable(request, assessment_id)
    unread = Case(assessment).readings.awaited
    context = {"assessment": assessment, "may_edit": access.may_edit(request, assessment), "unread": unread}
    response = render(request, "evidence/unread.html", context | {"polled": True})
    if all(each.has_failed for each in unread):
        response["HX-Trigger"] = "filesRead"
    return response


@require_safe
@never_cache
def arrival(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    """Waits until a dropped folder has been read and scored, and then goes on to its results."""
    assessment = access.readable(request, assessment_id)
    # Asked first, so that what a job leaves as it ends is seen below.
    is_busy = assessment.jobs.filter(kind=JOB_KIND, state__in=[Job.State.WAITING, Job.State.RUNNING]).exists()
    case = Case(assessment)
    if is_busy:
        context = {"assessment": assessment, "unread": case.readings.awaited}
        return render(request, "evidence/arrival.html", context)
    has_results = assessment.figures or _any_counts(listing(case))
    address = reverse("results:page" if has_results else "evidence:list", args=[assessment.pk])
    if namesake(assessment, access.signed_in(request)):
        address += "?arrived"  # So that page, and no later one, offers to compare the two.
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": address})
    return HttpResponseRedirect(address)


def _any_counts(files: list[Listed]) -> bool:
    return any(file.counts and not file.members for file in files)


def _list_page(request: HttpRequest, assessment: Assessment, **sent: UploadForm | PasteForm) -> HttpResponse:
    case, filters = Case(assessment), FilterForm(request.GET)
    files, rubrics = listing(case), case.result.ordered_rubrics
    uncounted = [timing for timing in timings(files) if timing.lacks_counts]
    context = {
        "assessment": assessment,
        "may_edit": access.may_edit(request, assessment),
        "files": files,
        "filters": filters,
        "page": Paginator(filters.matching(files), PAGE_FILES).get_page(request.GET.get("page")),
        "attention": sum(file.needs_attention and not file.unread for file in files),
        "unread": case.readings.awaited,
        "rubrics": rubrics,
        "asking": list({r.question.key: r for r in reversed(rubrics) if r.question}.values())[::-1],
        "selected": case.result.selected,
        "place_form": PlaceForm(case.result.selected),
        "uncounted": len(uncounted),
        "counts_form": CountsForm(uncounted[:PAGE_RUNS]),
        "unknown": [f for f in files if f.may_be_marked and f.reading.error and not f.reading.format],
        "none_is_known": files and not _any_counts(files) and not any(f.unread or f.exclusion for f in files),
        "has_timings": any(file.timings for file in files),
        "readers": sorted(READERS.values(), key=lambda reader: reader.title.casefold()),
        "archive_limits": {
            "entries": archive_members.MOST_ENTRIES,
            "bytes": archive_members.MOST_BYTES,
            "depth": archives.DEEPEST,
        },
        "table_limits": {"bytes": finding.MOST_BYTES, "rows": finding.MOST_ROWS},
        "figure_count": sum(len(assessment.figures.get(rubric, ())) for rubric in RUBRICS),
        "upload_form": UploadForm(),
        "paste_form": PasteForm(),
    }
    return render(request, "evidence/list.html", context | sent)


def _after_adding(
    request: HttpRequest, assessment: Assessment, arrivals: list[services.Arrival]
) -> HttpResponseRedirect:
    added = [arrival.evidence for arrival in arrivals if arrival.is_new]
    if added:
        messages.success(request, f"Added {listed(added) if len(added) < 4 else f'{len(added)} files'}.")
    noted = [each for each in arrivals if not each.is_new or each.name != each.evidence.name]
    for each in noted[:MOST_MESSAGES]:
        renamed = f"{each.name} is kept as {each.evidence}, since its own name was taken or unusable."
        messages.info(request, renamed if each.is_new else services.copy_note(each))
    if more := noted[MOST_MESSAGES:]:
        messages.info(
            request, f"{counted(len(more), 'more file')} had been added before, or got another name."
        )
    if len(arrivals) == len(added) == 1 and added[0].size <= SMALL:
        (file,) = listing(Case(assessment), added)
        if file.may_be_table and preview_table(as_file(file.evidence)):
            return HttpResponseRedirect(reverse("evidence:columns", args=[assessment.pk, added[0].sha256]))
    return HttpResponseRedirect(reverse("evidence:list", args=[assessment.pk]))
