"""Lists what an archive holds, as streams and within limits. Nothing here writes to disk."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple, cast

from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile

MOST_ENTRIES = 20_000
MOST_BYTES = 4 * 10**9
# Profiles pack to a fiftieth or so. Whatever packs far better is refused before it fills the disk.
ALWAYS_ALLOWED, MOST_GROWTH = 500 * 10**6, 300
CHUNK, LARGEST_INDEX = 2**20, 2**23

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# Workbooks and other office documents are zips too, and name one of these parts first.
OFFICE = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/", b"mimetype")
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, OSError, EOFError)
NONSENSE = (ValueError, OverflowError, IndexError, RecursionError, NotImplementedError)


class LimitError(InputError):
    """Refuses the outermost archive, whichever one inside it went too far."""


class Member(NamedTuple):
    path: str  # As the archive spells it, so never fit to be a path on disk.
    chunks: Iterator[bytes] | None  # To be read before the next member. None for a link or a device.


@dataclass
class Allowance:
    """What one archive may unpack to, together with those inside it."""

    archive: EvidenceFile
    entries: int = 0
    size: int = 0

    def spend(self, entries: int = 0, size: int = 0) -> None:
        self.entries += entries
        self.size += max(size, 0)
        if self.entries > MOST_ENTRIES:
            raise self.exceeded(f"it holds more than {MOST_ENTRIES:,} entries")
        if self.size > MOST_BYTES:
            raise self.exceeded(f"it unpacks to more than {MOST_BYTES // 10**9} GB")
        if self.size > max(ALWAYS_ALLOWED, MOST_GROWTH * self.archive.size):
            growth = f"{ALWAYS_ALLOWED // 10**6} MB and {MOST_GROWTH} times its own size"
            raise self.exceeded(f"it unpacks to more than {growth}")

    def exceeded(self, limit: str) -> LimitError:
        return LimitError(f"{self.archive.name}: {limit}. Unpack it, and add only the evidence.")


def is_archive(file: EvidenceFile) -> bool:
    """A zip, a tar, or anything compressed with gzip, bzip2 or xz."""
    try:
        with file.open() as stream:
            head = _peek(stream)
    except OSError:
        return False
    if head.startswith(ZIP):
        return not head[30:].startswith(OFFICE)
    return _is_tar(head) or any(re.match(magic, head) for magic in COMPRESSIONS)


def members(
    file: EvidenceFile, allowance: Allowance | None = None, progress: Callable[[float], None] | None = None
) -> Iterator[Member]:
    """Every entry but folders, in the archive's order. `progress` is given the share read so far."""
    allowance = allowance or Allowance(file)

    def chunks(opener: Callable[[], Any]) -> Iterator[bytes]:
        with _faults(file), opener() as stream:
            for chunk in iter(partial(stream.read, CHUNK), b""):
                if progress:
                    progress(min(1, packed.tell() / max(1, file.size)))
                yield chunk

    with file.open() as packed, _faults(file):
        head = _peek(packed)
        openers = (opener for magic, opener in COMPRESSIONS.items() if re.match(magic, head))
        plain = next(openers, lambda stream: stream)(packed)
        if head.startswith(ZIP):
            for path, opener in _zipped(file, packed, allowance):
                yield Member(path, chunks(opener) if opener else None)
        elif _is_tar(_peek(plain)):
            for path, opener in _tarred(plain, allowance):
                yield Member(path, chunks(opener) if opener else None)
        else:
            name = re.sub(r"(?i)(?<=.)\.(gz|bz2|xz)$", "", file.name.rpartition("/")[2])
            yield Member(name, _counted(chunks(lambda: plain), allowance))


Entries = Iterator[tuple[str, Callable[[], Any] | None]]


def _zipped(file: EvidenceFile, packed: IO[bytes], allowance: Allowance) -> Entries:
    with zipfile.ZipFile(cast(IO[bytes], _Guarded(packed, allowance))) as archive:
        entries = archive.infolist()
        # zipfile never gives more of a member than its declared size.
        allowance.spend(len(entries), sum(entry.file_size for entry in entries))
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(f"{file.name}: the archive is encrypted. Pack it again without a password.")
        # The other methods cannot be unpacked a piece at a time.
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise InputError(f"{file.name}: this zip's compression is not Deflate. Pack it with zip or tar.")
        for entry in entries:
            if not entry.filename.endswith(("/", "\\")):
                regular = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFIFO)
                yield _zip_name(entry), partial(archive.open, entry) if regular else None


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """Many archivers write UTF-8 without setting the flag that says so."""
    try:
        return entry.filename if entry.flag_bits & 0x800 else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _tarred(plain: IO[bytes], allowance: Allowance) -> Entries:
    guarded = _Guarded(plain, allowance)
    with tarfile.open(fileobj=cast(IO[bytes], guarded), mode="r:", errors="replace") as archive:
        for entry in archive:
            allowance.spend(1, entry.size + entry.offset_data - entry.offset)
            if not entry.isdir():
                yield entry.name, partial(archive.extractfile, entry) if entry.isreg() else None
    # tarfile takes a missing or garbled header for the end, which is really a block of zeros.
    if guarded.last != bytes(tarfile.BLOCKSIZE):
        raise EOFError
    while rest := plain.read(CHUNK):  # The checksum of the compression comes last.
        allowance.spend(size=len(rest))


class _Guarded:
    """zipfile reads its index, and tarfile a long name, in one piece of whatever size is declared."""

    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self.stream, self.allowance, self.last = stream, allowance, b""
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int = -1) -> bytes:
        if size > LARGEST_INDEX:
            raise self.allowance.exceeded(f"its index is larger than that of {MOST_ENTRIES:,} entries")
        self.last = self.stream.read(size if size >= 0 else LARGEST_INDEX)
        return self.last


def _counted(chunks: Iterator[bytes], allowance: Allowance) -> Iterator[bytes]:
    for chunk in chunks:
        allowance.spend(size=len(chunk))
        yield chunk


def _peek(stream: IO[bytes]) -> bytes:
    head = stream.read(2 * tarfile.BLOCKSIZE)
    stream.seek(0)
    return head


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and not is_cube(head)


def is_cube(head: bytes) -> bool:
    """Score-P's profile is a tar too, known by its first member."""
    name, content = head[:100].partition(b"\0")[0], head[tarfile.BLOCKSIZE :]
    is_part = name in (b"anchor.xml", b"remapping.spec") or content.startswith((b"CUBEX.", b"ZCUBEX."))
    return head[257:262] == b"ustar" and is_part


@contextmanager
def _faults(file: EvidenceFile) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, *NONSENSE) as error:
        cut = isinstance(error, EOFError) or re.search("not a zip|end of data|truncated", str(error))
        fault = "cut short" if cut else "damaged"
        raise InputError(f"{file.name}: the archive is {fault}. Copy it again, or pack it anew.") from error
