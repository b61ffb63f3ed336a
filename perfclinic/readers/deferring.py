"""Stand-ins for the readers, so that a command imports only those whose marks its files hold.

Importing them all would take a quarter of a command's start. So what they declare is kept beside Python's
bytecode, and like it is made again when a source file changes.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from perfclinic.readers.reader import Reader

PACKAGE = Path(__file__).parents[1]
KEPT = Path(cache_from_source(__file__)).with_suffix(".json")
Entry = dict[str, Any]  # A reader's module and name, its plain fields, and the names of its functions.


def deferred(declared: Callable[[], Sequence[Reader]]) -> list[Reader]:
    """`declared` imports every reader, and is called only if nothing current is kept."""
    stamp = sha256(repr(sorted(_sources(str(PACKAGE)))).encode()).hexdigest()
    with suppress(OSError, ValueError, KeyError):
        return [_stand_in(entry) for entry in json.loads(KEPT.read_bytes())[stamp]]
    entries = list(_entries(declared()))
    with suppress(OSError):  # The installation may be read-only, or keep no bytecode.
        draft = KEPT.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps({stamp: entries}))
        draft.replace(KEPT)
    return [_stand_in(entry) for entry in entries]


def _sources(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield entry.name, entry.stat().st_mtime_ns, entry.stat().st_size
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _sources(entry.path)


def _entries(readers: Sequence[Reader]) -> Iterator[Entry]:
    homes = {
        id(value): (module, name)
        for module in list(sys.modules)
        if module.startswith("perfclinic.readers.")
        for name, value in vars(sys.modules[module]).items()
        if isinstance(value, Reader)
    }
    for reader in readers:
        fields = reader._asdict()
        yield {
            "home": homes[id(reader)],
            "plain": {key: value for key, value in fields.items() if not callable(value)},
            "functions": [key for key, value in fields.items() if callable(value)],
        }


def _stand_in(entry: Entry) -> Reader:
    module, name = entry["home"]

    def later(function: str) -> Callable[..., Any]:
        return lambda *arguments: getattr(getattr(import_module(module), name), function)(*arguments)

    fields: Entry = {
        key: tuple(value) if type(value) is list else value for key, value in entry["plain"].items()
    }
    fields |= {function: later(function) for function in entry["functions"]}
    if claims := fields[
        "claims"
    ]:  # Every binary format holds a zero byte, so plain text imports none of them.
        fields["claims"] = lambda head: b"\0" in head and claims(head)
    return Reader(**fields)
