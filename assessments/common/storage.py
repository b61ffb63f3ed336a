"""Files in Django's storage, known by a key and a checksum."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from tempfile import NamedTemporaryFile
from threading import Lock
from typing import IO, NamedTuple
from uuid import UUID
from weakref import WeakValueDictionary, finalize

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import InterfaceError, OperationalError, connection

# Holds an empty file FOLDER.PREFIX while files with keys FOLDER/PREFIX… await their rows.
UNFINISHED = "unfinished"
NO_ROOM = "The server's disk is full. Ask an administrator to make room, then try again."


class Stored(NamedTuple):
    key: str
    sha256: str
    size: int


def is_full(error: BaseException | None) -> bool:
    """Whether this error, or one that caused it, comes from a full disk or a quota."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        # The second is SQLite's answer when it cannot make the index of its write-ahead log.
        or getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or getattr(error, "sqlstate", None) == "53100"  # PostgreSQL's disk_full.
        or is_full(error.__cause__)
    )


def database_lacks_room() -> bool:
    """Then no worker can even write down why its job waits. Only SQLite's disk is in sight."""
    return connection.vendor == "sqlite" and shutil.disk_usage(connection.settings_dict["NAME"]).free < 10**6


def is_database_away(error: BaseException | None) -> bool:
    return isinstance(error, OperationalError | InterfaceError) and not is_full(error)


def store(assessment_id: UUID, content: "File[bytes]", prefix: str = "") -> Stored:
    """The whole file or nothing. The key holds nothing that a user typed."""
    digest, size = sha256(), 0
    for chunk in content.chunks():
        digest.update(chunk)
        size += len(chunk)
    key = f"{assessment_id}/{(prefix + token_hex(16))[:32]}"
    try:
        key = default_storage.save(key, content)
        flush(key)
    except BaseException:
        with suppress(OSError):
            default_storage.delete(key)  # Django leaves what it had written so far.
        raise
    return Stored(key, digest.hexdigest(), size)


def flush(key: str) -> None:
    """Or a power cut could leave a row without its file. NFS may only now say that it is full."""
    if not isinstance(default_storage, FileSystemStorage):
        return
    file = Path(default_storage.path(key))
    for path in (file, file.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno != errno.EINVAL:  # Some file systems cannot flush a folder.
                raise
        finally:
            os.close(descriptor)


@contextmanager
def storing(assessment_id: UUID) -> Iterator[Callable[["File[bytes]"], Stored]]:
    """Gives a `store` whose files are removed again if the block fails. Commit their rows within it.

    If the process dies instead, its marker leads operations/tidying.py to them.
    """
    files: list[Stored] = []
    prefix = token_hex(8)
    marker = default_storage.save(f"{UNFINISHED}/{assessment_id}.{prefix}", ContentFile(b""))

    def keep(content: "File[bytes]") -> Stored:
        files.append(store(assessment_id, content, prefix))
        return files[-1]

    try:
        yield keep
    except BaseException as error:
        if not is_database_away(error):  # Then nobody knows yet whether the rows were committed.
            discard(files)
            default_storage.delete(marker)
        raise
    default_storage.delete(marker)


def opener(key: str) -> Callable[[], IO[bytes]]:
    """For a file that is opened many times. A remote one is fetched once, while anybody holds its opener."""
    if isinstance(default_storage, FileSystemStorage):
        return partial(default_storage.open, key, "rb")
    return _copies.setdefault(key, _LocalCopy(key))


class _LocalCopy:
    """It cannot go stale, because stored files never change."""

    def __init__(self, key: str) -> None:
        self.key, self.fetching = key, Lock()
        self.path: Path | None = None

    def __call__(self) -> IO[bytes]:
        with self.fetching:
            self.path = self.path or self._fetch()
        return self.path.open("rb")

    def _fetch(self) -> Path:
        # Closed between uses: a history has thousands of files.
        with (
            default_storage.open(self.key, "rb") as remote,
            NamedTemporaryFile(prefix="perfclinic-", delete=False) as copy,
        ):
            finalize(self, Path(copy.name).unlink, missing_ok=True)
            shutil.copyfileobj(remote, copy)
        return Path(copy.name)


_copies = WeakValueDictionary[str, _LocalCopy]()


def read_intact(stored: Stored) -> bytes | None:
    """None if the file is gone or is no longer what was stored."""
    try:
        with default_storage.open(stored.key, "rb") as file:
            content: bytes = file.read()
    except FileNotFoundError:
        return None
    return content if sha256(content).hexdigest() == stored.sha256 else None


def discard(files: Iterable[Stored]) -> None:
    for stored in files:
        default_storage.delete(stored.key)


def files_in(folder: str) -> list[str]:
    try:
        return default_storage.listdir(folder)[1]
    except FileNotFoundError:
        return []
