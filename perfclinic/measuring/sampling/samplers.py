"""The command line of each sampling profiler, and how its output is read."""

import ctypes.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring.benchmark import PYTHON, Benchmark
from perfclinic.measuring.processes import Launch
from perfclinic.measuring.tools import (
    ObstacleError,
    in_each_rank,
    preloading,
    printed,
    tool_environment,
    with_variables,
)
from perfclinic.readers.samples import gperftools, perf_script, py_spy
from perfclinic.readers.samples.stacks import Recording

# Enough for shares to 1%. perf writes 16 kB for each, so a long run is sampled more slowly.
SAMPLES, SAMPLES_EACH = 10_000, 300
FASTEST, FASTEST_PYTHON = 499, 199  # Hz. Primes, so as not to beat with a program's own timers.
PYTHON_SAMPLES = 1500  # py-spy stops the program for each one that has compiled frames.
PERF_RECORD = (
    "perf",
    "record",
    "--quiet",
    "--no-buildid",
    "--no-buildid-cache",
    "--call-graph",
    "dwarf,16384",
)
PERF_SCRIPT = ("perf", "script", "--no-inline", "--show-task-events")
WITH_KERNEL, WITHOUT_KERNEL = "cpu-clock:uk", "cpu-clock:u"
NO_BPF = "--no-bpf-event"
UNFORWARDED = {"OMPI_MCA_ess_base_forward_signals": "none"}  # For an mpirun within a script.
# Starts its arguments, with the interpreter that runs it in place of the first empty one.
PAST_SHIM = "import os, sys; w = sys.argv[1:]; w[w.index('')] = sys.executable; os.execv(w[0], w)"


class Sampler(NamedTuple):
    name: str
    # Given the plain launch, an empty folder to write to, and the seconds that a plain run takes.
    launch: Callable[[Launch, Path, float], Launch]
    read: Callable[[Path], Recording]
    spends_time: bool = False  # Its own processor time, and its pauses, would pass for the program's.
    program: str = ""  # That tells its version.

    def with_version(self) -> str:
        """Empty where it is not known."""
        found = re.search(r"\d+\.\S+", printed([self.program, "--version"])) if self.program else None
        return f"{self.name} {found[0]}" if found else ""


def rate_for(seconds: float, workers: int) -> int:
    return max(1, min(FASTEST, round(max(SAMPLES / workers, SAMPLES_EACH) / seconds)))


def is_python(words: Sequence[str]) -> bool:
    return any(PYTHON.fullmatch(Path(word).name) or _is_python_script(word) for word in words[:12])


def _is_python_script(word: str) -> bool:
    return bool(re.match(rb"#!.*python", _first_line(word)))


def _is_shim(word: str) -> bool:
    """A script that stands in for the interpreter, as pyenv's does."""
    return bool(PYTHON.fullmatch(Path(word).name)) and _first_line(word).startswith(b"#!")


def _first_line(program: str) -> bytes:
    with suppress(OSError), Path(shutil.which(program) or os.devnull).open("rb") as file:
        return file.readline(200)
    return b""


def perf(*, with_kernel: bool) -> Sampler:
    if not shutil.which("perf"):
        raise ObstacleError("perf is not installed")
    # Where the kernel is barred, perf silently leaves it out, unless it is all that was asked for.
    if with_kernel and not _perf_options("cpu-clock:k"):
        raise ObstacleError("perf may not sample the kernel here")
    if not (options := _perf_options(WITH_KERNEL if with_kernel else WITHOUT_KERNEL)):
        raise ObstacleError("perf may not sample here")

    def launch(plain: Launch, folder: Path, seconds: float) -> Launch:
        rate = ["--freq", str(rate_for(seconds, len(plain.cpus))), "--output", str(folder / "perf.data")]
        return plain._replace(words=[*PERF_RECORD, *options, *rate, "--", *plain.words])

    def read(folder: Path) -> Recording:
        words = [
            *PERF_SCRIPT,
            "--fields",
            f"{perf_script.FIELDS},uregs",
            "--input",
            str(folder / "perf.data"),
        ]
        recording = perf_script.parse(_output_of(words))
        recording.sees_system = with_kernel
        return recording

    return Sampler("perf", launch, read, program="perf")


