from uuid import uuid4

import pytest

from assessments.jobs import queue
from assessments.jobs.kinds import TASKS


@pytest.fixture
def job(assessment, monkeypatch):
    monkeypatch.setitem(TASKS, "trial", lambda target, advance: None)
    return queue.enqueue(assessment, "trial", uuid4())


@pytest.fixture
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda: [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
