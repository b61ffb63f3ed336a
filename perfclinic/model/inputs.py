"""Everything that an assessment is scored from, whether it lies in a folder or a database."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Self

from perfclinic.model.decisions import Decision

# The sections of assessment.toml, each with its values as they were typed.
Description = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class EvidenceFile:
    name: str  # Relative, with forward slashes.
    sha256: str
    size: int
    open: Callable[[], IO[bytes]]  # Gives a new, seekable stream each time.
    error: str | None = None  # Why an archive could not be unpacked.
    warnings: tuple[str, ...] = ()  # What was passed over in unpacking it.
    anchor: Path | None = None  # Of a trace that lies on disk, and so is read in place.

    @classmethod
    def in_memory(cls, name: str, content: bytes) -> Self:
        return cls(name, sha256(content).hexdigest(), len(content), partial(BytesIO, content))


@dataclass(frozen=True)
class Inputs:
    description: Description
    files: tuple[EvidenceFile, ...] = ()
    decisions: tuple[Decision, ...] = ()  # Oldest first.
    folder: str = ""  # Its name, where they lie in one.
