from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from assessments.common import storage
from assessments.common.storage import Stored, read_intact
from assessments.issuing.reports import making, services
from assessments.models import Assessment, Job, Report
from assessments.models.report import ReportIsFinalError
from assessments.scoring.case import result_of
from tests.jobs import run_due_jobs


def issue(assessment, by, version):
    confirmed = services.fingerprint(result_of(assessment))
    return services.issue_report(assessment, by, version=version, confirmed=confirmed)


def measure(assessment, observed):
    assessment.figures = {"core": {"peak": "10 GFLOP/s", "observed": f"{observed} GFLOP/s"}}
    assessment.save()


def markdown_of(report):
    report.refresh_from_db()
    return read_intact(Stored(**report.files["md"])).decode()


def test_each_version_keeps_the_result_of_the_moment_it_was_asked_for(assessment, assessor):
    measure(assessment, 3.7)
    first = issue(assessment, assessor, 1)
    measure(assessment, 9.3)
    second = issue(assessment, assessor, 2)
    run_due_jobs()
    assert "3.7 GFLOP/s" in markdown_of(first)
    assert "9.3 GFLOP/s" not in markdown_of(first)
    assert "9.3 GFLOP/s" in markdown_of(second)
    assert Assessment.objects.get().stage == "issued"
    assert [event.summary for event in assessment.events.filter(owner_sees=True)] == [
        "issued version 2 of the report",
        "issued version 1 of the report",
    ]


def test_an_issued_report_cannot_change(assessment, assessor, files):
    report = issue(assessment, assessor, 1)
    run_due_jobs()
    report.refresh_from_db()
    with pytest.raises(ReportIsFinalError):
        report.save()
    with pytest.raises(ReportIsFinalError):
        report.delete()
    assert not report.attach({"pdf": {}})
    making.make_files(report.pk, lambda *_: None)
    assert Report.objects.get().files == report.files
    assert len(files()) == 3


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    "ask", [services.request_draft, services.request_pre_assessment_report, lambda a, by: issue(a, by, 1)]
)
def test_simultaneous_clicks_make_one_report(assessment, assessor, ask):
    def click(_):
        try:
            return ask(Assessment.objects.get(), assessor).pk
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(click, range(3))) == {Report.objects.get().pk}
    assert Job.objects.count() == 1


def test_each_outcome_releases_a_pre_assessment_report(assessment, assessor):
    versions = []
    for outcome in ("returned", "accepted"):
        assessment.checklist = {"outcome": outcome}
        assessment.save()
        versions.append(services.request_pre_assessment_report(assessment, assessor).version)
    assert versions == [1, 2]
    assert issue(assessment, assessor, 1).version == 1


def test_drafts_do_not_pile_up(assessment, assessor, files, django_capture_on_commit_callbacks):
    for observed in (1, 2, 3):
        measure(assessment, observed)
        with django_capture_on_commit_callbacks(execute=True):
            services.request_draft(assessment, assessor)
        run_due_jobs()
    assert (Report.objects.count(), Job.objects.count(), len(files())) == (1, 1, 3)
    with django_capture_on_commit_callbacks(execute=True):
        issue(assessment, assessor, 1)
    assert (Report.objects.get().version, files()) == (1, [])


def test_two_workers_on_one_report_leave_one_set_of_files(assessment, assessor, files):
    report = issue(assessment, assessor, 1)

    def overtake(progress, step):
        making.make_files(report.pk, lambda *_: None)

    making.make_files(report.pk, overtake)
    assert len(files()) == 3
    assert "Flow" in markdown_of(report)


def test_a_draft_replaced_while_it_is_made_leaves_nothing(assessment, assessor, files):
    draft = services.request_draft(assessment, assessor)
    making.make_files(draft.pk, lambda *_: issue(assessment, assessor, 1))
    assert files() == []


def test_a_full_disk_leaves_no_part_of_a_report(assessment, assessor, files, monkeypatch):
    store = storage.store

    def store_two(*arguments):
        if len(files()) == 3:  # With their marker.
            raise OSError(28, "No space left on device")
        return store(*arguments)

    monkeypatch.setattr(storage, "store", store_two)
    issue(assessment, assessor, 1)
    run_due_jobs()
    assert (Report.objects.get().files, files()) == ({}, [])
    assert Job.objects.get().error == storage.NO_ROOM
