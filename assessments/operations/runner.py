"""A worker's child process, which runs its jobs under caps on memory and time.

Whatever a job does there, the worker goes on renewing leases and running its other lanes.
"""

import faulthandler
import os
import pickle
import resource
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, NoReturn

from django import db
from django.conf import settings
from django.urls import reverse

from assessments.common import logs
from assessments.common.jobs.lease import Lease, LeaseLost
from assessments.operations.worker import attempt, reason_of

# -P: a reports.py in the current folder must not stand in for our package.
COMMAND = [sys.executable, "-P", "-m", "django", "worker", "--runner"]
IDLE_SECONDS = 300  # Then it ends, and its memory is free again.
MOST_SPELLS = 12  # A large trace may outlast the time limit so many times, while it moves on.
# The child's words. Each has one byte, so that none arrives in part.
MOVED, ENDED, LOST = b">", b".", b"!"


class Runner:
    """The worker's side. The child starts with the first job, and is kept for the next."""

    def __init__(self) -> None:
        self.child: subprocess.Popen[bytes] | None = None
        self.scratch, self.used_at = "", 0.0

    def attempt(self, lease: Lease) -> None:
        try:
            word = self._outcome(lease)
        except TimeoutError:
            self._end(saying_where=True)
            limit = f"It took longer than this site allows, {settings.JOB_SECONDS / 60:g} minutes for a step."
            lease.fail(f"{limit} Use less data, or ask for a larger PERFCLINIC_JOB_MINUTES.", for_good=True)
            return
        except OSError as error:  # It could not start, or has just died.
            self._end()
            lease.fail(reason_of(error))
            return
        self.used_at = time.monotonic()
        if word == LOST:
            raise LeaseLost
        if word != ENDED:
            self._end()
            lease.lapse()

    def end_if_idle(self) -> None:
        if time.monotonic() - self.used_at > IDLE_SECONDS:
            self._end()

    def _outcome(self, lease: Lease) -> bytes:
        """Empty if the child died."""
        child = self.child if self.child and self.child.poll() is None else self._start()
        assert child.stdin
        assert child.stdout
        child.stdin.write(pickle.dumps(lease))
        deadline = time.monotonic() + MOST_SPELLS * settings.JOB_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            if not select.select([child.stdout], [], [], min(left, settings.JOB_SECONDS))[0]:
                break
            if (word := child.stdout.read(1)) != MOVED:
                return word
        raise TimeoutError

    def _start(self) -> subprocess.Popen[bytes]:
        self._end()
        self.scratch = tempfile.mkdtemp(prefix="perfclinic-jobs-")
        # OpenBLAS sets memory aside for each core, which on a large node would use up the cap.
        variables = os.environ | {"TMPDIR": self.scratch, "OPENBLAS_NUM_THREADS": "1"}
        self.child = subprocess.Popen(
            [*COMMAND, self.scratch],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=variables,
            start_new_session=True,  # So that what it starts can be ended with it.
        )
        return self.child

    def _end(self, *, saying_where: bool = False) -> None:
        if self.child:
            with self.child as child:
                if saying_where:
                    child.send_signal(signal.SIGUSR1)
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(1)
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
        if self.scratch:
            shutil.rmtree(self.scratch, ignore_errors=True)
        self.child, self.scratch = None, ""


def serve(scratch: str) -> NoReturn:
    """The child's side."""
    signal.signal(signal.SIGTERM, lambda *_: None)  # systemd tells every process, but the worker decides.
    faulthandler.register(signal.SIGUSR1, chain=True)
    words = os.dup(1)
    os.dup2(2, 1)  # Libraries print.
    leases = SimpleQueue[Lease]()
    Thread(target=_receive, args=[os.fdopen(os.dup(0), "rb"), leases, scratch], daemon=True).start()
    reverse("home")  # Loads the views now, and not while a job holds the database to write a notice.
    _cap_memory()
    while True:
        word = _run(leases.get(), words)
        db.connection.close()  # One that the database drops meanwhile would fail the next job.
        os.write(words, word)


def _run(lease: Lease, words: int) -> bytes:
    furthest = 0

    def advance(done: int, step: str) -> None:
        nonlocal furthest
        if done > furthest:
            furthest = done
            os.write(words, MOVED)
        lease.advance(done, step)

    try:
        with logs.about(assessment=lease.job.assessment_id, job=lease.job.pk):
            attempt(lease, advance)
    except LeaseLost:
        return LOST
    return ENDED


def _receive(pipe: IO[bytes], leases: SimpleQueue[Lease], scratch: str) -> None:
    """The worker holds the other end of the pipe, which closes even if it is killed."""
    try:
        with suppress(EOFError):
            while True:
                leases.put(pickle.load(pipe))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)


def _cap_memory() -> None:
    """Only the soft limit, because the process that reads a trace sets a larger one for itself."""
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or soft > settings.JOB_MEMORY:
        with suppress(ValueError):  # macOS has no such cap.
            resource.setrlimit(resource.RLIMIT_DATA, (settings.JOB_MEMORY, hard))
