"""A web process and a worker of different versions."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.utils import timezone

from assessments.models import Job, StoredReading
from assessments.scoring.readings import current, keeping
from tests.assessments.evidence_pages import TIMES, upload, url, words
from tests.jobs import run_due_jobs


@pytest.fixture
def page(client, assessor, assessment, files, monkeypatch):
    """Of evidence that the old version has read, and only a job can read."""
    monkeypatch.setattr(current, "SMALL", 0)
    client.force_login(assessor)
    with version("old"):
        upload(client, assessment, ("times.csv", TIMES))
        run_due_jobs()
    return lambda: words(client.get(url("evidence:list", assessment)))


@contextmanager
def version(name, started=None):
    with pytest.MonkeyPatch.context() as process:
        process.setattr(keeping, "READERS_VERSION", name)
        process.setattr(keeping, "STARTED", started or timezone.now())
        yield


def test_a_new_site_takes_an_old_workers_reading_for_an_hour(page):
    with version("new", timezone.now()):
        assert "still being read" in page()
        with version("old"):
            run_due_jobs()
        assert "4 runs" in page()
        assert Job.objects.get().state == "done"

    now = timezone.now()
    StoredReading.objects.update(made_at=now - timedelta(minutes=61))
    with version("new", now - timedelta(days=1)):
        assert "still being read" in page()
        run_due_jobs()
        assert "4 runs" in page()
    assert StoredReading.objects.get().version == "new"


@pytest.mark.parametrize("change", [(b'"format":', b'"shape":'), (b'"metric":"', b'"metric":"novel_')])
def test_a_reading_in_another_shape_says_so_and_asks_for_no_more(page, client, assessment, change):
    row = StoredReading.objects.get()
    StoredReading.objects.update(content=bytes(row.content).replace(*change))
    with version("new", row.made_at - timedelta(seconds=1)):
        assert "The worker runs another version of Perfclinic" in page()
        assert Job.objects.get().state == "done"
        client.post(url("evidence:read_again", assessment, row.evidence.sha256))
        run_due_jobs()
        assert "4 runs" in page()
