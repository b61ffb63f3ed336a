"""The administrators' page, /healthz, the log, and the answers to a request that the server cannot serve."""

import errno
import logging
from datetime import timedelta
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.core.files.storage import FileSystemStorage
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from assessments.common import logs
from assessments.common.jobs import queue
from assessments.issuing.reports import services
from assessments.models import Evidence, Job, Worker
from tests.assessments.evidence_pages import TIMES, upload, url, words
from tests.jobs import run_due_jobs
from tests.servers import ON_POSTGRESQL


def failed(assessment, reason):
    return Job.objects.create(
        assessment=assessment, kind="report", target=uuid4(), state="failed", attempts=3, error=reason
    )


def test_an_administrator_sees_why_jobs_failed_and_retries_one_or_all(client, administrator, assessment):
    first, *_ = [failed(assessment, f"Reason <{number}>") for number in range(3)]
    client.force_login(administrator)
    page = client.get("/jobs/")
    assert "Reason &lt;0&gt;" in page.text
    assert "No worker is running" in words(page)
    assert "1 job will be tried again" in words(client.post(f"/jobs/{first.pk}/retry/", follow=True))
    assert Job.objects.get(state="waiting", attempts=0, error="") == first
    assert "2 jobs will be tried again" in words(client.post("/jobs/retry/", follow=True))
    assert not Job.objects.filter(state="failed")


def test_the_jobs_page_makes_as_many_queries_for_many_as_for_one(client, administrator, assessment):
    client.force_login(administrator)
    counts = []
    for more in (1, 9):
        for _ in range(more):
            Worker.objects.create(name=failed(assessment, "No.").pk)
        with CaptureQueriesContext(connection) as queries:
            client.get("/jobs/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("silence", "status", "worker"), [(5, "ok", "ok"), (40, "degraded", "down")])
def test_healthz_tells_of_a_silent_worker_and_names_no_host(client, silence, status, worker):
    Worker.objects.create(name="node-7:123", seen_at=timezone.now() - timedelta(seconds=silence))
    response = client.get("/healthz", headers={"Host": "192.0.2.1"})
    assert response.status_code == 200
    assert response.json() == {"status": status, "database": "ok", "broker": "unused", "worker": worker}


@pytest.fixture
def log(caplog):
    caplog.handler.addFilter(subject := logs.Subject())
    caplog.handler.setFormatter(logging.Formatter("%(subject)s: %(message)s"))
    yield caplog
    caplog.handler.removeFilter(subject)


def test_web_and_worker_name_the_assessment_and_the_job(job, log, django_capture_on_commit_callbacks):
    Job.objects.update(state="failed")
    with django_capture_on_commit_callbacks(execute=True):
        queue.retry(job)
    run_due_jobs()
    for event in ("Queued a", "Started the", "Finished the"):
        assert f"[assessment={job.assessment_id} job={job.pk}]: {event} trial job" in log.text


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    ("error", "status", "text"),
    [
        (OSError(errno.EDQUOT, "Disk quota exceeded", "/srv/secret"), 507, "disk is full"),
        (OperationalError("no answer from /srv/secret"), 503, "cannot reach its database"),
        (KeyError("/srv/secret"), 500, "went wrong on our side"),
    ],
)
def test_a_fault_is_told_plainly_and_logged(
    client, assessor, assessment, monkeypatch, log, error, status, text
):
    monkeypatch.setattr(services, "reports_with_jobs", raising(error))
    client.force_login(assessor)
    client.raise_request_exception = False
    for accepted in ("text/html", "application/json"):
        response = client.get(f"/assessments/{assessment.pk}/reports/", headers={"Accept": accepted})
        assert (response.status_code, response["Content-Type"].split(";")[0]) == (status, accepted)
        assert text in response.text
        assert "secret" not in response.text
    assert text in response.json()["error"]  # Which the script for uploads shows.
    assert f"[assessment={assessment.pk}]: " in log.text


def test_a_save_that_fails_at_its_commit_is_not_called_saved(
    transactional_db, client, assessor, assessment, monkeypatch
):
    """SQLite often learns only then that the disk is full."""
    client.force_login(assessor)
    client.raise_request_exception = False
    with monkeypatch.context() as failing:
        failing.setattr(connection, "commit", raising(OperationalError("gone")))
        assert client.post(url("evidence:figures", assessment), {"core.peak": "9 GFLOP/s"}).status_code == 503
    assessment.refresh_from_db()
    assert assessment.figures == {}
    assert "Saved the figures" not in client.get(assessment.get_absolute_url()).text


def test_the_log_keeps_no_secret_of_a_link(client, db, monkeypatch, log):
    monkeypatch.setattr(connection, "cursor", raising(OperationalError("gone")))
    client.raise_request_exception = False
    assert client.get("/accounts/invited/sesame/").status_code == 503
    monkeypatch.undo()
    assert log.messages == ["Service Unavailable: /accounts/invited/…/"]


@pytest.mark.skipif(ON_POSTGRESQL, reason="Its disk is out of sight")
def test_pages_say_that_jobs_wait_for_room_in_sqlite(client, administrator, assessment, monkeypatch):
    services.request_draft(assessment, administrator)
    client.force_login(administrator)
    paths = ("/jobs/", f"/assessments/{assessment.pk}/reports/")
    assert not any("is full" in client.get(path).text for path in paths)
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=4096))
    assert all("is full" in client.get(path).text for path in paths)


def test_an_upload_that_fills_the_disk_leaves_nothing(client, assessor, assessment, files, monkeypatch):
    save = FileSystemStorage._save

    def fill_up(self, name, content):
        save(self, name, content)
        if len(files()) == 3:  # A marker, the first file, and what fitted of the second.
            raise OSError(errno.ENOSPC, "No space left on device")
        return name

    client.force_login(assessor)
    client.raise_request_exception = False
    sent = ("times.csv", TIMES), ("time.txt", b"real 2.00\nuser 1.00\nsys 0.10\n")
    with monkeypatch.context() as full:
        full.setattr(FileSystemStorage, "_save", fill_up)
        assert upload(client, assessment, *sent).status_code == 507
    assert (files(), Evidence.objects.count()) == ([], 0)
    upload(client, assessment, *sent)
    assert (len(files()), Evidence.objects.count()) == (2, 2)
