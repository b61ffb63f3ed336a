"""A faulty zip says what is wrong, and leaves neither a row nor a file."""

import errno
import json
from hashlib import sha256
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from assessments.common import storage
from assessments.common.refusal import RefusedError
from assessments.evidence import services as evidence
from assessments.issuing.transfer import importing
from assessments.models import Assessment, Code
from perfclinic.files import archive_members
from tests.assessments.evidence_pages import TIMES, url, words
from tests.assessments.transfer.contents import exported, imported, issue, unzipped, zipped
from tests.jobs import run_due_jobs
from tests.small_graphs import small_text

RECORD, RESULT, PDF = (
    f"issued/{name}" for name in ("record.json", "assessment-v1.json", "assessment-v1.pdf")
)
WHOLE = zipped({"times.csv": TIMES})


@pytest.fixture
def refused(assessor, stored):
    def message(data):
        before = Assessment.objects.count(), Code.objects.count(), stored()
        with pytest.raises(RefusedError) as refusal:
            imported(data, assessor)
        assert (Assessment.objects.count(), Code.objects.count(), stored()) == before
        assert str(refusal.value).startswith("sent.zip: ")
        return str(refusal.value)

    return message


def deciding(**decision):
    lines = (f"{key} = {value}" for key, value in decision.items())
    return {"times.csv": TIMES, "decisions.toml": "\n".join(["[[decision]]", *lines])}


def test_a_faulty_folder(refused):
    long_title = small_text("a", Q=("y", "n")).replace('title = "a"', f'title = "{"a" * 200}"')
    for data, fault in [
        (TIMES, "not a zip"),
        (WHOLE[:-30], "cut short"),
        (WHOLE.replace(b"1,100", b"1,900"), "damaged"),
        ({}, "not an assessment"),
        ({"photo.jpg": b"\xff\xd8\xff\0", "letter.txt": "Dear all"}, "not an assessment"),
        ({"flow.zip": WHOLE}, "Unpack it, and import flow.zip"),
        ({"a/assessment.toml": "", "b/assessment.toml": ""}, "b/assessment.toml lies outside"),
        ({"../times.csv": TIMES}, "points out of the folder"),
        ({"times.csv": TIMES, "./times.csv": TIMES}, "in it twice"),
        ({"assessment.toml": "format = 2"}, "assessment.toml: format = 2"),
        ({"assessment.toml": '[core]\npeak = "8"'}, "assessment.toml: [core] peak"),
        ({"assessment.toml": '[code]\nname = "a\\u0000"'}, "assessment.toml holds a NUL"),
        (
            deciding(kind='"columns"', subject='"times.csv"', value="{ header_row = nan }"),
            "decision 1 holds nan",
        ),
        (deciding(kind='"figure"', subject='"x"', value="2026-01-01"), "decision 1 holds 2026-01-01"),
        (deciding(kind='"answer"', subject='"core/Z99"', value='"yes"'), "no such question"),
        (deciding(kind='"graph"', subject='"a"', value=f"'''{long_title}'''"), "over 120 characters"),
    ]:
        assert fault in refused(data)


def test_one_that_unpacks_to_too_much(refused, monkeypatch):
    monkeypatch.setattr(archive_members, "MOST_BYTES", len(TIMES) - 1)
    assert "unpacks to more than" in refused(WHOLE)


def test_a_faulty_export(assessment, assessor, refused):
    issue(assessment, assessor)
    run_due_jobs()
    files = unzipped(exported(assessment))
    record, frozen = json.loads(files[RECORD]), json.loads(files[RESULT])
    (report,) = record["reports"]

    def with_record(**changed):
        return files | {RECORD: json.dumps(record | changed)}

    def with_result(**changed):
        text = json.dumps(frozen | changed).encode()
        listed = report | {"files": report["files"] | {"json": sha256(text).hexdigest()}}
        return with_record(reports=[listed]) | {RESULT: text}

    for data, fault in [
        (with_record(format=2, stage=7), "has format 2, but this site reads format 1"),
        (files | {RECORD: files[RECORD][:-50]}, "record.json is damaged"),
        (with_record(stage="draft"), "$.stage"),
        (with_record(assessor="x" * 201), "$.assessor"),
        (with_record(assessor="\0"), "NUL"),
        (with_record(created_at="0001-01-01T00:00:00+14:00"), "the year 1."),
        (with_record(reports=[report, report]), "twice"),
        (with_record(reports=[report | {"files": {}}]), "only some of the files"),
        (files | {PDF: files[PDF] + b" "}, "assessment-v1.pdf has changed"),
        ({name: files[name] for name in files if name != PDF}, "assessment-v1.pdf is missing"),
        (with_result(schema=3), "has schema 3"),
        (
            with_result(result=frozen["result"] | {"description": {"machine": {"cores_per_node": "x"}}}),
            "can show",
        ),
        (with_result(result=frozen["result"] | {"rubrics": {}}), "not a result that Perfclinic can show"),
    ]:
        assert fault in refused(data)
    without = {name: files[name] for name in files if not name.startswith("issued/")}
    assert imported(without, assessor).assessment.request == assessment.request


def test_the_page_shows_the_fault(client, assessor):
    client.force_login(assessor)
    assert "Choose a zip file" in words(client.post(reverse("transfer:import")))
    page = words(client.post(reverse("transfer:import"), {"file": BytesIO(TIMES)}))
    assert "file: This is not a zip" in page


def test_a_full_disk_keeps_nothing(assessor, stored, monkeypatch):
    def flush(key):
        if len(stored()) > 2:  # The marker, and the first file.
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(storage, "flush", flush)
    with pytest.raises(OSError, match="No space"):
        imported({"a.csv": TIMES, "b.txt": "b"}, assessor)
    assert (Assessment.objects.count(), stored()) == (0, [])


def test_of_two_imports_at_once_the_second_gives_way(assessor, stored, monkeypatch):
    save_whole = importing.save_whole

    def overtaken(*arguments):
        monkeypatch.setattr(importing, "save_whole", save_whole)
        imported(WHOLE, assessor)
        return save_whole(*arguments)

    monkeypatch.setattr(importing, "save_whole", overtaken)
    assert imported(WHOLE, assessor)[:2] == (Assessment.objects.get(), False)
    assert (Code.objects.count(), len(stored())) == (1, 1)


def test_a_damaged_or_missing_file_is_not_exported(assessment, assessor, stored, client):
    evidence.add_files(assessment, assessor, [ContentFile(TIMES, "times.csv")])
    (path,) = stored()
    path.write_bytes(TIMES.replace(b"55", b"66"))
    with pytest.raises(OSError, match=r"times\.csv is damaged"):
        exported(assessment)
    path.unlink()
    client.force_login(assessor)
    assert "times.csv is missing" in words(client.get(url("transfer:export", assessment), follow=True))
