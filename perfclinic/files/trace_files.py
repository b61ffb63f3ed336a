"""A trace is a folder of many files, and one piece of evidence. This finds which files belong to it."""

import hashlib
import io
import re
import tarfile
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import IO, Any

from perfclinic.files.archive_members import is_archive, members
from perfclinic.files.trace_unpacking import TraceAllowance, is_hidden
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile

ANCHOR_SUFFIX, ANCHOR_MARK = ".otf2", b"OTF2\0"
PALLAS_SUFFIX = ".pallas"
_OF_PALLAS = re.compile(r"(|.*/)archive_\d+/(?:archive\.pallas|thread_\d+/\w+\.(?:pallas|dat))")
_OF_LOCATION = re.compile(r"\d+\.(?:evt|def|snap)")
_OF_TRACE = re.compile(r"(.+?)\.(?:otf2|def|marker|\d+\.thumb)")
# What Score-P and Scalasca leave beside a trace.
_BESIDE = re.compile(r"MANIFEST\.md|scorep\.(?:cfg|filter|score|log)|scout\.log|trace\.stat|.+\.cubex")


def is_trace_part(name: str) -> bool:
    last = name.rpartition("/")[2]
    return last.endswith((ANCHOR_SUFFIX, PALLAS_SUFFIX)) or bool(_OF_LOCATION.fullmatch(last))


def holds_one_trace(archive: EvidenceFile) -> bool:
    """And nothing else: other evidence beside it must not be lost."""
    anchors, found = 0, False
    try:
        for member in members(archive, TraceAllowance(archive)):
            if is_hidden(path := member.path.replace("\\", "/")):
                continue
            name = path.rpartition("/")[2]
            anchors += name.endswith(ANCHOR_SUFFIX)
            if anchors > 1 or not any(each.fullmatch(name) for each in (_OF_LOCATION, _OF_TRACE, _BESIDE)):
                return False
            found = found or (is_trace_part(name) and not _is_packed(name, member.chunks))
    except InputError:
        pass  # Whoever reads the archive meets the same fault, and reports it.
    return found


def _is_packed(name: str, chunks: Any) -> bool:
    """An exported assessment holds a trace's folder as a tar under its anchor's name."""
    return name.endswith(ANCHOR_SUFFIX) and bool(chunks) and next(chunks, b"")[257:262] == b"ustar"


def with_traces_whole(files: Sequence[EvidenceFile]) -> list[EvidenceFile]:
    """The files of each trace become one, a tar under the anchor's name. Their own checksums are not used."""
    parts: dict[str, list[EvidenceFile]] = {file.name: [] for file in files if is_anchor(file)}
    folders = {_folder_of(anchor): anchor for anchor in parts}
    kept = []
    for file in files:
        if (anchor := file.name if file.name in parts else _anchor_of(file.name, folders)) in parts:
            parts[anchor].append(file)
        elif not (_folder_of(file.name) in folders and _BESIDE.fullmatch(file.name.rpartition("/")[2])):
            kept.append(file)
    return kept + [_as_tar(anchor, parts[anchor]) for anchor in sorted(parts)]


def _folder_of(name: str) -> str:
    return "".join(name.rpartition("/")[:2])


def _anchor_of(name: str, folders: Mapping[str, str]) -> str:
    """What the anchor would be called if this file belonged to a trace."""
    folder, _, last = name.rpartition("/")
    if below := _OF_PALLAS.fullmatch(name):
        return folders.get(below[1], "")
    own = _OF_TRACE.fullmatch(name)
    return (folder if _OF_LOCATION.fullmatch(last) else own[1] if own else "") + ANCHOR_SUFFIX


def is_anchor(file: EvidenceFile) -> bool:
    if not file.name.endswith((ANCHOR_SUFFIX, PALLAS_SUFFIX)) or _OF_PALLAS.fullmatch(file.name):
        return False
    try:
        with file.open() as stream:
            head = stream.read(8)
    except OSError:
        return False
    return ANCHOR_MARK in head if file.name.endswith(ANCHOR_SUFFIX) else bool(head) and not is_archive(file)


def _as_tar(anchor: str, parts: Sequence[EvidenceFile]) -> EvidenceFile:
    """Without dates or owners, so that the checksum is the same wherever the folder is copied."""
    top = len(anchor) - len(anchor.rpartition("/")[2])
    pieces: list[bytes | EvidenceFile] = []
    for part in sorted(parts, key=lambda part: part.name):
        header = tarfile.TarInfo(part.name[top:])
        header.size = part.size
        pieces += [header.tobuf(tarfile.GNU_FORMAT), part, bytes(-part.size % tarfile.BLOCKSIZE)]
    pieces.append(bytes(2 * tarfile.BLOCKSIZE))
    opener = partial(_open, pieces)
    try:
        with opener() as stream:
            checksum = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[arg-type]
            on_disk = next(filter(None, (part.anchor for part in parts)), None)
            return EvidenceFile(anchor, checksum, stream.tell(), opener, anchor=on_disk)
    except OSError as error:
        fault = f"{anchor}: one of its files cannot be read: {error.strerror}. Copy the whole trace again."
        return EvidenceFile(anchor, "", 0, opener, error=fault)


def _open(pieces: Sequence[bytes | EvidenceFile]) -> IO[bytes]:
    return io.BufferedReader(_Joined(pieces))


class _Joined(io.RawIOBase):
    """Pieces read as one seekable stream, so that a large trace is not copied to be packed."""

    def __init__(self, pieces: Sequence[bytes | EvidenceFile]) -> None:
        self._pieces, self._at = pieces, 0
        self._starts = [0, *accumulate(len(p) if isinstance(p, bytes) else p.size for p in pieces)]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._starts[-1])[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        if (index := bisect_right(self._starts, self._at) - 1) == len(self._pieces):
            return 0
        piece, wanted = self._pieces[index], min(len(buffer), self._starts[index + 1] - self._at)
        with io.BytesIO(piece) if isinstance(piece, bytes) else piece.open() as stream:
            stream.seek(self._at - self._starts[index])
            data = stream.read(wanted)
        if wanted and not data:
            raise OSError(0, "it has become shorter")
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
