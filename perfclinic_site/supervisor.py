"""Keeps the job worker running beside the server. A crash in PDF layout then costs no page."""

import logging
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from django import db

# -P: a reports.py in the current folder must not stand in for our package.
COMMAND = [sys.executable, "-P", "-m", "django", "worker", "--end-with-parent"]
KILLED = "was killed by signal"
LONGEST_PAUSE_SECONDS = 30
STOPPING_SECONDS = 7  # The worker gives its job five.

logger = logging.getLogger(__name__)


@contextmanager
def worker_running() -> Iterator[None]:
    stopping = Event()
    supervisor = Thread(target=_supervise, args=[stopping], daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _supervise(stopping: Event) -> None:
    pause = 0.5
    while True:
        started = time.monotonic()
        outcome = _run_worker(stopping)
        has_worked = time.monotonic() - started > 10 or outcome.startswith(KILLED)
        if stopping.is_set():
            return
        # A worker that cannot even start is tried less and less often.
        pause = 1 if has_worked else min(2 * pause, LONGEST_PAUSE_SECONDS)
        logger.error("The job worker %s; starting another in %.0f s", outcome, pause)
        if stopping.wait(pause):
            return


def _run_worker(stopping: Event) -> str:
    try:
        # The worker ends when this pipe closes. Its own session keeps Ctrl-C from reaching it.
        worker = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, start_new_session=True)
    except OSError as error:
        return f"could not start ({error.strerror})"
    with worker:
        while worker.poll() is None and not stopping.wait(0.2):
            pass
        worker.terminate()
        with suppress(subprocess.TimeoutExpired):
            worker.wait(STOPPING_SECONDS)
        worker.kill()  # Jobs are safe to interrupt.
    if not stopping.is_set():
        _free_jobs_of(worker.pid)
    if worker.returncode < 0:
        return f"{KILLED} {-worker.returncode}"
    return f"ended with status {worker.returncode}"


def _free_jobs_of(pid: int) -> None:
    from assessments.common.jobs.lease import end_leases_of

    with suppress(db.Error):  # They lapse in any case.
        end_leases_of(pid)
    db.connection.close()
