"""issued/record.json: what a site knows of an assessment beyond the folder that is scored."""

import math
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from perfclinic.files.folder import ISSUED, RECORD
from perfclinic.model.errors import InputError

FORMAT = 1
ARCHIVES = ".archives"  # Hidden, so that their files are not unpacked a second time.
START_AGAIN = f"Export the assessment again, or remove {ISSUED}/ to import it without reports and history."

Name = Annotated[str, Meta(max_length=200)]
Checksum = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
Time = Annotated[datetime, Meta(tz=True)]
YEARS = range(1970, 9000)


class EvidenceEntry(Struct):
    name: str
    sha256: Checksum
    added_by: Name
    added_at: Time
    archive: Checksum | None = None  # The one that it came out of.
    unpacking_warnings: list[str] | None = None  # None unless it is an archive that has been unpacked.


class CommentEntry(Struct):
    author: Name
    time: Time
    text: str
    edited: Time | None = None


class Change(Struct):
    key: str = ""
    label: str = ""
    before: str = ""
    after: str = ""


class EventEntry(Struct):
    actor: Name
    time: Time
    summary: str
    changes: list[Change]
    owner_sees: bool


class ReportEntry(Struct):
    kind: Literal["pre_assessment", "final"]
    version: Annotated[int, Meta(ge=1, le=1_000_000)]
    author: Name
    time: Time
    # By extension. "json" is the frozen result, and stands alone while the others are still being made.
    files: dict[Literal["json", "pdf", "html", "md"], Checksum]

    def path(self, extension: str) -> str:
        subject = "assessment" if self.kind == "final" else "pre-assessment"
        return f"{ISSUED}/{subject}-v{self.version}.{extension}"


class Record(Struct):
    format: int
    perfclinic: Name  # The release that wrote it.
    code: Name
    stage: Literal["submitted", "returned", "rejected", "accepted", "issued"]
    is_example: bool
    owners: list[Name]
    assessor: Name
    created_at: Time
    submitted_at: Time | None
    checksums: dict[str, Checksum]  # Of the two TOML files, to tell whether they were edited.
    evidence: list[EvidenceEntry]
    reports: list[ReportEntry]
    comments: list[CommentEntry]
    history: list[EventEntry]  # Oldest first.
    shipped_graphs: dict[str, str]  # The text of those in force, which the next release may change.


def as_json(content: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(content)) + b"\n"


def read_record(data: bytes) -> Record:
    content = read_json(RECORD, data)
    if isinstance(stated := content.get("format"), int) and stated > FORMAT:
        raise InputError(
            f"{RECORD} has format {stated}, but this site reads format {FORMAT}. "
            "Ask an administrator to upgrade Perfclinic."
        )
    try:
        record = msgspec.convert(content, Record)
    except msgspec.ValidationError as error:
        raise InputError(f"{RECORD} is not as Perfclinic wrote it: {error}. {START_AGAIN}") from error
    times = [record.created_at, record.submitted_at, *(each.added_at for each in record.evidence)]
    times += [each.time for entries in (record.reports, record.comments, record.history) for each in entries]
    times += [each.edited for each in record.comments]
    if odd := next((time for time in times if time and time.year not in YEARS), None):
        raise InputError(f"{RECORD} holds a date in the year {odd.year}. {START_AGAIN}")
    return record


def read_json(name: str, data: bytes) -> dict[str, Any]:
    try:
        content = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=dict[str, Any])
        fault = unstorable(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{name} is damaged: {error}. {START_AGAIN}") from error
    if fault:
        raise InputError(f"{name} holds {fault}. {START_AGAIN}")
    return content


def unstorable(value: Any) -> str:
    """What a database would refuse in it, in words; empty if nothing."""
    if isinstance(value, dict | list):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return next(filter(None, map(unstorable, parts)), "")
    if isinstance(value, str):
        return "a NUL character" if "\0" in value else ""
    is_plain = math.isfinite(value) if isinstance(value, float) else isinstance(value, int | None)
    return "" if is_plain else f"{value}, which is neither text nor a finite number"
