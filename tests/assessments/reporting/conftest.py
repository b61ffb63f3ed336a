import pytest

from assessments.issuing.reports import making


@pytest.fixture(autouse=True)
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.fixture(autouse=True)
def quick_pdf(monkeypatch):
    """Layout takes seconds. tests/site makes real PDFs through both kinds of worker."""
    monkeypatch.setattr(making, "render_pdf", lambda result, edition: f"%PDF {edition.status}".encode())
