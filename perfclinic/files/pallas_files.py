"""The files of a Pallas trace, and what the anchor's header says of them."""

import re
import struct
from pathlib import Path

from perfclinic.files.archive_members import members
from perfclinic.files.trace_unpacking import TraceAllowance, is_hidden
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile

OF_PROCESS = "archive.pallas"
OF_THREAD = ("thread.pallas", "event_durations.dat", "sequence_durations.dat")
# The format's version, compression, encoding, ZSTD level, loop finding, longest loop and timestamp storage.
HEADER = struct.Struct("<BIIQIQI")
VERSION = 21
LOSSLESS = (0, 1)  # No compression, or ZSTD.
_PART = re.compile(r"(?:^|/)archive_\d+/(?:archive\.pallas|thread_\d+/\w+\.(?:pallas|dat))$")


def holds_one_pallas_trace(archive: EvidenceFile) -> bool:
    """And nothing else: other evidence beside it must not be lost."""
    anchors = parts = 0
    try:
        for member in members(archive, TraceAllowance(archive)):
            if is_hidden(path := member.path.replace("\\", "/")):
                continue
            if _PART.search(path[-1000:]):
                parts += 1
            elif path.endswith(".pallas") and not anchors:
                anchors += 1
            else:
                return False
    except InputError:
        pass  # Whoever reads the archive meets the same fault, and reports it.
    return bool(anchors or parts)


def check_header(anchor: Path) -> None:
    with anchor.open("rb") as stream:
        header = stream.read(HEADER.size)
    if len(header) < HEADER.size:
        raise InputError("this file is cut short. Copy the whole trace again.")
    version, compression, *_, timestamps = HEADER.unpack(header)
    if version != VERSION:
        raise InputError(
            f"this is no trace of Pallas 0.{VERSION}: its first byte gives the version as {version}. "
            f"Record the run with Pallas 0.{VERSION}, or as OTF2."
        )
    if compression not in LOSSLESS or not timestamps:
        raise InputError(
            "this trace does not keep the exact times of its events. Record it again with "
            "PALLAS_COMPRESSION=ZSTD and PALLAS_TIMESTAMP_STORAGE=Delta."
        )
