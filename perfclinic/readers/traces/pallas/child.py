"""The child process. It prints JSON: the summary, or a string that says what is wrong."""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.readers.traces.pallas.reading import read

MOST_MEMORY = 8 << 30


def main(anchor: str) -> None:
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, MOST_MEMORY)):
        with suppress(ValueError, OSError):  # A tighter limit is in force.
            resource.setrlimit(limit, (most, most))
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # The library logs to standard output.
        try:
            answer.write(msgspec.json.encode(read(Path(anchor))))
        except InputError as error:
            answer.write(msgspec.json.encode(str(error).encode(errors="replace").decode()))
    os._exit(0)  # Nothing is left to do, and the library has no need to tidy up.


if __name__ == "__main__":
    main(*sys.argv[1:])
