"""The administrators' page of workers, and of jobs in trouble."""

from collections import defaultdict
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from assessments.common import access
from assessments.common.jobs import queue
from assessments.common.jobs.announcing import broker_state
from assessments.common.jobs.kinds import NAMES
from assessments.common.storage import database_lacks_room
from assessments.models import Assessment, Job, JobQuerySet, Worker
from assessments.models.job import OVERDUE
from perfclinic.model.formatting import counted


def _managed(request: HttpRequest) -> JobQuerySet:
    access.administrator(request)
    return Job.objects.all()


@require_safe
@never_cache
def overview(request: HttpRequest) -> HttpResponse:
    jobs = _managed(request)
    visible = Assessment.objects.visible_to(access.signed_in(request)).filter(pk=OuterRef("assessment"))
    troubled = (jobs.failing() | jobs.due(OVERDUE)).annotate(may_open=Exists(visible))
    listed = troubled.select_related("assessment__code").order_by("state", "due_at", "pk")
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    alive = set(Worker.objects.alive())
    running = defaultdict[str, list[str]](list)
    for job in jobs.filter(state=Job.State.RUNNING).order_by("created_at"):
        running[job.worker].append(_name(job))
    context = {
        "workers": [
            (worker, worker in alive, running[worker.name]) for worker in Worker.objects.order_by("name")
        ],
        "has_worker": bool(alive),
        "no_room": database_lacks_room(),
        "broker": broker_state(),
        "page": page,
        "rows": [(job, _name(job)) for job in page],
        "failing": jobs.failing().count(),
    }
    return render(request, "jobs/overview.html", context)


@require_POST
def retry(request: HttpRequest, job_id: UUID | None = None) -> HttpResponse:
    jobs = _managed(request)
    if count := queue.retry_failing(jobs.filter(pk=job_id) if job_id else jobs):
        messages.success(request, f"{counted(count, 'job')} will be tried again.")
    return redirect("jobs:overview")


def _name(job: Job) -> str:
    return NAMES.get(job.kind, job.kind)
