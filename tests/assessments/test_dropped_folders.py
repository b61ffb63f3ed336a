import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.assessments.evidence_pages import TIMES, url, words


@pytest.fixture
def drop(client, assessment, assessor, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    client.force_login(assessor)

    def folder(description, more=()):
        files = {"assessment.toml": description.encode(), "times.csv": TIMES, **dict(more)}
        sent = {
            "uploads": [SimpleUploadedFile(name, content) for name, content in files.items()],
            "paths": json.dumps([f"run/{name}" for name in files]),
        }
        response = client.post(url("evidence:upload", assessment), sent, follow=True)
        assessment.refresh_from_db()
        assert [file.name for file in assessment.evidence.all()] == ["run/times.csv"]
        return words(response)

    return folder


def test_its_figures_fill_the_gaps_and_the_page_says_which(drop, assessment):
    page = drop(
        '[code]\nname = "Other"\n'
        '[machine]\nname = "node7"\ncores_per_node = 128\nmemory_per_node = "256 GB"\n'
        '[core]\npeak = "8 GFLOP/s"\nobserved = "1 GFLOP/s"\n[pre_assessment]\noutcome = "rejected"\n',
        {"decisions.toml": b"format = 1", "issued/report.md": b"# Report"},
    )
    assert assessment.machine == {"name": "Cluster", "cores_per_node": "128", "memory_per_node": "256 GB"}
    assert assessment.figures == {"core": {"peak": "8 GFLOP/s", "observed": "1 GFLOP/s"}}
    assert (assessment.request["name"], assessment.checklist) == ("Flow", {"outcome": "accepted"})
    assert assessment.verdicts["core"] == "serious_flaw"
    assert "Taken from run/assessment.toml: Memory per node “256 GB”; Peak rate of one core" in page
    assert "has its own: Machine “Cluster”, against “node7”." in page
    assert "run/decisions.toml was not taken" in page
    event = assessment.events.first()
    assert (event.summary, len(event.changes)) == ("took figures from run/assessment.toml", 3)


def test_another_nodes_figures_are_not_mixed_in(drop, assessment):
    page = drop('[machine]\ncores_per_node = 2\nmemory_per_node = "8 GB"\n')
    assert "memory_per_node" not in assessment.machine
    assert "a node with another number of cores" in page


def test_figures_that_contradict_the_typed_ones_are_not_taken(drop, assessment):
    assessment.figures = {"io": {"runtime": "10 s"}}
    assessment.save()
    assert "Nothing under [io] was taken" in drop('[io]\nread_time = "50 s"\n')
    assert assessment.figures == {"io": {"runtime": "10 s"}}


@pytest.mark.parametrize(
    ("text", "fault"),
    [('[core]\npeak = "8"', "[core] peak: “8” has no unit"), ("[core", "this is not valid TOML")],
)
def test_a_faulty_file_gets_its_error_and_the_evidence_still_counts(drop, assessment, text, fault):
    assert f"run/assessment.toml: {fault}" in drop(text)
    assert assessment.figures == {}


@pytest.mark.parametrize("folder", ["run\0", "run\ud800"], ids=["nul", "surrogate"])
def test_a_path_loses_what_no_database_or_page_can_hold(client, drop, assessment, folder):
    file = SimpleUploadedFile("assessment.toml", b'[machine]\nprocessor = "EPYC"')
    sent = {"uploads": file, "paths": json.dumps([f"{folder}/assessment.toml"])}
    client.post(url("evidence:upload", assessment), sent)
    assert assessment.events.first().summary == "took figures from run/assessment.toml"
