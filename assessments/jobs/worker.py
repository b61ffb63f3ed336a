"""Doing the work, whoever delivered the job's id."""

import faulthandler
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django import db

from assessments import logs, storage
from assessments.jobs.kinds import TASKS
from assessments.jobs.lease import Lease
from assessments.models import Job
from assessments.readings.job import Advance
from assessments.refusal import RefusedError

LONGEST_JOB_SECONDS = 600

logger = logging.getLogger(__name__)


def run_job(job_id: UUID) -> None:
    """Does nothing if the job is not due, so an id may be delivered any number of times."""
    if (job := Job.objects.due().filter(pk=job_id).first()) is None:
        return
    with logs.about(assessment=job.assessment_id, job=job.pk):
        if lease := Lease.claim(job):
            _attempt(lease)


def run_due_jobs() -> None:
    for job_id in Job.objects.due().ids():
        run_job(job_id)


def _attempt(lease: Lease) -> None:
    try:
        with lease.kept_alive(), _time_limit(lease.advance) as advance:
            TASKS[lease.job.kind](lease.job.target, advance)
    except RefusedError as refusal:
        lease.fail(_reason(refusal), for_good=True)
    except Exception as error:
        if not (storage.is_full(error) or storage.is_database_away(error)):
            logger.exception("The %s job failed", lease.job.kind)
        if not db.connection.in_atomic_block:
            db.connection.close_if_unusable_or_obsolete()  # The database may have restarted.
        lease.fail(_reason(error))
    else:
        lease.finish()


@contextmanager
def _time_limit(advance: Advance) -> Iterator[Advance]:
    """End the process, saying where it was stuck: one endless job must not hold up all the others."""
    furthest = 0

    def start_clock() -> None:
        faulthandler.dump_traceback_later(LONGEST_JOB_SECONDS, exit=True, file=2)

    def advancing(done: int, step: str) -> None:
        nonlocal furthest
        if done > furthest:  # A large trace may take longer than the limit, but it moves on.
            furthest = done
            start_clock()
        advance(done, step)

    start_clock()
    try:
        yield advancing
    finally:
        faulthandler.cancel_dump_traceback_later()


def _reason(error: Exception) -> str:
    """For assessors, so without the server's paths and addresses."""
    if storage.is_full(error):
        return storage.NO_ROOM
    if storage.is_database_away(error):
        return "The database did not answer."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    text = str(error) if isinstance(error, RefusedError) else f"{type(error).__name__}: {error}"
    return text.replace("\0", "").encode(errors="replace").decode()[:500]
