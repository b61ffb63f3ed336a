"""The event callbacks as Python functions: for small traces, and where numba is missing."""

from collections.abc import Callable
from ctypes import CFUNCTYPE, c_int, c_int64, c_uint32, c_void_p
from typing import Any

from perfclinic.readers.traces.otf2 import counting
from perfclinic.readers.traces.otf2 import layout as at
from perfclinic.readers.traces.otf2.tables import Block

# Location, time, position, user data and attributes. The caller clears away fields that are not taken.
COMMON = (c_int64, c_int64, c_int64, c_void_p, c_void_p)


def callbacks(block: Block) -> dict[str, Any]:
    def wrap(handle: Callable[..., int], *types: Any) -> Any:
        def call(_location: int, time: int, _position: int, _data: int, _extra: int, *fields: int) -> int:
            try:
                return handle(block, time, *fields)
            except ValueError:  # ctypes would print it and read on.
                return counting.fail(block, at.OVERFLOW)

        return CFUNCTYPE(c_int, *COMMON, *types)(call)

    def send(block: Block, time: int, receiver: int, communicator: int, _tag: int, size: int) -> int:
        return counting.send(block, time, receiver, communicator, size)

    def counter(place: int) -> Any:
        def count() -> int:
            block[place] += 1
            return 0

        return CFUNCTYPE(c_int)(count)

    return {
        "enter": wrap(counting.enter, c_uint32),
        "leave": wrap(counting.leave, c_uint32),
        "send": wrap(send, c_uint32, c_uint32, c_uint32, c_int64),
        "receive": counter(at.RECEIVES),
        "collective": counter(at.COLLECTIVES),
        "metric": counter(at.METRICS),
    }
