"""The job that reads one file, or unpacks one archive."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from uuid import UUID

from django.core.files import File

from assessments.common import quota
from assessments.common.jobs import Advance
from assessments.evidence.own_files import take_from_archive
from assessments.evidence.services import add_members, is_set_aside
from assessments.models import Assessment, Evidence, Job, StoredReading
from assessments.scoring import changes
from assessments.scoring.case import as_decision
from assessments.scoring.readings.current import JOB_KIND, SMALL, correction_of, read_if_quick
from assessments.scoring.readings.keeping import Correction, as_file, as_row, is_current, keep
from assessments.scoring.readings.progress import watched
from assessments.scoring.readings.traces import read_if_trace
from perfclinic.files.archives import is_archive
from perfclinic.files.folder import DECISIONS, DESCRIPTION, expanded
from perfclinic.model.decisions import standing
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.recipes import recipes_of
from perfclinic.readers.reading import Reading
from perfclinic.readers.recognising import read_file


def read_evidence(evidence_id: UUID, advance: Advance) -> None:
    if (evidence := Evidence.objects.select_related("assessment").filter(pk=evidence_id).first()) is None:
        return
    try:
        _read(evidence, advance)
    finally:
        # Scoring after each of a thousand files would take longer than reading them.
        if not evidence.assessment.jobs.filter(kind=JOB_KIND, state=Job.State.WAITING, attempts=0).exists():
            changes.follow_readings(evidence.assessment)


def _corrections(assessment: Assessment) -> Callable[[Evidence], Correction]:
    made = [as_decision(row) for row in assessment.decisions.filter(kind__in=["columns", "recipe"])]
    own = {checksum: each.value for checksum, each in standing(made, "columns").items()}
    return partial(correction_of, corrections=own, recipes=recipes_of(made))


def _read(evidence: Evidence, advance: Advance) -> None:
    correction = _corrections(evidence.assessment)(evidence)
    if is_current(
        StoredReading.objects.filter(evidence=evidence).defer("content").first(), evidence, correction
    ):
        return
    file = as_file(evidence)
    file.open().close()  # A fault of the disk fails the job, rather than being kept as the file's error.
    if trace := read_if_trace(file, advance):
        reading = trace
    elif is_archive(file):
        reading = _unpack(evidence, advance)
    else:
        reading = read_file(watched(file, lambda done: advance(done, "Reading")), correction)
    advance(99, "Storing the reading")  # Raises if this worker has lost the job.
    keep([as_row(evidence, correction, reading)])


def _unpack(archive: Evidence, advance: Advance) -> Reading:
    file = watched(as_file(archive), lambda done: advance(done * 2 // 3, "Unpacking"))
    unpacked, *members = expanded(file)
    if unpacked.error:
        return Reading("archive", error=unpacked.error)
    files = [member for member in members if not is_archive(member)]  # One within it has been unpacked too.
    try:
        _check_room(archive, files)
    except quota.QuotaError as error:
        return Reading("archive", error=f"{archive.name} was not unpacked. {error} Then read it again.")
    advance(70, "Storing its files")
    arrivals = add_members(archive, _contents(files))
    advance(85, "Reading its files")
    small = [each.evidence for each in arrivals if each.is_new and each.evidence.size <= SMALL]
    correction = _corrections(archive.assessment)
    keep([row for member in small if (row := read_if_quick(member, correction(member)))])
    # These words are kept, so they must stay true whatever is set aside or restored later.
    copies = [
        f"{name} has the same content as {evidence}, and counts only as that file does."
        for name, evidence, is_new in arrivals
        if not is_new and name != evidence.name
    ]
    if len(copies) > 5:
        copies[4:] = [f"{len(copies) - 4} more of its files are copies, and were not added again."]
    damaged = (member.error for member in members if member.error)
    return Reading("archive", warnings=(*_own_files(archive, unpacked.warnings), *damaged, *copies))


def _check_room(archive: Evidence, files: Iterable[EvidenceFile]) -> None:
    """Copies take no room, so an archive that has been unpacked before always fits."""
    known = set(archive.assessment.evidence.values_list("sha256", flat=True))
    sizes = {file.sha256: file.size for file in files if file.sha256 not in known}
    for keeper in [archive.added_by] if archive.added_by else archive.assessment.owners:
        quota.check(keeper, sum(sizes.values()))


def _own_files(archive: Evidence, warnings: tuple[str, ...]) -> tuple[str, ...]:
    """Only the first unpacking takes figures, or an upgrade would bring back those cleared since."""
    others = tuple(warning for warning in warnings if f"{DESCRIPTION}, {DECISIONS}" not in warning)
    if others == warnings:
        return warnings
    if is_set_aside(archive):
        return warnings
    is_first = not StoredReading.objects.filter(evidence=archive).exists()
    return (*others, *take_from_archive(archive, as_file(archive), is_first=is_first))


def _contents(files: Iterable[EvidenceFile]) -> Iterator["File[bytes]"]:
    for file in files:
        with file.open() as stream:
            yield File(stream, file.name)
