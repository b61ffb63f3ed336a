"""An administrator's editor: paste, preview, add."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from assessments.common import access
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.scoring import site_graphs as library
from assessments.walks.graphs import services
from assessments.walks.graphs.differences import differences
from assessments.walks.graphs.forms import GraphForm
from assessments.walks.graphs.pages import picture_of
from assessments.walks.graphs.thresholds import nameable_facts
from decision_trees import guide
from decision_trees.graph import Graph
from decision_trees.walking import Walk


@require_http_methods(["GET", "HEAD", "POST"])
def add(request: HttpRequest) -> HttpResponse:
    user = access.administrator(request)
    form = GraphForm(posted(request), request.FILES or None, initial={"text": _draft(request)})
    if form.is_valid() and request.POST.get("add") == form.checksum:
        try:
            row = services.add_version(form.cleaned_data["text"], user)
        except RefusedError as refusal:
            form.add_error("text", str(refusal))
        else:
            messages.success(
                request, f"Version {row.version} is in force. Walks that have begun keep theirs."
            )
            return redirect("graphs:versions", row.name)
    context = {"form": form, "facts": nameable_facts(), "limits": services.LIMITS}
    if form.is_valid():
        context |= {**_preview(form.graph), "is_edited": "add" in request.POST}
    return render(request, "graphs/add.html", context)


def _draft(request: HttpRequest) -> str:
    """The text of ?from=ID[&version=N] under the next number, or else a small example."""
    name, number = request.GET.get("from", ""), request.GET.get("version", "")
    if not (current := library.in_force().get(name)):
        return Path(__file__).with_name("example.toml").read_text(encoding="utf-8")
    row = next((row for row in library.versions_of(name) if str(row.version) == number), current)
    return re.sub(r"(?m)^version *= *\d+", f"version = {current.version + 1}", row.text, count=1)


def _preview(graph: Graph) -> dict[str, Any]:
    current = library.graphs_in_force().get(graph.id)
    return {
        "graph": graph,
        "picture": picture_of(Walk(graph)),
        "current": current,
        "differences": list(differences(current, graph)) if current else [],
        "cautions": list(_cautions(graph, current)),
    }


def _cautions(graph: Graph, current: Graph | None) -> Iterator[str]:
    """What would not stop a walk, but is probably not meant."""
    before = {question.id: question for question in current.questions} if current else {}
    for now in graph.questions:
        unknown = set(now.concepts) - guide.concepts().keys()
        unknown |= {tool.guide for tool in now.tools if tool.guide} - guide.tools().keys()
        yield from (
            f'{now.id}: the guide has no "{name}", so there will be no link.' for name in sorted(unknown)
        )
        was = before.get(now.id, now)
        changed = {
            "published": now.title != was.title,
            "published_edges": (now.yes, now.no) != (was.yes, was.no),
        }
        for key in (key for key in changed if changed[key] and getattr(now, key) and getattr(was, key)):
            yield f"{now.id} has changed but is still credited to {graph.publisher}. Set {key} = false."
