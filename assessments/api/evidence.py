"""Operations on the evidence, and the result that it gives."""

from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.datastructures import MultiValueDict
from ninja import File, Form, Router, Schema, Status, UploadedFile
from pydantic import Field

from assessments.api import access
from assessments.api.casework import ONE
from assessments.api.errors import ApiError, check_storable
from assessments.api.schemas import answers
from assessments.evidence import own_files
from assessments.evidence.forms import UploadForm
from assessments.evidence.listing import Listed, listing
from assessments.evidence.services import add_files, copy_note, is_set_aside
from assessments.scoring.case import Case
from reports.document_json import as_json

router = Router(tags=["evidence"])


class Evidence(Schema):
    name: str
    sha256: str
    size: int
    state: Literal["reading", "read", "failed"] = Field(description="Of the job that reads it.")
    format: str | None
    error: str | None = Field(description="Why it does not count.")
    warnings: list[str]
    excluded: bool


class EvidenceList(Schema):
    items: list[Evidence]


class Arrival(Schema):
    name: str = Field(description="Under which it is kept.")
    sha256: str
    new: bool = Field(description="False if the same content was there already.")


class Upload(Schema):
    items: list[Arrival]
    notes: list[str]


class StillReading(Schema):
    detail: str
    reading: list[str]


@router.get(ONE + "/evidence", response=answers(EvidenceList))
def list_evidence(request: HttpRequest, assessment_id: UUID) -> dict[str, Any]:
    """Every file, and what it was understood as."""
    return {"items": [_evidence(file) for file in listing(Case(access.readable(request, assessment_id)))]}


def _evidence(file: Listed) -> Evidence:
    return Evidence(
        name=file.evidence.name,
        sha256=file.evidence.sha256,
        size=file.evidence.size,
        state="read" if not file.unread else "failed" if file.unread.has_failed else "reading",
        format=file.reading.format,
        error=file.reading.error,
        warnings=list(file.reading.warnings),
        excluded=bool(file.exclusion),
    )


@router.post(ONE + "/evidence", response=answers(Upload))
def upload_evidence(
    request: HttpRequest,
    assessment_id: UUID,
    files: File[list[UploadedFile]],
    paths: Form[list[str]] = [],  # noqa: B006 - Ninja copies the default.
) -> dict[str, Any]:
    """Add files: all of them, or none. `paths` gives each its name with folders, in the same order."""
    assessment, by = access.editable(request, assessment_id), access.signed_in(request)
    access.count_upload(request)
    check_storable(paths, "paths")
    if paths and len(paths) != len(files):
        raise ApiError(422, "paths: Give one for each file, or none at all.", "paths")
    form = UploadForm({"paths": paths}, MultiValueDict({"uploads": list(files)}))
    if not form.is_valid():
        raise ApiError(422, f"files: {form.errors['uploads'][0]}", "files")
    if refusals := form.refusals():
        raise ApiError(413, f"{refusals[0]} No other file was added either.", "files")
    evidence, own = own_files.sort_out(form.accepted())
    arrivals = add_files(assessment, by, evidence)
    copies = [copy_note(each) for each in arrivals if not each.is_new and is_set_aside(each.evidence)]
    return {
        "items": [Arrival(name=a.evidence.name, sha256=a.evidence.sha256, new=a.is_new) for a in arrivals],
        "notes": [*copies, *(note.text for note in own_files.take_in(assessment, by, own))],
    }


@router.get(ONE + "/result", response=answers(dict[str, Any]) | {202: StillReading})
def read_result(request: HttpRequest, assessment_id: UUID, response: HttpResponse) -> Status[Any]:
    """Scores, checks and findings, as `perfclinic assess --json` prints them.

    While files are being read the answer is 202, without scores. Ask again.
    """
    case = Case(access.readable(request, assessment_id))
    if names := being_read(case):
        response["Retry-After"] = 2
        return Status(202, {"detail": "Files are still being read. Ask again shortly.", "reading": names})
    return Status(200, as_json(case.result))


def being_read(case: Case) -> list[str]:
    return [each.evidence.name for each in case.readings.awaited if not each.has_failed]
