"""Changes to an assessment's evidence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.files import File
from django.db import transaction

from assessments.common.jobs import queue
from assessments.common.storage import Stored, discard, storing
from assessments.evidence import own_files
from assessments.evidence.names import distinct_names, safe_name
from assessments.models import Assessment, Decision, Evidence, StoredReading, User
from assessments.scoring import changes
from assessments.scoring.readings import keeping
from assessments.scoring.readings.current import JOB_KIND
from perfclinic.model.decisions import Kind
from perfclinic.model.facts import Run
from perfclinic.model.formatting import listed
from perfclinic.model.recipes import Recipe
from perfclinic.model.verdicts import RUBRICS

FIGURE_SECTIONS = (*RUBRICS, "porting")  # What Assessment.figures holds.


class Arrival(NamedTuple):
    name: str  # As it was given.
    evidence: Evidence
    is_new: bool  # False where the same content was there already.


def add_files(assessment: Assessment, by: User, files: Iterable["File[bytes]"]) -> list[Arrival]:
    with _arriving(assessment, files) as stored:
        arrivals = _register(assessment, by, stored)
        if added := [arrival.evidence.name for arrival in arrivals if arrival.is_new]:
            changes.log(assessment, by, f"added {listed(added)}")
    changes.follow_readings(assessment)
    return arrivals


def add_members(archive: Evidence, files: Iterable["File[bytes]"]) -> list[Arrival]:
    """An archive's files, whose names start with its own. Safe to repeat."""
    assessment = archive.assessment
    with _arriving(assessment, files) as stored:
        arrivals = _register(assessment, archive.added_by, stored, archive)
        added = [arrival.evidence for arrival in arrivals if arrival.is_new]
        exclusion = assessment.decisions.filter(kind="exclusion", subject=archive.sha256).last()
        if exclusion and exclusion.value:  # It was set aside before it had been unpacked.
            for member in added:
                exclusion.pk, exclusion.subject = None, member.sha256
                exclusion.save()
    return arrivals


@contextmanager
def _arriving(assessment: Assessment, files: Iterable["File[bytes]"]) -> Iterator[list[tuple[str, Stored]]]:
    """A transaction in which to register the files. They are all kept, or none."""
    with storing(assessment.pk) as store:
        # Copied first, so that other writers do not wait for a large file.
        stored = [(file.name or "", store(file)) for file in files]
        with transaction.atomic():
            assessment.lock()
            yield stored


def _register(
    assessment: Assessment,
    by: User | None,
    stored: Sequence[tuple[str, Stored]],
    archive: Evidence | None = None,
) -> list[Arrival]:
    known = {evidence.sha256: evidence for evidence in assessment.evidence.all()}
    taken = [evidence.name for evidence in known.values() if evidence != archive]
    arrivals, copies = [], []
    for name, (key, checksum, size) in stored:
        if is_new := checksum not in known:
            known[checksum] = Evidence(
                assessment=assessment,
                sha256=checksum,
                size=size,
                storage_key=key,
                added_by=by,
                added_by_name=archive.added_by_name if archive else "",  # Imported, so without an account.
                archive=archive,
            )
        else:
            copies.append(Stored(key, checksum, size))
        arrivals.append(Arrival(name, known[checksum], is_new))
    new = [arrival for arrival in arrivals if arrival.is_new]
    for arrival, name in zip(new, distinct_names((safe_name(each.name) for each in new), taken), strict=True):
        arrival.evidence.name = name
    Evidence.objects.bulk_create(arrival.evidence for arrival in new)
    discard(copies)
    return arrivals


def read_again(evidence: Evidence) -> None:
    """After a failure, or an error whose cause may have gone, such as a full disk."""
    # An earlier version's row stays: it says that an archive has given its figures already.
    StoredReading.objects.filter(evidence=evidence, version=keeping.READERS_VERSION).delete()
    for job in evidence.assessment.jobs.filter(kind=JOB_KIND, target=evidence.pk):
        queue.retry(job)
    changes.follow_readings(evidence.assessment)


@transaction.atomic
def set_aside(evidence: Evidence, by: User, reason: str) -> list[own_files.Note]:
    """An archive takes its files with it, and the figures that were taken from its description."""
    evidence.assessment.lock()
    values = dict.fromkeys([evidence.sha256, *_following(evidence)], True)
    _decide_all(evidence.assessment, by, f"set {evidence} aside: {reason}", "exclusion", values, reason)
    return own_files.clear_taken(evidence, by)


