"""The page on which one log is marked, so that the others follow."""

from itertools import count
from pathlib import PurePosixPath
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from assessments.common import access
from assessments.common.editing import authors
from assessments.common.editing.basis import has_changed
from assessments.common.editing.turns import turn
from assessments.evidence import marking, services
from assessments.evidence.listing import Listed, listing
from assessments.models import Assessment
from assessments.scoring.case import Case
from perfclinic.model.recipes import FIGURES, KEYS, LONGEST_NAME, Recipe, is_for, recipes_of
from perfclinic.readers.recipes.logs import recipe_behind

RIVALS = {"time": "rate", "rate": "time"}


def mark(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    """Marking and previewing write nothing, so only saving takes a turn."""
    if "save" in request.POST or "forget" in request.POST:
        with turn(request, Assessment, assessment_id):
            return _respond(request, assessment_id, checksum)
    return _respond(request, assessment_id, checksum)


def _respond(request: HttpRequest, assessment_id: UUID, checksum: str) -> HttpResponse:
    assessment, user = access.editable(request, assessment_id), access.signed_in(request)
    evidence = get_object_or_404(assessment.evidence, sha256=checksum)
    case = Case(assessment)
    files = sorted(listing(case), key=lambda file: file.evidence != evidence)
    recipes, lines = recipes_of(case.inputs.decisions), marking.lines_of(files[0])
    own = _own_recipe(request, files[0], recipes)
    others = {name: recipe for name, recipe in recipes.items() if name != own}

    values = {"name": own or _free_name(assessment, recipes), **recipes.get(own, {})}
    if not (own or files[0].reading.may_be_log):  # Only a recipe that names its files outranks a reader.
        values["files"] = f"*{PurePosixPath(evidence.name).suffix}"
    values |= {key: request.POST[key] for key in ("name", *KEYS) if key in request.POST}
    offers = marking.earlier_recipes(assessment, user, lines) if not own else []
    for offer in offers:
        if request.POST.get("use") == str(offer.made.pk):
            # Its files were another assessment's.
            values = {"name": offer.made.subject, **offer.recipe, "files": values.get("files", "")}
    fault = _apply_mark(request, lines, values)
    form = marking.RecipeForm(values, list(others))
    is_valid, recipe = form.is_valid(), form.recipe()
    rows, untried = list[marking.Row](), 0
    if is_valid and RIVALS.keys() & recipe.keys() and lines:
        name = form.cleaned_data["name"]
        rows, untried = marking.preview(files, {**others, name: recipe}, name, case.inputs.decisions)

    if ("save" in request.POST or "forget" in request.POST) and has_changed(request, recipes):
        author = authors.of_decision(assessment, "recipe")
        fault = f"{author.did('changed a recipe')} Send yours again to replace it."
    elif "forget" in request.POST and own:
        services.keep_recipes(assessment, user, f"removed the recipe for {own}", {own: None})
        messages.success(request, f"The recipe for {own} is removed.")
        return redirect("evidence:list", assessment_id)
    elif "save" in request.POST and is_valid and rows and rows[0].time:
        name = form.cleaned_data["name"]
        if recipes.get(name) != recipe:
            changed: dict[str, Recipe | None] = {own: None} if own else {}
            services.keep_recipes(assessment, user, f"marked the logs of {name}", changed | {name: recipe})
        messages.success(request, f"The recipe for {name} is saved. Logs that you add later follow it too.")
        return redirect("evidence:list", assessment_id)
    elif "save" in request.POST and is_valid:
        fault = (
            "The recipe finds no time in this log. Choose the number that is its time or rate, and mark it."
        )
    if fault:
        form.add_error(None, fault)
    context = {
        "assessment": assessment,
        "may_edit": True,
        "file": files[0],
        "form": form,
        "figures": FIGURES,
        "lines": marking.shown(lines, recipe),
        "largest": marking.LARGEST,
        "rows": rows,
        "untried": untried,
        "offers": [] if rows else offers,
        "own": own,
        "recipes": recipes,
    }
    return render(request, "evidence/mark.html", context)


def _own_recipe(request: HttpRequest, file: Listed, recipes: dict[str, Recipe]) -> str:
    """The one being edited. A file that its recipe could not read does not name it."""
    name = request.POST.get("own", recipe_behind(file.reading))
    if not name and request.method != "POST" and file.is_log:
        name = next((name for name, recipe in recipes.items() if is_for(recipe, file.evidence.name)), "")
    return name if name in recipes else ""


def _free_name(assessment: Assessment, recipes: dict[str, Recipe]) -> str:
    name = str(assessment.code)[: LONGEST_NAME - 4]
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(name for name in names if name not in recipes)


def _apply_mark(request: HttpRequest, lines: marking.Lines, values: dict[str, str]) -> str:
    """Puts the chosen number's pattern among the values, or says why not."""
    if (key := request.POST.get("mark", "")) not in FIGURES:
        return ""
    if not (place := request.POST.get("number")):
        return "Choose a number in the log first, and then say what it is."
    if not (pattern := marking.marked(lines, key, place)):
        return "No word on its line tells that number from others. Choose another, or type a pattern."
    values[key] = pattern
    values.pop(RIVALS.get(key, ""), None)
    return ""
