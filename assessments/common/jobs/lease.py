"""One worker's hold on a job. It lapses when the worker dies, and another worker takes over."""

import logging
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from threading import Event, Thread
from typing import Self
from uuid import uuid4

from django import db
from django.db.models import F, QuerySet

from assessments.common.jobs.kinds import pause_after
from assessments.models import Job, Worker
from assessments.models.job import now

LEASE = timedelta(seconds=20)
HEARTBEAT = timedelta(seconds=4)
MOST_LOSSES = 5  # More than the failures allowed, because a worker's death is seldom the job's fault.
WORKER_LOST = (
    f"The worker stopped before it had finished, {MOST_LOSSES} times. It may have run out of memory."
)

logger = logging.getLogger(__name__)


class LeaseLost(BaseException):
    """Ends a task whose job was deleted or taken over. No reader may catch it as a fault of its file."""


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


def hand_back() -> None:
    """This worker signs off. Its jobs go to another at once, as if the attempt had never been made."""
    held = Job.objects.filter(state=Job.State.RUNNING, worker=worker_name())
    held.update(state=Job.State.WAITING, attempts=F("attempts") - 1, due_at=now(), progress=0, step="")
    Worker.objects.filter(name=worker_name()).delete()


def end_leases_of(pid: int) -> None:
    """For a worker on this machine that is known to be dead, so that nobody waits for them to lapse."""
    Job.objects.filter(state=Job.State.RUNNING, worker=worker_name(pid)).update(due_at=now())
    Worker.objects.filter(name=worker_name(pid)).delete()


@dataclass(frozen=True)
class Lease:
    job: Job
    started: float = field(default_factory=time.monotonic)

    @classmethod
    def claim(cls, job: Job) -> Self | None:
        """None unless the job is due and as it was read. The update is conditional, so one claimant wins."""
        unclaimed = Job.objects.due().filter(
            pk=job.pk, lease=job.lease, state=job.state, attempts=job.attempts
        )
        is_lost = job.state == Job.State.RUNNING
        job.losses += is_lost
        if job.losses >= MOST_LOSSES:
            if unclaimed.update(state=Job.State.FAILED, losses=job.losses, error=WORKER_LOST):
                logger.error("Gave up the %s job: %s", job.kind, WORKER_LOST)
            return None
        job.attempts, job.lease = job.attempts + 1, uuid4()
        taken = {"attempts": job.attempts, "losses": job.losses, "lease": job.lease, "worker": worker_name()}
        if not unclaimed.update(state=Job.State.RUNNING, due_at=now(LEASE), progress=0, step="", **taken):
            return None
        if is_lost:
            logger.warning("Took over the %s job from %s, which stopped answering", job.kind, job.worker)
        logger.info("Started the %s job, attempt %d", job.kind, job.attempts)
        return cls(job)

    @property
    def _held(self) -> QuerySet[Job]:
        """Empty once the job has passed to another worker, so a late writer changes nothing."""
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, lease=self.job.lease)

    def advance(self, progress: int, step: str) -> None:
        """As the last step of a transaction, this lets it commit only while the lease is held."""
        try:
            if not self._held.update(progress=progress, step=step, due_at=now(LEASE)):
                raise LeaseLost
        except db.Error:
            if db.connection.in_atomic_block:
                raise
            db.connection.close()  # The work goes on while the database restarts.

    def is_lost(self) -> bool:
        try:
            return not self._held.exists()
        except db.Error:
            return False

    def finish(self) -> None:
        self._end(state=Job.State.DONE, progress=100, error="")
        logger.info("Finished the %s job in %.1f s", self.job.kind, time.monotonic() - self.started)

    def fail(self, reason: str, *, for_good: bool = False) -> None:
        kind, line = self.job.kind, " ".join(reason.split())
        if for_good or (pause := pause_after(kind, self.job.attempts - self.job.losses)) is None:
            self._end(state=Job.State.FAILED, due_at=now(), progress=0, error=reason)
            logger.error("Gave up the %s job: %s", kind, line)
        else:
            self._end(state=Job.State.WAITING, due_at=now(pause), progress=0, error=reason)
            logger.warning("Will try the %s job again in %d s: %s", kind, pause.total_seconds(), line)

    def lapse(self) -> None:
        """Its process died. The next claim counts that, and no late heartbeat can renew the lease."""
        if self._held.update(due_at=now(), lease=None):
            logger.warning("The process that ran the %s job died", self.job.kind)

    def _end(self, **outcome: object) -> None:
        """Waits for the database: a lapsed lease would be put down to a dead worker, and hide the reason."""
        for tries in count():
            try:
                if not self._held.update(step="", **outcome):
                    raise LeaseLost
                return
            except (db.OperationalError, db.InterfaceError) as error:
                if db.connection.in_atomic_block:
                    raise
                if tries == 1:
                    logger.warning("Cannot record the outcome, and will keep trying: %s", error)
                db.connection.close()
                time.sleep(min(tries, 2))

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        ended = Event()
        heart = Thread(target=copy_context().run, args=[self._beat, ended], daemon=True)
        heart.start()
        try:
            yield
        finally:
            ended.set()
            heart.join()

    def _beat(self, ended: Event) -> None:
        while not ended.wait(HEARTBEAT.total_seconds()):
            try:
                self._held.update(due_at=now(LEASE))
            except db.Error as error:
                logger.warning("Could not renew the lease: %s", error)
            finally:
                db.connection.close()
