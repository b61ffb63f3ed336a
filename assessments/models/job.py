from datetime import datetime, timedelta
from typing import Self
from uuid import UUID, uuid4

from django.db import connection, models
from django.db.models.expressions import Combinable
from django.db.models.functions import Now
from django.utils import timezone

from assessments.models.assessment import Assessment

OVERDUE = timedelta(seconds=30)  # A healthy site has a worker for a job within this time.
SILENT = timedelta(seconds=30)  # A worker that has given no sign of life for this long is taken for dead.


def now(plus: timedelta = timedelta()) -> datetime | Combinable:
    """By the database's clock, because those of several machines differ. SQLite has only one machine."""
    return (timezone.now() if connection.vendor == "sqlite" else Now()) + plus


class JobQuerySet(models.QuerySet["Job"]):
    def due(self, since: timedelta = timedelta()) -> Self:
        """Waiting for a worker, or held by one whose lease has ended."""
        return self.filter(state__in=[Job.State.WAITING, Job.State.RUNNING], due_at__lte=now(-since))

    def failing(self) -> Self:
        """Given up, or pausing after a failed attempt."""
        return self.filter(state__in=[Job.State.FAILED, Job.State.WAITING]).exclude(error="")

    def ids(self) -> list[UUID]:
        """The next few, longest overdue first."""
        return list(self.order_by("due_at").values_list("pk", flat=True)[:20])


class Job(models.Model):
    """Background work. This row is the truth; a broker only carries its id."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    assessment = models.ForeignKey(Assessment, models.CASCADE, null=True, blank=True, related_name="jobs")
    kind = models.CharField(max_length=30)
    target = models.UUIDField()  # The row to work on, such as a report.
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    losses = models.PositiveSmallIntegerField(default=0)  # Attempts whose worker died.
    lease = models.UUIDField(null=True, blank=True)  # New for each attempt, whose number may recur.
    worker = models.CharField(max_length=300, blank=True)  # That of the latest attempt.
    due_at = models.DateTimeField(default=timezone.now)  # While running: when the lease ends.
    progress = models.PositiveSmallIntegerField(default=0)  # Per cent.
    step = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"])]
        constraints = [models.UniqueConstraint(fields=["kind", "target"], name="one_job_per_target")]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_queued(self) -> bool:
        return not self._state.adding

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.WAITING, self.State.RUNNING)

    @property
    def is_overdue(self) -> bool:
        return self.is_pending and timezone.now() - self.due_at > OVERDUE


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gt=now(-SILENT))


class Worker(models.Model):
    """A sign of life from a process that runs jobs."""

    name = models.CharField(max_length=300, primary_key=True)  # HOST:PID
    seen_at = models.DateTimeField(default=timezone.now)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
