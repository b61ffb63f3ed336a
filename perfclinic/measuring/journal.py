"""The folder that a measurement fills. Files are only ever created or appended to."""

import errno
import fcntl
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.readers.timing.measure_records import (
    DECODER,
    OPENING,
    Circumstances,
    Copies,
    Pinning,
    Record,
    Setup,
    Timing,
)

TIMINGS, COPIES = "measure.jsonl", "copies.jsonl"
OUTPUT = ".output"  # Hidden, so that what a program prints is never taken for evidence.
ELSEWHERE = "give --out a new folder."
DIFFERENCES = {
    "format": "another version of Perfclinic",
    "argv": "another command",
    "mpi": "another setting of --mpi",
    "threads": "another --threads",
    "time_pattern": "another --time-pattern",
    "directory": "another working directory",
    "processor": "another processor",
    "usable_cores": "another number of usable cores",
    "executables": "another build of the program",
}
Kind = TypeVar("Kind", bound=Record)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._records = [*_records_in(folder / TIMINGS), *_records_in(folder / COPIES)]

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [record for record in self._records if isinstance(record, kind)]

    @property
    def pinning(self) -> Pinning:
        """What has been learnt of this command, and not of one that was mistyped before it."""
        last = next((r for r in reversed(self._records) if isinstance(r, Setup | Pinning)), None)
        return last if isinstance(last, Pinning) else Pinning()

    def begin(self, setup: Setup) -> None:
        earlier = next(reversed(self.all(Setup)), None)
        if earlier == setup:
            return
        # Until a run has succeeded, a mistyped command may be mended in place.
        if earlier and any(not timing.failure for timing in self.all(Timing)):
            name = next(name for name in DIFFERENCES if getattr(earlier, name) != getattr(setup, name))
            was = shlex.join(earlier.argv) if name == "argv" else getattr(earlier, name)
            detail = "" if name in ("mpi", "executables") else f" ({was or 'none'})"
            raise InputError(
                f"{self.folder}: it was measured with {DIFFERENCES[name]}{detail}. "
                f"Use the same to resume, or {ELSEWHERE}"
            )
        self.add(setup)

    def note(self, circumstances: Circumstances) -> None:
        """Unless they are as before."""
        last = next((r for r in reversed(self._records) if isinstance(r, Setup | Circumstances)), None)
        if last != circumstances:
            self.add(circumstances)

    def add(self, record: Record) -> None:
        with (self.folder / (COPIES if isinstance(record, Copies) else TIMINGS)).open("a+b") as file:
            is_torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
            file.write((b"\n" if is_torn else b"") + msgspec.json.encode(record) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._records.append(record)

    def output(self, name: str) -> Path:
        """An unused path for raw output."""
        return _unused(self.folder.absolute() / OUTPUT / name)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.folder.absolute()).as_posix()

    def keep(self, source: Path, name: str, heading: str = "") -> Path:
        """Make a tool's output evidence."""
        path = _unused(self.folder / name)
        with source.open("rb") as content, path.open("xb") as copy:
            copy.write(heading.encode())
            shutil.copyfileobj(content, copy)
        return path


@contextmanager
def opened(folder: Path, setup: Setup) -> Iterator[Journal]:
    Journal(folder)  # Someone else's files are refused before anything is made.
    (folder / OUTPUT).mkdir(parents=True, exist_ok=True)
    with (folder / OUTPUT / "lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno == errno.EWOULDBLOCK:  # Otherwise the file system has no locks, as Lustre may not.
                raise InputError(f"{folder}: a measurement is running in it. Wait, or {ELSEWHERE}") from error
        journal = Journal(folder)
        journal.begin(setup)
        yield journal


def _records_in(path: Path) -> Iterator[Record]:
    content = path.read_bytes() if path.exists() else b""
    if content and not content.startswith(OPENING.encode()):
        raise InputError(f"{path}: Perfclinic did not write this file. Move it, or {ELSEWHERE}")
    for line in content.splitlines():
        with suppress(ValueError):  # A line torn by a crash is a gap to fill.
            yield DECODER.decode(line)


def _unused(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-again{n}") if n else path for n in count())
    return next(name for name in names if not os.path.lexists(name))
