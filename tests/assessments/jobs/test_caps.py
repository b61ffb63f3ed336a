"""Jobs in a real child process, and whose turn it is."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from uuid import uuid4

import pytest
from django.db import connection

from assessments.common.jobs import queue
from assessments.common.jobs.lease import Lease
from assessments.models import Job, Study
from assessments.operations import process, runner
from assessments.operations.lanes import Lane
from assessments.operations.worker import run_job
from tests.jobs import register
from tests.site.serving import is_running

CHILD = """
import json, os, sys, tempfile, time, django
from django.conf import settings
settings.DATABASES = {"default": json.loads(sys.argv[1])}
django.setup()
from assessments.common.jobs.kinds import TASKS
from assessments.operations.runner import serve

def greedy(target, advance):
    hoard = [str(number) * 100 for number in range(10**7)]

def endless(target, advance):
    tempfile.mkstemp()
    time.sleep(300)

def crashing(target, advance):
    os._exit(1)

def modest(target, advance):
    print("." * 100, flush=True)
    advance(50, "Counting")

TASKS.update({name: f"__main__.{name}" for name in ("greedy", "endless", "crashing", "modest")})
serve(sys.argv[2])
"""


@pytest.mark.django_db(transaction=True)
def test_a_job_that_goes_too_far_stops_and_the_next_one_runs(assessment, monkeypatch, settings, capfd):
    database = json.dumps(connection.settings_dict, default=str)
    monkeypatch.setattr(runner, "COMMAND", [sys.executable, "-c", CHILD, database])
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "perfclinic_site.settings")
    monkeypatch.setenv("PERFCLINIC_JOB_MEMORY_MB", "400")
    ours = runner.Runner()

    def outcome(kind):
        job = queue.enqueue(assessment, kind, uuid4())
        run_job(job.pk, ours.attempt)
        return Job.objects.values_list("state", "error").get(pk=job.pk)

    assert outcome("crashing") == ("running", "")
    assert Job.objects.due().get().kind == "crashing"  # At once, as after a worker's death.
    state, reason = outcome("greedy")
    assert (state, reason.split(". ")[0]) == ("failed", "It needs more memory than this site allows, 400 MB")
    assert outcome("modest") == ("done", "")

    child, scratch = ours.child.pid, Path(ours.scratch)
    settings.JOB_SECONDS = 1.5
    state, reason = outcome("endless")
    assert (state, is_running(child), scratch.exists()) == ("failed", False, False)
    assert "It took longer than this site allows" in reason
    assert "in endless" in capfd.readouterr().err


def test_people_take_turns(assessment, outsider, colleague, monkeypatch):
    def ask(person):
        study = Study.objects.create(kind="history", owner=person)
        names[study.pk] = person.name
        queue.ensure(None, "trial", [study.pk])

    def task(target, advance):
        served.append(names.get(target, "Owner"))
        if len(served) == 3:
            ask(colleague)

    names, served = {}, []
    register(monkeypatch, "trial", task)
    for _ in range(4):
        ask(outsider)
    queue.ensure(assessment, "trial", [uuid4(), uuid4()])
    Lane({"trial"}).take_due()
    assert served == ["Outsider", "Owner", "Outsider", "Colleague", "Owner", "Outsider", "Outsider"]


def test_a_message_from_redis_sets_its_lane_going(assessment, monkeypatch, settings):
    settings.REDIS_URL = "redis://127.0.0.1/0"  # Nothing connects to it.
    deliver = import_module("assessments.operations.celery_worker").run_job
    monkeypatch.setattr(process.reports, "runner", None)
    deliver(str(queue.enqueue(assessment, "history", uuid4()).pk))
    assert [lane for lane in process.LANES if lane.called.is_set()] == [process.studies]
    deliver(str(queue.enqueue(assessment, "report", uuid4()).pk))
    assert dict(Job.objects.values_list("kind", "state")) == {"history": "waiting", "report": "done"}


def test_only_progress_restarts_a_jobs_clock(job, monkeypatch):
    register(
        monkeypatch, "trial", lambda target, advance: [advance(done, "Reading") for done in (5, 5, 4, 6)]
    )
    heard, words = os.pipe()
    assert runner._run(Lease.claim(job), words) == runner.ENDED
    os.close(words)
    with os.fdopen(heard, "rb") as pipe:
        assert pipe.read() == 2 * runner.MOVED
