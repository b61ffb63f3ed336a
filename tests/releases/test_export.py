"""Every release's export still opens whole. The zips are never made again, so change this with care."""

import json
from io import BytesIO

import pytest
from pypdf import PdfReader

from assessments.scoring.case import result_of
from perfclinic.files.result_json import as_document
from perfclinic.files.stored_result import from_stored
from perfclinic.version import VERSION
from perfclinic_site.cli import main
from tests.assessments.evidence_pages import url, words
from tests.assessments.transfer.contents import imported, unzipped
from tests.releases.make_export import KEPT

each_export = pytest.mark.parametrize("path", sorted(KEPT.glob("*.zip")), ids=lambda path: path.stem)

# From the figures of the LAMMPS example. The assessor overrode the verdict on the core.
SCORES = {
    "core": (pytest.approx(1652.9897 / 8808.70), "good"),
    "intra_node": (27 / 128, "serious_flaw"),
    "inter_node": (None, "not_assessed"),
    "gpu": (0.3, "serious_flaw"),
    "io": (pytest.approx(1 - 0.001), "good"),
}


def scores(document):
    return {name: (rubric["score"], rubric["verdict"]) for name, rubric in document["rubrics"].items()}


def test_this_release_has_one():
    assert (KEPT / f"{VERSION}.zip").is_file(), "Run: python -m tests.releases.make_export"


@each_export
def test_assess_scores_it(path, capsys):
    assert main(["assess", str(path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert scores(printed) == SCORES
    counting = {file["name"]: not (file["excluded"] or file["error"]) for file in printed["files"]}
    assert counting == {"runs/größe.csv": True, "pasted.txt": False, "other.zip/openmp.csv": False}


@each_export
def test_it_imports_whole(path, colleague, client, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    files = unzipped(path.read_bytes())
    assessment, _, warnings = imported(path.read_bytes(), colleague)
    assert (str(assessment), assessment.stage, warnings) == ("LAMMPS", "issued", [])

    result = result_of(assessment)
    assert scores(as_document(result)) == SCORES
    assert result.summary_note == "Scaling ends at **27 cores**.\n\nΔt is “as measured”."
    assert (result.rubrics["core"].override.author, result.rubrics["core"].override.reason) == (
        "Assessor",
        "Bound by memory",
    )
    assert [check.dismissal.reason for check in result.checks if check.dismissal] == ["Known and accepted"]
    assert result.summary.edits == (
        [] if path.stem == "0.1.0" else [("search/gpu", "Profile the pair kernel.")]
    )
    walks = {walk.id: walk for walk in result.diagnosis.walks}
    answer = walks["intra_node"].step_at("T1").answer
    assert (answer.reply, answer.note, "build" in walks) == ("no", "Pinned", True)
    assert assessment.decisions.count() == files["decisions.toml"].count(b"[[decision]]") + sum(
        made.reason.startswith("Came with Perfclinic") for made in assessment.decisions.all()
    )
    assert [comment.author_name for comment in assessment.comments.all()] == ["Owner", "Assessor"]
    assert assessment.events.count() == len(json.loads(files["issued/record.json"])["history"]) + 1
    assert scores(as_document(from_stored(assessment.reports.get(kind="final").result))) == SCORES

    client.force_login(colleague)
    assert "Booster" in words(client.get(url("porting:page", assessment)))
    assert assessment.evidence.count() == 4
    for each in assessment.evidence.all():
        held = files.get(each.name) or files[f".archives/{each.name}"]
        assert client.get(url("evidence:download", assessment, each.sha256)).getvalue() == held
    for kind, name in (("final", "assessment"), ("pre_assessment", "pre-assessment")):
        report = assessment.reports.get(kind=kind)
        for extension in ("html", "md", "pdf"):
            sent = client.get(url("reporting:download", assessment, report.pk, extension)).getvalue()
            assert sent == files[f"issued/{name}-v1.{extension}"]
        assert "LAMMPS" in PdfReader(BytesIO(sent)).pages[0].extract_text()
