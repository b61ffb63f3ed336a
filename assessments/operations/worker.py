"""Doing the work, whoever delivered the job's id."""

import faulthandler
import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from uuid import UUID

from django.utils.module_loading import import_string

from assessments.common import logs, storage
from assessments.common.jobs import Advance
from assessments.common.jobs.kinds import ERRANDS, TASKS
from assessments.common.jobs.lease import Lease, LeaseLost
from assessments.common.refusal import RefusedError
from assessments.models import Job

LONGEST_JOB_SECONDS = 600

logger = logging.getLogger(__name__)


def run_job(job_id: UUID, kinds: Collection[str] = TASKS) -> None:
    """Does nothing if the job is not due, so an id may be delivered any number of times."""
    if (job := Job.objects.due().filter(pk=job_id, kind__in=kinds).first()) is None:
        return
    with logs.about(assessment=job.assessment_id, job=job.pk):
        if lease := Lease.claim(job):
            try:
                _attempt(lease)
            except LeaseLost:
                logger.info("Left the %s job, which was deleted or taken over meanwhile", job.kind)


def _attempt(lease: Lease) -> None:
    kind = lease.job.kind
    # A process has only one such clock. Errands are bounded by the time-outs of their connections.
    clock = nullcontext(lease.advance) if kind in ERRANDS else _time_limit(lease.advance)
    try:
        with lease.kept_alive(), clock as advance:
            import_string(TASKS[kind])(lease.job.target, advance)
    except RefusedError as refusal:
        lease.fail(_reason(refusal), for_good=True)
    except Exception as error:
        if lease.is_lost():
            raise LeaseLost from error
        is_away = storage.is_database_away(error) or isinstance(error, ConnectionError)
        if not (is_away or storage.is_full(error)):  # Their reason says it all.
            logger.exception("The %s job failed", kind)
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
        return error.strerror.removesuffix(".") + "."
    text = str(error) if isinstance(error, RefusedError) else f"{type(error).__name__}: {error}"
    return text.replace("\0", "").encode(errors="replace").decode()[:500]
