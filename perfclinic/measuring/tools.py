"""What a tool's recipe is made of, and the tools that describe the node. The others are in *_tools.py."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.processes import Launch
from perfclinic.readers.profiles import counts

CORE_PEAK = ("likwid-bench", "-t", "peakflops", "-W", "N:16kB:1")
PROBE_LIMIT = 60
LARGEST_EVIDENCE = 8 * 10**6  # Of one step, in bytes.
UNSUPPORTED = "<not supported>"  # perf says so of an event, and still succeeds.
# Options of a launcher whose value is a program, but not the ranks'.
NAMES_A_PROGRAM = re.compile(r"--?(launcher|bootstrap|rmk|launch-agent|.*-exec)|plm_\w+")


class ObstacleError(Exception):
    """Why a tool gave nothing, in lower case and without a full stop."""


class Trial(NamedTuple):
    tool: str
    file: str  # Its name as evidence.
    metrics: tuple[str, ...]  # Output with none of these is useless.
    launch: Callable[[Path], Launch]  # Given where to write. A tool that writes nothing there prints instead.
    probe: Sequence[str] = ()  # Fails at once where the benchmark would be run in vain.
    refusal: str = "may not or cannot use the counters here"  # What it means if the probe fails.
    during: Callable[[Path], AbstractContextManager[None]] = lambda _: nullcontext()  # Open while it runs.
    # If given, `launch` gets a folder that is removed afterwards, and this makes the evidence from it.
    digest: Callable[[Path], str] | None = None
    longest: float | None = None  # The seconds, over all cores, beyond which a run would leave too much.


def lscpu(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    return [Trial("lscpu", "lscpu.txt", ("cores_per_node",), lambda _: plain(["lscpu"], cpus))]


def likwid_bench(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    return [Trial("likwid-bench", "likwid-bench.txt", ("core_peak",), lambda _: plain(CORE_PEAK, cpus[:1]))]


def need(program: str, how_to_get: str) -> None:
    if not shutil.which(program):
        raise ObstacleError(f"{program} is not installed, or not on the PATH; {how_to_get}")


def printed(
    words: Sequence[str | Path], limit: float = PROBE_LIMIT, *, may_fail: bool = False, given: str = ""
) -> str:
    """Its standard output; empty if it is missing or fails."""
    try:
        ran = subprocess.run(
            words,
            input=given.encode(),
            capture_output=True,
            env=tool_environment(),
            timeout=limit,
            check=not may_fail,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return ran.stdout.decode(errors="replace")


def tool_environment() -> dict[str, str]:
    """In English, and without asking a server for symbols."""
    return {**os.environ, "LC_ALL": "C", "DEBUGINFOD_URLS": ""}


def plain(words: Sequence[str], cpus: Sequence[int]) -> Launch:
    return Launch(words, tool_environment(), cpus)


def around(benchmark: Benchmark, cpus: Sequence[int], tool: Sequence[str]) -> Launch:
    if not benchmark.is_watchable:
        raise ObstacleError(f"{tool[0]} would see only {benchmark.launcher}; use mpirun, or perfclinic plan")
    launch = benchmark.launch(cpus, exactly_there=True)
    return launch._replace(words=[*tool, *launch.words])


def in_each_rank(benchmark: Benchmark, launch: Launch, tool: Sequence[str]) -> Launch:
    """Puts the tool between the launcher's options and the program."""
    words = launch.words
    starts = [at for at, word in enumerate(words) if Path(word).name.partition(".")[0] == benchmark.launcher]
    for at in range(starts[0] + 1, len(words)) if benchmark.launcher and starts else ():
        if shutil.which(words[at]) and words[at] != "env" and not NAMES_A_PROGRAM.fullmatch(words[at - 1]):
            return launch._replace(words=[*words[:at], *tool, *words[at:]])
    raise ObstacleError("the tool must follow the launcher's options; give the launcher's own command")


def with_variables(launch: Launch, added: Mapping[str, str]) -> Launch:
    return launch._replace(environment={**launch.environment, **added})


def preloading(library: Path) -> dict[str, str]:
    return {"LD_PRELOAD": ":".join(filter(None, [str(library), os.environ.get("LD_PRELOAD")]))}


def library_of(tool: str, name: str, variable: str, program: str = "") -> Path:
    """Under the folder that the variable names, beside the tool's program, or on the loader's path."""
    found = program and shutil.which(program)
    roots = [os.environ.get(variable), found and str(Path(found).resolve().parents[1])]
    folders = [f"{root}/{lib}" for root in roots if root for lib in ("lib", "lib64")]
    for folder in filter(None, [*folders, *os.environ.get("LD_LIBRARY_PATH", "").split(":")]):
        if (library := Path(folder, name)).is_file():
            return library.absolute()
    raise ObstacleError(f"{tool} was not found; set {variable} to the folder that holds lib/{name}")


def counts_text(tool: str, benchmark: Benchmark, cores: int, found: Iterable[counts.Count]) -> str:
    ranks, threads = benchmark.layout(cores)
    command = os.fsencode(shlex.join(benchmark.on(cores))).decode(errors="replace")
    return counts.as_text(counts.Counted(counts.FORMAT, tool, command, ranks, threads), found)
