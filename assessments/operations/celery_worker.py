"""What a Celery worker does. Importing this registers it with the app."""

import logging
from typing import Any
from uuid import UUID

from celery import signals
from django import db

from assessments.common.jobs.broker import TASK, app
from assessments.models import Job
from assessments.operations import process

__all__ = ["app"]
logger = logging.getLogger(__name__)

SWEEP_SECONDS = 3


@app.task(name=TASK)
def run_job(job_id: str) -> None:
    """The lane chooses whose turn it is, which may be another job's."""
    try:
        kind = Job.objects.due().filter(pk=UUID(job_id)).values_list("kind", flat=True).first()
        if kind in process.reports.kinds:
            process.reports.take_due()  # In this thread, so that Redis gives the next to a free worker.
        for lane in process.LANES:
            if kind in lane.kinds:
                lane.called.set()
    except db.Error as error:
        logger.warning("Cannot run job %s now, so it waits in the database: %s", job_id, error)
        db.connection.close()


@signals.setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """Celery leaves the log and standard output alone if this signal has a receiver."""


@signals.celeryd_after_setup.connect
def start(**_: Any) -> None:
    """Before Celery connects, because Redis may be down.

    The lanes' sweeps run the jobs that no message has brought: one was lost, an attempt failed, or a worker
    died. If they sent them again instead, every worker's would fill Redis with copies.
    """
    process.start(SWEEP_SECONDS)


@signals.worker_shutting_down.connect
def stop(**_: Any) -> None:
    process.stop()
