"""Files in Django's storage, known by a key and a checksum."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import NamedTuple
from uuid import UUID, uuid4

from django.core.files import File
from django.core.files.storage import default_storage


class Stored(NamedTuple):
    key: str
    sha256: str
    size: int


def store(assessment_id: UUID, content: "File[bytes]") -> Stored:
    """The key holds nothing that a user typed."""
    digest, size = sha256(), 0
    for chunk in content.chunks():
        digest.update(chunk)
        size += len(chunk)
    return Stored(default_storage.save(f"{assessment_id}/{uuid4().hex}", content), digest.hexdigest(), size)


@contextmanager
def storing(assessment_id: UUID) -> Iterator[Callable[["File[bytes]"], Stored]]:
    """Gives a `store` whose files are removed again if the block fails."""
    files: list[Stored] = []

    def keep(content: "File[bytes]") -> Stored:
        files.append(store(assessment_id, content))
        return files[-1]

    try:
        yield keep
    except BaseException:
        discard(files)
        raise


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
