"""A worker's round, in the test's own thread."""

from assessments.jobs.worker import run_job
from assessments.models import Job


def run_due_jobs():
    for job_id in Job.objects.due().ids():
        run_job(job_id)
