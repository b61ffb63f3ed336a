"""From a zip or a folder to a new assessment: all of it, or nothing."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple, cast

from django.core.files import File
from django.db import IntegrityError, transaction

from assessments.common.refusal import RefusedError
from assessments.common.storage import Stored, storing
from assessments.evidence.names import safe_name
from assessments.issuing.transfer import rows
from assessments.issuing.transfer.inputs import counted_once, decisions_to_keep
from assessments.issuing.transfer.opening import Folder, open_zip
from assessments.issuing.transfer.record import Record
from assessments.models import Assessment, Membership, User
from assessments.results.services import use_method
from assessments.scoring import changes
from assessments.scoring.case import result_of
from perfclinic.files.method_file import load_method
from perfclinic.model.decisions import standing
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile

logger = logging.getLogger(__name__)


class Imported(NamedTuple):
    assessment: Assessment
    is_new: bool  # False where the same content had been imported before.
    warnings: Sequence[str] = ()  # The history keeps them too.


def import_zip(file: "File[bytes]", by: User) -> Imported:
    """`by` must be an assessor, and comes to own and assess it. Raises RefusedError for a faulty zip."""
    name = safe_name(PurePath(file.name or "upload.zip").name)
    try:
        with TemporaryDirectory(prefix="perfclinic-") as scratch:
            packed = EvidenceFile(name, "", file.size, partial(_rewound, file))
            return _import_once(open_zip(packed, Path(scratch)), by, name)
    except InputError as error:
        raise RefusedError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from error


def _rewound(file: "File[bytes]") -> IO[bytes]:
    """Closing an upload would delete it."""
    file.seek(0)
    return cast(IO[bytes], nullcontext(file))


def _import_once(folder: Folder, by: User, source: str) -> Imported:
    earlier = Assessment.objects.filter(import_checksum=folder.checksum)
    if assessment := earlier.first():
        return Imported(assessment, False)
    assessment = rows.new_assessment(folder, source.partition(".")[0])
    assessment.follows_site = False
    try:
        warnings = save_whole(assessment, folder, by, source)
    except IntegrityError:
        if rival := earlier.first():  # It was sent twice at once.
            return Imported(rival, False)
        raise
    logger.info("Imported assessment %s", assessment.pk)
    return Imported(assessment, True, warnings)


def save_whole(assessment: Assessment, folder: Folder, by: User, source: str) -> list[str]:
    """Save a new assessment with all that the folder holds, and give the warnings."""
    with saving_whole(assessment, folder, by) as warnings:
        _log(assessment, by, source, folder.record, warnings)
    return warnings


@contextmanager
def saving_whole(assessment: Assessment, folder: Folder, by: User) -> Iterator[list[str]]:
    """Gives the warnings, within the transaction that makes the rows. `by` owns and assesses it."""
    files, copies = counted_once(folder.inputs)
    warnings = [*folder.warnings, *copies]
    decisions = decisions_to_keep(folder, files)
    with storing(assessment.pk) as store:
        # Copied first, so that other writers do not wait for a large file.
        evidence = {name: _copied(file, store) for name, file in files.items()}
        reports = [{kind: _copied(f, store) for kind, f in report.files.items()} for report in folder.reports]
        with transaction.atomic():
            assessment.code.save()
            assessment.save()
            for role in Membership.Role:
                assessment.memberships.create(user=by, role=role)
            rows.add_decisions(assessment, decisions)
            rows.add_evidence(assessment, evidence, folder.record, by)
            for report, stored in zip(folder.reports, reports, strict=True):
                rows.add_report(assessment, report, stored)
            if folder.record:
                rows.add_past(assessment, folder.record)
            yield warnings
            if assessment.is_accepted and not standing(decisions, "method"):
                use_method(assessment, by, load_method())
            result_of(assessment)  # Refuses decisions that no page could show.


def _copied(file: EvidenceFile, store: Callable[["File[bytes]"], Stored]) -> Stored:
    with file.open() as stream:
        return store(File(stream, file.name))


def _log(assessment: Assessment, by: User, source: str, record: Record | None, warnings: list[str]) -> None:
    summary, people = f"imported the assessment from {source}", {}
    if record:
        summary += f", an export of Perfclinic {record.perfclinic}. Earlier entries came with it"
        people = {"owner": ", ".join(record.owners), "assessor": record.assessor}
    changed = [
        {"key": role, "label": role.capitalize(), "before": before, "after": str(by)}
        for role, before in people.items()
    ]
    changes.record(assessment, by, summary, changed, owner_sees=True)
    for warning in warnings:
        changes.log(assessment, by, f"was warned at the import: {warning}")
