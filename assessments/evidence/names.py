"""Names under which evidence can be exported, unpacked on any system and read again."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import PurePosixPath

from perfclinic.files.folder import DECISIONS, DESCRIPTION, ISSUED, is_evidence

LONGEST_PART = 200  # Bytes. File systems allow 255; the rest is room for a number.
LONGEST_NAME = 810  # Bytes. Some systems allow a whole path only 1024.
RESERVED = (DESCRIPTION, DECISIONS, ISSUED)  # In an assessment folder these are not evidence.


def safe_name(given: str) -> str:
    """A relative path that stays inside its folder and hides nothing."""
    parts = [part for part in map(_safe_part, re.split(r"[/\\]", given)) if part]
    while len("/".join(parts).encode()) > LONGEST_NAME:
        del parts[0]
    return "/".join(parts) or "file"


def _safe_part(given: str) -> str:
    printable = "".join(filter(str.isprintable, unicodedata.normalize("NFC", given)))
    part = re.sub(r'[<>:"|?*]', "_", printable).lstrip(". ~")
    if len(part.encode()) > LONGEST_PART:
        suffix = PurePosixPath(part).suffix[:10]
        part = part.encode()[: LONGEST_PART - len(suffix.encode())].decode(errors="ignore") + suffix
    part = part.rstrip(". ~")
    return f"_{part}" if part.lower() in RESERVED or not is_evidence(part) else part


def distinct_names(names: Iterable[str], taken: Iterable[str]) -> Iterator[str]:
    """Each is numbered until it clashes with no file or folder, even where case is ignored."""
    files = {PurePosixPath(other.casefold()) for other in taken}
    entries = files | {folder for file in files for folder in file.parents}
    for name in names:
        *above, last = name.split("/")
        path = PurePosixPath()
        for part in above:
            path = _free(path / part, files)
        yield (free := str(_free(path / last, entries)))
        files.add(file := PurePosixPath(free.casefold()))
        entries |= {file, *file.parents}


def _free(path: PurePosixPath, taken: set[PurePosixPath]) -> PurePosixPath:
    # Brackets, because a name such as threads-16.txt may say how many cores were used.
    numbered = (path if n == 1 else path.with_stem(f"{path.stem} ({n})") for n in count(1))
    return next(free for free in numbered if PurePosixPath(str(free).casefold()) not in taken)
