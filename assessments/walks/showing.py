"""What the pages of a walk have in common."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString, mark_safe

from assessments.common import access
from assessments.models import Assessment
from assessments.results.citations import Citations
from assessments.scoring.case import Case
from assessments.walks.given import Groups, refused_figures
from assessments.walks.pages import Stop, WalkPages
from decision_trees.drawing import LayoutError, draw_graph
from decision_trees.walking import Finding
from perfclinic.model.diagnosis import Conclusion
from perfclinic.model.facts import short_id

logger = logging.getLogger(__name__)


class Ending(NamedTuple):
    """An outcome that a walk has reached. A jump has no conclusion, but a question on which it lands."""

    finding: Finding
    url: str
    conclusion: Conclusion | None
    is_slight: bool
    landing: Stop | None
    working: str  # The formula behind the gain, which may be looser than the outcome's own.


def find(request: HttpRequest, assessment: Assessment, graph_id: str) -> WalkPages:
    """New evidence may have taken away the kernel in the address. The leading one is shown then."""
    case = Case(assessment)
    walks = [WalkPages(case, walk) for walk in case.result.diagnosis.walks if walk.id == graph_id]
    if found := next((each for each in walks if each.is_about(shown_kernel(request))), None):
        return found
    if not (walks and any(question.subject for question in walks[0].walk.graph.questions)):
        raise Http404
    return walks[0]


def shown_kernel(request: HttpRequest) -> str | None:
    return request.POST.get("kernel") or request.GET.get("kernel")


def endings(pages: WalkPages) -> list[Ending]:
    """A finding that was replaced is worth listing only as the way to another graph."""
    return [
        each
        for each in all_endings(pages)
        if not each.finding.is_refined or (each.landing and each.landing.place.graph != pages.walk.id)
    ]


def all_endings(pages: WalkPages) -> list[Ending]:
    diagnosis, walk = pages.case.result.diagnosis, pages.walk
    concluded = {
        (each.outcome.id, each.subject): each
        for each in diagnosis.findings + diagnosis.leads + diagnosis.notes
        if each.graph == walk.id
    }
    found = []
    for finding in walk.findings + walk.leads + walk.refined:
        node = finding.outcome.id
        conclusion = concluded.get((node, finding.subject))
        goes_on = finding.outcome.kind == "jump" or finding.is_refined
        is_slight = conclusion in diagnosis.notes or (conclusion is None and not goes_on)
        gain = conclusion.gain_term if conclusion else None
        working = pages.case.result.facts[gain.fact].source.name if gain else ""
        found.append(Ending(finding, pages.url(node), conclusion, is_slight, pages.stop_after(node), working))
    return sorted(found, key=lambda ending: ending.is_slight)


def fingerprint(stops: Iterable[Stop]) -> str:
    """Of the suggestions on a page, so that none is accepted unseen."""
    return short_id(*((stop.place, stop.step.suggestion.side, stop.step.suggestion.saw) for stop in stops))


def case_context(request: HttpRequest, case: Case) -> dict[str, Any]:
    return {
        "assessment": case.assessment,
        "may_edit": access.may_edit(request, case.assessment),
        "citations": Citations(case.assessment.pk, case.result),
        "unread": case.readings.awaited,
        **doubts_context(case),
    }


def doubts_context(case: Case) -> dict[str, Any]:
    """For walks/doubted.html, but for the answers in doubt, of which each page lists its own."""
    diagnosis = case.result.diagnosis
    pages = WalkPages(case, diagnosis.walks[0])
    asking = pages.of(diagnosis.unplaced.graph) if diagnosis.unplaced else None
    return {
        "kernel_names": diagnosis.kernel_names,
        "refused": refused_figures(pages),
        "unplaced": Groups(asking) if asking else None,
    }


def show(request: HttpRequest, page: str, pages: WalkPages, node: str = "", **more: Any) -> HttpResponse:
    suggested = pages.suggested(node if page == "question" else "")
    context = {
        "pages": pages,
        "walk": pages.walk,
        "graph": pages.walk.graph,
        "picture": _picture(pages, node),
        "trail": pages.trail(node),
        "kernels": _kernels(pages, node),
        "doubted": _doubted(pages, node),
        "groups": Groups(pages),
        "is_other_kernel": request.method != "POST" and not pages.is_about(shown_kernel(request)),
        "suggested": suggested,
        "fingerprint": fingerprint(suggested),
    }
    return render(request, f"walks/{page}.html", case_context(request, pages.case) | context | more)


def _doubted(pages: WalkPages, node: str) -> list[Stop]:
    """Other kernels' too, but not the question's own: its page says more."""
    own = [stop for stop in pages.stops if stop.place.node != node]
    others = [stop for stop in pages.waiting_elsewhere if stop.place.graph == pages.walk.id]
    return [stop for stop in (*own, *others) if stop.is_doubted]


def _kernels(pages: WalkPages, node: str) -> list[dict[str, Any]]:
    shares = pages.case.result.diagnosis.kernels
    return [
        {
            "name": each.walk.subject,
            "share": shares.get(each.walk.subject),
            "url": each.url(node)
            if each.walk.step_at(node)
            else each.resume_url
            if node
            else each.summary_url,
        }
        for each in pages.siblings
        if each.walk.subject
    ]


def _picture(pages: WalkPages, current: str) -> SafeString | None:
    links = {node: url for node in pages.walk.graph.nodes if (url := pages.url(node))}
    try:
        return mark_safe(draw_graph(pages.walk, current=current, links=links))  # Escaped as it is drawn.
    except LayoutError:
        logger.exception("The %s graph could not be drawn", pages.walk.id)
        return None
