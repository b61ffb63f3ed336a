"""A worker's round, in the test's own thread."""

from assessments.common.jobs.kinds import TASKS
from assessments.models import Job
from assessments.operations.worker import run_job


def run_due_jobs():
    for job_id in Job.objects.due().ids():
        run_job(job_id)


def register(monkeypatch, kind, task):
    monkeypatch.setattr(f"{__name__}.registered", task, raising=False)
    monkeypatch.setitem(TASKS, kind, f"{__name__}.registered")
