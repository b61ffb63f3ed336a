"""Changes to the register. Each locks its machine, so that two people's changes follow one another."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.utils import timezone

from assessments.common.refusal import RefusedError
from assessments.evidence.names import distinct_names, safe_name
from assessments.machines.comparing import Difference, differences
from assessments.models import RegisteredMachine, User
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.machines.content import Content, in_order, machine_from
from perfclinic.model.machines.machine import PRESETS
from perfclinic.readers.machines.loading import NO_FIGURES, read_output

Upload = tuple[str, bytes]


class Outcome(NamedTuple):
    changed: list[Difference]
    notes: list[str]


@transaction.atomic
def register(by: User, content: Content, uploads: Sequence[Upload] = ()) -> tuple[RegisteredMachine, Outcome]:
    machine = RegisteredMachine()
    _save(machine, by, content)
    return machine, add_output(machine, by, uploads) if uploads else Outcome([], [])


@transaction.atomic
def add_output(machine: RegisteredMachine, by: User, uploads: Sequence[Upload]) -> Outcome:
    """The files that give a figure are kept."""
    machine.lock()
    before, known = machine.content, machine_from(machine.content)
    kept = dict(machine.outputs.values_list("sha256", "name"))
    given = {sha256(data).hexdigest(): (name, data) for name, data in uploads}
    new = [checksum for checksum in given if checksum not in kept]
    names = distinct_names((safe_name(given[checksum][0]) for checksum in new), kept.values())
    named = kept | dict(zip(new, names, strict=True))
    files = [EvidenceFile.in_memory(named[checksum], data) for checksum, (_, data) in given.items()]
    found = read_output(files, known.cores_per_node, known.last_level_cache)
    if not found.files:
        raise RefusedError(" ".join(["No figure was taken:", *(found.notes or [NO_FIGURES])]))
    for checksum in (checksum for checksum in new if named[checksum] in found.files):
        data = given[checksum][1]
        machine.outputs.create(name=named[checksum], sha256=checksum, data=data, author_name=str(by))
    _save(machine, by, found.added_to(before))
    unused = [f"No figure was taken from {file.name}." for file in files if file.name not in found.files]
    return Outcome(differences(before, machine.content), [*found.notes, *unused])


@transaction.atomic
def edit_node(machine: RegisteredMachine, by: User, edits: Mapping[str, str], source: str) -> None:
    machine.lock()
    _save(machine, by, _edited(machine.content, edits, source))


@transaction.atomic
def edit_accelerator(
    machine: RegisteredMachine, by: User, name: str, edits: Mapping[str, str], source: str
) -> None:
    """Without a name, it is a new one."""
    machine.lock()
    rows = accelerators_of(machine)
    if name and name not in rows:
        raise RefusedError(f"{machine.editor_name} has removed or renamed {name}. Add it again to keep it.")
    edited = _edited(rows.get(name, {}), edits, source)
    if edited["name"] != name and edited["name"] in rows:
        raise RefusedError(f"This machine lists {edited['name']} already. Change its count instead.")
    _save(machine, by, machine.content | {"accelerator": list((rows | {name: edited}).values())})


@transaction.atomic
def add_preset(machine: RegisteredMachine, by: User, name: str) -> None:
    machine.lock()
    rows = {name: {"name": name, **PRESETS[name]}} | accelerators_of(machine)
    _save(machine, by, machine.content | {"accelerator": list(rows.values())})


@transaction.atomic
def remove_accelerator(machine: RegisteredMachine, by: User, name: str) -> None:
    machine.lock()
    rows = [row for each, row in accelerators_of(machine).items() if each != name]
    _save(machine, by, machine.content | {"accelerator": rows})


@transaction.atomic
def set_retired(machine: RegisteredMachine, by: User, is_retired: bool) -> None:
    machine.lock()
    machine.is_retired = is_retired
    _save(machine, by, machine.content)


def accelerators_of(machine: RegisteredMachine) -> dict[str, Content]:
    return {row["name"]: row for row in machine.figures.get("accelerator", [])}


def _edited(part: Content, edits: Mapping[str, str], source: str) -> dict[str, Any]:
    return {**part, **edits, "sources": part.get("sources", {}) | dict.fromkeys(edits, source)}


def _save(machine: RegisteredMachine, by: User, content: Content) -> None:
    figures = in_order(content)
    try:
        machine.name = machine_from(figures).name
    except InputError as error:  # Every assessment reads the register, so nothing faulty may enter it.
        raise RefusedError(f"Nothing was saved: {error}") from error
    del figures["name"]
    machine.figures, machine.editor_name, machine.edited_at = figures, str(by), timezone.now()
    try:
        with transaction.atomic():
            machine.save()
    except IntegrityError as error:
        raise RefusedError(f"{machine} is in the register already. Choose another name.") from error
