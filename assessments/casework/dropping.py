"""From a dropped folder to an assessment of one's own code, which scores as `perfclinic assess` does."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from django.core.files import File
from django.db import IntegrityError
from django.utils import timezone
from django.utils.dateformat import format as format_date

from assessments.common import quota
from assessments.common.refusal import RefusedError
from assessments.evidence import own_files
from assessments.evidence.names import safe_name
from assessments.issuing.transfer import rows
from assessments.issuing.transfer.importing import Imported, import_zip, saving_whole
from assessments.issuing.transfer.opening import Folder
from assessments.models import Assessment, IdempotencyKey, User
from assessments.scoring import changes
from assessments.scoring.readings.current import needs_a_job
from perfclinic.files.archives import is_archive, is_litter, unpack
from perfclinic.files.folder import DECISIONS, DESCRIPTION, RECORD, file_at, own_inputs, without_own_files
from perfclinic.files.trace_files import with_traces_whole
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted, listed
from perfclinic.model.inputs import EvidenceFile, Inputs
from perfclinic.readers.recognising import read_file

OWN_FILES = (DESCRIPTION, DECISIONS)
NOTHING_USABLE = (
    "Send what a run left behind: the folder that “perfclinic diagnose” wrote, a profiler's output, "
    "job logs, or a table of times."
)


def assess_dropped(uploads: Sequence["File[bytes]"], by: User) -> Imported:
    """The same files make one assessment, however often they come. Raises RefusedError."""
    files = [_as_evidence(upload) for upload in uploads]
    name = PurePosixPath(files[0].name).name.partition(".")[0] if len(files) == 1 else ""
    try:
        with TemporaryDirectory(prefix="perfclinic-") as scratch:
            warnings: Sequence[str] = ()
            if len(files) == 1 and "/" not in files[0].name and is_archive(packed := files[0]):
                unpacked = unpack(packed, Path(scratch))
                files = [_within(f"{packed.name}/", file) for file in unpacked.files]
                warnings = unpacked.warnings
                quota.check(by, sum(file.size for file in files))
                if by.is_assessor and any(f"/{file.name}".endswith(f"/{RECORD}") for file in files):
                    return import_zip(uploads[0], by)  # An export, with its reports and history.
            top = _top(files)
            folder = _opened([_within(top, file) for file in files], by, warnings)
            return _save_once(folder, by, top.rstrip("/") or name)
    except InputError as error:
        raise RefusedError(str(error)) from error


def _as_evidence(upload: "File[bytes]") -> EvidenceFile:
    name = upload.name or "file"
    if on_disk := getattr(upload.file, "temporary_file_path", None):
        return file_at(Path(on_disk()), name)
    return EvidenceFile.in_memory(name, b"".join(upload.chunks()))


def _within(top: str, file: EvidenceFile) -> EvidenceFile:
    return replace(file, name=file.name.removeprefix(top))


def _top(files: Sequence[EvidenceFile]) -> str:
    """The one folder that holds them all, with its slash. Empty if there is none."""
    firsts = {"".join(file.name.partition("/")[:2]) for file in files}
    return only if len(firsts) == 1 and (only := firsts.pop()).endswith("/") else ""


def _opened(found: Sequence[EvidenceFile], by: User, warnings: Sequence[str]) -> Folder:
    files = sorted((file for file in found if not is_litter(file.name)), key=lambda file: file.name)
    for file in files:
        if file.name in OWN_FILES and file.size > own_files.LARGEST:
            raise InputError(f"{file.name} is over 1 MB. Keep tool output in files of its own.")
    inputs = _as_own(own_inputs(files), by)
    evidence = with_traces_whole(without_own_files(files, ""))
    if not (any(inputs.description.values()) or any(map(_may_be_usable, evidence))):
        names = listed([file.name for file in evidence], 3)
        fault = f"Perfclinic can read nothing in {names}." if names else "There is no file to read."
        raise InputError(f"{fault} {NOTHING_USABLE}")
    checksum = sha256("".join(f"{file.name}\0{file.sha256}" for file in files).encode()).hexdigest()
    return Folder(replace(inputs, files=tuple(evidence)), checksum, warnings=[*warnings, *_left_out(files)])


def _as_own(inputs: Inputs, by: User) -> Inputs:
    """A folder can claim any author, and an outcome that no assessor gave."""
    description = dict(inputs.description)
    checklist = description.get("pre_assessment", {})
    description["pre_assessment"] = {k: v for k, v in checklist.items() if k not in ("outcome", "reasons")}
    decisions = tuple(replace(made, author=str(by)) for made in inputs.decisions)
    return replace(inputs, description=description, decisions=decisions)


def _may_be_usable(file: EvidenceFile) -> bool:
    """Any text may be a program's own log, in which the time can be marked."""
    if needs_a_job(file):
        return True
    reading = read_file(file)
    return bool(file.size and (reading.format or reading.may_be_log))


def _left_out(files: Sequence[EvidenceFile]) -> list[str]:
    warnings = []
    if deeper := [file.name for file in files if file.name.endswith(tuple(f"/{n}" for n in OWN_FILES))]:
        warnings.append(f"Not used, as only those at the top of the folder count: {listed(deeper, 3)}.")
    if any(file.name == RECORD for file in files):
        warnings.append("This is an export. Its reports, comments and history were left out.")
    return warnings


def _save_once(folder: Folder, by: User, name: str) -> Imported:
    key = {"user": by, "key": f"dropped {folder.checksum}"}
    earlier = IdempotencyKey.objects.filter(**key)
    if before := earlier.first():
        return Imported(before.assessment, False)
    assessment = _new_assessment(folder, name)
    summary = f"began to assess it, from {counted(len(folder.inputs.files), 'dropped file')}"
    try:
        with saving_whole(assessment, folder, by) as warnings:
            IdempotencyKey.objects.create(assessment=assessment, **key)
            changes.log(assessment, by, summary, owner_sees=True)
            for warning in warnings:
                changes.log(assessment, by, f"was warned: {warning}")
    except IntegrityError:
        if rival := earlier.first():  # It was sent twice at once.
            return Imported(rival.assessment, False)
        raise
    changes.follow_readings(assessment)
    return Imported(assessment, True, warnings)


def _new_assessment(folder: Folder, name: str) -> Assessment:
    """The folder names the code but not the request, where a name may choose between programs."""
    stand_in = safe_name(name) if name else f"Runs of {format_date(timezone.localtime(), 'j F Y')}"
    assessment = rows.new_assessment(replace(folder, checksum=None), stand_in)
    assessment.request = dict(folder.inputs.description.get("code", {}))
    return assessment
