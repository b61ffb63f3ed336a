from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.models import Assessment
from assessments.scoring.case import Case
from assessments.walks import services
from assessments.walks.given import Groups
from assessments.walks.showing import all_endings, case_context, endings, find, fingerprint, show
from assessments.walks.topics import doubted, topics_of
from decision_trees.graph import Outcome
from perfclinic.model.formatting import counted, listed


@require_safe
def topics(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    case = Case(access.readable(request, assessment_id))
    found = topics_of(case)
    context = case_context(request, case) | {"topics": found, "doubted": doubted(found)}
    return render(request, "walks/topics.html", context)


@require_safe
def summary(request: HttpRequest, assessment_id: UUID, graph_id: str) -> HttpResponse:
    pages = find(request, access.readable(request, assessment_id), graph_id)
    return show(request, "summary", pages, endings=endings(pages))


@require_POST
@in_turn(Assessment)
def accept(request: HttpRequest, assessment_id: UUID, graph_id: str) -> HttpResponse:
    pages = find(request, access.editable(request, assessment_id), graph_id)
    stops = pages.suggested()
    is_stale = pages.is_newer_than(request.POST.get("version"))
    if stops and (is_stale or request.POST.get("fingerprint") != fingerprint(stops)):
        messages.warning(request, "Nothing was accepted: the suggestions have changed. Look at them again.")
    elif stops:
        services.accept(access.signed_in(request), stops)
        messages.success(request, f"Accepted {counted(len(stops), 'suggestion')}.")
    return redirect(pages.summary_url)


@require_POST
@in_turn(Assessment)
def given(request: HttpRequest, assessment_id: UUID, graph_id: str) -> HttpResponse:
    """Removes a group of answers and figures, or says which kernel the nameless ones are about."""
    pages, by = find(request, access.editable(request, assessment_id), graph_id), access.signed_in(request)
    groups = Groups(pages)
    group, kernel = (
        groups.named(request.POST.get("group", "")),
        dict(groups.offered).get(request.POST.get("to", "")),
    )
    is_as_shown = group and group.decisions and group.fingerprint == request.POST.get("given")
    if not (group and is_as_shown) or ("to" in request.POST and not kernel):
        messages.warning(request, "Nothing was changed: the walk is not as that page showed it. Look again.")
    elif kernel:
        services.choose_kernel(by, pages, kernel)
        return redirect((pages.renewed().of(graph_id, kernel) or pages).resume_url)
    else:
        services.remove(by, pages, group)
        messages.success(request, f"Removed {listed(group.words, most=20)}.")
    return redirect(pages.renewed().summary_url)


@require_safe
def outcome(request: HttpRequest, assessment_id: UUID, graph_id: str, outcome_id: str) -> HttpResponse:
    pages = find(request, access.readable(request, assessment_id), graph_id)
    if not isinstance(pages.walk.graph.nodes.get(outcome_id), Outcome):
        raise Http404
    for ending in all_endings(pages):
        if ending.finding.outcome.id == outcome_id:
            return show(request, "outcome", pages, outcome_id, ending=ending)
    messages.warning(request, f"The answers so far do not lead to {outcome_id}.")
    return redirect(pages.resume_url)
