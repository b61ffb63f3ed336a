"""/healthz. Its status is for load balancers, and its body for monitors."""

import time
from collections.abc import Callable
from threading import Thread
from typing import Any

from django import db
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from waitress.task import ThreadedTaskDispatcher

from assessments.common.jobs.announcing import broker_state
from assessments.models import Worker

PATH = "/healthz"
PATIENCE_SECONDS = 2


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Goes first: a monitor asks by IP address and without HTTPS, and a session needs the database."""
    return lambda request: (healthz if request.path == PATH else get_response)(request)


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Pages need only the database, so nothing else takes a web process out of service."""
    silent = {"database": "down", "broker": "down" if settings.REDIS_URL else "unused", "worker": "unknown"}
    parts = silent | _answers_in_time(_ask_database, lambda: {"broker": broker_state()})
    status = "down" if parts["database"] == "down" else "degraded" if "down" in parts.values() else "ok"
    return JsonResponse({"status": status, **parts}, status=503 if status == "down" else 200)


def _answers_in_time(*probes: Callable[[], dict[str, str]]) -> dict[str, str]:
    """Each in a thread, because nothing interrupts a query to a frozen database."""
    answers: dict[str, str] = {}
    threads = [Thread(target=lambda ask: answers.update(ask()), args=[each], daemon=True) for each in probes]
    deadline = time.monotonic() + PATIENCE_SECONDS
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline - time.monotonic())
    return answers


def _ask_database() -> dict[str, str]:
    try:
        # Fails too on a database that was never migrated.
        return {"database": "ok", "worker": "ok" if Worker.objects.alive().exists() else "down"}
    except db.Error:
        return {}
    finally:
        db.connection.close()


def reserve_threads(server: Any) -> None:
    """Lets waitress answer /healthz while all its usual threads are busy, or hang on the database."""
    reserved, usual = ThreadedTaskDispatcher(), server.add_task
    reserved.set_thread_count(4)

    def add_task(channel: Any) -> None:
        is_check = getattr(channel.requests[0], "path", "") == PATH  # A malformed request has none.
        (reserved.add_task if is_check else usual)(channel)

    server.add_task = add_task
