"""The format of a backup: a zip of manifest.json, database.sqlite3 and files/KEY."""

import re
import time
from hashlib import sha256
from typing import IO
from zipfile import ZipFile, ZipInfo

import msgspec

from perfclinic.model.errors import InputError

KIND, FORMAT = "perfclinic backup", 1
MANIFEST, DATABASE, FILES = "manifest.json", "database.sqlite3", "files/"
KEY = re.compile(r"[\w-][\w.-]*(/[\w-][\w.-]*)*", re.ASCII)  # Relative, and never climbing.
CHUNK = 2**20


class Heading(msgspec.Struct):
    """What every format, however late, starts with."""

    kind: str
    format: int
    perfclinic: str  # The release that wrote it.


class Manifest(Heading):
    made_at: str
    database: str  # Its SHA-256.
    files: dict[str, str]  # {key: SHA-256 of the bytes in this archive}
    faults: dict[str, str]  # {key: "missing" or "damaged"}, as the site had them.


def pour(source: IO[bytes], target: IO[bytes] | None = None) -> str:
    """Returns the SHA-256 of what passed."""
    digest = sha256()
    while chunk := source.read(CHUNK):
        digest.update(chunk)
        if target:
            target.write(chunk)
    return digest.hexdigest()


def add(archive: ZipFile, name: str, source: IO[bytes]) -> str:
    member = ZipInfo(name, time.localtime()[:6])  # Unpacks with mode 0600.
    member.compress_type = archive.compression
    with archive.open(member, "w", force_zip64=True) as target:
        return pour(source, target)


def read_manifest(archive: ZipFile) -> Manifest:
    try:
        text = archive.read(MANIFEST)
        heading = msgspec.json.decode(text, type=Heading)
    except (KeyError, msgspec.DecodeError):
        heading = None
    if heading is None or heading.kind != KIND:
        raise InputError("it was not made by `perfclinic backup`")
    if heading.format > FORMAT:
        raise InputError(f"it is from a later release, {heading.perfclinic[:20]!r}. Upgrade Perfclinic")
    try:
        manifest = msgspec.json.decode(text, type=Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"its manifest is damaged ({error})") from error
    for key in [*manifest.files, *manifest.faults]:
        if not KEY.fullmatch(key):
            raise InputError(f"it names a file {key[:100]!r}, which is no key of Perfclinic's")
    return manifest
