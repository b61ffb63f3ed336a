"""A dropped folder's assessment.toml, decisions.toml and issued reports, which are not evidence."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction

from assessments.models import Assessment, Evidence, User
from assessments.scoring import changes
from assessments.scoring.case import description_of
from perfclinic.files.archive_members import members
from perfclinic.files.folder import DECISIONS, DESCRIPTION, ISSUED, checked_description
from perfclinic.files.toml import read_toml
from perfclinic.model.decisions import Decision
from perfclinic.model.description import as_text, contradictions, parse_description
from perfclinic.model.errors import InputError
from perfclinic.model.fields import FIELDS
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import Description, EvidenceFile
from perfclinic.model.recipes import MOST_RECIPES

LARGEST = 1_000_000  # Bytes.
TOP_DESCRIPTION = re.compile(rf"(\./)?([^./][^/]*/)?{re.escape(DESCRIPTION)}")  # At most one folder down.
NEVER_TAKEN = ("code.", "pre_assessment.outcome", "pre_assessment.reasons")
# The history alone knows where a figure came from, by these entries. Earlier releases wrote the first too.
TOOK, CLEARED = "took figures from {}", "cleared the figures taken from {}"


class Note(NamedTuple):
    level: int
    text: str


def sort_out(files: "list[File[bytes]]") -> "tuple[list[File[bytes]], list[File[bytes]]]":
    """The evidence, and the folder's own files."""
    paths = [PurePosixPath(file.name or "") for file in files]
    issued = {path.parent / ISSUED for path in paths if path.name in (DESCRIPTION, DECISIONS)}
    evidence, own = list["File[bytes]"](), list["File[bytes]"]()
    for file, path in zip(files, paths, strict=True):
        is_own = path.name in (DESCRIPTION, DECISIONS) or not issued.isdisjoint(path.parents)
        (own if is_own else evidence).append(file)
    return evidence, own


def take_in(assessment: Assessment, by: User, own: Iterable["File[bytes]"]) -> list[Note]:
    notes, reports = [], []
    for file in own:
        name = file.name or ""
        if PurePosixPath(name).name == DECISIONS:
            text = f"{name} was not taken: choices, answers and verdicts are made on this site's pages."
            notes.append(Note(messages.INFO, text))
        elif PurePosixPath(name).name != DESCRIPTION:
            reports.append(name)
        else:
            try:
                description, recipes = _description(name, file.read(LARGEST + 1))
                notes += _take_recipes(assessment, by, name, recipes)
                if description or not recipes:
                    notes += _fill_gaps(assessment, by, name, description)
            except InputError as error:
                notes.append(Note(messages.ERROR, f"{error} Nothing was taken from this file."))
    if reports:
        notes.append(
            Note(messages.INFO, f"Issued reports are not evidence. Not added: {listed(reports, 3)}.")
        )
    return notes


def take_from_archive(archive: Evidence, file: EvidenceFile, *, is_first: bool) -> list[str]:
    """As if the packed folder had been dropped. Gives the warnings; what was taken is in the history."""
    found, warnings = list[bytes](), list[str]()
    for path, chunks in members(file):
        if chunks is not None and TOP_DESCRIPTION.fullmatch(path):
            found.append(b"" if found else _first_bytes(chunks))
        elif path.endswith(DECISIONS) or ISSUED in PurePosixPath(path).parent.parts:
            warnings = [f"{DECISIONS} and {ISSUED}/ are passed over."]
    if len(found) != 1 or not archive.added_by:
        warnings.append(f"No {DESCRIPTION} was taken from it. To take one's figures, upload it by itself.")
    elif is_first:
        own = ContentFile(found[0], f"{archive}/{DESCRIPTION}")
        notes = take_in(archive.assessment, archive.added_by, [own])
        warnings += [note.text for note in notes if note.level >= messages.WARNING]
    return warnings


def clear_taken(archive: Evidence, by: User) -> list[Note]:
    """Those figures of its description that nobody has changed since. Call it with the assessment locked."""
    assessment, name = archive.assessment, f"{archive}/{DESCRIPTION}"
    now = description_of(assessment)
    taken = [change["key"] for change in _last_changed_by(assessment, TOOK.format(name)) if change["after"]]
    if not taken:
        return []
    _save(assessment, by, CLEARED.format(name), dict.fromkeys(taken))
    cleared = "; ".join(_labelled(key, now) for key in taken)
    return [Note(messages.INFO, f"Cleared, as they were taken from {name}: {cleared}.")]


def take_again(archive: Evidence, by: User) -> list[Note]:
    """What `clear_taken` cleared, where the gap is still there."""
    name, cleared = f"{archive}/{DESCRIPTION}", dict[str, dict[str, Any]]()
    for change in _last_changed_by(archive.assessment, CLEARED.format(name)):
        section, key = change["key"].split(".")
        is_flag = FIELDS[change["key"]].kind == "flag"
        cleared.setdefault(section, {})[key] = change["before"] == "Yes" if is_flag else change["before"]
    return _fill_gaps(archive.assessment, by, name, cleared) if cleared else []


