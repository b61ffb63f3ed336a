"""Dropped folders and archives, and files that are read in a job."""

import io
import json
import re
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from assessments.common.refusal import RefusedError
from assessments.evidence import reading_job as job
from assessments.issuing.reports import services
from assessments.models import Evidence, Job
from assessments.scoring.case import result_of
from assessments.scoring.readings import current, keeping, progress
from perfclinic.readers.reading import Reading
from perfclinic_site.cli import main
from tests.assessments.evidence_pages import TIMES, upload, url, words
from tests.jobs import run_due_jobs

LSCPU = b"""Architecture:        x86_64
CPU(s):              16
On-line CPU(s) list: 0-15
Thread(s) per core:  2
Core(s) per socket:  4
Socket(s):           2
NUMA node(s):        2
Model name:          Example 4000
"""


@pytest.fixture(autouse=True)
def signed_in(client, assessor):
    client.force_login(assessor)


@pytest.fixture
def nothing_is_small(monkeypatch):
    monkeypatch.setattr(current, "SMALL", 0)


def timing(seconds):
    return b"real %d.00\nuser 99.00\nsys 0.10\n" % seconds


def zipped(files):
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def verdict(assessment):
    assessment.refresh_from_db()
    return assessment.verdicts["intra_node"]


def points(assessment):
    series = result_of(assessment).rubrics["intra_node"].series
    return [(point.count, point.time) for each in series for point in each.points]


def issue(assessment, by):
    return services.issue_report(
        assessment, by, version=1, confirmed=services.fingerprint(result_of(assessment))
    )


def test_a_folder_keeps_its_paths_and_so_its_core_counts(client, assessment):
    files = [SimpleUploadedFile("time.txt", timing(seconds)) for seconds in (100, 55)]
    sent = {"uploads": files, "paths": json.dumps(["threads-1/time.txt", "../threads-2/time.txt"])}
    response = client.post(url("evidence:upload", assessment), sent, headers={"Accept": "application/json"})
    assert "2 threads, from the file's name" in words(client.get(response.json()["location"]))
    assert {each.name for each in assessment.evidence.all()} == {"threads-1/time.txt", "threads-2/time.txt"}
    assert points(assessment) == [(1, 100), (2, 55)]


