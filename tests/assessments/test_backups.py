import errno
import json
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from itertools import count
from threading import Event
from uuid import uuid4
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.test import override_settings

from assessments.evidence.services import add_files
from assessments.issuing.reports import making
from assessments.models import Assessment, Evidence, Notice, Study, User
from assessments.operations.backups import archive, rows, snapshot
from assessments.operations.backups.restoring import restore
from assessments.operations.backups.saving import back_up
from assessments.operations.storage_claim import CLAIMS, claim
from assessments.scoring.case import result_of
from assessments.studies import services as studies
from perfclinic.model.errors import InputError
from perfclinic_site.cli import main, starting
from tests.releases.data_folder_contents import check, fill
from tests.releases.make_data_folder import KEPT
from tests.remote_storage import use_remote_storage
from tests.site.other_site import other_site

pytestmark = pytest.mark.django_db(transaction=True)
SOUND = KEPT / "0.1.0" / "backup.zip"


@pytest.fixture(autouse=True)
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda: [path for path in (tmp_path / "files").glob("*/*") if path.parent.name != CLAIMS]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "site.zip"


@pytest.fixture
def perfclinic(monkeypatch, capsys):
    """The command's status and what it printed."""
    monkeypatch.setattr(starting, "stop_on_signals", lambda: None)
    monkeypatch.setattr(starting.django, "setup", lambda: None)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return lambda *words: (main(list(map(str, words))), "".join(capsys.readouterr()))


def add_evidence(assessment, by, text):
    return add_files(assessment, by, [ContentFile(text.encode(), "notes.txt")])[0].evidence


def everything():
    models = rows.lasting(apps.get_app_config("assessments").get_models())
    results = {each.pk: result_of(each) for each in Assessment.objects.all()}
    return results | {model.__name__: list(model._base_manager.order_by("pk").values()) for model in models}


def fill_the_other_tables():
    def add(model, **values):
        apps.get_model("assessments", model).objects.create(**values)

    flow = Assessment.objects.filter(stage="issued").earliest("created_at")
    pdf = {"key": default_storage.save("pair.pdf", ContentFile(b"1")), "sha256": sha256(b"1").hexdigest()}
    add("SideBySideReport", before=flow, after=flow, content={}, file=pdf)
    add("StudyResult", study=Study.objects.create(kind="history", owner=flow.assessor), content=b"\0\xff")
    add("Removal", id=uuid4(), keys=["evidence/gone"])
    gone = Assessment.objects.create(code=flow.code, stage="submitted")
    Assessment.objects.filter(pk=gone.pk).update(deleted_at=gone.created_at, deleted_by=flow.assessor)


def query(path, statement):
    with (
        ZipFile(path) as zipped,
        closing(sqlite3.connect(zipped.extract(archive.DATABASE, path.parent))) as db,
    ):
        return db.execute(statement).fetchall()


def test_a_site_goes_to_another_database_and_storage_and_back(path, tmp_path, settings, monkeypatch):
    monkeypatch.setattr(making, "render_pdf", lambda result, edition: b"%PDF" + os.urandom(1000))
    expected, local = fill(), settings.STORAGES
    fill_the_other_tables()
    before = everything()
    assert [table for table, found in before.items() if found == []] == []
    assert "pair.pdf" in back_up(path).files
    assert path.stat().st_mode & 0o777 == 0o600

    with other_site(tmp_path / "other"):
        use_remote_storage(settings)
        restore(path)
        assert everything() == before
        back_up(path.with_name("again.zip"))

    call_command("flush", interactive=False)
    settings.STORAGES, settings.MEDIA_ROOT = local, tmp_path / "restored"
    restore(path.with_name("again.zip"))
    assert everything() == before
    check(expected | {"pages": {}})  # tests/releases opens those of a restored site.
    flow = Assessment.objects.filter(stage="issued").earliest("created_at")
    add_evidence(flow, flow.assessor, "New rows must get numbers that are not taken.")


def test_a_backup_holds_one_instant_of_a_site_that_keeps_writing(path, assessment, assessor):
    started, stop = Event(), Event()

    def write():
        with closing(connection):
            for number in count():
                add_evidence(assessment, assessor, f"Note {number}")
                started.set()
                if stop.wait(0.01):
                    return

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            started.wait(60)
            manifest = back_up(path)
        finally:
            stop.set()
        writer.result()

    stored = dict(query(path, "SELECT storage_key, sha256 FROM assessments_evidence"))
    assert 0 < len(stored) < Evidence.objects.count()
    # Each upload writes these three together.
    assert query(path, "SELECT edits FROM assessments_assessment") == [(len(stored),)]
    assert query(path, "SELECT count(*) FROM assessments_event") == [(len(stored),)]
    assert query(path, "PRAGMA foreign_key_check") == []
    with ZipFile(path) as zipped:
        assert {key: sha256(zipped.read(f"files/{key}")).hexdigest() for key in stored} == stored
    assert manifest.faults == {}


def test_a_backup_from_the_wrong_storage_says_so_once(path, perfclinic, assessment, assessor):
    for text in "ab":
        default_storage.delete(add_evidence(assessment, assessor, text).storage_key)
    status, said = perfclinic("backup", path)
    assert (status, said.count("perfclinic:")) == (1, 1)
    assert "needs the same data folder" in said


def test_what_is_deleted_before_its_files_are_copied_is_left_out(path, owner, monkeypatch):
    study = studies.create(Study(kind="history", owner=owner), {"": [ContentFile(b"1", "runs.csv")]})
    take = snapshot.take

    def take_then_delete(database):
        wanted = take(database)
        if study.pk:
            studies.delete(study)
        return wanted

    monkeypatch.setattr(snapshot, "take", take_then_delete)
    assert back_up(path).faults == {}
    assert query(path, "SELECT * FROM assessments_study") == []


