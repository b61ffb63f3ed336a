"""Pages only look; workers make again what an upgrade has outdated."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assessments.evidence.services import correct_columns
from assessments.models import Assessment, Job, StoredReading, StudyResult
from assessments.operations.catching_up import catch_up
from assessments.scoring.readings import current, keeping
from assessments.studies import results
from tests.assessments.evidence_pages import TIMES, upload, url, words
from tests.assessments.routes import arguments, routes  # noqa: F401
from tests.assessments.test_access import RULES
from tests.jobs import run_due_jobs


@pytest.fixture
def page(client, assessor, assessment, files):
    client.force_login(assessor)
    upload(client, assessment, ("times.csv", TIMES))
    return lambda: words(client.get(url("evidence:list", assessment)))


def test_a_small_file_shows_at_once_and_a_worker_renews_the_verdicts(page, monkeypatch):
    monkeypatch.setattr(keeping, "READERS_VERSION", "next")
    Assessment.objects.update(verdicts={})
    assert "4 runs" in page()
    catch_up()
    assert StoredReading.objects.get().version == "next"
    assert Assessment.objects.get().verdicts["intra_node"] == "serious_flaw"


def test_a_large_file_waits_for_an_idle_worker(page, assessment, monkeypatch):
    monkeypatch.setattr(keeping, "READERS_VERSION", "next")
    monkeypatch.setattr(current, "SMALL", 0)
    assert "It will be read when a worker is idle" in page()
    other = Job.objects.create(kind="report", target=assessment.pk)
    catch_up()
    assert list(Job.objects.all()) == [other]
    other.delete()
    catch_up()
    run_due_jobs()
    assert "4 runs" in page()


def test_a_correction_made_while_a_job_reads_is_not_lost(page, assessment, assessor, monkeypatch):
    monkeypatch.setattr(current, "SMALL", 0)
    evidence, before = assessment.evidence.get(), StoredReading.objects.get().key
    Job.objects.create(assessment=assessment, kind="reading", target=evidence.pk, state="running")
    correct_columns(evidence, assessor, {"roles": {}})
    Job.objects.update(state="done")
    catch_up()
    run_due_jobs()
    assert StoredReading.objects.get().key != before


@pytest.mark.parametrize("small", [0, 10**6])
def test_no_page_writes_or_queues(client, assessor, assessment, arguments, small, monkeypatch):  # noqa: F811
    run_due_jobs()
    assert StoredReading.objects.exists()
    assert StudyResult.objects.exists()
    monkeypatch.setattr(keeping, "READERS_VERSION", "next")
    monkeypatch.setattr(current, "SMALL", small)
    monkeypatch.setattr(results, "SMALL", small)
    client.force_login(assessor)
    for name, needed in routes():
        if name in RULES:
            Assessment.objects.filter(pk=assessment.pk).update(stage=RULES[name][2])
            with CaptureQueriesContext(connection) as queries:
                client.get(reverse(name, kwargs={key: arguments[key] for key in needed}))
            statements = [query["sql"] for query in queries if "django_session" not in query["sql"]]
            assert not [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE"))], name
