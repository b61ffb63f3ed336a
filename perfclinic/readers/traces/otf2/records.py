"""The global definitions as the archive has them. The otf2 package's own reader refuses EZTrace's."""

from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint8, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

from perfclinic.readers.traces.otf2.library import Archive, address_of


class RegionRecord(NamedTuple):
    name: int
    role: int
    paradigm: int


class LocationRecord(NamedTuple):
    name: int
    type: int
    events: int
    group: int


class ProcessRecord(NamedTuple):
    type: int
    creator: int


class GroupRecord(NamedTuple):
    type: int
    paradigm: int
    flags: int
    members: tuple[int, ...]


COMM_LOCATIONS = 4
U8, U32, U64 = c_uint8, c_uint32, c_uint64


class Records:
    """Each table is keyed by the archive's ids, which are sparse."""

    def __init__(self, archive: Archive, most: int) -> None:
        self.ticks_per_second = 0
        self.strings: dict[int, str] = {}
        self.regions: dict[int, RegionRecord] = {}
        self.locations: dict[int, LocationRecord] = {}
        self.processes: dict[int, ProcessRecord] = {}
        self.groups: dict[int, GroupRecord] = {}
        self.worlds: dict[int, tuple[int, ...]] = {}  # By paradigm: the location of each rank.
        self.communicators: dict[int, tuple[int, ...]] = {}  # One group, or the two that it joins.
        self._members: dict[tuple[int, ...], tuple[int, ...]] = {}
        callbacks = {
            "ClockProperties": _callback(self._clock, U64),
            "String": _callback(self._string, U32, c_char_p),
            "Region": _callback(self._region, U32, U32, U32, U32, U8, U8),
            "Location": _callback(self._location, U64, U32, U8, U64, U32),
            "LocationGroup": _callback(self._process, U32, U32, U8, U32, U32),
            "Group": _callback(self._group, U32, U32, U8, U8, U32, U32, POINTER(U64)),
            "Comm": _callback(self._communicator, U32, U32, U32),
            "InterComm": _callback(self._communicator, U32, U32, U32, U32),
        }
        archive.read_definitions({name: address_of(call) for name, call in callbacks.items()}, most)

    def _clock(self, ticks_per_second: int) -> None:
        self.ticks_per_second = ticks_per_second

    def _string(self, ref: int, text: bytes | None) -> None:
        self.strings[ref] = (text or b"").decode(errors="replace")

    def _region(self, ref: int, name: int, _mangled: int, _about: int, role: int, paradigm: int) -> None:
        self.regions[ref] = RegionRecord(name, role, paradigm)

    def _location(self, ref: int, name: int, kind: int, events: int, group: int) -> None:
        self.locations[ref] = LocationRecord(name, kind, events, group)

    def _process(self, ref: int, _name: int, kind: int, _node: int, creator: int) -> None:
        self.processes[ref] = ProcessRecord(kind, creator)

    def _group(self, ref: int, _name: int, kind: int, paradigm: int, flags: int, size: int, at: Any) -> None:
        members = tuple(at[:size]) if size else ()
        # EZTrace repeats a communicator's group for every rank, so equal ones are shared.
        members = self._members.setdefault(members, members)
        if kind == COMM_LOCATIONS:  # Kept apart, as EZTrace gives its id to another group too.
            self.worlds[paradigm] = members
        else:
            self.groups[ref] = GroupRecord(kind, paradigm, flags, members)

    def _communicator(self, ref: int, _name: int, *groups: int) -> None:
        self.communicators[ref] = groups


def _callback(handle: Callable[..., None], *types: Any) -> Any:
    """A C callback that takes a record's leading fields. The caller clears away the others."""

    def call(_user_data: int | None, *fields: object) -> int:
        handle(*fields)
        return 0

    return CFUNCTYPE(c_int, c_void_p, *types)(call)
