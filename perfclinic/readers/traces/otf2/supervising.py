"""Runs the reading in a child process: a damaged trace can crash the OTF2 library, or make it loop."""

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
from typing import IO, Literal

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.trace import Summary

# "auto" compiles the callbacks where numba is installed and the trace is large enough to repay its import.
Callbacks = Literal["auto", "native", "plain"]

MOST_SECONDS, MOST_SILENT_SECONDS = 3600, 300
# -P keeps the script's folder and the working directory off the module path.
CHILD = (sys.executable, "-P", str(Path(__file__).with_name("child.py")))


def summarise(
    anchor: Path, progress: Callable[[float], None] | None = None, *, callbacks: Callbacks = "auto"
) -> Summary:
    """Read the archive of this `.otf2` file. `progress` is told the share done, from 0 to 1."""
    try:
        if not find_spec("_otf2"):
            raise InputError("reading an OTF2 trace needs the otf2 package. Install perfclinic[traces].")
        return _supervise([*CHILD, str(anchor.absolute()), callbacks], progress)
    except InputError as error:
        raise InputError(f"{anchor.name}: {error}") from None


def _supervise(command: list[str], progress: Callable[[float], None] | None) -> Summary:
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    ) as child:
        assert child.stdout
        try:
            for line in _lines_in_time(child.stdout):
                word, _, content = line.partition(b" ")
                if word == b"summary":
                    return msgspec.json.decode(content, type=Summary)
                if word == b"fault":
                    raise InputError(msgspec.json.decode(content, type=str))
                if word == b"progress" and progress:
                    progress(float(content))
        finally:
            child.kill()
    raise InputError(
        "the OTF2 library stopped while reading this trace: it is damaged, or needs too much memory. "
        "Check it with otf2-print --silent, and copy or record it again."
    )


def _lines_in_time(stream: IO[bytes]) -> Iterator[bytes]:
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
            line = lines.get(timeout=min(left, MOST_SILENT_SECONDS))
        except Empty:
            break
        if not line.endswith(b"\n"):
            return
        yield line
    raise InputError("reading this trace took too long. Record a shorter run, or filter out small functions.")
