"""Bytes to numbered lines, in whichever encoding an editor, a shell or a spreadsheet saved them."""

import codecs
import re

from perfclinic.model.inputs import EvidenceFile

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|[\ufeff\u200b\x1a]"
)  # Colours, stray marks, DOS's end of file.


def decode(data: bytes) -> str | None:
    """The text, or None for binary data. The data may be the start of a file, cut within a character."""
    try:
        text = codecs.getincrementaldecoder(encoding_of(data))().decode(data)
    except UnicodeError:
        text = data.decode("cp1252", errors="replace")
    if len(_CONTROL.findall(text, 0, 4096)) > 1 + min(len(text), 4096) / 100:  # A stray one does no harm.
        return None
    return _INVISIBLE.sub("", text).replace("\0", "\ufffd")


def encoding_of(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # In UTF-16 without a mark, every other byte of Latin text is zero.
    even, odd = data[0:512:2], data[1:512:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 2 > odd.count(0):
        return "utf-16-be"
    return "utf-8"


def split_lines(text: str) -> list[str]:
    """Lines as an editor numbers them: str.splitlines would also break at form feeds."""
    lines = re.split(r"\r{0,2}\n|\r", text)
    return lines if lines[-1] else lines[:-1]


def read_lines(file: EvidenceFile, most_bytes: int) -> list[str] | None:
    """The lines within the file's first bytes, or None for a binary file."""
    with file.open() as stream:
        text = decode(stream.read(most_bytes))
    return None if text is None else split_lines(text)
