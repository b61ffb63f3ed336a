import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier
from uuid import uuid4

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from assessments.common.jobs import lease, queue
from assessments.common.jobs.lease import Lease, LeaseLost
from assessments.common.refusal import RefusedError
from assessments.models import Job, Worker
from assessments.operations import worker
from tests.jobs import register, run_due_jobs


def claim():
    return Lease.claim(Job.objects.get())


def let_time_pass():
    Job.objects.update(due_at=timezone.now())


def row():
    return Job.objects.values_list("state", "attempts", "error").get()


def test_a_job_runs_once_and_shows_its_progress(job, monkeypatch):
    seen = []

    def task(target, advance):
        advance(40, "Counting")
        seen.append((target, *Job.objects.values_list("state", "progress", "step").get()))

    register(monkeypatch, "trial", task)
    assert queue.enqueue(job.assessment, "trial", job.target) == job
    run_due_jobs()
    let_time_pass()
    queue.retry(job)
    worker.run_job(job.pk)
    assert seen == [(job.target, "running", 40, "Counting")]
    assert row() == ("done", 1, "")


def test_a_failing_job_pauses_stops_after_three_attempts_and_can_be_retried(job, monkeypatch):
    def task(target, advance):
        raise OSError(errno.EACCES, "Permission denied", "/srv/private")

    register(monkeypatch, "trial", task)
    run_due_jobs()
    assert row()[:2] == ("waiting", 1)
    assert Job.objects.get().due_at > job.due_at + timedelta(seconds=1)
    for _ in range(4):
        let_time_pass()
        run_due_jobs()
    assert row() == ("failed", 3, "Permission denied.")

    register(monkeypatch, "trial", lambda target, advance: None)
    queue.retry(job)
    run_due_jobs()
    assert row() == ("done", 1, "")


def test_a_refusal_is_not_tried_again(job, monkeypatch):
    def task(target, advance):
        raise RefusedError("No such mailbox.")

    register(monkeypatch, "trial", task)
    run_due_jobs()
    assert row() == ("failed", 1, "No such mailbox.")


def test_mail_is_tried_for_three_days_and_ever_less_often(assessment, monkeypatch):
    register(monkeypatch, "notice", lambda target, advance: 1 / 0)
    queue.enqueue(assessment, "notice", uuid4())
    pauses = []
    while run_due_jobs() or row()[0] == "waiting":
        pauses.append((Job.objects.get().due_at - timezone.now()).total_seconds())
        let_time_pass()
    assert pauses[:6] == pytest.approx([10, 60, 300, 900, 1800, 3600], abs=5)
    assert round(sum(pauses) / 86400) == 3
    assert row()[0] == "failed"


def test_a_lapsed_lease_passes_on_and_its_first_holder_can_change_nothing(job):
    first = claim()
    assert claim() is None
    let_time_pass()
    second = claim()
    for late in (lambda: first.advance(50, "Late"), lambda: first.fail("Too late"), first.finish):
        with pytest.raises(LeaseLost):
            late()
    assert row() == ("running", 2, "")
    second.finish()
    assert row() == ("done", 2, "")


def test_a_job_that_kills_its_workers_stops_and_can_be_retried(job):
    for _ in range(5):
        assert claim()
        lease.end_leases_of(os.getpid())
    assert claim() is None
    assert row()[:2] == ("failed", 5)
    assert "The worker stopped before it had finished, 5 times" in row()[2]
    queue.retry(job)
    run_due_jobs()
    assert row() == ("done", 1, "")


def test_a_worker_that_is_stopped_hands_its_job_back_uncounted(job):
    Worker.objects.create(name=lease.worker_name())
    claim()
    lease.hand_back()
    assert (row(), Worker.objects.count()) == (("waiting", 0, ""), 0)
    assert claim().job.losses == 0


@pytest.mark.django_db(transaction=True)
def test_a_job_goes_on_while_the_database_is_away(job, monkeypatch):
    faults = []

    def unreliable(execute, *query):
        if faults:
            raise faults.pop()
        return execute(*query)

    def task(target, advance):
        faults.extend([OperationalError("gone"), OperationalError("gone")])  # The progress and the outcome.
        advance(50, "Counting")

    register(monkeypatch, "trial", task)
    with connection.execute_wrapper(unreliable):
        run_due_jobs()
    assert (row(), faults) == (("done", 1, ""), [])


@pytest.mark.django_db(transaction=True)
def test_one_of_many_workers_gets_the_job(job):
    start = Barrier(8)

    def compete(_):
        seen = Job.objects.get()
        start.wait()
        try:
            return Lease.claim(seen) is not None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(compete, range(8))) == 1


@pytest.mark.django_db(transaction=True)
def test_the_heartbeat_renews_the_lease_of_a_silent_task(job, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT", timedelta(milliseconds=10))
    held = claim()
    let_time_pass()
    with held.kept_alive():
        for _ in range(3000):
            if not Job.objects.due().exists():
                break
            time.sleep(0.01)
    assert claim() is None
