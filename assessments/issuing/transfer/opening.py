"""From an uploaded zip to a checked folder. Nothing in it is trusted, and nothing here writes a row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from assessments.issuing.transfer.record import ARCHIVES, Record, read_record
from assessments.issuing.transfer.reports import IssuedReport, issued_reports
from perfclinic.files.archive_members import is_archive, members
from perfclinic.files.archives import is_litter, written_into
from perfclinic.files.folder import (
    DECISIONS,
    DESCRIPTION,
    ISSUED,
    RECORD,
    expanded,
    own_inputs,
    without_own_files,
)
from perfclinic.files.trace_files import with_traces_whole
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile, Inputs
from perfclinic.model.recipes import recipes_of
from perfclinic.readers.recognising import read_file

LARGEST_OWN_FILE = 50 * 10**6  # Bytes of a file that is parsed in one piece.
ALWAYS_PARSED, MOST_PARSED_GROWTH = 10 * 10**6, 50  # Of all such files together.
OWN_FILE = re.compile(rf"(|.*/)(?:{'|'.join(map(re.escape, (DESCRIPTION, DECISIONS, RECORD)))})")


@dataclass(frozen=True)
class Folder:
    inputs: Inputs  # Its archives are not unpacked.
    checksum: str | None = None  # Of names and contents, so the same however it was packed.
    record: Record | None = None  # None for a folder that no site exported.
    reports: list[IssuedReport] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def open_zip(packed: EvidenceFile, scratch: Path) -> Folder:
    """Its files last as long as the scratch folder."""
    if not is_archive(packed):
        raise InputError("This is not a zip. Choose an export, or a zip of an assessment folder.")
    files, warnings = _unpacked(packed, scratch)
    _check_own_sizes(files, packed)
    record = _record(files)
    inputs = replace(own_inputs(files.values()), files=_evidence(files, record))
    if record is None:
        _check_usable(inputs)
    reports = issued_reports(record, files) if record else []
    warnings += _departures(files, inputs, record) if record else []
    used = {RECORD, *(report.entry.path(extension) for report in reports for extension in report.entry.files)}
    if others := [name for name in files if name.startswith(f"{ISSUED}/") and name not in used]:
        warnings.append(f"Left out, as no record of an export lists them: {listed(others, 5)}.")
    checksum = sha256("".join(f"{name}\0{file.sha256}" for name, file in files.items()).encode()).hexdigest()
    return Folder(inputs, checksum, record, reports, warnings)


def _check_own_sizes(files: dict[str, EvidenceFile], packed: EvidenceFile) -> None:
    """Parsed, a file may take thirty times its size in memory."""
    room = max(ALWAYS_PARSED, MOST_PARSED_GROWTH * packed.size)
    for name, file in files.items():
        if name in (DESCRIPTION, DECISIONS) or re.fullmatch(rf"{ISSUED}/.*\.json", name):
            if file.size > LARGEST_OWN_FILE:
                raise InputError(
                    f"{name} is over {LARGEST_OWN_FILE // 10**6} MB. Keep tool output out of it."
                )
            if (room := room - file.size) < 0:
                limit = f"{ALWAYS_PARSED // 10**6} MB and {MOST_PARSED_GROWTH} times the zip's size"
                cure = "Pack the folder again without compression."
                raise InputError(f"With {name}, the zip's own files unpack to more than {limit}. {cure}")


def _unpacked(packed: EvidenceFile, scratch: Path) -> tuple[dict[str, EvidenceFile], list[str]]:
    """In order, by their names within the assessment's folder."""
    found, links = dict[str, EvidenceFile](), list[str]()
    for path, chunks in members(packed):
        parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
        name = "".join(filter(str.isprintable, "/".join(parts)))
        if ".." in parts or name in found:
            fault = "is in it twice" if name in found else "points out of the folder"
            raise InputError(f"{name} {fault}. Pack the folder anew.")
        if is_litter(name.replace(f"{ARCHIVES}/", "", 1)):
            continue
        if chunks is None:
            links.append(name)
        else:
            found[name] = written_into(scratch, name, chunks)
    top = _top(list(found))
    files = [replace(file, name=name.removeprefix(top)) for name, file in sorted(found.items())]
    warnings = [f"Left out, as they are links and not files: {listed(links, 5)}."] if links else []
    return {file.name: file for file in files}, warnings


def _top(names: list[str]) -> str:
    """The folders that packing put around the assessment's own."""
    marked = sorted((own[1] for name in names if (own := OWN_FILE.fullmatch(name))), key=len)
    if not marked:
        first = {"".join(name.partition("/")[:2]) for name in names}
        return only if len(first) == 1 and (only := first.pop()).endswith("/") else ""
    if outside := [name for name in names if not name.startswith(marked[0])]:
        raise InputError(
            f"{outside[0]} lies outside the assessment folder {marked[0]}. Pack one assessment folder alone."
        )
    return marked[0]


def _record(files: dict[str, EvidenceFile]) -> Record | None:
    if RECORD not in files:
        return None
    with files[RECORD].open() as stream:
        return read_record(stream.read())


def _evidence(files: dict[str, EvidenceFile], record: Record | None) -> tuple[EvidenceFile, ...]:
    known = {entry.sha256 for entry in record.evidence} if record else set()
    evidence = without_own_files(list(files.values()), "")
    # What a site exported is taken as it is: a trace there is one file already.
    exported = [
        replace(file, name=file.name.removeprefix(f"{ARCHIVES}/"))
        for file in evidence
        if file.sha256 in known
    ]
    added = [file for file in evidence if file.sha256 not in known and not is_litter(file.name)]
    return (*exported, *with_traces_whole(added))


def _check_usable(inputs: Inputs) -> None:
    if any(inputs.description.values()) or recipes_of(inputs.decisions):
        return
    if len(inputs.files) == 1 and is_archive(only := inputs.files[0]):
        raise InputError(f"It holds nothing but another archive. Unpack it, and import {only.name}.")
    smallest_first = sorted(inputs.files, key=lambda file: file.size)
    readings = (read_file(each) for file in smallest_first for each in expanded(file))
    if not any(reading.format not in (None, "archive") for reading in readings):
        raise InputError(
            f"This is not an assessment: it has no {DESCRIPTION} to go by, no table of runs and no tool "
            "output. Choose an export, or a zip of an assessment folder."
        )


def _departures(files: dict[str, EvidenceFile], inputs: Inputs, record: Record) -> Iterator[str]:
    """How the folder differs from what was exported."""
    for name in (DESCRIPTION, DECISIONS):
        if name not in files:
            yield f"{name} was removed after the export."
        elif files[name].sha256 != record.checksums.get(name):
            yield f"{name} was edited after the export."
    present = {file.sha256 for file in inputs.files}
    exported = {entry.sha256 for entry in record.evidence}
    gone = {entry.name for entry in record.evidence if entry.sha256 not in present}
    new = {file.name for file in inputs.files if file.sha256 not in exported}
    if edited := sorted(gone & new):
        yield (
            f"Edited after the export: {listed(edited, 5)}. "
            "A file that was set aside stays so. Corrections to the columns no longer apply."
        )
    for what, names in (("Removed", gone - new), ("Added", new - gone)):
        if names:
            yield f"{what} after the export: {listed(sorted(names), 5)}."
