"""The catalogue of tools."""

from typing import NamedTuple

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from assessments.walks.guide.forms import ToolFilter
from assessments.walks.guide.uses import questions_for
from decision_trees.guide import Tool, concepts, tools
from perfclinic.model.verdicts import RUBRICS
from perfclinic.readers.reader import Reader
from perfclinic.readers.registry import READERS


class Listing(NamedTuple):
    tool: Tool
    rubrics: list[str]
    readers: list[Reader]


def _listing(tool: Tool) -> Listing:
    readers = [READERS[name] for name in tool.formats if name in READERS]
    return Listing(tool, [RUBRICS[name] for name in tool.rubrics], readers)


def _matching(rubric: str = "", hardware: str = "", read: bool = False) -> list[Listing]:
    return [
        listing
        for listing in map(_listing, sorted(tools().values(), key=lambda tool: tool.title.lower()))
        if (not rubric or rubric in listing.tool.rubrics)
        and (not hardware or listing.tool.works_on(hardware))
        and (not read or listing.readers)
    ]


@login_not_required
@require_safe
def catalogue(request: HttpRequest) -> HttpResponse:
    filters = ToolFilter(request.GET)
    filters.is_valid()  # A filter that is not understood shows its error, and the others still apply.
    context = {"filters": filters, "listings": _matching(**filters.cleaned_data), "total": len(tools())}
    return render(request, "guide/tools.html", context)


@login_not_required
@require_safe
def tool(request: HttpRequest, tool_id: str) -> HttpResponse:
    if not (found := tools().get(tool_id)):
        raise Http404
    context = {
        **_listing(found)._asdict(),
        "commands": "\n".join(found.commands),
        "concepts": [concepts()[name] for name in found.concepts],
        "uses": questions_for(tool_id),
    }
    return render(request, "guide/tool.html", context)
