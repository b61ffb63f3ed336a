"""Keeps the log of a known program, which has that program's own timers."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from perfclinic.files.folder import file_at
from perfclinic.measuring.journal import Journal
from perfclinic.readers.applications.collecting import TIMED_ELSEWHERE
from perfclinic.readers.document import Document
from perfclinic.readers.recognising import read_with
from perfclinic.readers.registry import READERS

PRINTED = ("lammps-log", "qe-log", "cp2k-log", "openfoam-log", "namd-log")
WRITTEN = ("gromacs-log", "vasp-outcar", "castep-log")
LARGEST_LOG, MOST_FILES = 20 * 10**6, 20


def keep_log(journal: Journal, cores: int, output: Path, started: int) -> None:
    """One for each count: what the run printed, or else a file that it wrote in the working directory."""
    name = f"log-cores-{cores}.txt"
    if not (journal.folder / name).exists():
        with suppress(OSError):  # The program's files may go, or be closed to us.
            if log := next(filter(_is_one_runs_log, _candidates(output, started)), None):
                journal.keep(log, name, heading=f"{TIMED_ELSEWHERE}\n")


def _candidates(output: Path, started: int) -> Iterator[Path]:
    yield output
    written = (path for path in Path().iterdir() if path.is_file() and path.stat().st_mtime_ns >= started)
    yield from sorted(written, key=lambda path: -path.stat().st_mtime)[:MOST_FILES]


def _is_one_runs_log(path: Path) -> bool:
    """A log that is appended to holds earlier runs, perhaps of another problem."""
    if path.stat().st_size > LARGEST_LOG or not (document := Document(file_at(path, path.name))).is_text:
        return False
    readers = [READERS[name] for name in (*PRINTED, *WRITTEN)]
    marks = document.marks_among(mark for reader in readers for mark in reader.marks)
    readings = (read_with(reader, document) for reader in readers if marks & set(reader.marks))
    return any(each and len(each.runs) == 1 and not each.runs[0].failure for each in readings)
