"""Operations that move a whole assessment."""

from typing import Annotated, Any
from uuid import UUID

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from ninja import File, Router, Schema, Status, UploadedFile
from pydantic import Field

from assessments.api import access, descriptions, pushing
from assessments.api.casework import ONE
from assessments.api.errors import ApiError
from assessments.api.schemas import Detail, Input, answers, detail, download
from assessments.common.refusal import RefusedError
from assessments.evidence.names import safe_name
from assessments.issuing.transfer.exporting import export_response
from assessments.issuing.transfer.importing import import_zip

router = Router(tags=["folders"])


class FolderFile(Input):
    name: str = Field(max_length=4096)
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Folder(Input):
    description: descriptions.Sections = Field(description="The content of assessment.toml.")
    decisions: str = Field("", description="The text of decisions.toml.")
    files: list[FolderFile] = Field(description="All its evidence, with archives unpacked.")
    overwrite: bool = Field(False, strict=True, description="Replace what has changed on the site.")


class Pushed(Schema):
    missing: list[FolderFile] = Field(description="Upload these next, under these names.")
    changed: list[str]
    notes: list[str] = Field(description="Where the site and the folder still differ.")


class Imported(Detail):
    notes: list[str] = Field(description="What was passed over, or has changed since the export.")


@router.post(ONE + "/push", response=answers(Pushed))
def push_folder(request: HttpRequest, assessment_id: UUID, body: Folder) -> dict[str, Any]:
    """Take over what has changed in your folder since you last pushed it, and say which files to upload.

    If the same thing has also changed on the site, the answer is 409 and nothing is taken.
    """
    assessment, by = access.visible(request, assessment_id), access.signed_in(request)
    if by not in assessment.owners:
        access.editable(request, assessment_id)
    folder = pushing.Folder(
        descriptions.checked(body.description),
        pushing.read(body.decisions),
        {file.name: file.sha256 for file in body.files},
    )
    missing, changed, notes = pushing.push(assessment, by, folder, overwrite=body.overwrite)
    files = [FolderFile(name=name, sha256=checksum) for checksum, name in missing.items()]
    return {"missing": files, "changed": changed, "notes": notes}


@router.get(ONE + "/export", response=answers(None), openapi_extra=download("application/zip"))
def export_assessment(request: HttpRequest, assessment_id: UUID) -> HttpResponseBase:
    """The whole assessment, as a zip that another site can import."""
    return export_response(access.readable(request, assessment_id))


@router.post("/imports", response=answers(Imported, 200, 201))
def import_assessment(request: HttpRequest, file: File[UploadedFile]) -> Status[Any]:
    """Make an assessment from an exported zip. 200 if it has been imported before."""
    by = access.assessor(request)
    access.count_upload(request)
    file.name = safe_name(file.name or "")
    try:
        imported = import_zip(file, by)
    except RefusedError as refusal:
        raise ApiError(422, str(refusal), "file") from refusal
    made = detail(access.visible(request, imported.assessment.pk), by)
    return Status(201 if imported.is_new else 200, made | {"notes": list(imported.warnings)})
