import pytest

from assessments.issuing.reports import making, services
from assessments.scoring.case import result_of
from assessments.studies.codes import making as side_by_side
from tests.jobs import run_due_jobs


@pytest.fixture(autouse=True)
def storage_with_quick_pdfs(settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT, settings.SITE_URL = tmp_path, "https://clinic.example.org"
    monkeypatch.setattr(making, "render_pdf", lambda result, edition: f"%PDF {edition.version}".encode())
    monkeypatch.setattr(side_by_side, "render_pdf", lambda pair, heading: b"%PDF of two")


@pytest.fixture
def issue(assessor):
    def next_version(assessment, *, made=True):
        version = services.version_after(services.last_released(assessment))
        confirmed = services.fingerprint(result_of(assessment))
        report = services.issue_report(assessment, assessor, version=version, confirmed=confirmed)
        if made:
            run_due_jobs()
            report.refresh_from_db()
        return report

    return next_version
