"""Unpacks archives into flat files. No member is written under its own name, so none can stray."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from perfclinic.files import archive_members
from perfclinic.files.archive_members import Allowance, LimitError, members
from perfclinic.files.bundles import bundle_of
from perfclinic.files.trace_files import with_traces_whole
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units.numbers import quoted

__all__ = ["Unpacked", "is_archive", "is_litter", "unpack", "written_into"]

DEEPEST = 4  # Archives within each other, counting the outermost.
MOST_FOLDERS, LONGEST_PATH = 40, 1000
MOST_WARNINGS = 20


@dataclass
class Unpacked:
    files: list[EvidenceFile] = field(default_factory=list)  # Named "archive.zip/inner/path"; no archives.
    warnings: list[str] = field(default_factory=list)
    archives: list[EvidenceFile] = field(default_factory=list)  # Those inside, with an error if damaged.


def is_archive(file: EvidenceFile) -> bool:
    """Whether it is to be unpacked. A bundle is not, since it is read whole."""
    return archive_members.is_archive(file) and not bundle_of(file)


def is_litter(name: str) -> bool:
    """Hidden files, and those that editors, file managers and archivers leave behind."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in name.split("/"))
    return hidden or name.endswith("~") or name.rpartition("/")[2].lower() in ("thumbs.db", "desktop.ini")


def unpack(file: EvidenceFile, into: Path, progress: Callable[[float], None] | None = None) -> Unpacked:
    """Raises InputError for a damaged archive or one beyond the limits. The caller removes `into`."""
    into.mkdir(parents=True, exist_ok=True)
    try:
        unpacked = _unpack(file, into, Allowance(file), 1, progress)
    except OSError as error:
        raise InputError(f"{file.name}: it could not be unpacked: {error.strerror}. Try again.") from error
    if not unpacked.files and not unpacked.archives:
        raise InputError(
            f"{file.name}: the archive holds no files to read. Pack the files, not links to them."
        )
    if (more := len(unpacked.warnings) - MOST_WARNINGS) > 0:
        unpacked.warnings[MOST_WARNINGS:] = [f"{more:,} more warnings like these are not shown."]
    return unpacked


def _unpack(
    file: EvidenceFile, into: Path, allowance: Allowance, depth: int, progress: Callable[[float], None] | None
) -> Unpacked:
    if depth > DEEPEST:
        raise allowance.exceeded(f"it has archives within each other more than {DEEPEST} deep")
    unpacked, times_seen = Unpacked(), dict[str, int]()
    for member in members(file, allowance, progress):
        if is_litter(path := _tidied(member.path, allowance)):
            continue
        if member.chunks is None:
            unpacked.warnings.append(f"{quoted(path)} is a link or a device, so it was passed over.")
            continue
        if ".." in re.split(r"[/\\]", member.path):
            unpacked.warnings.append(f"{quoted(member.path)} points out of the archive, and was kept in it.")
        while path in times_seen:  # `tar -r` appends a newer file of the same name.
            times_seen[path] += 1
            path = f"{path} ({times_seen[path]})"
        times_seen[path] = 1
        stored = written_into(into, f"{file.name}/{path}", member.chunks)
        if is_archive(stored):
            _add_inner(stored, unpacked, into, allowance, depth + 1)
        else:
            unpacked.files.append(stored)
    unpacked.files = with_traces_whole(unpacked.files)
    return unpacked


def _add_inner(file: EvidenceFile, outer: Unpacked, into: Path, allowance: Allowance, depth: int) -> None:
    try:
        inner = _unpack(file, into, allowance, depth, None)
    except LimitError:
        raise
    except InputError as error:
        outer.archives.append(replace(file, error=str(error)))
        outer.warnings.append(str(error))
    else:
        outer.archives += [file, *inner.archives]
        outer.files += inner.files
        outer.warnings += inner.warnings


def _tidied(path: str, allowance: Allowance) -> str:
    """Relative and printable, with forward slashes."""
    if len(path) > LONGEST_PATH or len(parts := re.split(r"[/\\]", path)) > MOST_FOLDERS + 1:
        raise allowance.exceeded(
            f"a path in it is over {MOST_FOLDERS} folders or {LONGEST_PATH:,} characters"
        )
    kept = "/".join(part for part in parts if not re.fullmatch(r"\.{0,2}|[A-Za-z]:", part))
    return "".join(character if character.isprintable() else "_" for character in kept) or "unnamed"


def written_into(into: Path, name: str, chunks: Iterator[bytes]) -> EvidenceFile:
    checksum = hashlib.sha256()
    descriptor, path = tempfile.mkstemp(dir=into)
    with os.fdopen(descriptor, "wb") as stream:
        for chunk in chunks:
            checksum.update(chunk)
            stream.write(chunk)
        return EvidenceFile(name, checksum.hexdigest(), stream.tell(), lambda: Path(path).open("rb"))
