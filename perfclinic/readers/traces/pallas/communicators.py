"""A send names its receiver within a communicator, whose members only Pallas's C functions tell."""

import ctypes
import os
from ctypes import POINTER, Structure, c_char_p, c_uint32, c_void_p
from pathlib import Path

from pallas_trace import _core

from perfclinic.readers.traces.otf2.definitions import COMM_SELF, GLOBAL_MEMBERS
from perfclinic.readers.traces.otf2.kinds import MPI
from perfclinic.readers.traces.otf2.records import COMM_LOCATIONS, GroupRecord

COMM_GROUP = 5  # Pallas numbers the types of group as OTF2 does.


class _Communicator(Structure):
    _fields_ = [(name, c_uint32) for name in ("ref", "name", "group", "parent")]


class _Group(Structure):
    _fields_ = [
        *((name, c_uint32) for name in ("ref", "name", "type", "paradigm", "size")),
        ("members", POINTER(c_uint32)),
    ]


class Communicators:
    def __init__(self, anchor: Path) -> None:
        self._library = library = ctypes.CDLL(_core.__file__)
        library.pallas_open_trace.argtypes = [c_char_p]
        library.pallas_open_trace.restype = c_void_p
        for getter, result in (
            (library.pallas_global_archive_get_archive, c_void_p),
            (library.pallas_archive_get_communicator, POINTER(_Communicator)),
            (library.pallas_archive_get_group, POINTER(_Group)),
        ):
            getter.argtypes, getter.restype = [c_void_p, c_uint32], result
        self._trace = library.pallas_open_trace(os.fsencode(anchor))

    def group(self, process: int, communicator: int) -> GroupRecord:
        """Empty where the trace does not define it."""
        archive = self._library.pallas_global_archive_get_archive(self._trace, process)
        defined = self._library.pallas_archive_get_communicator(archive, communicator)
        found = defined and self._library.pallas_archive_get_group(archive, defined.contents.group)
        if not found or found.contents.type not in (COMM_LOCATIONS, COMM_GROUP, COMM_SELF):
            return GroupRecord(COMM_GROUP, MPI, 0, ())
        group = found.contents
        flags = GLOBAL_MEMBERS if group.type == COMM_LOCATIONS else 0
        return GroupRecord(group.type, MPI, flags, tuple(group.members[: group.size]))
