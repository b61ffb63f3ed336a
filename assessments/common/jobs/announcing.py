"""A web process's dealings with Redis. Celery is imported only when needed, since that takes 0.3 s."""

from collections.abc import Iterable
from functools import cache
from queue import SimpleQueue
from threading import Thread
from typing import Literal
from uuid import UUID

from django.conf import settings


def broker_state() -> Literal["ok", "down", "unused"]:
    if not settings.REDIS_URL:
        return "unused"
    from assessments.common.jobs.broker import answers

    return "ok" if answers() else "down"


def post(job_ids: Iterable[UUID]) -> None:
    """One thread sends them all, so that no page waits for a frozen Redis and no threads pile up."""
    for job_id in job_ids:
        _outbox().put(job_id)


@cache
def _outbox() -> SimpleQueue[UUID]:
    outbox = SimpleQueue[UUID]()
    Thread(target=_send_from, args=[outbox], daemon=True).start()
    return outbox


def _send_from(outbox: SimpleQueue[UUID]) -> None:
    from assessments.common.jobs.broker import send

    while True:
        job_ids = [outbox.get()]
        while not outbox.empty():
            job_ids.append(outbox.get())
        send(job_ids)
