"""What a Celery worker does. Importing this registers it with the app."""

import logging
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from celery import signals
from django import db

from assessments.common.jobs.broker import TASK, app
from assessments.operations import process

__all__ = ["app"]
logger = logging.getLogger(__name__)

SWEEP = timedelta(seconds=3)


@app.task(name=TASK)
def run_job(job_id: str) -> None:
    try:
        process.work.take(UUID(job_id))
    except db.Error as error:
        logger.warning("Cannot run job %s now, so it waits in the database: %s", job_id, error)
        db.connection.close()


@signals.setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """Celery leaves the log and standard output alone if this signal has a receiver."""


@signals.celeryd_after_setup.connect
def start(**_: Any) -> None:
    """Before Celery connects, because Redis may be down.

    The sweeper runs the jobs that no message has brought: one was lost, an attempt failed, or a worker
    died. If it sent them again instead, every worker's would fill Redis with copies.
    """
    process.start_chores()
    process.in_background(partial(process.work.take_due, since=SWEEP), SWEEP.total_seconds(), "run jobs")


@signals.worker_shutting_down.connect
def stop(**_: Any) -> None:
    process.stop()
