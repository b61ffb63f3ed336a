from uuid import uuid4

import pytest

from assessments.common.jobs import queue
from tests.jobs import register


@pytest.fixture
def job(assessment, monkeypatch):
    register(monkeypatch, "trial", lambda target, advance: None)
    return queue.enqueue(assessment, "trial", uuid4())


@pytest.fixture
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda: [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
