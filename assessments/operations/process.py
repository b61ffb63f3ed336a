"""The life of a worker process, with or without Celery: taking jobs, giving signs of life, and stopping."""

import logging
import os
import signal
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import timedelta
from threading import Event, Lock, Thread, Timer
from typing import NoReturn
from uuid import UUID

from django import db

from assessments.common.jobs.kinds import ERRANDS, TASKS
from assessments.common.jobs.lease import hand_back, worker_name
from assessments.models import Job, Worker
from assessments.models.job import now
from assessments.operations.catching_up import catch_up
from assessments.operations.tidying import tidy
from assessments.operations.worker import run_job

POLL_SECONDS = 0.3
ERRAND_SECONDS = 1
SIGN_OF_LIFE_SECONDS = 8
CATCHING_UP_SECONDS = 5
TIDYING_SECONDS = 3600
GRACE_SECONDS = 5  # For the jobs under way. Docker kills a container 10 s after asking it to stop.

logger = logging.getLogger(__name__)
_stopping = Event()


class Lane:
    """Runs jobs of some kinds, one at a time."""

    def __init__(self, kinds: Collection[str]) -> None:
        self.kinds, self.busy = kinds, Lock()

    def take(self, job_id: UUID) -> None:
        with self.busy:
            if not _stopping.is_set():
                run_job(job_id, self.kinds)

    def take_due(self, since: timedelta = timedelta()) -> None:
        ours = Job.objects.filter(kind__in=self.kinds)
        while not _stopping.is_set() and (job_ids := ours.due(since).ids()):
            for job_id in job_ids:
                self.take(job_id)


# Apart, so that a hanging mail server delays no report, and a large trace no password reset.
work, errands = Lane(TASKS.keys() - ERRANDS), Lane(ERRANDS)


def poll() -> NoReturn:
    """The whole of a worker that has no Redis."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
    start_chores()
    keep_doing(work.take_due, POLL_SECONDS, "run jobs")


def start_chores() -> None:
    in_background(_give_sign_of_life, SIGN_OF_LIFE_SECONDS, "give a sign of life")
    in_background(errands.take_due, ERRAND_SECONDS, "run errands")
    in_background(catch_up, CATCHING_UP_SECONDS, "catch up")
    in_background(tidy, TIDYING_SECONDS, "tidy up")


def in_background(action: Callable[[], None], pause: float, purpose: str) -> None:
    Thread(target=keep_doing, args=[action, pause, purpose], daemon=True).start()


def keep_doing(action: Callable[[], None], pause: float, purpose: str) -> NoReturn:
    """Outlives every error, and tells of an outage once."""
    is_failing = False
    while True:
        try:
            action()
        except Exception as error:
            if not is_failing:
                is_foreseen = isinstance(error, db.Error | OSError)
                reason = str(error).partition("\n")[0]
                logger.warning(
                    "Cannot %s, and will keep trying: %s", purpose, reason, exc_info=not is_foreseen
                )
            is_failing = True
        else:
            if is_failing:
                logger.info("Can %s again", purpose)
            is_failing = False
        if is_failing or pause > 60:  # A connection that the database has dropped never recovers.
            db.connection.close()
        time.sleep(max(pause, 2) if is_failing else pause)


def _give_sign_of_life() -> None:
    if not _stopping.is_set():
        sign = Worker(worker_name(), seen_at=now())
        Worker.objects.bulk_create(
            [sign], update_conflicts=True, unique_fields=["name"], update_fields=["seen_at"]
        )


def stop() -> None:
    """Returns at once, because a signal's handler may have interrupted the very job to wait for."""
    if not _stopping.is_set():
        _stopping.set()
        Thread(target=_leave, daemon=False).start()
        Timer(GRACE_SECONDS + 1, os._exit, [0]).start()  # The database may be frozen.


def _leave() -> NoReturn:
    deadline = time.monotonic() + GRACE_SECONDS
    try:
        if not all(
            lane.busy.acquire(timeout=max(0, deadline - time.monotonic())) for lane in (work, errands)
        ):
            logger.info("Stopping, and handing the job under way back")
        with suppress(db.Error):  # The lease lapses in any case.
            hand_back()
    finally:
        os._exit(0)