def _last_changed_by(assessment: Assessment, summary: str) -> Iterator[dict[str, str]]:
    """The changes under that entry of the history which still stand."""
    now, events = description_of(assessment), assessment.events.order_by("id")
    last = {change["key"]: (event, change) for event in events for change in event.changes}
    for full_key, (event, change) in last.items():
        if event.summary == summary and full_key in FIELDS:
            section, key = full_key.split(".")
            if as_text(FIELDS[full_key], now.get(section, {}).get(key)) == change["after"]:
                yield change


def _first_bytes(chunks: Iterable[bytes]) -> bytes:
    data = b""
    for chunk in chunks:
        data += chunk[: LARGEST + 1 - len(data)]
    return data


def read_uploaded_toml(name: str, data: bytes) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "upload.toml")).write_bytes(data)
        try:
            return read_toml(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from error


def _description(name: str, data: bytes) -> tuple[Description, tuple[Decision, ...]]:
    if len(data) > LARGEST:
        raise InputError(f"{name} is over 1 MB. Keep tool output in files of its own.")
    return checked_description(name, read_uploaded_toml(name, data))


@transaction.atomic
def _take_recipes(assessment: Assessment, by: User, name: str, recipes: Iterable[Decision]) -> list[Note]:
    assessment.lock()
    ours, notes = {made.subject: made.value for made in assessment.decisions.filter(kind="recipe")}, []
    for recipe in islice(recipes, MOST_RECIPES):
        what = f"the recipe for {recipe.subject}"
        if not ours.get(recipe.subject):
            changes.decide(assessment, by, f"took {what} from {name}", "recipe", recipe.subject, recipe.value)
            notes.append(Note(messages.SUCCESS, f"Taken from {name}: {what}."))
        elif ours[recipe.subject] != recipe.value:
            text = f"Not taken from {name}, as this assessment has its own: {what}."
            notes.append(Note(messages.WARNING, text))
    return notes


@transaction.atomic
def _fill_gaps(assessment: Assessment, by: User, name: str, dropped: Description) -> list[Note]:
    assessment.lock()
    before = description_of(assessment)
    ours, theirs = parse_description(before), parse_description(dropped)
    offered = {key: value for key, value in theirs.items() if not key.startswith(NEVER_TAKEN)}
    new = {key: value for key, value in offered.items() if key not in ours}
    notes = []
    if differing := [key for key in offered if key in ours and ours[key] != offered[key]]:
        kept = [f"{_labelled(key, before)}, against {_text(key, dropped)}" for key in differing]
        notes.append(f"Not taken from {name}, as this assessment has its own: {'; '.join(kept)}.")
    for section, why in _unfit(ours, new, differing):
        if any(key.startswith(f"{section}.") for key in new):
            new = {key: value for key, value in new.items() if not key.startswith(f"{section}.")}
            notes.append(f"Nothing under [{section}] was taken from {name}. {why}")
    taken = "; ".join(_labelled(key, dropped) for key in new)
    summary = f"Taken from {name}: {taken}." if new else f"{name} has no figure that this assessment lacks."
    if any(key not in offered and ours.get(key) != value for key, value in theirs.items()):
        summary += " The request and its outcome are never taken from a file."
    if new:
        _save(assessment, by, TOOK.format(name), {key: _typed(key, dropped) for key in new})
    return [
        Note(messages.SUCCESS if new else messages.INFO, summary),
        *(Note(messages.WARNING, n) for n in notes),
    ]


def _unfit(
    ours: Mapping[str, Any], new: Mapping[str, Any], differing: list[str]
) -> Iterator[tuple[str, str]]:
    """Sections whose gaps must stay, because filling them would mix two machines or two runs."""
    if "machine.cores_per_node" in differing:
        yield "machine", "It describes a node with another number of cores."
    for key, message in contradictions({**ours, **new}):
        yield key.split(".")[0], f"It does not fit the figures typed here. {message}"


def _save(assessment: Assessment, by: User, summary: str, typed: Mapping[str, Any]) -> None:
    """A value of None clears the figure."""
    before = description_of(assessment)
    after = {section: dict(values) for section, values in before.items()}
    for full_key, value in typed.items():
        section, key = full_key.split(".")
        if value is None:
            del after[section][key]
        else:
            after.setdefault(section, {})[key] = value
    changed = [d for s in after for d in changes.differences(s, before.get(s, {}), after[s])]
    assessment.machine, assessment.checklist = after.pop("machine", {}), after.pop("pre_assessment", {})
    assessment.figures = {
        section: values for section, values in after.items() if values and section != "code"
    }
    assessment.save(update_fields=["machine", "checklist", "figures"])
    changes.record(assessment, by, summary, changed)


def _typed(full_key: str, description: Description) -> Any:
    section, key = full_key.split(".")
    value = description[section][key]
    # A database cannot keep NUL in JSON.
    return value if isinstance(value, bool) else as_text(FIELDS[full_key], value).replace("\0", "")


def _text(full_key: str, description: Description) -> str:
    text = " ".join(as_text(FIELDS[full_key], _typed(full_key, description)).split())
    return f"“{text[:60]}{'…' * (len(text) > 60)}”"


def _labelled(full_key: str, description: Description) -> str:
    return f"{FIELDS[full_key].label} {_text(full_key, description)}"
