"""Checks an archive's files before the library sees them: it reads a cut file short, or for ever."""

import os
from pathlib import Path

from perfclinic.readers.traces.otf2.library import damaged

END = b"\x02\x01"


def whole_size(path: Path, name: str) -> int:
    """The size of a file of definitions or events that has its closing bytes."""
    if not path.is_file():
        raise damaged(f"{name} is missing")
    with path.open("rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - len(END)))
        if stream.read() != END:
            raise damaged(f"{name} is cut short")
    return size


def location_sizes(anchor: Path, declared: dict[int, int], suffix: str) -> dict[int, int]:
    """The size of each location's file, given the events that each declares."""
    folder = anchor.with_suffix("")
    paths = {location: folder / f"{location}{suffix}" for location in declared}
    # A writer may leave out all local definitions. If only some are missing, ids would be misread.
    if suffix == ".def" and not any(path.exists() for path in paths.values()):
        return {}
    return {
        location: whole_size(path, f"{folder.name}/{path.name}")
        for location, path in paths.items()
        if declared[location] or path.exists()
    }
