"""The few calls that we make to the C library in the otf2 wheel.

An archive's files are checked before the library sees them: it reads a cut file short, or for ever.
"""

import ctypes
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import byref, c_uint64, c_void_p
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from perfclinic.model.errors import InputError

AGAIN = "Copy the whole trace again, or record it again."
INTERRUPTED = 1  # What a callback returns to stop the reading.
END = b"\x02\x01"


def damaged(what: str) -> InputError:
    return InputError(f"the trace is truncated or inconsistent: {what}. {AGAIN}")


@cache
def _library() -> ctypes.CDLL:
    # Importing the package would take longer than reading two million events.
    spec = find_spec("_otf2")
    for suffix in EXTENSION_SUFFIXES:
        if spec and spec.origin and (path := Path(spec.origin).with_name(f"_otf2{suffix}")).is_file():
            return ctypes.CDLL(str(path))
    raise InputError("the otf2 package lacks its C library. Install perfclinic[traces] again.")


def _call(name: str, *arguments: object) -> int:
    return int(getattr(_library(), f"OTF2_{name}")(*arguments))


def _check(what: str, name: str, *arguments: object) -> None:
    if _call(name, *arguments):
        raise damaged(f"{what} cannot be read")


def _handle(what: str, name: str, *arguments: object) -> c_void_p:
    function = getattr(_library(), f"OTF2_{name}")
    function.restype = c_void_p
    if not (address := function(*arguments)):
        raise damaged(f"{what} cannot be read")
    return c_void_p(address)


def address_of(callback: Any) -> int:
    return ctypes.cast(callback, c_void_p).value or 0


@contextmanager
def _callbacks(family: str, addresses: Mapping[str, int]) -> Iterator[c_void_p]:
    table = _handle("the trace", f"{family}ReaderCallbacks_New")
    for record, address in addresses.items():
        _call(f"{family}ReaderCallbacks_Set{record}Callback", table, c_void_p(address))
    try:
        yield table
    finally:
        _call(f"{family}ReaderCallbacks_Delete", table)


class Archive:
    """An open archive, for one thread's use. It is closed when the process ends."""

    def __init__(self, anchor: Path) -> None:
        self.reader = _handle("the anchor file", "Reader_Open", os.fsencode(anchor))
        _check("the anchor file", "Reader_SetSerialCollectiveCallbacks", self.reader)

    def creator(self) -> str:
        text = ctypes.c_char_p()
        _call("Reader_GetCreator", self.reader, byref(text))
        return (text.value or b"").decode(errors="replace")

    def has_plain_files(self) -> bool:
        substrate = ctypes.c_uint8()
        _call("Reader_GetFileSubstrate", self.reader, byref(substrate))
        return substrate.value == 1

    def read_definitions(self, addresses: Mapping[str, int], most: int) -> None:
        what, declared, count = "the global definitions", c_uint64(), c_uint64()
        _check(what, "Reader_GetNumberOfGlobalDefinitions", self.reader, byref(declared))
        source = _handle(what, "Reader_GetGlobalDefReader", self.reader)
        with _callbacks("GlobalDef", addresses) as table:
            _check(what, "Reader_RegisterGlobalDefCallbacks", self.reader, source, table, None)
        _check(what, "Reader_ReadGlobalDefinitions", self.reader, source, c_uint64(most), byref(count))
        _call("Reader_CloseGlobalDefReader", self.reader, source)
        if count.value != declared.value:
            raise damaged(f"it has {count.value:,} global definitions, and declares {declared.value:,}")

    def select(self, locations: list[int]) -> None:
        for location in locations:
            _check("a location", "Reader_SelectLocation", self.reader, c_uint64(location))
        _check("the local definitions", "Reader_OpenDefFiles", self.reader)
        _check("the events", "Reader_OpenEvtFiles", self.reader)

    def read_local_definitions(self, location: int, most: int) -> None:
        """They map the location's own ids to the global ones, and correct its clock."""
        what, count = f"{location}.def", c_uint64()
        source = _handle(what, "Reader_GetDefReader", self.reader, c_uint64(location))
        _check(what, "Reader_ReadLocalDefinitions", self.reader, source, c_uint64(most), byref(count))
        _call("Reader_CloseDefReader", self.reader, source)
        if count.value >= most:
            raise damaged(f"{what} has no end")

    def read_events(
        self, location: int, addresses: Mapping[str, int], state: int, batch: int
    ) -> Iterator[int]:
        """Feed a location's events to the callbacks, and yield the number read after each batch."""
        what, count = f"{location}.evt", c_uint64(batch)
        source = _handle(what, "Reader_GetEvtReader", self.reader, c_uint64(location))
        with _callbacks("Evt", addresses) as table:
            _check(what, "Reader_RegisterEvtCallbacks", self.reader, source, table, c_void_p(state))
        while count.value == batch:
            _check(what, "Reader_ReadLocalEvents", self.reader, source, c_uint64(batch), byref(count))
            yield count.value
        _call("Reader_CloseEvtReader", self.reader, source)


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
