"""The life of a worker process, with or without Celery: taking jobs, giving signs of life, and stopping."""

import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread, Timer
from typing import NoReturn

from django import db

from assessments.common.jobs.kinds import ERRANDS, READINGS, REPORTS, TASKS
from assessments.common.jobs.lease import hand_back, worker_name
from assessments.models import Worker
from assessments.models.job import now
from assessments.operations.catching_up import catch_up
from assessments.operations.lanes import Lane
from assessments.operations.runner import Runner
from assessments.operations.tidying import tidy

POLL_SECONDS = 0.3
ERRAND_SECONDS = 1
SIGN_OF_LIFE_SECONDS = 8
CATCHING_UP_SECONDS = 5
TIDYING_SECONDS = 3600
GRACE_SECONDS = 5  # For the jobs under way. Docker kills a container 10 s after asking it to stop.

logger = logging.getLogger(__name__)
_stopping = Event()

reports = Lane(REPORTS, Runner())
readings = Lane(READINGS, Runner())
studies = Lane(TASKS.keys() - REPORTS - READINGS - ERRANDS, Runner())
errands = Lane(ERRANDS)  # They parse no upload, and the time-outs of their connections bound them.
LANES = (reports, readings, studies, errands)


def poll() -> NoReturn:
    """The whole of a worker that has no Redis."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
    start(POLL_SECONDS)
    while True:
        time.sleep(1)  # Python handles a signal only in this thread, whichever one it reached.


def start(pause: float) -> None:
    """A lane looks for jobs after each pause, or sooner if it is called."""
    for lane in (reports, readings, studies):
        in_background(lane.take_due, pause, "run jobs", lane.called)
    in_background(errands.take_due, ERRAND_SECONDS, "run errands")
    in_background(_give_sign_of_life, SIGN_OF_LIFE_SECONDS, "give a sign of life")
    in_background(catch_up, CATCHING_UP_SECONDS, "catch up")
    in_background(tidy, TIDYING_SECONDS, "tidy up")


def in_background(
    action: Callable[[], None], pause: float, purpose: str, called: Event | None = None
) -> None:
    Thread(target=keep_doing, args=[action, pause, purpose, called or Event()], daemon=True).start()


def keep_doing(action: Callable[[], None], pause: float, purpose: str, called: Event) -> NoReturn:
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
        called.wait(max(pause, 2) if is_failing else pause)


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
        for lane in LANES:
            lane.closed.set()
        Thread(target=_leave, daemon=False).start()
        Timer(GRACE_SECONDS + 1, os._exit, [0]).start()  # The database may be frozen.


def _leave() -> NoReturn:
    deadline = time.monotonic() + GRACE_SECONDS
    try:
        if not all(lane.busy.acquire(timeout=max(0, deadline - time.monotonic())) for lane in LANES):
            logger.info("Stopping, and handing the job under way back")
        with suppress(db.Error):  # The lease lapses in any case.
            hand_back()
    finally:
        os._exit(0)
