import pytest

from assessments.issuing.reports import making
from tests.assessments.api.calling import Caller


@pytest.fixture(autouse=True)
def _files_and_quick_pdf(settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "media"
    monkeypatch.setattr(making, "render_pdf", lambda result, edition: f"%PDF {edition.status}".encode())


@pytest.fixture
def as_owner(owner):
    return Caller(owner)


@pytest.fixture
def as_assessor(assessor):
    return Caller(assessor)


@pytest.fixture
def one(assessment):
    return f"assessments/{assessment.pk}"
