"""The assessment.toml of an uploaded archive counts as that of a dropped folder does."""

import io
import tarfile
import zipfile

import pytest

from assessments.models import StoredReading
from assessments.scoring.case import result_of
from assessments.scoring.changes import follow_readings
from perfclinic import assess
from tests.assessments.evidence_pages import TIMES, type_figures, upload, url, words
from tests.jobs import run_due_jobs

TOML = b'[core]\npeak = "8 GFLOP/s"\n[porting]\nruntime = "100 s"\n'
TAKEN = {"core": {"peak": "8 GFLOP/s"}, "porting": {"runtime": "100 s"}}


@pytest.fixture(autouse=True)
def signed_in(client, assessor):
    client.force_login(assessor)


def upload_tar(client, assessment, members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, data in {"times.csv": TIMES, **members}.items():
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    upload(client, assessment, ("runs.tgz", packed.getvalue()))
    run_due_jobs()
    assessment.refresh_from_db()


@pytest.mark.parametrize("folder", ["", "./", "runs/", "./runs/"])
def test_its_figures_fill_the_gaps(client, assessment, folder):
    upload_tar(client, assessment, {f"{folder}assessment.toml": TOML})
    assert assessment.figures == TAKEN
    assert "took figures from runs.tgz/assessment.toml" in words(
        client.get(url("casework:history", assessment))
    )


def test_unpacking_again_does_not_bring_back_what_was_cleared(client, assessment):
    upload_tar(client, assessment, {"assessment.toml": TOML})
    assessment.figures = {}
    assessment.save()
    StoredReading.objects.update(key="stale")
    follow_readings(assessment)
    run_due_jobs()
    assessment.refresh_from_db()
    assert not StoredReading.objects.filter(key="stale").exists()
    assert assessment.figures == {}


@pytest.mark.parametrize(
    ("members", "warning"),
    [
        ({"a/assessment.toml": TOML, "b/assessment.toml": TOML}, "No assessment.toml was taken"),
        ({"assessment.toml": b"", "decisions.toml": b"format = 1"}, "issued/ are passed over"),
        ({"assessment.toml": b"[core"}, "Nothing was taken from this file"),
    ],
)
def test_a_doubtful_one_is_reported_and_the_evidence_still_counts(client, assessment, members, warning):
    upload_tar(client, assessment, members)
    assert (assessment.figures, assessment.evidence.count()) == ({}, 2)
    assert warning in words(client.get(url("evidence:list", assessment)))


def test_a_dropped_description_keeps_the_typed_porting_figures(client, assessment):
    client.post(url("porting:page", assessment), {"porting.memory": "30 GB"})
    upload(client, assessment, ("assessment.toml", TOML))
    assessment.refresh_from_db()
    assert assessment.figures == TAKEN | {"porting": {"runtime": "100 s", "memory": "30 GB"}}


def set_aside(client, assessment, name, reason):
    checksum = assessment.evidence.get(name=name).sha256
    return words(
        client.post(url("evidence:set_aside", assessment, checksum), {"reason": reason}, follow=True)
    )


def restore(client, assessment, name):
    checksum = assessment.evidence.get(name=name).sha256
    return words(client.post(url("evidence:restore", assessment, checksum), follow=True))


def aside(assessment):
    return {file.name: file.exclusion.reason for file in result_of(assessment).files if file.exclusion}


def test_its_figures_go_and_come_back_with_it_unless_they_were_typed_over(client, assessment):
    toml = b'[core]\npeak = "8 GFLOP/s"\nobserved = "2 GFLOP/s"\n'
    toml += b"[pre_assessment]\nbuilt_as_instructed = true\n"
    upload_tar(client, assessment, {"assessment.toml": toml})
    assert assessment.verdicts["core"] == "serious_flaw"
    checklist = assessment.checklist
    type_figures(client, assessment, {"core.peak": "8 GFLOP/s", "core.observed": "7 GFLOP/s"})
    assert "“8 GFLOP/s”" in set_aside(client, assessment, "runs.tgz", "Another code")
    assessment.refresh_from_db()
    assert assessment.figures == {"core": {"observed": "7 GFLOP/s"}}
    assert (assessment.verdicts["core"], assessment.checklist) == ("not_assessed", {"outcome": "accepted"})
    restore(client, assessment, "runs.tgz")
    assessment.refresh_from_db()
    assert (assessment.verdicts["core"], assessment.checklist) == ("good", checklist)  # 7 of 8.


def test_a_file_that_was_set_aside_by_itself_stays_so(client, assessment):
    upload_tar(client, assessment, {"noisy.csv": TIMES + b"16,90\n"})
    set_aside(client, assessment, "runs.tgz/noisy.csv", "Noisy")
    set_aside(client, assessment, "runs.tgz", "Old")
    assert aside(assessment) == {
        "runs.tgz": "Old",
        "runs.tgz/noisy.csv": "Noisy",
        "runs.tgz/times.csv": "Old",
    }
    assert "which is set aside, so it does not count" in words(upload(client, assessment, ("b.csv", TIMES)))
    assert "Still set aside, for a reason of its own" in restore(client, assessment, "runs.tgz")
    assert aside(assessment) == {"runs.tgz/noisy.csv": "Noisy"}


def test_in_a_folder_too_an_archive_takes_its_files_with_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.writestr("times.csv", TIMES)
    (tmp_path / "copy.csv").write_bytes(TIMES)
    (tmp_path / "decisions.toml").write_text('[[decision]]\nkind="exclusion"\nsubject="old.zip"\nvalue=true')
    files = assess(tmp_path).files
    assert [(file.name, file.warnings) for file in files if not file.exclusion] == [("copy.csv", ())]
