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
from threading import Event, Thread
from typing import Self
from uuid import uuid4

from django import db
from django.db.models import F, QuerySet

from assessments.jobs.kinds import pause_after
from assessments.models.job import Job, now

LEASE = timedelta(seconds=20)
HEARTBEAT = timedelta(seconds=4)
MOST_LOSSES = 5  # More than the failures allowed, because a worker's death is seldom the job's fault.
WORKER_LOST = (
    f"The worker stopped before it had finished, {MOST_LOSSES} times. It may have run out of memory or time."
)

logger = logging.getLogger(__name__)


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def hand_back() -> None:
    """Frees this worker's job for another at once, as if the attempt had never been made."""
    held = Job.objects.filter(state=Job.State.RUNNING, worker=worker_name())
    held.update(state=Job.State.WAITING, attempts=F("attempts") - 1, due_at=now(), progress=0, step="")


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
        self._held.update(progress=progress, step=step, due_at=now(LEASE))

    def finish(self) -> None:
        if self._end(state=Job.State.DONE, progress=100, error=""):
            logger.info("Finished the %s job in %.1f s", self.job.kind, time.monotonic() - self.started)

    def fail(self, reason: str, *, for_good: bool = False) -> None:
        kind, line = self.job.kind, " ".join(reason.split())
        pause = None if for_good else pause_after(kind, self.job.attempts - self.job.losses)
        if pause is None:
            if self._end(state=Job.State.FAILED, due_at=now(), progress=0, error=reason):
                logger.error("Gave up the %s job: %s", kind, line)
        elif self._end(state=Job.State.WAITING, due_at=now(pause), progress=0, error=reason):
            logger.info("Will try the %s job again in %d s: %s", kind, pause.total_seconds(), line)

    def _end(self, **outcome: object) -> bool:
        if not (is_held := bool(self._held.update(step="", **outcome))):
            logger.info("Left the %s job, which was deleted or taken over meanwhile", self.job.kind)
        return is_held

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
