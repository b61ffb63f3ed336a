from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.utils import timezone

from assessments.common.jobs.lease import Lease
from assessments.common.storage import storing
from assessments.issuing.reports import making, services
from assessments.models import Job, Notice, Report, Worker
from assessments.operations import tidying
from assessments.scoring.case import result_of
from tests.jobs import run_due_jobs


def test_a_worker_that_loses_its_lease_at_the_last_moment_keeps_nothing(
    assessment, assessor, files, monkeypatch
):
    def taken_over_while_storing(assessment_id):
        Job.objects.update(due_at=timezone.now())
        assert Lease.claim(Job.objects.get())
        return storing(assessment_id)

    monkeypatch.setattr(making, "render_pdf", lambda result, edition: b"%PDF")
    monkeypatch.setattr(making, "storing", taken_over_while_storing)
    services.issue_report(
        assessment, assessor, version=1, confirmed=services.fingerprint(result_of(assessment))
    )
    run_due_jobs()
    assert (Report.objects.get().files, files(), Notice.objects.count()) == ({}, [], 0)
    assert Job.objects.values_list("state", "attempts").get() == ("running", 2)


def test_only_old_files_that_a_marker_leads_to_and_no_row_names_are_removed(assessment, files):
    def lose_the_database_while_committing():
        with storing(assessment.pk) as store:
            key, checksum, size = store(ContentFile(b"named"))
            assessment.evidence.create(name="a", storage_key=key, sha256=checksum, size=size)
            store(ContentFile(b"stray"))
            raise OperationalError

    default_storage.save(f"{assessment.pk}/unknown", ContentFile(b"of another database"))
    with pytest.raises(OperationalError):
        lose_the_database_while_committing()
    tidying.tidy()
    assert len(files()) == 4
    tidying.remove_strays(older_than=timedelta())
    assert sorted(path.read_bytes() for path in files()) == [b"named", b"of another database"]


def test_tidying_forgets_old_work_and_dead_workers_but_no_failure(job, files):
    long_ago = timezone.now() - timedelta(days=31)
    Job.objects.create(kind="other", target=job.target, state="failed", due_at=long_ago)
    Job.objects.filter(pk=job.pk).update(state="done", due_at=long_ago)
    Worker.objects.bulk_create([Worker("dead", seen_at=long_ago), Worker("alive")])
    tidying.tidy()
    assert (Job.objects.get().state, Worker.objects.get().name) == ("failed", "alive")
