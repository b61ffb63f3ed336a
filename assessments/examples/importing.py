"""A folder on the server's own disk as an assessment."""

from dataclasses import replace
from pathlib import Path

from assessments.issuing.transfer.importing import save_whole
from assessments.issuing.transfer.opening import Folder
from assessments.issuing.transfer.rows import new_assessment
from assessments.models import Assessment, User
from perfclinic.files.folder import load_folder


def import_folder(
    path: Path, by: User, *, name: str = "", is_example: bool = False, previous: Assessment | None = None
) -> Assessment:
    """An accepted assessment that `by` owns and assesses. The name stands in where the folder gives none."""
    inputs = load_folder(path)
    # A job unpacks an archive again, and its files then get the same names.
    archives = tuple(f"{file.name}/" for file in inputs.files)
    folder = Folder(replace(inputs, files=tuple(f for f in inputs.files if not f.name.startswith(archives))))
    assessment = new_assessment(folder, name or path.name)
    assessment.is_example = is_example
    if previous:
        assessment.code, assessment.previous = previous.code, previous
    save_whole(assessment, folder, by, "a folder")
    return assessment
