"""Merging a pushed folder into its assessment, without undoing what was done on the site."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from django.db import transaction

from assessments import models
from assessments.api import descriptions
from assessments.api.errors import ApiError, check_storable
from assessments.api.merging import digest_of, merge
from assessments.api.pushed_files import PushedFiles
from assessments.issuing.transfer.inputs import check_graphs
from assessments.models import Assessment, PushedFolder, User
from assessments.scoring import changes
from assessments.scoring.case import as_decision, description_of
from perfclinic.files.decisions_file import read_decisions
from perfclinic.files.folder import DECISIONS
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.errors import InputError
from perfclinic.model.fields import FIELDS
from perfclinic.model.formatting import counted, listed

METHOD = "method:"
LONGEST_SEEN = 64


class Folder(NamedTuple):
    values: dict[str, Any]  # By full key.
    decisions: tuple[Decision, ...]
    files: dict[str, str]  # Checksums by name.


class Outcome(NamedTuple):
    missing: dict[str, str]  # Names by checksum.
    changed: list[str]
    notes: list[str]


def read(text: str) -> tuple[Decision, ...]:
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, DECISIONS)).write_bytes(text.encode())
        try:
            decisions = read_decisions(path)
        except InputError as error:
            raise ApiError(422, str(error).replace(str(path), DECISIONS), "decisions") from error
    check_storable([vars(each) for each in decisions], "decisions")
    if any(len(each.seen) > LONGEST_SEEN for each in decisions):
        raise ApiError(422, f"{DECISIONS}: a decision's `seen` is too long. Leave it out.", "decisions")
    check_graphs(list(decisions))
    return decisions


@transaction.atomic
def push(assessment: Assessment, by: User, folder: Folder, *, overwrite: bool) -> Outcome:
    """An owner's push takes the request alone."""
    assessment.lock()
    _check_revision(assessment, folder.values.get("code.revision"))
    last = PushedFolder.objects.get_or_create(user=by, assessment=assessment)[0]
    outcome = _push_values(assessment, by, folder.values, last, overwrite)
    if Assessment.objects.editable_by(by).filter(pk=assessment.pk).exists():
        missing, changed, notes = _push_evidence(assessment, by, folder, last, overwrite)
        outcome = Outcome(missing, outcome.changed + changed, outcome.notes + notes)
    elif folder.files or folder.decisions:
        what = [counted(len(folder.files), "file")] * bool(folder.files) + [DECISIONS] * bool(
            folder.decisions
        )
        outcome.notes.append(f"Not taken, as it is for the assessor who accepts the request: {listed(what)}.")
    last.save()
    return outcome


def _check_revision(assessment: Assessment, revision: str | None) -> None:
    frozen = assessment.request.get("revision")
    if revision and frozen and revision != frozen.strip() and not assessment.is_with_owner:
        detail = f"The folder is of revision “{revision}”, the assessment of “{frozen}”. Push it to another."
        raise descriptions.fault(409, "code.revision", detail)


def _push_values(
    assessment: Assessment, by: User, offered: Mapping[str, Any], last: PushedFolder, overwrite: bool
) -> Outcome:
    barred = descriptions.obstacles(assessment, by)
    cleared = {
        change["key"]: None for each in assessment.events.exclude(changes=[]) for change in each.changes
    }
    held = cleared | descriptions.flat(description_of(assessment))
    keys = [key for key in FIELDS if key not in barred]
    taken, kept = _merged(offered, held, keys, last, overwrite, str)
    descriptions.save(assessment, by, {key: offered.get(key) for key in taken})
    refused: dict[str, list[str]] = {}
    is_open = by.is_assessor or assessment.is_open_to(by)
    for key, why in barred.items():
        seen = held.get(key) if is_open or key.startswith("code.") else None
        if key not in descriptions.OUTCOME and digest_of(key, offered.get(key)) not in (
            "",
            digest_of(key, seen),
        ):
            refused.setdefault(why, []).append(key)
    notes = [f"Not taken, as {why}: {listed(keys)}." for why, keys in refused.items()]
    return Outcome({}, taken, [*notes, *_kept(kept)])