def test_too_many_files_are_refused_with_the_cure(client, assessment, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    assert "2 GB a file, and 2 files or 4 GB at once" in words(client.get(url("evidence:list", assessment)))
    response = upload(client, assessment, *((f"{n}.txt", timing(n)) for n in (1, 2, 3)))
    assert (response.status_code, assessment.evidence.count()) == (400, 0)
    assert "add them in parts" in response.text


def test_missing_counts_are_asked_for_and_can_be_changed(client, assessment):
    page = upload(client, assessment, ("a.txt", timing(100)), ("b.txt", timing(55)), ("c.txt", timing(7)))
    assert "How many cores did these runs use?" in words(page)
    a, b, c = re.findall(r'name="(\w+)-cores"', page.text)
    counts = url("evidence:counts", assessment)
    sent = {f"{a}-cores": 1, f"{a}-scaling": "on", f"{b}-cores": 0, f"{b}-scaling": "on", f"{c}-cores": ""}
    assert "greater than or equal to 1" in words(client.post(counts, sent))
    assert "How many cores" not in words(client.post(counts, sent | {f"{b}-cores": 2}, follow=True))
    assert points(assessment) == [(1, 100), (2, 55)]
    client.post(counts, {f"{b}-cores": 4, f"{b}-scaling": "on"})
    assert points(assessment) == [(1, 100), (4, 55)]


def test_a_big_file_holds_up_the_report_until_its_job_is_done(client, assessment, assessor, nothing_is_small):
    assert "1 file is still being read" in words(upload(client, assessment, ("times.csv", TIMES)))
    assert "still being read" in words(client.get(url("results:page", assessment)))
    assert verdict(assessment) == "not_assessed"
    with pytest.raises(RefusedError, match=r"times\.csv"):
        issue(assessment, assessor)
    run_due_jobs()
    assert verdict(assessment) == "serious_flaw"
    assert client.get(url("evidence:progress", assessment))["HX-Trigger"] == "filesRead"
    assert issue(assessment, assessor).version == 1


def test_a_failure_is_shown_and_can_be_retried(client, assessment, nothing_is_small, monkeypatch):
    upload(client, assessment, ("times.csv", TIMES))
    with monkeypatch.context() as broken:
        broken.setattr(job, "read_file", lambda *_: default_storage.open("gone"))
        for _ in range(3):
            Job.objects.update(due_at=timezone.now())
            run_due_jobs()
    assert "Reading it failed. No such file" in words(client.get(url("evidence:list", assessment)))
    client.post(url("evidence:read_again", assessment, assessment.evidence.get().sha256))
    run_due_jobs()
    assert verdict(assessment) == "serious_flaw"


def test_a_reading_is_kept_until_the_readers_change(client, assessment, nothing_is_small, monkeypatch):
    upload(client, assessment, ("times.csv", TIMES))
    run_due_jobs()
    with monkeypatch.context() as closed:
        closed.setattr(default_storage, "open", lambda *_: pytest.fail("The page opened the file."))
        assert "4 runs" in words(client.get(url("evidence:list", assessment)))
    monkeypatch.setattr(keeping, "READERS_VERSION", "newer")
    assert "Read now" in words(client.get(url("evidence:list", assessment)))
    client.post(url("evidence:read_again", assessment, assessment.evidence.get().sha256))
    run_due_jobs()
    assert len(points(assessment)) == 4


def test_an_archive_gives_its_files_and_the_export_agrees(client, assessment, tmp_path, capsys):
    members = {"threads-1.txt": timing(100), "in.zip": zipped({"threads-2.txt": timing(95)}), ".junk": b"x"}
    upload(client, assessment, ("runs.zip", zipped(members)))
    run_due_jobs()
    names = sorted(each.name for each in assessment.evidence.all())
    assert names == ["runs.zip", "runs.zip/in.zip/threads-2.txt", "runs.zip/threads-1.txt"]
    assert "2 files added from it" in words(client.get(url("evidence:list", assessment)))
    client.post(url("results:choice", assessment), {"subject": "intra_node.joined", "option": "together"})
    ZipFile(io.BytesIO(client.get(url("transfer:export", assessment)).getvalue())).extractall(tmp_path)
    main(["assess", str(tmp_path), "--json"])
    printed = json.loads(capsys.readouterr().out)["rubrics"]["intra_node"]["score"]
    assert printed == result_of(assessment).rubrics["intra_node"].score == 1 / 128

    archive = assessment.evidence.get(name="runs.zip")
    client.post(url("evidence:set_aside", assessment, archive.sha256), {"reason": "A debug build"})
    assert verdict(assessment) == "not_assessed"


def test_a_damaged_archive_is_kept_with_its_error(client, assessment):
    upload(client, assessment, ("runs.zip", zipped({"times.csv": TIMES})[:-30]))
    run_due_jobs()
    assert "Not counted runs.zip" in words(client.get(url("evidence:list", assessment)))


def test_a_damaged_archive_within_another_is_named(client, assessment):
    inner = zipped({"more.csv": TIMES + b"8,30\n"})[:-30]
    upload(client, assessment, ("runs.zip", zipped({"times.csv": TIMES, "in.zip": inner})))
    run_due_jobs()
    assert "Warning runs.zip/in.zip" in words(client.get(url("evidence:list", assessment)))


def test_the_viewer_reaches_beyond_what_a_page_may_read(client, assessment):
    upload(
        client, assessment, ("long.log", b"".join(b"step number %d done\n" % n for n in range(1, 150_001)))
    )
    page = client.get(url("evidence:source", assessment, assessment.evidence.get().sha256), {"line": 149_999})
    assert re.findall(r'class="cited-line".*<td><span>(.*)</span></td>', page.text) == [
        "step number 149999 done"
    ]


def test_a_files_figures_link_to_their_lines(client, assessment):
    upload(client, assessment, ("threads-1.txt", b"starting\n" + timing(100)))
    page = client.get(url("evidence:facts", assessment, assessment.evidence.get().sha256))
    assert "Runtime 100 s Line 2" in words(page)


def test_progress_follows_the_bytes_read(client, assessment, monkeypatch):
    monkeypatch.setattr(progress, "PAUSE", 0)
    upload(client, assessment, ("log", b"x" * 2**18))
    told = []
    with progress.watched(keeping.as_file(assessment.evidence.get()), told.append).open() as stream:
        while stream.read(1000):
            pass
    assert told == [25, 50, 75, 99]


def test_a_kept_reading_has_no_nul_or_nan():
    reading = Reading("table", values={"x": float("nan")}, warnings=("a\0b", r"\u0000"))
    kept = keeping.from_row(keeping.as_row(Evidence(name="a"), None, reading))
    assert (kept.values, kept.warnings) == ({"x": None}, ("a\ufffdb", r"\u0000"))


def test_the_machine_form_is_filled_from_pasted_output(client, assessment):
    page = url("casework:machine", assessment)
    shown = client.post(page, {"output": LSCPU.decode()}).context["form"].cleaned_data
    assert (shown["name"], shown["processor"], shown["cores_per_node"]) == ("Cluster", "Example 4000", "8")
    sent = {"output": "", "uploads": [SimpleUploadedFile("node.txt", LSCPU)]}
    assert client.post(page, sent).context["form"].cleaned_data["sockets"] == "2"
    assert "does not describe a node" in words(client.post(page, {"output": TIMES.decode()}))
    assessment.refresh_from_db()
    assert assessment.machine["cores_per_node"] == "128"


def test_the_tasks_do_not_ask_for_cores_that_a_file_gives(client, assessment):
    assessment.machine = {}
    assessment.save()
    assert "physical cores" in words(client.get(assessment.get_absolute_url()))
    upload(client, assessment, ("lscpu.txt", LSCPU))
    assert "physical cores" not in words(client.get(assessment.get_absolute_url()))
