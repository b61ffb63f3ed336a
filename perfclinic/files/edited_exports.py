"""An export sets files aside by checksum, which an edit changes. They must stay set aside."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import msgspec

from perfclinic.model.decisions import Decision, standing
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile, Inputs


class _Entry(msgspec.Struct):
    name: str
    sha256: str


class _Record(msgspec.Struct):
    evidence: list[_Entry]


def still_aside(
    exported: Mapping[str, str], files: Iterable[EvidenceFile], made: Sequence[Decision]
) -> list[Decision]:
    """The exclusions that pass to edited files. `exported` has the checksums at the export, by name."""
    aside = standing(made, "exclusion")
    settled = {*exported.values(), *(decision.subject for decision in made if decision.kind == "exclusion")}
    earlier = {unicodedata.normalize("NFC", name): checksum for name, checksum in exported.items()}
    return [
        replace(aside[checksum], subject=file.sha256)
        for file in files
        if file.sha256 and settled.isdisjoint((file.sha256, file.name))
        if (checksum := earlier.get(unicodedata.normalize("NFC", file.name), "")) in aside
    ]


def with_edits_aside(inputs: Inputs, record: EvidenceFile | None) -> Inputs:
    """The export's record is needed only if a file that was set aside is no longer to be found."""
    present = {mark for file in inputs.files for mark in (file.name, file.sha256)}
    if not record or standing(inputs.decisions, "exclusion").keys() <= present:
        return inputs
    try:
        with record.open() as stream:
            entries = msgspec.json.decode(stream.read(), type=_Record).evidence
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError(
            f"{record.name}: this cannot be read, so it is not known which files were set aside. "
            "Take it from the export again, or remove it and set those files aside by name."
        ) from error
    passed_on = still_aside({entry.name: entry.sha256 for entry in entries}, inputs.files, inputs.decisions)
    return replace(inputs, decisions=(*inputs.decisions, *passed_on))
