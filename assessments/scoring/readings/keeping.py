"""The key and the form under which a reading is kept."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

import perfclinic
from assessments.common.storage import opener
from assessments.models import Evidence, StoredReading, StudyInput
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.recipes import yields_to_readers
from perfclinic.readers.plugins import fingerprint
from perfclinic.readers.reading import Reading
from perfclinic.readers.registry import PLUGINS

Correction = Mapping[str, Any] | None
# Stands for the correction of a file that a reader knows, so that a new recipe has no trace read again.
KNOWN: Correction = {"known": True}


def _readers_version() -> str:
    """Of the whole package, since readers lean on its units, metrics and wording; and of every plug-in."""
    digest = sha256(fingerprint(PLUGINS))
    for path in sorted(Path(perfclinic.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


# Taken on import, so that it is that of the code in memory even after an upgrade on disk.
READERS_VERSION = _readers_version()


def as_file(stored: Evidence | StudyInput) -> EvidenceFile:
    return EvidenceFile(stored.name, stored.sha256, stored.size, opener(stored.storage_key))


def key_of(evidence: Evidence, correction: Correction) -> str:
    parts = [evidence.sha256, evidence.name, correction]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def is_current(row: StoredReading | None, evidence: Evidence, correction: Correction) -> bool:
    if row is None or row.version != READERS_VERSION:
        return False
    is_known = yields_to_readers(correction) and row.key == key_of(evidence, KNOWN)
    return is_known or row.key == key_of(evidence, correction)


def as_row(evidence: Evidence, correction: Correction, reading: Reading) -> StoredReading:
    content = msgspec.json.encode(reading)  # NaN becomes null.
    if rb"\u0000" in content:  # It would reach a report's stored result, and PostgreSQL refuses it.
        content = re.sub(rb"(\\\\)|\\u0000", lambda found: found[1] or rb"\ufffd", content)
    key = key_of(evidence, KNOWN if yields_to_readers(correction) and not reading.may_be_log else correction)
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