@cache
def _perf_options(event: str) -> tuple[str, ...]:
    """Watching for BPF programs costs a second of every run, but perf before 5.1 has no switch for it."""
    for options in (("--event", event, NO_BPF), ("--event", event)):
        words = [*PERF_RECORD, *options, "--output", "-", "--", "true"]
        tried = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if not tried.returncode:
            return options
        if b"bpf" not in tried.stderr:
            break
    return ()


def _output_of(words: Sequence[str]) -> Iterator[str]:
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=tool_environment(),
        text=True,
        errors="replace",
    ) as process:
        yield from process.stdout or ()


def libprofiler_variables(file: str, rate: str) -> dict[str, str]:
    return {"CPUPROFILE": file, "CPUPROFILE_FREQUENCY": rate}


def libprofiler(benchmark: Benchmark) -> Sampler:
    folders = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    found = (str(path) for folder in folders for path in Path(folder).glob("libprofiler.so*"))
    if not (library := next(found, None) or ctypes.util.find_library("profiler")):
        raise ObstacleError("gperftools, which needs no privileges, is not installed (libgoogle-perftools4)")

    def launch(plain: Launch, folder: Path, seconds: float) -> Launch:
        rate = str(rate_for(seconds, len(plain.cpus)))
        variables = preloading(Path(library)) | libprofiler_variables(str(folder / "profile"), rate)
        if not benchmark.launcher:
            return with_variables(plain, variables | UNFORWARDED)
        # A launcher would take the timer's signal for one to pass on. Each rank's file is named by its id.
        assigned = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
        return in_each_rank(
            benchmark, plain, ["sh", "-c", f'export {assigned}; CPUPROFILE=$CPUPROFILE.$$ exec "$@"', "sh"]
        )

    def read(folder: Path) -> Recording:
        # Each later process adds its id to the name.
        paths = sorted(folder.iterdir(), key=lambda path: (len(path.name), path.name))
        return gperftools.parse([path.read_bytes() for path in paths])

    return Sampler("gperftools", launch, read)


def py_spy_options(file: str, rate: str, *, with_compiled: bool) -> list[str]:
    words = ["record", "--format", "raw", "--threads", "--subprocesses", "--full-filenames"]
    return [*words, "--native" if with_compiled else "--nonblocking", "--rate", rate, "--output", file, "--"]


def python_spy(*, with_compiled: bool, with_idle: bool = False) -> Sampler:
    """Compiled frames tell the interpreter from NumPy, but cost a core, and so are for one worker alone."""
    program = shutil.which("py-spy", path=f"{Path(sys.executable).parent}:{os.environ.get('PATH', '')}")
    if not program:
        raise ObstacleError("py-spy is not installed")

    def launch(plain: Launch, folder: Path, seconds: float) -> Launch:
        rate = max(1, min(FASTEST_PYTHON // (1 + with_compiled), round(PYTHON_SAMPLES / seconds)))
        options = py_spy_options(str(folder / "stacks.txt"), str(rate), with_compiled=with_compiled)
        if with_idle:
            options.insert(1, "--idle")
        # The profiler may use every core, and the program only its own.
        spy = [program, *options, "taskset", "--cpu-list", ",".join(map(str, plain.cpus))]
        words, (first, *rest) = [*spy, *plain.words], plain.words
        if _is_shim(
            first
        ):  # py-spy gives up before a shim has found the interpreter, so the shim goes first.
            words = [first, "-c", PAST_SHIM, *spy, "", *rest]
        return plain._replace(words=words, cpus=sorted(os.sched_getaffinity(0)))

    def read(folder: Path) -> Recording:
        if not (path := folder / "stacks.txt").exists():
            return Recording("py-spy")
        with path.open(errors="replace") as lines:
            recording = py_spy.parse(lines)
        recording.sees_interpreter = with_compiled
        return recording

    return Sampler("py-spy", launch, read, spends_time=True, program=program)
