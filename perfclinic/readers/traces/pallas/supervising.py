"""Runs the reading in a child process: Pallas's library aborts on a damaged trace."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.trace import Summary

MOST_SECONDS = 3600
# -P keeps the working directory off the module path.
CHILD = (sys.executable, "-P", "-m", "perfclinic.readers.traces.pallas.child")


def summarise(anchor: Path) -> Summary:
    """Read the trace of this `.pallas` file."""
    answer = _ask_child(anchor)
    if isinstance(answer, str):
        raise InputError(f"{anchor.name}: {answer}")
    return answer


def _ask_child(anchor: Path) -> Summary | str:
    """The summary, or why there is none."""
    if not find_spec("pallas_trace"):
        return (
            "reading a Pallas trace needs the pallas-trace package. "
            "Install perfclinic[traces] on x86-64 Linux, or record the run as OTF2."
        )
    try:
        child = subprocess.run(
            [*CHILD, str(anchor.absolute())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            timeout=MOST_SECONDS,
            check=True,
        )
        answer: Summary | str = msgspec.json.decode(child.stdout, type=Summary | str)
    except subprocess.TimeoutExpired:
        return "reading this trace took too long. Record a shorter run, or filter out small functions."
    except (subprocess.CalledProcessError, msgspec.DecodeError):
        return (
            "the Pallas library stopped while reading this trace: it is truncated or inconsistent, "
            "or needs too much memory. Check it with pallas_print, and copy or record it again."
        )
    return answer
