"""The concept graph, a page for each concept, and the administrator's video links."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from assessments.common import access
from assessments.common.forms import posted
from assessments.models import VideoLink
from assessments.walks.guide.forms import VideoForm
from assessments.walks.guide.picture import draw
from assessments.walks.guide.plan import Plan
from assessments.walks.guide.uses import questions_on
from assessments.walks.guide.videos import attach_video
from decision_trees.guide import Concept, concepts, levels, tools


def _concept(concept_id: str) -> Concept:
    if concept_id not in concepts():
        raise Http404
    return concepts()[concept_id]


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    plan = Plan.from_query(request.GET)
    context = {
        "plan": plan,
        "goal": concepts().get(plan.goal),
        "picture": draw(plan),
        "levels": [[plan.stop(concept.id) for concept in level] for level in levels(concepts())],
        "concepts": sorted(concepts().values(), key=lambda concept: concept.title.lower()),
    }
    return render(request, "guide/home.html", context)


@login_not_required
@require_safe
def concept(request: HttpRequest, concept_id: str) -> HttpResponse:
    shown, plan = _concept(concept_id), Plan.from_query(request.GET)
    if concept_id not in plan.path:
        plan = Plan(concept_id, plan.known)
    ahead = plan.path[plan.path.index(concept_id) + 1 :]
    context = {
        "concept": shown,
        "plan": plan,
        "goal": concepts()[plan.goal],
        "next": concepts()[ahead[0]] if ahead else None,
        "leads_to": [
            plan.stop(later.id) for later in concepts().values() if concept_id in later.prerequisites
        ],
        "tools": [tool for tool in tools().values() if concept_id in tool.concepts],
        "uses": questions_on(concept_id),
        "videos": VideoLink.objects.filter(concept=concept_id),
    }
    return render(request, "guide/concept.html", context)


def add_video(request: HttpRequest, concept_id: str) -> HttpResponse:
    access.administrator(request)
    shown, form = _concept(concept_id), VideoForm(posted(request))
    if form.is_valid():
        attach_video(concept_id, **form.cleaned_data)
        messages.success(request, "The video link is saved.")
        return redirect("guide:concept", concept_id)
    return render(request, "guide/video.html", {"concept": shown, "form": form})


@require_POST
def remove_video(request: HttpRequest, video_id: UUID) -> HttpResponse:
    access.administrator(request)
    video = get_object_or_404(VideoLink, pk=video_id)
    video.delete()
    messages.success(request, f"The link to {video.url} is removed.")
    return redirect("guide:concept", video.concept)
