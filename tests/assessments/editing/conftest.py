import pytest

from assessments.casework.services import assign
from assessments.issuing.reports import making
from tests.assessments.editing.tabs import opened


@pytest.fixture(autouse=True)
def files(settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(making, "render_pdf", lambda result, edition: b"%PDF")


@pytest.fixture
def both(assessment, assessor, colleague):
    """Opens a form as the assessor and as a colleague who stands in for a while, and saves the latter's."""

    def overtaken(address, holding, theirs):
        mine = opened(assessor, address, holding)
        assign(assessment, colleague, colleague)
        assert opened(colleague, address, holding).send(theirs).status_code == 302
        assign(assessment, assessor, colleague)
        return mine

    return overtaken
