"""Filling an empty site from a backup: all of it, or nothing."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO
from zipfile import BadZipFile, ZipFile

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction

from assessments.common import storage
from assessments.operations import schema, storage_claim
from assessments.operations.backups import archive, rows, snapshot
from assessments.operations.backups.archive import Manifest
from perfclinic.model.errors import InputError

IN_USE = (
    "the storage is in use by another site, whose files this one would delete. "
    "For a trial, give it a data folder and a PERFCLINIC_STORAGE of its own. "
    "If it replaces that site for good, stop that site and add --take-over-storage"
)


def restore(path: Path, *, take_over_storage: bool = False) -> Manifest:
    with _opened(path) as zipped, TemporaryDirectory(prefix="perfclinic-") as scratch:
        manifest = archive.read_manifest(zipped)
        _check_empty()
        database = Path(scratch, archive.DATABASE)
        with database.open("wb") as file:
            _extract(zipped, archive.DATABASE, manifest.database, file)
        with snapshot.opened(database):
            schema.migrate(snapshot.ALIAS)
            schema.migrate()
            if not take_over_storage and storage_claim.is_in_use():
                raise InputError(IN_USE)
            with _files_restored(zipped, manifest.files), transaction.atomic():
                _check_empty()  # The files may have taken hours.
                models = rows.lasting(schema.tables())
                rows.clear(models, "default")
                rows.copy(models, snapshot.ALIAS, "default")
    storage_claim.take_over()
    return manifest


def _opened(path: Path) -> ZipFile:
    try:
        return ZipFile(path)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError("it is cut short, or was not made by `perfclinic backup`") from error


def _check_empty() -> None:
    """Apart from what migrating puts there, and the jobs that an idle worker sets itself."""
    for model in rows.lasting(schema.tables()):
        found = model._base_manager.all()
        if model._meta.label == "assessments.GraphVersion":
            found = found.filter(is_shipped=False)
        if model._meta.app_label == "assessments" and model.__name__ != "Job" and found.exists():
            is_local = connection.vendor == "sqlite"
            cure = "a new folder with --data" if is_local else "an empty database in PERFCLINIC_DATABASE_URL"
            raise InputError(f"the site is not empty. Name {cure}")


def _extract(zipped: ZipFile, name: str, checksum: str, target: IO[bytes]) -> None:
    # RuntimeError: a damaged header claims encryption, or an unknown compression.
    with suppress(KeyError, BadZipFile, EOFError, RuntimeError, zlib.error), zipped.open(name) as member:
        if archive.pour(member, target) == checksum:
            return
    raise InputError(f"its {name} is missing or damaged. Use another copy of the backup")


@contextmanager
def _files_restored(zipped: ZipFile, files: dict[str, str]) -> Iterator[None]:
    """Those that the storage has already, having outlived its database, are kept whatever happens."""
    added = []
    try:
        for key, checksum in files.items():
            if (present := _checksum_in_storage(key)) is None:
                added.append(key)
            if present != checksum:
                _put(zipped, key, checksum)
        yield
    except BaseException:
        # An interruption may come just after the commit, and then the rows need their files.
        with suppress(Exception):
            _check_empty()
            for key in added:
                default_storage.delete(key)
        raise


def _checksum_in_storage(key: str) -> str | None:
    if not default_storage.exists(key):
        return None
    with default_storage.open(key, "rb") as file:
        return archive.pour(file)


def _put(zipped: ZipFile, key: str, checksum: str) -> None:
    with TemporaryFile() as file:
        _extract(zipped, archive.FILES + key, checksum, file)
        file.seek(0)
        default_storage.delete(key)
        if (name := default_storage.save(key, File(file, key))) != key:
            default_storage.delete(name)
            raise InputError(f"the storage would keep the file {key} under another name")
    storage.flush(key)