def test_lost_files_are_named_and_secrets_stay_behind(path, perfclinic, client, assessment, assessor):
    lost, changed, _ = (add_evidence(assessment, assessor, text).storage_key for text in "abc")
    default_storage.delete(lost)
    with default_storage.open(changed, "wb") as file:
        file.write(b"x")
    client.force_login(assessor)
    Notice.objects.create(address="owner@example.org", text="A secret link")

    status, said = perfclinic("backup", path)
    assert status == 1
    assert f"the database and 2 files to {path}" in said
    assert f"{lost} was already missing" in said
    assert f"{changed} was already damaged" in said
    database = ZipFile(path).read(archive.DATABASE)
    assert b"assessor@example.org" in database
    assert b"A secret link" not in database
    assert client.session.session_key.encode() not in database


def test_a_full_disk_leaves_no_archive(path, perfclinic, assessment, assessor, monkeypatch):
    def full(source, target):
        target.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    add_evidence(assessment, assessor, "a")
    monkeypatch.setattr(archive, "pour", full)
    said = f"perfclinic: Cannot write the backup {path}: No space left on device.\n"
    assert perfclinic("backup", path) == (2, said)
    assert list(path.parent.iterdir()) == []


def test_a_backup_needs_a_site_and_a_new_name(path, perfclinic, tmp_path):
    path.write_text("yesterday")
    assert "it exists already" in perfclinic("backup", path)[1]
    assert path.read_text() == "yesterday"
    assert "it is a folder" in perfclinic("backup", path.parent)[1]
    assert f"there is no folder {tmp_path / 'no'}" in perfclinic("backup", tmp_path / "no" / "site.zip")[1]
    assert "There is no site in" in perfclinic("backup", path, "--data", tmp_path / "typo")[1]
    assert not (tmp_path / "typo").exists()


def altered(path, change):
    with ZipFile(SOUND) as sound:
        members = {name: sound.read(name) for name in sound.namelist()}
    manifest = json.loads(members[archive.MANIFEST])
    change(members, manifest)
    with ZipFile(path, "w") as zipped:
        for name, content in (members | {archive.MANIFEST: json.dumps(manifest)}).items():
            zipped.writestr(name, content)


def last_file(manifest):
    return f"files/{list(manifest['files'])[-1]}"


FAULTS = [
    ("not made by `perfclinic backup`", lambda members, manifest: manifest.update(kind="export")),
    ("from a later release, '9.0'", lambda members, manifest: manifest.update(format=2, perfclinic="9.0")),
    ("its manifest is damaged", lambda members, manifest: manifest.pop("files")),
    ("no key of Perfclinic's", lambda members, manifest: manifest["files"].update({"../key": ""})),
    ("database.sqlite3 is missing or damaged", lambda members, manifest: members.pop(archive.DATABASE)),
    ("is missing or damaged", lambda members, manifest: members.update({last_file(manifest): b"x"})),
]


def test_a_faulty_archive_restores_nothing_and_a_sound_one_then_does(path, perfclinic, files):
    path.write_bytes(SOUND.read_bytes()[:-100])
    assert "it is cut short" in perfclinic("restore", path)[1]
    for reason, change in FAULTS:
        altered(path, change)
        status, said = perfclinic("restore", path)
        assert (status, len(said.splitlines())) == (2, 1)
        assert reason in said
        assert (files(), User.objects.count()) == ([], 0)

    status, said = perfclinic("restore", SOUND)
    assert status == 0
    assert f"Restored the database and {len(files())} files" in said


def test_a_database_of_a_later_release_is_refused(path, perfclinic, tmp_path):
    def upgrade(members, manifest):
        (database := tmp_path / "later.sqlite3").write_bytes(members[archive.DATABASE])
        with closing(sqlite3.connect(database)) as db, db:
            db.execute(
                "INSERT INTO django_migrations VALUES (999, 'assessments', '0999_later', '2099-01-01')"
            )
        members[archive.DATABASE] = database.read_bytes()
        manifest["database"] = sha256(database.read_bytes()).hexdigest()

    altered(path, upgrade)
    assert "from a later release" in perfclinic("restore", path)[1]
    assert not User.objects.exists()


def test_a_site_with_one_account_is_not_overwritten(perfclinic, owner, files):
    assert "the site is not empty" in perfclinic("restore", SOUND)[1]
    assert (files(), list(User.objects.all())) == ([], [owner])


def test_a_storage_serves_one_site(path, perfclinic, tmp_path, settings, files, assessment, assessor):
    live = settings.MEDIA_ROOT
    add_evidence(assessment, assessor, "a")
    back_up(path)
    before = files()

    with other_site(tmp_path / "trial"), override_settings(MEDIA_ROOT=live):
        status, said = perfclinic("restore", path)  # Unclaimed, as release 0.1.0 leaves it.
        assert (status, User.objects.count(), files()) == (2, 0, before)
        assert "in use by another site" in said

    claim()
    claim()
    with other_site(tmp_path / "trial"):
        before[0].rename(tmp_path / "aside")  # The claim alone is enough.
        with override_settings(MEDIA_ROOT=live):
            assert "--take-over-storage" in perfclinic("restore", path)[1]
        (tmp_path / "aside").rename(before[0])
        assert perfclinic("restore", path)[0] == 0
        claim()
        with override_settings(MEDIA_ROOT=live), pytest.raises(InputError, match="with another database"):
            claim()  # Restored apart, and then started with the live site's settings.

    with other_site(tmp_path / "successor"), override_settings(MEDIA_ROOT=live):
        assert perfclinic("restore", path, "--take-over-storage")[0] == 0
        claim()
    assert files() == before
    with pytest.raises(InputError, match="delete claimed-by/"):
        claim()