@transaction.atomic
def restore(evidence: Evidence, by: User) -> list[own_files.Note]:
    evidence.assessment.lock()
    following = _following(evidence)
    values = dict.fromkeys([evidence.sha256, *following])
    _decide_all(evidence.assessment, by, f"restored {evidence}", "exclusion", values)
    notes = own_files.take_again(evidence, by)
    if staying := [each for each in evidence.members.order_by("name") if each.sha256 not in values]:
        text = f"Still set aside, for a reason of its own: {listed(staying, 5)}."
        notes.append(own_files.Note(messages.INFO, text))
    return notes


def _following(archive: Evidence) -> list[str]:
    """The checksums of its files, less those that were set aside by themselves."""
    apart, archive_reason = set[str](), None
    for made in archive.assessment.decisions.filter(kind="exclusion"):
        if made.subject == archive.sha256:
            archive_reason = made.reason if made.value else None
        elif not made.value:
            apart.discard(made.subject)
        elif made.reason != archive_reason:
            apart.add(made.subject)
    return [each.sha256 for each in archive.members.all() if each.sha256 not in apart]


def is_set_aside(evidence: Evidence) -> bool:
    last = evidence.assessment.decisions.filter(kind="exclusion", subject=evidence.sha256).last()
    return bool(last and last.value)


def copy_note(arrival: Arrival) -> str:
    """For a file whose content was there already."""
    same = f"{arrival.name} has the same content as {arrival.evidence}"
    if is_set_aside(arrival.evidence):
        return f"{same}, which is set aside, so it does not count. Restore that file to make it count."
    return f"{same}, so it counts once."


def correct_runs(
    assessment: Assessment, by: User, edits: Sequence[tuple[Run, dict[str, Any] | None]]
) -> None:
    if edits:
        summary = f"set the counts or use of {listed([run.title for run, _ in edits])}"
        _decide_all(assessment, by, summary, "run", {run.id: value for run, value in edits})


@transaction.atomic
def _decide_all(
    assessment: Assessment, by: User, summary: str, kind: Kind, values: Mapping[str, Any], reason: str = ""
) -> None:
    """Several decisions as one entry in the history."""
    shared = {"assessment": assessment, "kind": kind, "reason": reason, "author": by, "author_name": str(by)}
    Decision.objects.bulk_create(
        Decision(subject=key, value=value, **shared) for key, value in values.items()
    )
    changes.record(assessment, by, summary)


def correct_columns(evidence: Evidence, by: User, correction: Mapping[str, Any] | None) -> None:
    """Without a correction, the table is read as it was at first."""
    summary = f"corrected the columns of {evidence}" if correction else f"undid the corrections to {evidence}"
    changes.decide(evidence.assessment, by, summary, "columns", evidence.sha256, correction or None)


def keep_recipes(
    assessment: Assessment, by: User, summary: str, recipes: Mapping[str, Recipe | None]
) -> None:
    """By name. None removes one. Call it with the assessment locked."""
    _decide_all(assessment, by, summary, "recipe", recipes)


@transaction.atomic
def type_figures(assessment: Assessment, by: User, typed: Mapping[str, str]) -> bool:
    """Set the figures named ("core.peak"), clear those that are empty, and say whether any changed."""
    assessment.lock()
    before, after = assessment.figures, with_typed(assessment.figures, typed, FIGURE_SECTIONS)
    changed = [
        difference
        for section in FIGURE_SECTIONS
        for difference in changes.differences(section, before.get(section, {}), after.get(section, {}))
    ]
    if changed:
        assessment.figures = after
        assessment.save(update_fields=["figures"])
        changes.record(assessment, by, "typed figures", changed)
    return bool(changed)


def with_typed(
    figures: Mapping[str, Mapping[str, Any]], typed: Mapping[str, str], wanted: Iterable[str] = RUBRICS
) -> dict[str, Any]:
    sections = {section: dict(figures.get(section, {})) for section in wanted}
    for name, text in typed.items():
        section, key = name.split(".")
        if text:
            sections[section][key] = text
        else:
            sections[section].pop(key, None)
    return {section: values for section, values in sections.items() if values}
