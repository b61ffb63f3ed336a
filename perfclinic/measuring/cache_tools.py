"""Cachegrind's simulation of caches and branches, on a few moments of a run.

Callgrind holds the same simulator. It also counts by address, which needs no -g, and can be switched off
so that the program gets past its start-up.
"""

import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.processes import Launch
from perfclinic.measuring.tools import ObstacleError, Trial, in_each_rank
from perfclinic.readers.profiles.callgrind import Profile

# The same everywhere: a core's own caches. With many ways, a tile whose stride is a power of two still fits.
CACHES = ("--I1=32768,8,64", "--D1=32768,128,64", "--LL=2097152,16,64")
SIMULATION = ("--tool=callgrind", "--dump-instr=yes", "--dump-line=no", "--cache-sim=yes", "--branch-sim=yes")
UNKNOWN_INSTRUCTION = "unhandled instruction"


def callgrind(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    if not (shutil.which("valgrind") and shutil.which("vgdb")):
        raise ObstacleError("Valgrind is not installed; on Debian or Ubuntu, run apt install valgrind")
    if not benchmark.is_watchable:
        raise ObstacleError(f"Valgrind cannot be steered through {benchmark.launcher}; use mpirun")
    bare = benchmark.launch(cpus)

    def launch(folder: Path) -> Launch:
        folder = folder.absolute()
        files = str(folder).replace("%", "%%")
        tool = ["valgrind", *SIMULATION, *CACHES, "--instr-atstart=no", "--trace-children=yes"]
        tool += [f"--callgrind-out-file={files}/counts.%p", f"--log-file={files}/log.%p"]
        tool.append(f"--vgdb-prefix={folder}/steering")
        words = in_each_rank(benchmark, bare, tool).words if benchmark.launcher else [*tool, *bare.words]
        glimpses = str(Path(__file__).with_name("glimpses.py"))
        return bare._replace(words=[sys.executable, "-I", glimpses, f"{folder}/steering", *words])

    def shortened(folder: Path) -> str:
        profile = Profile()
        for path in sorted(folder.glob("counts.*")):
            with path.open(errors="replace") as lines:
                profile.add((0, line[:-1]) for line in lines if line.endswith("\n"))
        if any(UNKNOWN_INSTRUCTION in log.read_text(errors="replace") for log in folder.glob("log.*")):
            raise ObstacleError(
                "Valgrind does not know some of the program's instructions, such as AVX-512; "
                "build it with -march=x86-64-v3 for this measurement"
            )
        if not profile.counts:
            raise ObstacleError("the program ended before Valgrind had simulated any of it")
        return profile.shortened(" ".join(shlex.join(benchmark.on(len(cpus))).splitlines()))

    return [Trial("Valgrind", "callgrind.txt", ("simulated_instructions",), launch, digest=shortened)]
