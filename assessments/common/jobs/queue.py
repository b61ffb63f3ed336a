"""Asking for work. Call these inside the transaction that makes the work necessary."""

import logging
from collections.abc import Collection
from uuid import UUID

from django.conf import settings
from django.db import transaction

from assessments.common import logs
from assessments.common.jobs import announcing
from assessments.models import Assessment, Job, JobQuerySet
from assessments.models.job import now

logger = logging.getLogger(__name__)


def enqueue(assessment: Assessment, kind: str, target: UUID) -> Job:
    job, created = assessment.jobs.get_or_create(kind=kind, target=target, defaults={"due_at": now()})
    if created:
        job.refresh_from_db(fields=["due_at"])
        _announce([job])
    return job


def ensure(assessment: Assessment | None, kind: str, targets: Collection[UUID]) -> dict[UUID, Job]:
    """A job for each target whose work is missing. One that is done starts again; a failed one stays so."""
    if not targets:
        return {}
    of_kind = (assessment.jobs if assessment else Job.objects.filter(target__in=targets)).filter(kind=kind)
    jobs = {job.target: job for job in of_kind.all()}
    missing = [target for target in targets if target not in jobs]
    new = [Job(assessment=assessment, kind=kind, target=target, due_at=now()) for target in missing]
    done = [jobs[target].pk for target in targets if target in jobs and jobs[target].state == Job.State.DONE]
    if not (new or done):
        return jobs
    Job.objects.bulk_create(new, ignore_conflicts=True)
    _start_afresh(Job.objects.filter(pk__in=done, state=Job.State.DONE))
    asked = {*done, *(job.pk for job in new)}
    jobs = {job.target: job for job in of_kind.all()}
    _announce([job for job in jobs.values() if job.pk in asked])
    return jobs


def standing(kind: str, targets: Collection[UUID]) -> dict[UUID, Job]:
    """For a page, which queues nothing: where a target's work is yet to be asked for, its job is unsaved."""
    jobs = Job.objects.filter(kind=kind, target__in=targets).exclude(state=Job.State.DONE)
    found = {job.target: job for job in jobs}
    return {target: found.get(target) or Job(kind=kind, target=target) for target in targets}


def retry(job: Job) -> None:
    """Give a failed job a fresh set of attempts. Any other job is left alone."""
    if _start_afresh(Job.objects.filter(pk=job.pk, state=Job.State.FAILED)):
        _announce([job])


def retry_failing(jobs: JobQuerySet) -> int:
    """Also cuts short the pause of those that have not given up yet. Returns how many start again."""
    failing = list(jobs.failing())
    count = _start_afresh(jobs.failing())
    _announce(failing)
    return count


def _start_afresh(jobs: JobQuerySet) -> int:
    return jobs.update(state=Job.State.WAITING, attempts=0, losses=0, progress=0, due_at=now(), error="")


def _announce(jobs: list[Job]) -> None:
    def announce() -> None:
        for job in jobs:
            with logs.about(assessment=job.assessment_id, job=job.pk):
                logger.info("Queued a %s job", job.kind)
        if settings.REDIS_URL:
            announcing.post(job.pk for job in jobs)

    transaction.on_commit(announce, robust=True)
