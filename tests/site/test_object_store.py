"""A site as the manual sets it up: PostgreSQL, Celery over Redis, and S3, here moto's server."""

import gzip
import json
import os
import re
import signal
import subprocess
from collections import Counter
from hashlib import sha256
from io import BytesIO
from threading import Thread
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
import requests
from storages.backends.s3 import S3Storage
from werkzeug.serving import make_server

from tests.servers import eventually, free_port, new_database, redis_server
from tests.site.serving import CSRF, PERFCLINIC, children_of, serving

# Over 2 MB, so that a job reads it.
TIMES = (b"padding " * 100 + b"\n") * 3000 + b"real 100.00\nuser 99.00\nsys 0.50\n"
PROMOTE = """
import django
django.setup()
from assessments.models import User
User.objects.update(role="administrator")
"""
IS_ON_DISK = """
import sys, django
django.setup()
from django.core.files.storage import default_storage
print(default_storage.open(sys.argv[1]).file.name is not None)  # A spooled file has no name in memory.
"""


@pytest.fixture
def s3(monkeypatch):
    from moto.server import create_backend_app

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    moto, fetches = create_backend_app("s3"), Counter()

    def counting(request, respond):
        fetches[request["PATH_INFO"].removeprefix("/site/")] += request["REQUEST_METHOD"] == "GET"
        return moto(request, respond)

    server = make_server("127.0.0.1", 0, counting, threaded=True)
    Thread(target=server.serve_forever, daemon=True).start()
    options = {"bucket_name": "site", "endpoint_url": f"http://127.0.0.1:{server.port}"}
    options |= {"access_key": "test", "secret_key": "test", "region_name": "us-east-1"}
    bucket = S3Storage(**options).bucket
    bucket.create()
    yield SimpleNamespace(
        setting=json.dumps({"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}),
        fetches=fetches,
        sizes=lambda folder: {each.key: each.size for each in bucket.objects.filter(Prefix=folder)},
    )
    server.shutdown()


@pytest.fixture
def site(tmp_path, s3):
    port = free_port()
    settings = {
        "PERFCLINIC_DATABASE_URL": new_database(),
        "PERFCLINIC_REDIS_URL": f"redis://127.0.0.1:{port}/0",
        "PERFCLINIC_STORAGE": s3.setting,
        "PERFCLINIC_SECRET_KEY": "only for tests " * 4,
    }
    with redis_server(port, tmp_path), serving(tmp_path, **settings) as site:
        yield site


def upload(site, path, field, name, content):
    """The path of the page that follows."""
    with requests.Session() as browser:
        browser.trust_env = False
        browser.cookies.update({"perfclinic_session": site.session, "csrftoken": CSRF})
        form, files = {"csrfmiddlewaretoken": CSRF, "title": name}, {field: (name, content)}
        answer = browser.post(site.address + path, form, files=files, allow_redirects=False, timeout=90)
    assert answer.status_code == 302, answer.text
    return answer.headers["Location"]


def test_an_assessment_from_upload_to_erasure(site, s3, tmp_path):
    reports = site.new_assessment("Flow")
    home = reports.removesuffix("reports/")
    folder = home.split("/")[2]

    bomb = gzip.compress(b"commit,benchmark,value\n" + b"a,b,1\n" * 8_000_000, 6)
    history = upload(site, "/histories/add/", "uploads", "long.csv.gz", bomb)
    eventually(lambda: "the limit for files of this size" in site.page(history))
    [studies] = children_of(*site.workers())
    os.kill(studies, signal.SIGSTOP)  # The next history hangs, and must hold nothing else up.
    try:
        upload(site, "/histories/add/", "uploads", "stuck.csv.gz", bomb)
        upload(site, home + "evidence/upload/", "uploads", "job.log", TIMES)
        eventually(lambda: "Finished the reading job" in site.log.read_text())
        [key] = s3.sizes(folder)
        assert s3.fetches[key] == 1
        confirmed = re.search(r'name="confirmed" value="(\w+)"', site.page(reports + "issue/"))[1]
        site.page(reports + "issue/", {"version": 1, "confirmed": confirmed})
        pdf = site.finished_pdf(reports)
    finally:
        os.kill(studies, signal.SIGCONT)
    assert pdf.startswith(b"%PDF")
    assert len(s3.sizes(folder)) == 1 + 3
    assert site.run_python(IS_ON_DISK, key) == "True\n"

    export = site.fetch(home + "export/")
    with ZipFile(BytesIO(export)) as zipped:
        assert {TIMES, pdf} <= set(map(zipped.read, zipped.namelist()))
    copy = upload(site, "/import/", "file", "flow.zip", export)
    assert copy != home

    subprocess.run([PERFCLINIC, "backup", tmp_path / "site.zip"], env=site.environment, check=True)
    trial = site.environment | {"PERFCLINIC_DATABASE_URL": "", "PERFCLINIC_DATA": str(tmp_path / "trial")}
    restore = [PERFCLINIC, "restore", tmp_path / "site.zip"]
    assert (
        "in use by another site" in subprocess.run(restore, env=trial, capture_output=True, text=True).stderr
    )

    site.run_python(PROMOTE)
    site.page(home + "delete/", {"name": "Flow"})
    assert len(s3.sizes(folder)) == 1 + 3  # It is only hidden.
    site.page(f"/assessments/deleted/{folder}/erase/", {"name": "Flow"})
    eventually(lambda: not s3.sizes(folder))

    assert site.finished_pdf(copy + "reports/") == pdf
    assert site.fetch(f"{copy}evidence/files/{sha256(TIMES).hexdigest()}/download/") == TIMES
    assert "Traceback" not in site.log.read_text()
    assert list(site.data.glob("files/*")) == []
