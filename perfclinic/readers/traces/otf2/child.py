"""The child process. It prints lines of `progress`, then one of `summary` or `fault`, each with JSON."""

import resource
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import msgspec

MOST_MEMORY = 8 << 30


def say(word: str, content: object) -> None:
    sys.stdout.buffer.write(b"%s %s\n" % (word.encode(), msgspec.json.encode(content)))
    sys.stdout.buffer.flush()


def skip_the_api() -> None:
    """Leave out the package's __init__: importing the API takes as long as reading millions of events."""
    package = sys.modules["perfclinic"] = ModuleType("perfclinic")
    package.__path__ = [str(Path(__file__).parents[3])]


def main(anchor: str, callbacks: str) -> None:
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, MOST_MEMORY)):
        with suppress(ValueError, OSError):  # A tighter limit is in force.
            resource.setrlimit(limit, (most, most))
    skip_the_api()
    from perfclinic.model.errors import InputError
    from perfclinic.readers.traces.otf2.reading import read

    try:
        say("summary", read(Path(anchor), callbacks, lambda share: say("progress", share)))
    except InputError as error:
        say("fault", str(error).encode(errors="replace").decode())
    except OSError as error:
        say("fault", f"the trace cannot be read: {error.strerror}. Check its files' permissions.")


if __name__ == "__main__":
    main(*sys.argv[1:])
