"""Bytes to text and lines, in whichever encoding an editor, a shell or a spreadsheet saved them."""

import math
import re

from perfclinic.model.inputs import EvidenceFile

HEAD = 2**16  # Enough of a file to tell its encoding.
# Left to choose among all that it knows, the library takes a lone µ for Cyrillic or Chinese.
_NARROW = ["utf_8", "utf_16", "utf_32", "cp1252"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_NOT_ASCII = bytes(range(128, 256))
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
# Colours, stray marks, DOS's end of file.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\ufeff\u200b\x1a]")


def encoding_of(data: bytes) -> str:
    """Of a file, or of its first HEAD bytes or more, which may end within a character."""
    wide = data.count(0, 0, 512) > len(data[:512]) / 8
    if data.isascii() and not wide:  # Most files are, and the import would slow every command's start.
        return "utf_8_sig"
    from charset_normalizer import from_bytes

    whole = data[: len(data) // 2 * 2] if wide else data.rstrip(_NOT_ASCII) if len(data) >= HEAD else data
    # Tables and logs are so unlike prose that no threshold of oddness suits them.
    options = _WIDE if wide else _NARROW
    matches = from_bytes(whole, cp_isolation=options, threshold=math.inf, preemptive_behaviour=False)
    names = [match.encoding for match in matches]  # The likeliest first, but valid UTF-8 is no accident.
    return names[0] if names and "utf_8" not in names else "utf_8_sig"


def decode(data: bytes) -> str | None:
    """The text, or None for binary data."""
    text = data.decode(encoding_of(data), "replace")
    if len(_CONTROL.findall(text, 0, 4096)) > 1 + min(len(text), 4096) / 100:  # A stray one does no harm.
        return None
    return _INVISIBLE.sub("", text).replace("\0", "\ufffd")


def read_lines(file: EvidenceFile, most_bytes: int) -> list[str]:
    """The lines within the file's first bytes; none for a binary file."""
    with file.open() as stream:
        # As an editor numbers them: str.splitlines would also break at form feeds.
        lines = re.split(r"\r{0,2}\n|\r", decode(stream.read(most_bytes)) or "")
    return lines if lines[-1] else lines[:-1]
