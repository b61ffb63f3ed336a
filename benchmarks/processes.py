"""What a child process costs, for the benchmarks to compare."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

LAMMPS = Path(__file__).parent.parent / "assessments" / "examples" / "cases" / "lammps"
PERFCLINIC = str(Path(sys.executable).with_name("perfclinic"))
# An installed program has its bytecode, so compiling it each time must not be timed.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(command: list[str]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT)
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{command[0]} failed with status {child.returncode}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(wall, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def medians(rounds: Iterable[Sequence[Cost]]) -> list[Cost]:
    """For each command, over rounds that ran them all in turn."""
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
