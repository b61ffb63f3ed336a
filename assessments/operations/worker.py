"""Doing the work, whoever delivered the job's id."""

import logging
from collections.abc import Callable
from uuid import UUID

from django.conf import settings
from django.utils.module_loading import import_string

from assessments.common import logs, storage
from assessments.common.jobs import Advance
from assessments.common.jobs.kinds import TASKS
from assessments.common.jobs.lease import Lease, LeaseLost
from assessments.common.refusal import RefusedError
from assessments.models import Job

logger = logging.getLogger(__name__)


def attempt(lease: Lease, advance: Advance | None = None) -> None:
    """In this process. Records the outcome, or raises LeaseLost."""
    kind = lease.job.kind
    try:
        import_string(TASKS[kind])(lease.job.target, advance or lease.advance)
    except RefusedError as refusal:
        lease.fail(reason_of(refusal), for_good=True)
    except MemoryError as error:
        error.__traceback__ = error.__context__ = None  # Their frames hold what filled the memory.
        limit = f"It needs more memory than this site allows, {settings.JOB_MEMORY // 10**6:,} MB."
        lease.fail(f"{limit} Use less data, or ask for a larger PERFCLINIC_JOB_MEMORY_MB.", for_good=True)
    except Exception as error:
        if lease.is_lost():
            raise LeaseLost from error
        is_away = storage.is_database_away(error) or isinstance(error, ConnectionError)
        if not (is_away or storage.is_full(error)):  # Their reason says it all.
            logger.exception("The %s job failed", kind)
        lease.fail(reason_of(error))
    else:
        lease.finish()


def run_job(job_id: UUID, attempt: Callable[[Lease], None] = attempt) -> None:
    """Does nothing if the job is not due, so an id may be delivered any number of times."""
    if (job := Job.objects.due().filter(pk=job_id).first()) is None:
        return
    with logs.about(assessment=job.assessment_id, job=job.pk):
        if lease := Lease.claim(job):
            try:
                with lease.kept_alive():
                    attempt(lease)
            except LeaseLost:
                logger.info("Left the %s job, which was deleted or taken over meanwhile", job.kind)


def reason_of(error: Exception) -> str:
    """For assessors, so without the server's paths and addresses."""
    if storage.is_full(error):
        return storage.NO_ROOM
    if storage.is_database_away(error):
        return "The database did not answer."
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.removesuffix(".") + "."
    text = str(error) if isinstance(error, RefusedError) else f"{type(error).__name__}: {error}"
    return text.replace("\0", "").encode(errors="replace").decode()[:500]
