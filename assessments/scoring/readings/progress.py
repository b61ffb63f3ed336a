"""How far a reader has got, told by the bytes that it has asked for."""

import io
import time
from collections.abc import Callable
from dataclasses import replace
from typing import IO, Any

from perfclinic.model.inputs import EvidenceFile

PAUSE = 0.5  # Seconds between two reports.


def watched(file: EvidenceFile, report: Callable[[int], None]) -> EvidenceFile:
    """The same file, which reports the per cent of it that its furthest stream has read."""
    furthest, due = 0, 0.0

    def tell(count: int) -> None:
        nonlocal furthest, due
        if count > furthest and time.monotonic() >= due:
            furthest, due = count, time.monotonic() + PAUSE
            report(min(99, 100 * count // max(file.size, 1)))

    return replace(file, open=lambda: io.BufferedReader(_Counting(file.open(), tell), 2**16))


class _Counting(io.RawIOBase):
    def __init__(self, stream: IO[bytes], tell: Callable[[int], None]) -> None:
        self._stream, self._tell, self._count = stream, tell, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._count += len(data)
        self._tell(self._count)
        return len(data)

    def close(self) -> None:
        self._stream.close()
        super().close()
