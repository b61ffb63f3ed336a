"""Compiles the event callbacks with numba, to LLVM's intermediate code."""

import inspect
from typing import Any

import numba.extending

from perfclinic.readers.traces.otf2 import counting, loops, tables
from perfclinic.readers.traces.otf2 import layout as at

# numba's annotations describe its functions before they are compiled, which misleads the type checker.
types: Any = numba.types
extending: Any = numba.extending

# Location, time, position, user data and attributes. The caller clears away fields that are not taken.
COMMON = (types.int64, types.int64, types.int64, types.CPointer(types.int64), types.voidptr)
# No exceptions and no allocation, so that the code needs nothing of numba's when it runs.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def enter(_location: int, time: int, _position: int, block: Any, _extra: Any, ref: int) -> int:
    return counting.enter(block, time, types.int64(ref))


def leave(_location: int, time: int, _position: int, block: Any, _extra: Any, ref: int) -> int:
    return counting.leave(block, time, types.int64(ref))


def send(
    _location: int,
    time: int,
    _position: int,
    block: Any,
    _extra: Any,
    to: int,
    comm: int,
    _tag: int,
    size: int,
) -> int:
    return counting.send(block, time, types.int64(to), types.int64(comm), size)


def _counter(place: int) -> Any:
    def count(_location: int, _time: int, _position: int, block: Any, _extra: Any) -> int:
        block[place] += 1
        return 0

    return count


def _leading_zeros(_context: Any, _value: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


def _register() -> None:
    leading_zeros = extending.intrinsic(_leading_zeros)
    extending.overload(tables.bit_length)(lambda value: lambda value: 64 - leading_zeros(value))
    shared: list[Any] = [tables.find_slot, tables.look_up, tables.add_to_bin]
    for module in (counting, loops):
        functions = inspect.getmembers(module, inspect.isfunction)
        shared += [function for _, function in functions if function.__module__ == module.__name__]
    for function in shared:
        extending.register_jitable(**OPTIONS)(function)


def compile_callbacks() -> dict[str, tuple[str, str]]:
    """Each callback's symbol, and the code that defines it."""
    _register()
    callbacks = {
        "enter": (enter, types.uint32),
        "leave": (leave, types.uint32),
        "send": (send, types.uint32, types.uint32, types.uint32, types.int64),
        "receive": (_counter(at.RECEIVES),),
        "collective": (_counter(at.COLLECTIVES),),
        "metric": (_counter(at.METRICS),),
    }
    compiled = {
        name: numba.cfunc(types.int32(*COMMON, *fields), **OPTIONS)(function)
        for name, (function, *fields) in callbacks.items()
    }
    return {name: (callback.native_name, callback.inspect_llvm()) for name, callback in compiled.items()}
