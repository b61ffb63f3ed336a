"""What each release stored still opens. `before-0.1.0` stops at migration 0007."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from assessments.operations import schema
from assessments.operations.backups.restoring import restore
from perfclinic.version import VERSION
from tests.releases.data_folder_contents import check
from tests.releases.make_data_folder import KEPT
from tests.servers import ON_POSTGRESQL
from tests.site.other_site import other_site


def kept(name):
    return pytest.mark.parametrize(
        "archive", sorted(KEPT.glob(f"*/{name}")), ids=lambda path: path.parent.name
    )


def expected(archive):
    return json.loads(archive.with_name("expected.json").read_text())


def test_this_release_has_one():
    assert (KEPT / VERSION).is_dir(), "Run: python -m tests.releases.make_data_folder"


@pytest.fixture(autouse=True)
def real_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]


@pytest.mark.skipif(ON_POSTGRESQL, reason="A data folder holds a SQLite database")
@kept("folder.zip")
def test_a_data_folder_opens_whole(archive, tmp_path, django_db_blocker):
    ZipFile(archive).extractall(tmp_path)
    with django_db_blocker.unblock(), other_site(tmp_path):
        schema.migrate()
        check(expected(archive))


@kept("backup.zip")
def test_a_backup_restores_whole(archive, tmp_path, settings, transactional_db):
    settings.MEDIA_ROOT = tmp_path
    assert restore(archive).faults == {}
    check(expected(archive))


@kept("*.zip")
def test_nothing_holds_a_path_of_the_machine_that_made_it(archive):
    ours = [str(Path(__file__).parents[2]), "/tmp/tmp"]
    with ZipFile(archive) as zipped:
        content = b"".join(map(zipped.read, zipped.namelist()))
    assert b"SQLite format 3" in content
    assert not re.search("|".join(map(re.escape, ours)).encode(), content)


@kept("*.zip")
def test_nothing_names_the_host_that_made_it(archive, tmp_path):
    with ZipFile(archive) as zipped:
        (name,) = (name for name in zipped.namelist() if name.endswith(".sqlite3"))
        path = zipped.extract(name, tmp_path)
    with closing(sqlite3.connect(path)) as database:
        rows = "\n".join(database.iterdump())
        database.row_factory = sqlite3.Row
        jobs = [dict(job) for job in database.execute("SELECT * FROM assessments_job")]
    assert {job.get("worker", "") for job in jobs} == {""}  # Before 0.1.0 there was no such column.
    assert 'INSERT INTO "assessments_worker"' not in rows
