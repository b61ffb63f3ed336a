"""Hands an untrusted binary file to a script in a process of its own, with a cap on its memory and time."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector

MOST_SECONDS, MOST_MEMORY, MOST_OUTPUT = 300, 2**31, 2**31
# The child sets its own limits, because doing so between fork and exec is unsafe in a threaded parent.
CAPPED = """
import contextlib, resource, runpy, sys
for name, most in zip(("CORE", "DATA", "FSIZE"), (0, *map(int, sys.argv[1:3]))):
    with contextlib.suppress(ValueError, OSError):  # A tighter limit is in force.
        resource.setrlimit(getattr(resource, "RLIMIT_" + name), (most, most))
del sys.argv[:3]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@contextmanager
def printed_by(
    script: Path, document: Document, out: Collector, *arguments: str, fault: str, cure: str
) -> Iterator[IO[bytes]]:
    """What the script prints, given the path of a copy of the file and then the arguments.

    If it fails, or writes a line that starts with "Error" to standard error, `fault` is raised with `cure`.
    """
    with tempfile.TemporaryDirectory(prefix="perfclinic-") as folder, tempfile.TemporaryFile() as printed:
        copy = Path(folder, "input")
        with document.file.open() as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        # -P keeps the working directory off the module path.
        python = [sys.executable, "-P", "-c", CAPPED, str(MOST_MEMORY), str(MOST_OUTPUT)]
        try:
            child = subprocess.run(
                [*python, str(script), str(copy), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=subprocess.PIPE,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                timeout=MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise out.fault(f"reading it took over {MOST_SECONDS} s. Instead, {cure}.") from None
        if child.returncode or b"\nError" in b"\n" + child.stderr:
            raise out.fault(f"{fault}. Copy it again, or {cure}.")
        printed.seek(0)
        yield printed
