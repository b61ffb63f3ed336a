"""The pages that need no account."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from assessments.scoring import site_graphs as library
from assessments.walks.graphs.addresses import read_address
from assessments.walks.graphs.pages import PublicWalk
from decision_trees.exporting import as_dot, as_graphml

FILE_TYPES = {"toml": "application/toml", "dot": "text/vnd.graphviz", "graphml": "application/graphml+xml"}


@login_not_required
@require_safe
def graphs(request: HttpRequest, missing: str = "") -> HttpResponse:
    rows = [(library.graph_of(row), row) for row in library.in_force().values()]
    return render(
        request, "graphs/list.html", {"rows": rows, "missing": missing}, status=404 if missing else 200
    )


@login_not_required
@require_safe
def walk(request: HttpRequest, graph_id: str) -> HttpResponse:
    in_force = library.graphs_in_force()
    if graph_id not in in_force:
        return graphs(request, missing=graph_id)
    address, faults = read_address(in_force, graph_id, request.GET.get("path", ""), request.GET.get("at", ""))
    page = PublicWalk(address)
    context = {
        **page.context(),
        "faults": faults[:5],
        "link": request.build_absolute_uri(page.url),
        "newest": in_force[page.graph.id],
    }
    return render(request, "graphs/walk.html", context)


@login_not_required
@require_safe
def versions(request: HttpRequest, graph_id: str) -> HttpResponse:
    current = library.in_force().get(graph_id)
    if current is None:
        return graphs(request, missing=graph_id)
    context = {"graph": library.graph_of(current), "versions": library.versions_of(graph_id)}
    return render(request, "graphs/versions.html", context)


@login_not_required
@require_safe
def export(request: HttpRequest, graph_id: str, version: int, file_type: str) -> HttpResponse:
    row = library.find(graph_id, version)
    if row is None or file_type not in FILE_TYPES:
        raise Http404
    write = {"dot": as_dot, "graphml": as_graphml}.get(file_type)
    headers = {
        "Content-Type": f"{FILE_TYPES[file_type]}; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, f"{graph_id}-v{version}.{file_type}"),
    }
    return HttpResponse(write(library.graph_of(row)) if write else row.text, headers=headers)
