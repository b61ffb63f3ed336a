"""Runs commands without a shell, times them, and leaves nothing of them running."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring import host
from perfclinic.measuring.watching import SHORTEST_GAP, Placement, Watch
from perfclinic.model.formatting import quantity
from perfclinic.readers.timing.measure_records import Calls

GRACE = 2  # Seconds in which a launcher may end its ranks itself.
SHORTEST_WATCH = 0.2  # The kernel counts CPU time in ticks of 10 ms.


class Launch(NamedTuple):
    words: Sequence[str]
    environment: Mapping[str, str]
    cpus: Sequence[int]


class Ending(NamedTuple):
    wall_time: float
    failure: str = ""
    cpu_time: float = 0
    peak_memory: int = 0
    memory_is_bound: bool = False
    user_time: float = 0
    calls: Calls | None = None
    placement: Placement = Placement()  # Of all that ran together, if they were watched.
    throttled: float = 0  # Core time that a quota withheld meanwhile.


def run_one(launch: Launch, output: Path, limit: float) -> Ending:
    return run_together([launch], [output], limit)[0][0]


def run_together(
    launches: Sequence[Launch], outputs: Sequence[Path], limit: float, effort: float = 0
) -> tuple[list[Ending], float | None]:
    """How each ended, and how many cores other programs kept busy meanwhile.

    `effort` is the share of a core that watching their workers may take.
    """
    placement, throttled = Placement(), host.throttled_seconds()
    children: list[_Child] = []
    start, busy = time.perf_counter(), host.busy_seconds() - time.process_time()
    try:
        for launch, output in zip(launches, outputs, strict=True):
            children.append(_Child(launch, output))
        if effort:
            placement = _watched(children, sum(len(launch.cpus) for launch in launches), limit, effort)
        for child in children:
            child.ended.wait(max(0, child.start + limit - time.perf_counter()))
    except OSError as error:
        return [Ending(time.perf_counter() - start, f"could not be started: {error.strerror}")], None
    finally:
        late = [not child.ended.is_set() for child in children]
        endings = _clear_up(children)
    span, busy = time.perf_counter() - start, host.busy_seconds() - time.process_time() - busy
    others = max(0, busy - sum(ending.cpu_time for ending in endings)) / span
    throttled = host.throttled_seconds() - throttled
    stopped = f"stopped at the time limit of {quantity(limit, 's')}"
    endings = [
        ending._replace(
            failure=stopped if is_late else ending.failure, placement=placement, throttled=throttled
        )
        for ending, is_late in zip(endings, late, strict=True)
    ]
    is_known = span >= SHORTEST_WATCH and not any(ending.failure for ending in endings)
    return endings, round(others, 2) if is_known else None


class _Child:
    def __init__(self, launch: Launch, output: Path) -> None:
        self.ended = threading.Event()
        with output.open("ab") as log, host.confined_to(launch.cpus):
            self.start = self.end = time.perf_counter()
            self.process = subprocess.Popen(
                launch.words,
                env=launch.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        # It is not reaped yet, so that its id cannot pass to a stranger before its session is killed.
        os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOWAIT)
        self.end = time.perf_counter()
        self.ended.set()

    def reap(self) -> Ending:
        self.ended.wait()
        before = host.calls_so_far()
        _, status, usage = os.wait4(self.process.pid, 0)
        calls = _calls_since(*before) if before else None
        self.process.returncode = code = os.waitstatus_to_exitcode(status)
        failure = f"killed by signal {-code}" if code < 0 else f"exited with status {code}" if code else ""
        # A child's peak starts from its parent's, so one that is no higher only bounds the program's.
        memory, inherited = 1024 * usage.ru_maxrss, host.own_peak_memory()
        is_bound = inherited is None or memory < 1.1 * inherited
        cpu_time = usage.ru_utime + usage.ru_stime
        return Ending(self.end - self.start, failure, cpu_time, memory, is_bound, usage.ru_utime, calls)


def _watched(children: Sequence[_Child], cores: int, limit: float, effort: float) -> Placement:
    watch, gap = Watch((child.process.pid for child in children), cores, effort), SHORTEST_GAP
    for child in children:
        while (left := child.start + limit - time.perf_counter()) > 0 and not child.ended.wait(
            min(gap, left)
        ):
            gap = watch.look()
    return watch.placement()


def _calls_since(before: Calls, asked: int) -> Calls | None:
    """Reaping adds a child's counts to its parent's. Only root may read those of the ended child itself."""
    if not (found := host.calls_so_far()):
        return None
    now = found[0]
    reads, bytes_read = now.reads - before.reads - 1, now.bytes_read - before.bytes_read - asked
    if reads <= 0:
        return None  # A sandbox that counts nothing: even loading a program reads.
    return Calls(reads, now.writes - before.writes, bytes_read, now.bytes_written - before.bytes_written)


def _clear_up(children: Sequence[_Child]) -> list[Ending]:
    leaders = {child.process.pid for child in children}
    family = _family(leaders)
    try:
        _send(family, signal.SIGTERM)
        deadline = time.perf_counter() + GRACE
        for child in children:
            child.ended.wait(max(0, deadline - time.perf_counter()))
    finally:  # A second Ctrl-C only shortens the grace.
        _send([-leader for leader in leaders], signal.SIGKILL)
        _send(_family(family), signal.SIGKILL)
    return [child.reap() for child in children]


def _family(founders: set[int]) -> set[int]:
    """Their sessions and descendants: MPI launchers give each rank a process group or session of its own."""
    ties = {}
    for path in Path("/proc").glob("[0-9]*"):
        if fields := host.text_of(path / "stat").rpartition(")")[2].split():
            ties[int(path.name)] = {int(fields[1]), int(fields[3])}  # Its parent and its session.
    family = founders & ties.keys()
    while more := {pid for pid, tied in ties.items() if tied & family} - family:
        family |= more
    return family


def _send(pids: Iterable[int], number: signal.Signals) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
