"""The key and the form under which a reading is kept."""

import json
import re
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

import perfclinic
from assessments.models import Evidence, Job, StoredReading, StudyResult
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.reading import Reading

Correction = Mapping[str, Any] | None

TRUSTED = timedelta(hours=1)  # For so long, the work of another version of Perfclinic is used.
OTHER_VERSION = "The worker runs another version of Perfclinic. Ask an administrator to finish the upgrade."


def _readers_version() -> str:
    """Of the whole package, since readers lean on its units, metrics and wording."""
    digest = sha256(" ".join(filter(find_spec, ("darshan", "otf2"))).encode())  # The extras read more.
    for path in sorted(Path(perfclinic.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


# Taken on import, so that it is that of the code in memory even after an upgrade on disk.
READERS_VERSION, STARTED = _readers_version(), timezone.now()


def as_file(evidence: Evidence) -> EvidenceFile:
    opener = partial(default_storage.open, evidence.storage_key, "rb")
    return EvidenceFile(evidence.name, evidence.sha256, evidence.size, opener)


def key_of(evidence: Evidence, correction: Correction) -> str:
    parts = [evidence.sha256, evidence.name, correction]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def stands(row: StoredReading | StudyResult) -> bool:
    """In mid-upgrade a worker answers with another version's work. To refuse it is to ask for ever."""
    return row.version == READERS_VERSION or row.made_at > max(STARTED, timezone.now() - TRUSTED)


def confirm(rows: QuerySet[StoredReading] | QuerySet[StudyResult]) -> bool:
    """Whether this version has done the work before. Its new date makes it stand for whoever asked."""
    return bool(rows.filter(version=READERS_VERSION).update(made_at=timezone.now()))


def is_current(row: StoredReading | None, evidence: Evidence, correction: Correction) -> bool:
    return row is not None and row.key == key_of(evidence, correction) and stands(row)


def is_legible(row: StoredReading | StudyResult, kind: type = Reading) -> bool:
    """Another version may keep its work in another shape."""
    if row.version != READERS_VERSION and row.content:
        try:
            msgspec.json.decode(row.content, type=kind)
        except (msgspec.DecodeError, LookupError):  # The latter: a metric that is not in our catalogue.
            return False
    return True


def mismatch() -> Job:
    """Stands in for the job whose work is not legible, and is never saved."""
    return Job(state=Job.State.FAILED, error=OTHER_VERSION)


def as_row(evidence: Evidence, correction: Correction, reading: Reading) -> StoredReading:
    content = msgspec.json.encode(reading)  # NaN becomes null.
    if rb"\u0000" in content:  # It would reach a report's stored result, and PostgreSQL refuses it.
        content = re.sub(rb"(\\\\)|\\u0000", lambda found: found[1] or rb"\ufffd", content)
    key = key_of(evidence, correction)
    return StoredReading(evidence=evidence, key=key, version=READERS_VERSION, content=content)


def from_row(row: StoredReading) -> Reading:
    return msgspec.json.decode(row.content, type=Reading)


def keep(rows: list[StoredReading]) -> None:
    StoredReading.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["evidence"],
        update_fields=["key", "version", "made_at", "content"],
    )
