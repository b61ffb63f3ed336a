"""Typing a machine's figures, and retiring it."""

from collections.abc import Callable, Mapping
from functools import partial
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from assessments.common import access
from assessments.common.editing.authors import Author
from assessments.common.editing.basis import has_changed
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.machines import hints, services
from assessments.machines.forms import FiguresForm
from assessments.machines.views import registered
from assessments.models import RegisteredMachine
from perfclinic.model.machines.content import Content
from perfclinic.model.machines.machine import ACCELERATOR, NODE, PRESETS

Save = Callable[[Mapping[str, str], str], None]


@in_turn(RegisteredMachine)
def node(request: HttpRequest, machine_id: UUID) -> HttpResponse:
    machine = registered(request, machine_id)
    form = FiguresForm(
        NODE, hints.NODE, machine.content, posted(request), author_of=lambda _: _editor(machine)
    )
    save = partial(services.edit_node, machine, access.assessor(request))
    return _form_page(request, machine, form, save, title="Change the node")


@in_turn(RegisteredMachine)
def accelerator(request: HttpRequest, machine_id: UUID) -> HttpResponse:
    """The one that ?name= names, or a new one."""
    machine, by = registered(request, machine_id), access.assessor(request)
    name = request.GET.get("name", "")
    if (preset := request.POST.get("preset")) in PRESETS:
        services.add_preset(machine, by, preset)
        messages.success(request, f"Added {preset} from its data sheet. Say how many a node has.")
        return redirect(f"{request.path}?{urlencode({'name': preset})}")
    stored, data = services.accelerators_of(machine).get(name, {}), posted(request)
    if "remove" in request.POST:
        return _remove(request, machine, name, stored)
    is_gone = bool(name and not stored)
    if is_gone and data is None:
        messages.error(request, f"{machine} no longer lists that accelerator.")
        return redirect(machine)
    # Merging with one that has gone would empty the form.
    sent = (
        {key: text for key, text in request.POST.items() if not key.startswith("initial-")}
        if is_gone
        else data
    )
    form = FiguresForm(ACCELERATOR, hints.ACCELERATOR, stored, sent, author_of=lambda _: _editor(machine))
    if is_gone:
        form.add_error(
            None, f"{_editor(machine).did(f'removed or renamed {name}')} Save again to add it anew."
        )
    save = partial(services.edit_accelerator, machine, by, name)
    title = f"Change {name}" if stored else "Add an accelerator"
    return _form_page(request, machine, form, save, title=title, stored=stored)


def _remove(request: HttpRequest, machine: RegisteredMachine, name: str, stored: Content) -> HttpResponse:
    if stored and has_changed(request, stored):
        messages.error(request, f"{_editor(machine).did(f'changed {name}')} It was not removed.")
    else:
        services.remove_accelerator(machine, access.assessor(request), name)
        messages.success(request, f"Removed {name}.")
    return redirect(machine)


def _editor(machine: RegisteredMachine) -> Author:
    return Author(machine.editor_name, machine.edited_at, is_certain=False)


def _form_page(
    request: HttpRequest, machine: RegisteredMachine, form: FiguresForm, save: Save, **context: object
) -> HttpResponse:
    if form.is_valid():
        try:
            if edits := form.edits():
                save(edits, form.cleaned_data["source"])
        except RefusedError as refusal:
            machine.refresh_from_db()
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "Saved the figures." if edits else "No figure had changed.")
            return redirect(machine)
    return render(request, "machines/figures_form.html", {"machine": machine, "form": form, **context})


@require_POST
def retire(request: HttpRequest, machine_id: UUID) -> HttpResponse:
    machine = registered(request, machine_id)
    services.set_retired(machine, access.assessor(request), "restore" not in request.POST)
    messages.success(request, f"{machine} is {'retired' if machine.is_retired else 'in use again'}.")
    return redirect(machine)
