import pytest

from assessments.issuing.reports import making
from tests.assessments.transfer.contents import rich_assessment


@pytest.fixture(autouse=True)
def stored(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    return lambda: [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@pytest.fixture(autouse=True)
def quick_pdf(monkeypatch):
    """Layout takes seconds. tests/releases has an export with real PDFs."""
    monkeypatch.setattr(making, "render_pdf", lambda _, edition: f"%PDF {edition}".encode() + b"\0\xff\r\n")


@pytest.fixture
def rich(owner, assessor):
    return rich_assessment(owner, assessor)
