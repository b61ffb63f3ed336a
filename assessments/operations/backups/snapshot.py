"""The site's database at one instant, as a SQLite file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.models import JSONField, Model

from assessments.operations import schema
from assessments.operations.backups import rows

ALIAS = "snapshot"


@contextmanager
def opened(path: Path) -> Iterator[None]:
    """Makes the file the database named ALIAS, for this thread."""
    # It is a scratch file. What is deleted from it must not linger in its free pages.
    options = {"init_command": "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF; PRAGMA secure_delete=ON"}
    given = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}
    connections[ALIAS] = DatabaseWrapper(connections.configure_settings({"default": given})["default"], ALIAS)
    try:
        yield
    finally:
        connections[ALIAS].close()
        del connections[ALIAS]


def take(path: Path) -> dict[str, str]:
    """Holds up no writer. Returns the key and checksum of each stored file that the snapshot refers to."""
    path.unlink(missing_ok=True)
    models = schema.tables()
    with opened(path):
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(path)])
        else:
            _copy_from_postgresql(models)
        _drop_what_passes(models)
        return {key: checksum for model in models for key, checksum in _files_of(model)}


def _copy_from_postgresql(models: list[type[Model]]) -> None:
    schema.create_like_site(ALIAS)
    with transaction.atomic(), transaction.atomic(ALIAS), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        rows.copy(models, "default", ALIAS)


def _drop_what_passes(models: list[type[Model]]) -> None:
    named = {model._meta.label: model._base_manager.using(ALIAS) for model in models}
    if "assessments.Notice" in named:
        named["assessments.Job"].filter(target__in=named["assessments.Notice"].values("pk")).delete()
    rows.clear([model for model in models if model._meta.label in rows.PASSING], ALIAS)


def _files_of(model: type[Model]) -> Iterator[tuple[str, str]]:
    """A row names a stored file by `storage_key` and `sha256`, or as JSON in `file` or `files`."""
    found = model._base_manager.using(ALIAS)
    for field in model._meta.local_concrete_fields:
        if field.name == "storage_key":
            yield from found.exclude(storage_key="").values_list("storage_key", "sha256").iterator()
        elif isinstance(field, JSONField) and field.name in ("file", "files"):
            for value in found.values_list(field.name, flat=True).iterator():
                yield from _files_in(value)


def _files_in(value: object) -> Iterator[tuple[str, str]]:
    """One file, or several by extension. Anything else, such as a push's list of checksums, names none."""
    match value:
        case {"key": str(key), "sha256": str(checksum)}:
            yield key, checksum
        case dict():
            for each in value.values():
                yield from _files_in(each)
