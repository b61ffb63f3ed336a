"""/healthz. Its status is for load balancers, and its body for monitors."""

from django import db
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from assessments.jobs.announcing import broker_state
from assessments.models import Worker


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Pages need only the database, so nothing else takes a web process out of service."""
    try:
        # Fails too on a database that was never migrated.
        database, worker = "ok", "ok" if Worker.objects.alive().exists() else "down"
    except db.Error:
        database, worker = "down", "unknown"
    broker = broker_state()
    status = "down" if database == "down" else "degraded" if "down" in (broker, worker) else "ok"
    parts = {"status": status, "database": database, "broker": broker, "worker": worker}
    return JsonResponse(parts, status=503 if status == "down" else 200)
