"""The assessment.toml of an uploaded archive counts as that of a dropped folder does."""

import io
import tarfile

import pytest

from assessments.models import StoredReading
from tests.assessments.evidence_pages import TIMES, upload, url, words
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
    client.get(url("evidence:list", assessment))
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
