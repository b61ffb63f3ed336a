"""The job that removes an erased assessment's files. It is safe to repeat after any failure."""

from uuid import UUID

from django.core.files.storage import default_storage

from assessments.common.jobs import Advance
from assessments.models import Removal

JOB_KIND = "removal"


def remove_files(assessment_id: UUID, advance: Advance) -> None:
    """No two rows share a key, even where their content is the same, so nothing else loses a file.

    A job that is still running finds its row gone, and discards what it stores: see `storage.storing`.
    """
    if (removal := Removal.objects.filter(pk=assessment_id).first()) is None:
        return
    folder = str(assessment_id)
    keys = sorted({*removal.keys, *_keys_in(folder)})  # Also those that a crash left without a row.
    for done, key in enumerate(keys):
        if done % 100 == 0:
            advance(100 * done // len(keys), "Removing the files")
        default_storage.delete(key)
    default_storage.delete(folder)
    removal.delete()


def _keys_in(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    except FileNotFoundError:
        return []
