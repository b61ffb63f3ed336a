"""Zips that no site wrote, or that someone has handled since."""

import shutil
import tarfile
import unicodedata

import pytest
from django.core.files.base import ContentFile

import perfclinic
from assessments.evidence import services as evidence
from assessments.models import Assessment
from assessments.scoring.case import result_of
from perfclinic import assess
from tests.assessments.evidence_pages import TIMES, url, words
from tests.assessments.transfer.contents import exported, imported, unzipped, zipped
from tests.cases import CASES, SAMPLES
from tests.jobs import run_due_jobs

NODE = b"[machine]\ncores_per_node = 4\n"


def score(assessment):
    return result_of(assessment).rubrics["intra_node"].score


@pytest.mark.parametrize("top", ["", "./", "x3d2/", "home\\x3d2\\"])
def test_a_folder_scores_as_it_does_on_the_command_line(assessor, top):
    files = {top + path.name: path.read_bytes() for path in (CASES / "x3d2").iterdir()}
    litter = {
        "__MACOSX/x3d2/._assessment.toml": b"\0\5",
        f"{top}.DS_Store": b"\0",
        f"{top}one-node.csv~": TIMES,
    }
    assessment, _, warnings = imported(files | litter, assessor)
    assert result_of(assessment).rubrics == assess(CASES / "x3d2").rubrics
    assert sorted(each.name for each in assessment.evidence.all()) == ["many-nodes.csv", "one-node.csv"]
    assert (assessment.stage, warnings) == ("accepted", [])
    assert assessment.decisions.get().kind == "method"


def test_evidence_alone_is_named_after_its_zip(assessor):
    assessment, _, warnings = imported(
        {"a/b.csv": TIMES, "a/c.csv": TIMES, "a/issued/v1.pdf": b"%PDF"}, assessor
    )
    assert (str(assessment), assessment.evidence.get().name, assessment.reports.count()) == (
        "sent",
        "b.csv",
        0,
    )
    assert [warning.rpartition(": ")[2] for warning in warnings] == ["issued/v1.pdf.", "c.csv."]


def test_decisions_follow_a_file_that_is_renamed_or_inside_an_archive(assessor):
    decisions = """
        [[decision]]
        kind = "exclusion"
        subject = "fast?.csv"
        value = true
        [[decision]]
        kind = "columns"
        subject = "runs.zip/times.csv"
        value = { leave_out = [4] }
    """
    inner = zipped({"times.csv": TIMES, "assessment.toml": '[core]\npeak = "8 GFLOP/s"'})
    files = {"assessment.toml": NODE, "decisions.toml": decisions, "runs.zip": inner}
    assessment = imported(files | {"fast?.csv": "cores,time\n1,100\n4,25\n"}, assessor).assessment
    run_due_jobs()
    assessment.refresh_from_db()
    assert (score(assessment), assessment.figures) == (2 / 4, {})


def test_a_trace_becomes_one_file_and_stays_so(assessor, tmp_path):
    with tarfile.open(SAMPLES / "otf2" / "mpi-healthy.tar.gz") as archive:
        files = {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}
    first = imported(files | {"assessment.toml": NODE}, assessor).assessment
    second = imported(exported(first), assessor).assessment
    assert first.evidence.get().name == second.evidence.get().name == "halo_trace/eztrace_log.otf2"
    assert first.evidence.get().sha256 == second.evidence.get().sha256


def test_an_export_packed_again_by_hand_is_the_same_import(assessment, assessor, tmp_path):
    evidence.add_files(assessment, assessor, [ContentFile(zipped({"times.csv": TIMES}), "runs.zip")])
    run_due_jobs()
    (tmp_path / "flow.zip").write_bytes(data := exported(assessment))
    shutil.unpack_archive(tmp_path / "flow.zip", tmp_path / "out" / "flow")
    shutil.make_archive(tmp_path / "again", "zip", tmp_path / "out")
    copy, _, warnings = imported((tmp_path / "again.zip").read_bytes(), assessor)
    assert (result_of(copy).files, warnings) == (result_of(assessment).files, [])
    assert imported(data, assessor)[:2] == (copy, False)
    assert Assessment.objects.count() == 2


def test_what_was_edited_counts_and_is_pointed_out(assessment, assessor, colleague, client):
    given = {"times.csv": TIMES, "log.txt": b"log", "größe.txt": b"note"}
    evidence.add_files(assessment, assessor, [ContentFile(content, name) for name, content in given.items()])
    files = unzipped(exported(assessment))
    files["assessment.toml"] = files["assessment.toml"].replace(b'"128"', b'"8"')
    files["times.csv"] = TIMES.replace(b"8,38", b"8,15")  # E = 100 / (8 × 15) = 0.83
    files["more.txt"] = files.pop("log.txt") + b"2"
    files[unicodedata.normalize("NFD", "größe.txt")] = files.pop("größe.txt")  # As macOS spells it.
    copy, _, warnings = imported(files, colleague)
    assert score(copy) == 1
    adders = dict(copy.evidence.values_list("name", "added_by_name"))
    assert adders == {"times.csv": "Colleague", "more.txt": "Colleague", "größe.txt": "Assessor"}
    assert [warning.split(". ")[0] for warning in warnings] == [
        "assessment.toml was edited after the export.",
        "Edited after the export: times.csv",
        "Removed after the export: log.txt.",
        "Added after the export: more.txt.",
    ]
    client.force_login(colleague)
    assert "Removed after the export: log.txt" in words(client.get(url("casework:history", copy)))


def test_a_file_that_was_set_aside_stays_so_when_it_is_edited(assessment, assessor, colleague, tmp_path):
    (arrival,) = evidence.add_files(assessment, assessor, [ContentFile(TIMES, "times.csv")])
    evidence.set_aside(arrival.evidence, assessor, "Noisy")
    files = unzipped(exported(assessment)) | {"times.csv": TIMES.replace(b"\n", b"\r\n")}
    result = result_of(imported(files, colleague).assessment)
    assert [file.exclusion.reason for file in result.files] == ["Noisy"]
    assert not result.rubrics["intra_node"].series
    for name, content in files.items():
        (path := tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    for given in (tmp_path / "export", shutil.make_archive(tmp_path / "again", "zip", tmp_path, "export")):
        assert [file.exclusion.reason for file in perfclinic.assess(given).files] == ["Noisy"]
