"""The life of a worker process, with or without Celery: taking jobs, giving signs of life, and stopping."""

import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from threading import Event, Lock, Thread
from typing import NoReturn
from uuid import UUID

from django import db

from assessments.jobs.lease import hand_back, worker_name
from assessments.jobs.tidying import tidy
from assessments.jobs.worker import run_job
from assessments.models.job import Job, Worker, now

POLL_SECONDS = 0.3
SIGN_OF_LIFE_SECONDS = 8
TIDYING_SECONDS = 3600
GRACE_SECONDS = 5  # For the job under way. Docker kills a container 10 s after asking it to stop.

logger = logging.getLogger(__name__)
_busy, _stopping = Lock(), Event()


def poll() -> NoReturn:
    """The whole of a worker that has no Redis."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
    start_chores()
    keep_doing(take_due, POLL_SECONDS, "run jobs")


def take(job_id: UUID) -> None:
    with _busy:
        if not _stopping.is_set():
            run_job(job_id)


def take_due(since: timedelta = timedelta()) -> None:
    while not _stopping.is_set() and (job_ids := Job.objects.due(since).ids()):
        for job_id in job_ids:
            take(job_id)


def start_chores() -> None:
    in_background(_give_sign_of_life, SIGN_OF_LIFE_SECONDS, "give a sign of life")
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
                logger.warning(
                    "Cannot %s, and will keep trying: %s", purpose, error, exc_info=not is_foreseen
                )
            is_failing = True
            db.connection.close()  # One that the database has dropped never recovers.
            time.sleep(max(pause, 2))
        else:
            if is_failing:
                logger.info("Can %s again", purpose)
            is_failing = False
            time.sleep(pause)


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


def _leave() -> NoReturn:
    try:
        if not _busy.acquire(timeout=GRACE_SECONDS):
            logger.info("Stopping, and handing the job under way back")
        with suppress(db.Error):  # The lease lapses in any case.
            hand_back()
            Worker.objects.filter(name=worker_name()).delete()
    finally:
        os._exit(0)
