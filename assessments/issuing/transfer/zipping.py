"""A zip that is sent as it is packed, so that neither memory nor disk has to hold it."""

import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from hashlib import sha256
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from perfclinic.model.inputs import EvidenceFile

CHUNK = 2**20


class _Outlet(io.RawIOBase):
    """It cannot seek, so zipfile puts each size after its content."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def zipped(files: Iterable[EvidenceFile], time: datetime) -> Iterator[bytes]:
    """A file that does not match its checksum breaks off the download, rather than passing for sound."""
    outlet = _Outlet()
    with ZipFile(outlet, "w") as archive:
        for file in files:
            entry, digest = ZipInfo(file.name, time.timetuple()[:6]), sha256()
            entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o100644 << 16
            entry.file_size = file.size  # Tells zipfile whether it needs Zip64.
            with file.open() as content, archive.open(entry, "w") as packed:
                while chunk := content.read(CHUNK):
                    digest.update(chunk)
                    packed.write(chunk)
                    yield outlet.drain()
            if digest.hexdigest() != file.sha256:
                raise OSError(f"The stored copy of {file.name} is damaged. Restore it from a backup.")
    yield outlet.drain()