def _push_evidence(
    assessment: Assessment, by: User, folder: Folder, last: PushedFolder, overwrite: bool
) -> Outcome:
    files = PushedFiles(assessment, folder.files, folder.decisions, last.files)
    made = [as_decision(row) for row in assessment.decisions.all()]
    offered, held = _latest(files.decisions()), _latest(made)
    if sum(each.kind == "method" for each in made) == 1 and METHOD not in last.digests:
        # Nobody chose the method that acceptance recorded, so it neither clashes nor is worth a note.
        default = held.pop(METHOD)
        if METHOD in offered:
            held[METHOD], last.digests[METHOD] = default, digest_of(METHOD, default)
    theirs = {
        key: each for key, each in held.items() if digest_of(key, each) not in ("", last.digests.get(key))
    }
    keys = [key for key in offered | held if not (files.has_gone(key) and key in theirs)]
    notes = list(files.notes(theirs.values()))
    taken, kept = _merged(offered, held, keys, last, overwrite, files.label)
    aside = standing([*folder.decisions, *theirs.values()], "exclusion")
    settled = {each.subject for each in (*offered.values(), *theirs.values()) if each.kind == "exclusion"}
    edited = {new: aside[old] for old, new in files.edits().items() if old in aside and new not in settled}
    changed = [*map(files.label, taken), *files.rename(by)]
    if taken:
        _decide(
            assessment, by, [offered.get(key) or Decision(held[key].kind, held[key].subject) for key in taken]
        )
        changes.record(assessment, by, f"pushed a folder, which changed {listed(changed[: len(taken)])}")
    notes += _keep_aside(assessment, by, files, edited)
    last.files = sorted({*last.files, *files.missing})
    return Outcome(files.missing, changed, [*notes, *_kept([files.label(key) for key in kept])])


def _keep_aside(
    assessment: Assessment, by: User, files: PushedFiles, earlier: Mapping[str, Decision]
) -> list[str]:
    """An edit does not bring back a file that was set aside. `earlier` goes by the new checksum."""
    if not earlier:
        return []
    _decide(assessment, by, (replace(made, subject=checksum) for checksum, made in earlier.items()))
    names = listed([files.name(checksum) for checksum in earlier])
    changes.record(assessment, by, f"pushed new content for {names}, which stays set aside")
    return [f"Edited, and still set aside: {names}. To make a file count, restore it on the site."]


def _merged(
    offered: Mapping[str, Any],
    held: Mapping[str, Any],
    keys: list[str],
    last: PushedFolder,
    overwrite: bool,
    label: Callable[[str], str],
) -> tuple[list[str], list[str]]:
    """Which of the keys to take from the folder, and which to keep. `last` remembers what was offered."""
    folder, site = (
        {key: digest_of(key, each[key]) for key in keys if key in each} for each in (offered, held)
    )
    taken, kept, clashing = merge(folder, site, last.digests, overwrite=overwrite)
    if clashing:
        fault = f"Nothing was taken, because the site has its own {listed(list(map(label, clashing)))}."
        raise ApiError(409, f"{fault} Make the folder agree, or push with overwrite.", "overwrite")
    last.digests |= {key: folder.get(key, "") for key in keys if key in folder or key in last.digests}
    return taken, kept


def _kept(labels: list[str]) -> list[str]:
    return [f"Changed on the site, and kept: {listed(labels)}."] if labels else []


def _latest(decisions: Iterable[Decision]) -> dict[str, Decision]:
    return {f"{each.kind}:{each.subject}": each for each in decisions}


def _decide(assessment: Assessment, by: User, decisions: Iterable[Decision]) -> None:
    """In the name of whoever pushed: a folder can claim any author."""
    signed = {"assessment": assessment, "author": by, "author_name": str(by)}
    models.Decision.objects.bulk_create(
        models.Decision(kind=d.kind, subject=d.subject, value=d.value, reason=d.reason, seen=d.seen, **signed)
        for d in decisions
    )
