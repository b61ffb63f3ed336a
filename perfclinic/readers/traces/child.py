"""The child process. It prints lines of `progress`, then one of `summary` or `fault`, each with JSON."""

import os
import resource
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.trace import Summary

MOST_MEMORY = 8 << 30


def main(anchor: str, callbacks: str) -> None:
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, MOST_MEMORY)):
        with suppress(ValueError, OSError):  # A tighter limit is in force.
            resource.setrlimit(limit, (most, most))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Pallas's library logs to standard output.

    def say(word: str, content: object) -> None:
        answers.write(b"%s %s\n" % (word.encode(), msgspec.json.encode(content)))
        answers.flush()

    try:
        say("summary", _read(Path(anchor), callbacks, lambda share: say("progress", share)))
    except InputError as error:
        say("fault", str(error).encode(errors="replace").decode())


def _read(anchor: Path, callbacks: str, progress: Callable[[float], None]) -> Summary:
    # Imported late, since either library may be missing.
    if anchor.suffix == ".pallas":
        from perfclinic.readers.traces.pallas import reading

        return reading.read(anchor)
    from perfclinic.readers.traces.otf2.reading import read

    try:
        return read(anchor, callbacks, progress)
    except OSError as error:
        fault = f"the trace cannot be read: {error.strerror}. Check its files' permissions."
        raise InputError(fault) from error


if __name__ == "__main__":
    main(*sys.argv[1:])
