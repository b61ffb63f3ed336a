"""Unpacks a trace with its folders, which its library needs. Only plain files are written, all inside."""

import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from perfclinic.files.archive_members import Allowance, LimitError, members
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import quantity
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units.numbers import quoted

MOST_ENTRIES = 500_000  # Two files for each thread of each rank.
MOST_BYTES = 500 * 10**9
# Real traces pack to between a third and a twentieth.
ALWAYS_ALLOWED, MOST_GROWTH = 10**9, 300
SPARE_DISK = 200 * 10**6
MOST_FOLDERS = 40
NEEDED = re.compile(r"\.(?:otf2|def|evt|pallas)$")


class TraceAllowance(Allowance):
    """Traces are far larger, and have far more files, than other evidence."""

    def spend(self, entries: int = 0, size: int = 0) -> None:
        self.entries += entries
        self.size += max(size, 0)
        if self.entries > MOST_ENTRIES:
            raise self.exceeded(f"it holds more than {MOST_ENTRIES:,} entries")
        if self.size > (most := min(MOST_BYTES, max(ALWAYS_ALLOWED, MOST_GROWTH * self.archive.size))):
            raise self.exceeded(f"it unpacks to more than {quantity(most, 'B', 3)}")

    def exceeded(self, limit: str) -> LimitError:
        return LimitError(f"{self.archive.name}: {limit}. Unpack it, and run `perfclinic trace` on that.")


def is_hidden(path: str) -> bool:
    """Such as the `._traces.otf2` that macOS packs beside each file."""
    return bool(re.search(r"(?:^|/)(?:\.(?!\.?/)|__MACOSX)", path))


def unpack_trace(file: EvidenceFile, into: Path, progress: Callable[[float], None] | None = None) -> None:
    """`into` is an empty folder, which the caller removes."""
    allowance = TraceAllowance(file)
    try:
        room = shutil.disk_usage(into).free - SPARE_DISK
        for member in members(file, allowance, progress):
            if allowance.size > room:
                raise InputError(
                    f"{file.name}: it unpacks to more than the {quantity(max(room, 0), 'B', 3)} free in the "
                    "temporary folder. Make room there, or set TMPDIR to a folder on a larger disk."
                )
            if is_hidden(path := member.path.replace("\\", "/")):
                continue
            if member.chunks is not None:
                _write(into.joinpath(*_parts(path, file)), member.chunks)
            elif NEEDED.search(path):
                raise InputError(
                    f"{file.name}: {quoted(path)} is a link, not a file. Pack the trace again, "
                    "with `tar --dereference --hard-dereference`."
                )
    except OSError as error:
        raise InputError(
            f"{file.name}: it could not be unpacked: {error.strerror}. Pack the trace's folder anew."
        ) from error


def _parts(path: str, file: EvidenceFile) -> list[str]:
    parts = [part for part in path.split("/") if not re.fullmatch(r"\.?|[A-Za-z]:", part)]
    if ".." in parts or not 0 < len(parts) <= MOST_FOLDERS or not path.isprintable():
        raise InputError(
            f"{file.name}: the path {quoted(path)} leads out of the archive or is no usable name. "
            "Pack the trace from the folder just above it."
        )
    return parts


def _write(path: Path, chunks: Iterator[bytes]) -> None:
    """As in tar itself, a later file of the same name replaces an earlier one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        stream.writelines(chunks)
