"""Making a backup while the site runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.core.files.storage import default_storage
from django.utils import timezone

from assessments.operations.backups import archive, snapshot
from assessments.operations.backups.archive import Manifest
from perfclinic.model.errors import InputError
from perfclinic.version import VERSION

ROUNDS = 10


def back_up(path: Path) -> Manifest:
    with _new_archive(path) as zipped, TemporaryDirectory(prefix="perfclinic-") as scratch:
        database = Path(scratch, archive.DATABASE)
        made_at, wanted, copied = _snapshot_with_files(database, zipped)
        with database.open("rb") as file:
            checksum = archive.add(zipped, archive.DATABASE, file)
        files = {key: copied[key] for key in wanted if key in copied}
        faults = {
            key: "damaged" if key in files else "missing" for key in wanted if files.get(key) != wanted[key]
        }
        manifest = Manifest(archive.KIND, archive.FORMAT, VERSION, made_at, checksum, files, faults)
        archive.add(zipped, archive.MANIFEST, BytesIO(msgspec.json.format(msgspec.json.encode(manifest))))
    return manifest


def _snapshot_with_files(database: Path, zipped: ZipFile) -> tuple[str, dict[str, str], dict[str, str]]:
    """When it was taken, the files that it refers to, and those that were copied.

    Stored files never change, and go only after their rows. So a file that is gone was either deleted
    since the snapshot, and the next one will not ask for it, or it is lost.
    """
    copied: dict[str, str] = {}
    missing: set[str] = set()
    for _ in range(ROUNDS):
        made_at = timezone.now().isoformat(timespec="seconds")
        wanted = snapshot.take(database)
        copied |= _add_files(zipped, sorted(wanted.keys() - copied.keys()))
        missed_before, missing = missing, wanted.keys() - copied.keys()
        if missing <= missed_before:
            return made_at, wanted, copied
    raise InputError("files kept being deleted before they could be copied. Try again")


def _add_files(zipped: ZipFile, keys: list[str]) -> dict[str, str]:
    copied = {}
    for key in keys:
        try:
            with default_storage.open(key, "rb") as file:
                file.seek(0)  # A remote storage may fetch the file only now.
                copied[key] = archive.add(zipped, archive.FILES + key, file)
        except FileNotFoundError:
            continue
        except Exception:
            if default_storage.exists(key):  # A remote storage has its own word for a file that just went.
                raise
    return copied


@contextmanager
def _new_archive(path: Path) -> Iterator[ZipFile]:
    """It has its name only once it is whole and on the disk. Only its maker can read it."""
    if path.is_dir():
        raise InputError(f"it is a folder. Name a new file in it, such as {path / 'site.zip'}")
    if os.path.lexists(path):
        raise InputError("it exists already, and a backup replaces nothing")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    partial = NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", suffix=".partial", delete=False)  # noqa: SIM115
    try:
        with partial:
            with ZipFile(partial, "w", ZIP_DEFLATED) as zipped:
                yield zipped
            partial.flush()
            os.fsync(partial.fileno())
        Path(partial.name).rename(path)
    finally:
        Path(partial.name).unlink(missing_ok=True)
