"""Runs the reading in a child process: a damaged trace can crash its library, or make it loop."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Literal, NamedTuple

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.trace import Summary

# "auto" compiles the callbacks where numba is installed and the trace is large enough to repay its import.
Callbacks = Literal["auto", "native", "plain"]

MOST_SECONDS, MOST_SILENT_SECONDS = 3600, 300
# -P keeps the working directory off the module path.
CHILD = (sys.executable, "-P", "-m", "perfclinic.readers.traces.child")


class Library(NamedTuple):
    module: str
    missing: str
    stopped: str


OTF2 = Library(
    "_otf2",
    "reading an OTF2 trace needs the otf2 package. Install perfclinic[traces].",
    "the OTF2 library stopped while reading this trace: it is damaged, or needs too much memory. "
    "Check it with otf2-print --silent, and copy or record it again.",
)
PALLAS = Library(
    "pallas_trace",
    "reading a Pallas trace needs the pallas-trace package. "
    "Install perfclinic[traces] on x86-64 Linux, or record the run as OTF2.",
    "the Pallas library stopped while reading this trace: it is truncated or inconsistent, "
    "or needs too much memory. Check it with pallas_print, and copy or record it again.",
)


def summarise(
    anchor: Path, progress: Callable[[float], None] | None = None, *, callbacks: Callbacks = "auto"
) -> Summary:
    """Read the trace of this anchor file. `progress` is told the share done, from 0 to 1."""
    library = PALLAS if anchor.suffix == ".pallas" else OTF2
    try:
        if not find_spec(library.module):
            raise InputError(library.missing)
        return _supervise([*CHILD, str(anchor.absolute()), callbacks], library, progress)
    except InputError as error:
        raise InputError(f"{anchor.name}: {error}") from None


def _supervise(command: list[str], library: Library, progress: Callable[[float], None] | None) -> Summary:
    patience = MOST_SECONDS if library is PALLAS else MOST_SILENT_SECONDS  # Pallas reports no progress.
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    ) as child:
        assert child.stdout
        try:
            for line in _lines_in_time(child.stdout, patience):
                word, _, content = line.partition(b" ")
                if word == b"summary":
                    return msgspec.json.decode(content, type=Summary)
                if word == b"fault":
                    raise InputError(msgspec.json.decode(content, type=str))
                if word == b"progress" and progress:
                    progress(float(content))
        finally:
            child.kill()
    raise InputError(library.stopped)


def _lines_in_time(stream: IO[bytes], patience: float) -> Iterator[bytes]:
    lines: SimpleQueue[bytes] = SimpleQueue()

    def pump() -> None:
        with suppress(ValueError):  # The stream is closed once the answer is in.
            for line in stream:
                lines.put(line)
        lines.put(b"")

    threading.Thread(target=pump, daemon=True).start()
    deadline = time.monotonic() + MOST_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        try:
            line = lines.get(timeout=min(left, patience))
        except Empty:
            break
        if not line.endswith(b"\n"):
            return
        yield line
    raise InputError("reading this trace took too long. Record a shorter run, or filter out small functions.")
