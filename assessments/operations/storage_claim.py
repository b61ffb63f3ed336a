"""A storage serves one site. Two sites that shared one would delete each other's files."""

import re

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from assessments.common.storage import files_in
from assessments.models import Installation
from perfclinic.model.errors import InputError

# Holds an empty file, named by the mark of the site that the storage serves.
CLAIMS = "claimed-by"
_FOLDER_OF_FILES = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def claim() -> None:
    """At each start. Raises InputError if another site was first."""
    if others := _of_others():
        raise InputError(
            "The storage belongs to a site with another database, and each would delete the other's files. "
            "Check PERFCLINIC_DATABASE_URL, PERFCLINIC_STORAGE and --data. "
            f"If that site is gone for good, delete {others[0]} from the storage."
        )
    _add_own()


def take_over() -> None:
    """The site that had the storage will refuse to start."""
    _add_own()
    for key in _of_others():
        default_storage.delete(key)


def is_in_use() -> bool:
    """Release 0.1.0 made no claim, so its files have to speak for it."""
    try:
        folders = default_storage.listdir("")[0]
    except FileNotFoundError:
        return False
    return bool(_of_others()) or any(map(files_in, filter(_FOLDER_OF_FILES.fullmatch, folders)))


def _of_others() -> list[str]:
    own = str(Installation.own_mark())
    return [f"{CLAIMS}/{name}" for name in files_in(CLAIMS) if not name.startswith(own)]


def _add_own() -> None:
    key = f"{CLAIMS}/{Installation.own_mark()}"
    if not default_storage.exists(key) and (saved := default_storage.save(key, ContentFile(b""))) != key:
        default_storage.delete(saved)  # Another process of this site was first.
