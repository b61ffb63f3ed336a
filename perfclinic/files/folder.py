"""An assessment folder, read into inputs."""

import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from perfclinic.files.archives import is_archive, is_litter, unpack
from perfclinic.files.decisions_file import read_decisions
from perfclinic.files.edited_exports import with_edits_aside
from perfclinic.files.toml import read_toml
from perfclinic.files.trace_files import is_anchor, with_traces_whole
from perfclinic.model.decisions import Decision
from perfclinic.model.description import parse_description
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import Description, EvidenceFile, Inputs
from perfclinic.model.recipes import SECTION, recipes_in

DESCRIPTION, DECISIONS, ISSUED = "assessment.toml", "decisions.toml", "issued"
RECORD = f"{ISSUED}/record.json"  # Of an export.


def load_folder(path: str | os.PathLike[str]) -> Inputs:
    """From a folder, a zip or tar of one, or a single file of evidence."""
    given = Path(path)
    if given.is_dir():
        inputs = _inputs(given, [each for file in files_below(given) for each in expanded(file)])
        record = given / RECORD
        return with_edits_aside(inputs, _listed(record, RECORD) if record.is_file() else None)
    if not given.is_file():
        raise InputError(f"{given}: this is not a folder. Give the folder that holds the evidence.")
    if given.name in (DESCRIPTION, DECISIONS):
        raise InputError(f"{given}: this is part of an assessment folder. Give the whole folder.")
    file = evidence_at(given, given.name)
    return _packed_folder(file) if is_archive(file) else Inputs({}, (file,))


def _inputs(folder: Path, files: Iterable[EvidenceFile]) -> Inputs:
    decisions = read_decisions(folder / DECISIONS) if (folder / DECISIONS).exists() else ()
    path = folder / DESCRIPTION
    description, recipes = checked_description(str(path), read_toml(path) if path.exists() else {})
    return Inputs(description, tuple(files), (*recipes, *decisions))


def _packed_folder(archive: EvidenceFile) -> Inputs:
    found, warnings = _Scratch().unpack(archive)
    top = f"{archive.name}/"
    tops = {"".join(file.name.removeprefix(top).partition("/")[:2]) for file in found}
    if len(tops) == 1 and (only := tops.pop()).endswith("/") and only != f"{ISSUED}/":
        top += only
    files = [replace(file, name=file.name.removeprefix(top)) for file in found]
    warned = [replace(archive, warnings=warnings)] if warnings else []
    inputs = replace(own_inputs(files, top), files=(*without_own_files(files, ""), *warned))
    return with_edits_aside(inputs, next((file for file in files if file.name == RECORD), None))


def own_inputs(files: Iterable[EvidenceFile], top: str = "") -> Inputs:
    """What the two TOML files among these say. Errors give their names after `top`."""
    with tempfile.TemporaryDirectory(prefix="perfclinic-") as scratch:
        for file in files:
            if file.name in (DESCRIPTION, DECISIONS):
                with file.open() as source, Path(scratch, file.name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
        try:
            return _inputs(Path(scratch), ())
        except InputError as error:
            raise InputError(str(error).replace(f"{scratch}{os.sep}", top)) from error


def expanded(file: EvidenceFile) -> list[EvidenceFile]:
    """The file, followed by its members if it is an archive. A fault becomes the archive's error."""
    if not is_archive(file):
        return [file]
    try:
        found, warnings = _Scratch().unpack(file)
    except InputError as error:
        return [replace(file, error=str(error))]
    evidence = without_own_files(found, f"{file.name}/")
    if len(evidence) < len(found):
        warnings += (f"Only its evidence is read: {DESCRIPTION}, {DECISIONS} and {ISSUED}/ are passed over.",)
    return [replace(file, warnings=warnings), *evidence]


def without_own_files(files: list[EvidenceFile], top: str) -> list[EvidenceFile]:
    """An archive may hold whole assessment folders, whose issued reports must not pass for evidence."""
    own = {file.name for file in files if file.name.rpartition("/")[2] in (DESCRIPTION, DECISIONS)}
    issued = (f"{top}{ISSUED}/", *(f"{name.rpartition('/')[0]}/{ISSUED}/" for name in own))
    return [file for file in files if file.name not in own and not file.name.startswith(issued)]


class _Scratch:
    """A temporary folder that lasts as long as any file unpacked into it is in use."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="perfclinic-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def unpack(self, archive: EvidenceFile) -> tuple[list[EvidenceFile], tuple[str, ...]]:
        unpacked = unpack(archive, self.path)
        files = [replace(file, open=partial(self._open, file)) for file in unpacked.archives + unpacked.files]
        errors = {file.error for file in files}
        return files, tuple(warning for warning in unpacked.warnings if warning not in errors)

    def _open(self, file: EvidenceFile) -> IO[bytes]:
        return file.open()


def checked_description(name: str, content: dict[str, Any]) -> tuple[Description, tuple[Decision, ...]]:
    """What an assessment.toml describes, and its recipes for logs."""
    description = {section: values for section, values in content.items() if section != SECTION}
    try:
        parse_description(description)
        return description, recipes_in(content.get(SECTION, {}))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def is_evidence(name: str) -> bool:
    return not is_litter(name) and name not in (DESCRIPTION, DECISIONS) and not name.startswith(f"{ISSUED}/")


def files_below(folder: Path) -> Iterator[EvidenceFile]:
    """By name within each folder, and then the traces, each as one file."""
    return map(_with_checksum, with_traces_whole(list(_listed_below(folder))))


def evidence_at(path: Path, name: str) -> EvidenceFile:
    """One file, or the whole trace if it is a trace's anchor."""
    if _listed(path, path.name).anchor:
        parts = [_listed(each, each.name) for each in (path, path.with_suffix(".def")) if each.is_file()]
        for folder in (path.with_suffix(""), *path.parent.glob("archive_*")):
            parts += [replace(file, name=f"{folder.name}/{file.name}") for file in _listed_below(folder)]
        for file in with_traces_whole(parts):
            if file.name == path.name and file.sha256:
                return replace(file, name=name)
    return file_at(path, name)


def _listed_below(folder: Path) -> Iterator[EvidenceFile]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names)):
            name = path.relative_to(folder).as_posix()
            # Reading a pipe or a device would never end.
            if is_evidence(name) and (path.is_file() or not path.exists()):
                yield _listed(path, name)


def file_at(path: Path, name: str) -> EvidenceFile:
    return _with_checksum(_listed(path, name))


def _listed(path: Path, name: str) -> EvidenceFile:
    size = path.stat().st_size if path.is_file() else 0
    file = EvidenceFile(os.fsencode(name).decode(errors="replace"), "", size, lambda: path.open("rb"))
    return replace(file, anchor=path) if is_anchor(file) else file


def _with_checksum(file: EvidenceFile) -> EvidenceFile:
    if file.sha256:
        return file
    try:
        with file.open() as stream:
            return replace(file, sha256=hashlib.file_digest(stream, "sha256").hexdigest())  # type: ignore[arg-type]
    except OSError:  # Its reader meets the same error, and reports it beside the other files.
        return replace(file, size=0)
