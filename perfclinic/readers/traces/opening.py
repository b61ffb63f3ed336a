"""From whatever was handed in (a folder, an anchor file, a zip or a tar) to the trace's summary."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from perfclinic.files.archive_members import is_archive, members
from perfclinic.files.trace_unpacking import TraceAllowance, is_hidden, unpack_trace
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.trace import Summary
from perfclinic.readers.traces.supervising import summarise

Progress = Callable[[float], None]

# Pallas keeps a file of the same suffix for each process and thread.
ANCHOR = re.compile(r".+\.otf2|(?!(?:archive|thread)\.pallas$).+\.pallas")
EVENTS = re.compile(r"\d+\.evt")
UNPACKING_SHARE = 0.5  # Of the progress bar.


def is_trace(file: EvidenceFile) -> bool:
    """Whether it is a zip or tar that holds a trace, whole or not. Goes by the members' names."""
    if not is_archive(file):
        return False
    try:
        paths = (member.path.replace("\\", "/") for member in members(file, TraceAllowance(file)))
        names = (path.rpartition("/")[2] for path in paths if not is_hidden(path))
        # An event file settles it too, which saves unpacking gigabytes to reach an anchor that comes last.
        return any(ANCHOR.fullmatch(name) or EVENTS.fullmatch(name) for name in names)
    except InputError:
        return False


def summary_of(source: Path | EvidenceFile, progress: Progress | None = None) -> Summary:
    """Raises InputError unless there is exactly one whole trace. `progress` is given the share done."""
    if isinstance(source, EvidenceFile):
        return _of_archive(source, progress)
    if not os.access(source, os.R_OK):
        raise InputError(f"{source}: it does not exist, or you may not read it. Check the path.")
    if source.is_dir():
        return summarise(_anchor_in(source, str(source)), progress)
    if not source.is_file():
        raise InputError(f"{source}: this is a pipe or a device. Save the trace to a file first.")
    if ANCHOR.fullmatch(source.name):
        return summarise(source, progress)
    # No checksum is needed here, and taking one would read the whole trace once more.
    file = EvidenceFile(str(source), "", source.stat().st_size, lambda: source.open("rb"))
    return _of_archive(file, progress)


def _of_archive(file: EvidenceFile, progress: Progress | None) -> Summary:
    if not is_archive(file):
        raise InputError(f"{file.name}: this is no trace. Give the trace's whole folder, or a zip or tar.")
    with tempfile.TemporaryDirectory(prefix="perfclinic-trace-") as scratch:
        unpack_trace(file, Path(scratch), _part_of(progress, 0, UNPACKING_SHARE))
        anchor = _anchor_in(Path(scratch), file.name)
        try:
            return summarise(anchor, _part_of(progress, UNPACKING_SHARE, 1))
        except InputError as error:
            message = str(error).replace(scratch, file.name)
            raise InputError(message if file.name in message else f"{file.name}: {message}") from error


def _part_of(progress: Progress | None, start: float, end: float) -> Progress | None:
    return (lambda share: progress(start + share * (end - start))) if progress else None


def _anchor_in(folder: Path, name: str) -> Path:
    paths = list(_paths_below(folder))
    anchors = [path for path in paths if ANCHOR.fullmatch(path.name)]
    if len(anchors) == 1:
        return anchors[0]
    if anchors:
        found = listed([anchor.relative_to(folder).as_posix() for anchor in anchors], most=4)
        raise InputError(f"{name}: it holds {len(anchors)} traces ({found}). Give each one on its own.")
    if any(EVENTS.fullmatch(path.name) for path in paths):
        raise InputError(
            f"{name}: it has event files but no anchor file (*.otf2), which is written beside their folder "
            "when the run ends. Give the folder above, or record the run again and let it finish."
        )
    raise InputError(f"{name}: it holds no trace. Give the folder with the anchor file (*.otf2) in it.")


def _paths_below(top: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        yield from (Path(parent, name) for name in sorted(names) if not is_hidden(name))
