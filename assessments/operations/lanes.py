"""Which job a worker takes next."""

import time
from collections.abc import Collection
from threading import Event, Lock
from uuid import UUID

from django.db.models import Min, OuterRef, Subquery, UUIDField, Value
from django.db.models.functions import Coalesce

from assessments.models import Job, Membership, Study
from assessments.operations.runner import Runner
from assessments.operations.worker import attempt, run_job

NOBODY = UUID(int=0)


class Lane:
    """Runs jobs of some kinds, one at a time. People take turns, however many jobs each has waiting."""

    def __init__(self, kinds: Collection[str], runner: Runner | None = None) -> None:
        self.kinds, self.runner = kinds, runner
        self.busy, self.called, self.closed = Lock(), Event(), Event()
        self.served_at: dict[UUID, float] = {}

    def take_due(self) -> None:
        self.called.clear()
        while self._take_next():
            pass

    def _take_next(self) -> bool:
        with self.busy:
            if self.closed.is_set():
                return False
            if job_id := self._next():
                run_job(job_id, self.runner.attempt if self.runner else attempt)
            elif self.runner:
                self.runner.end_if_idle()
        return job_id is not None

    def _next(self) -> UUID | None:
        """The oldest job of whoever has gone longest without a turn."""
        due = Job.objects.due().filter(kind__in=self.kinds)
        if not due.exists():
            self.served_at.clear()
            return None
        by_person = due.annotate(person=_person())
        waiting = by_person.values("person").annotate(since=Min("due_at")).order_by("since")
        people: list[UUID] = [each["person"] for each in waiting]
        person = min(people, key=lambda each: self.served_at.get(each, 0), default=NOBODY)
        self.served_at[person] = time.monotonic()
        # Another worker may have taken that person's last job meanwhile.
        return next(iter(by_person.filter(person=person).ids() or due.ids()), None)


def _person() -> Coalesce:
    """For whom a job is: a study's owner, or an assessment's owner, or else its assessor."""
    members = Membership.objects.filter(assessment=OuterRef("assessment")).order_by("-role", "pk")
    study = Study.objects.filter(pk=OuterRef("target")).order_by()
    people = Subquery(study.values("owner")), Subquery(members.values("user")[:1]), Value(NOBODY)
    return Coalesce(*people, output_field=UUIDField())
