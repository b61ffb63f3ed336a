"""The tools that watch a program use files."""

import os
import re
import shutil
import signal
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.processes import Launch
from perfclinic.measuring.tools import (
    ObstacleError,
    Trial,
    around,
    counts_text,
    library_of,
    need,
    preloading,
    with_variables,
)
from perfclinic.readers.profiles.counts import Count

# strace stops the program at every system call, so it is let go after so many seconds or opens.
LONGEST_WATCH, MOST_OPENS = 10, 10_000
LETTING_GO = 1  # Seconds.
SETTLED = 1000  # Of so many opens, a later half without a new file shows that all files were seen.
OPENED = re.compile(r"\) += \d+<(/[^<>]*)")
SYSTEM = re.compile(r"/(proc|sys|dev|etc|run|(usr/)?lib(64)?|usr/share/(locale|zoneinfo))/")
RUNTIMES = re.compile(
    r"\.(so(\.\d+)*|py|pyc|pth)$|/(pyvenv\.cfg|(site|dist)-packages/|lib/python\d)"
    r"|/(ompi|prte|pmix|openmpi-sessions)[._-][^/]*/|/(etc|share)/(openmpi|pmix|prte)"
)


def darshan_variables(log: str, *, is_mpi: bool) -> dict[str, str]:
    return {"DARSHAN_LOGFILE": log} | ({} if is_mpi else {"DARSHAN_ENABLE_NONMPI": "1"})


def darshan(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    library = library_of("Darshan", "libdarshan.so", "DARSHAN_DIR", "darshan-config")
    bare = benchmark.launch(cpus)
    with Path(shutil.which(bare.words[0]) or os.devnull).open("rb") as program:
        if not benchmark.is_mpi and program.read(2) == b"#!":
            raise ObstacleError("Darshan would watch the script, not its program; measure the program itself")

    def launch(path: Path) -> Launch:
        added = preloading(library) | darshan_variables(str(path), is_mpi=benchmark.is_mpi)
        return with_variables(bare, added)

    return [Trial("Darshan", "io.darshan", ("io_fraction",), launch)]


def strace_words(log: str) -> list[str]:
    """With -D the program is not strace's child, and with -I 2 a SIGTERM makes strace let go of it."""
    calls = "trace=?open,openat,?openat2,?creat"  # Not every processor has those with a question mark.
    return ["strace", "-D", "-I", "2", "-f", "-qq", "-y", "-e", "signal=none", "-e", calls, "-o", log]


def strace(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    need("strace", "on Debian or Ubuntu, run apt install strace")
    opens = Opens(Path.cwd())
    trial = Trial(
        "strace",
        "opens.jsonl",
        ("files_used",),
        lambda folder: around(benchmark, cpus, strace_words(str(folder / "opens"))),
        # With -D a refusal would not show in the exit status.
        probe=["strace", "-e", "trace=none", "true"],
        refusal="may not trace programs here",
        during=lambda folder: _following(folder / "opens", opens),
        digest=lambda _: counts_text("strace", benchmark, len(cpus), opens.counts()),
    )
    return [trial]


class Opens:
    """The program's own files, from strace's lines."""

    def __init__(self, directory: Path) -> None:
        self.directory = f"{directory}/"
        self.by_file = Counter[str]()
        self.total = 0
        self.last_new = 0  # The number of the open that brought the last new file.
        self.has_lines = False
        self.is_whole = True

    def note(self, line: str) -> None:
        self.has_lines = True
        if (found := OPENED.search(line)) and "O_DIRECTORY" not in line and self._is_own(path := found[1]):
            self.total += 1
            if path not in self.by_file:
                self.last_new = self.total
            self.by_file[path] += 1

    def counts(self) -> Iterator[Count]:
        if not self.has_lines:
            return
        has_all = self.is_whole or (self.total >= SETTLED and self.last_new <= self.total / 2)
        yield Count("files_used", len(self.by_file), bound="exact" if has_all else "lower")
        yield Count("file_opens", self.total, bound="exact" if self.is_whole else "lower")

    def _is_own(self, path: str) -> bool:
        if path in self.by_file:
            return True
        is_systems = SYSTEM.match(path) and not path.startswith(self.directory)
        return not (is_systems or RUNTIMES.search(path) or os.path.isdir(path))  # noqa: PTH112 (never raises)


@contextmanager
def _following(log: Path, opens: Opens) -> Iterator[None]:
    log.touch()
    ended = threading.Event()
    thread = threading.Thread(target=_follow, args=(log, opens, ended), daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _follow(log: Path, opens: Opens, ended: threading.Event) -> None:
    program, rest, is_over = "", "", False
    deadline = time.monotonic() + LONGEST_WATCH
    with log.open(errors="replace") as growing:
        while not is_over:
            is_over = ended.wait(0.1)
            *lines, rest = (rest + growing.read()).split("\n")
            for line in lines:
                program = program or line.partition(" ")[0]  # Each line starts with the process's id.
                opens.note(line)
            has_enough = opens.total >= MOST_OPENS or time.monotonic() > deadline
            if has_enough and opens.is_whole and not is_over and (tracer := _tracer_of(program)):
                opens.is_whole = False
                with suppress(ProcessLookupError):
                    os.kill(tracer, signal.SIGTERM)
                    # strace deadlocks if it lets go during a vfork. Killed, it leaves the program running.
                    if not ended.wait(LETTING_GO):
                        os.kill(tracer, signal.SIGKILL)


def _tracer_of(process: str) -> int:
    found = re.search(r"TracerPid:\s*(\d+)", host.text_of(Path("/proc", process, "status")))
    return int(found[1]) if found else 0
