"""How much a history, or one side of a comparison, may hold. It is counted before it is parsed."""

from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from perfclinic.files.archive_members import LimitError
from perfclinic.model.inputs import EvidenceFile

MOST_VALUES = 2_000_000
# So much is allowed for each SHARE bytes that were sent, and for less. Measurements do not pack so tightly.
SHARE = 200_000
VALUES, CELLS, BYTES = 100_000, 2_000_000, 30 * 10**6
ROWS_PER_FILE = 20  # Finding a file's table costs as much as reading so many rows.
_SEPARATORS = (b"\t", b";", b"|", b"&", b",", b"[", b"{", b"\xe2")  # The last starts a box's bar in UTF-8.
_BLANK_OR_NOT = bytes(byte if byte == ord(" ") else ord("x") for byte in range(256))


class Budget:
    def __init__(self, files: Iterable[EvidenceFile]) -> None:
        self.shares = max(1, sum(file.size for file in files) / SHARE)
        self.values = self.cells = self.size = 0

    def admit(self, name: str, data: bytes) -> None:
        """Any file. JSON's items and a table's cells each cost tens of bytes, however short they are."""
        if data.startswith(b"PK\x03\x04"):
            with suppress(BadZipFile, ValueError, NotImplementedError), ZipFile(BytesIO(data)) as workbook:
                self.size += sum(entry.file_size for entry in workbook.infolist())
        else:
            self.size += len(data)
            self.cells += sum(map(data.count, _SEPARATORS)) + data.translate(_BLANK_OR_NOT).count(b"x ")
        self._check(name)

    def admit_table(self, name: str, data: bytes) -> None:
        self.admit(name, data)
        self.spend(name, ROWS_PER_FILE + data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n"))

    def spend(self, name: str, values: int, size: int = 0) -> None:
        self.values += values
        self.size += size
        self._check(name)

    def _check(self, name: str) -> None:
        if self.values > MOST_VALUES:
            raise LimitError(f"{name}: with it there are over {MOST_VALUES:,} rows or values. Give fewer.")
        for spent, each, what in (
            (self.values, VALUES, "rows or values"),
            (self.cells, CELLS, "cells"),
            (self.size, BYTES, "bytes unpacked"),
        ):
            if spent > (most := int(each * self.shares)):
                limit = f"over {most:,} {what}, the limit for files of this size"
                raise LimitError(f"{name}: with it there are {limit}. Give fewer results, or unpack them.")
