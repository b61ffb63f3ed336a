"""Export, then import on a site that has never seen the assessment."""

import json
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from assessments.examples.services import add_examples
from assessments.issuing.reports import services as reporting
from assessments.issuing.transfer import exporting
from assessments.machines import services as machines
from assessments.models import Assessment, Code, GraphVersion, Job, RegisteredMachine, Stage, User
from assessments.scoring.case import Case, result_of
from assessments.walks.graphs import services as graphs
from decision_trees.loading import installed_graph, installed_texts
from perfclinic import assess
from perfclinic.files.result_json import as_document
from perfclinic.files.stored_result import to_stored
from perfclinic.model.machines.decided import machines_of
from tests.assessments.evidence_pages import url, words
from tests.assessments.transfer.contents import exported, imported, issue, unzipped
from tests.jobs import run_due_jobs
from tests.small_graphs import small_text

RECORD = "issued/record.json"


def new_site(settings):
    """Empties database and storage, and gives the only account."""
    for model in (Assessment, Code, RegisteredMachine, User):
        model.objects.all().delete()
    GraphVersion.objects.filter(is_shipped=False).delete()
    # It has no paths, like the storage of a site whose workers are on other machines.
    storage = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": storage}
    return User.objects.create_user("importer@example.org", name="Importer", role="assessor")


def everything(assessment):
    """Read from the rows, so that what the export forgets is missed."""
    assessment.refresh_from_db()
    columns = "stage request machine checklist figures verdicts is_example created_at submitted_at code__name"
    decisions = assessment.decisions.values_list("kind", "subject", "value", "reason", "seen", "author_name")
    return {
        "row": Assessment.objects.values(*columns.split()).get(pk=assessment.pk),
        "result": to_stored(replace(result_of(assessment), since_last=())),  # Its forerunner stays behind.
        "evidence": {
            e.name: (content(e.storage_key), str(e.added_by or e.added_by_name), e.added_at, str(e.archive))
            for e in assessment.evidence.all()
        },
        "comments": list(assessment.comments.values_list("author_name", "text", "written_at", "edited_at")),
        "reports": [
            (
                str(r),
                r.author_name,
                r.created_at,
                r.result,
                {k: content(f["key"]) for k, f in r.files.items()},
            )
            for r in assessment.reports.all()
        ],
        "decisions": list(decisions),
        "times": [made.made_at.replace(microsecond=0) for made in assessment.decisions.all()],
        "history": list(
            assessment.events.order_by("id").values_list(
                "actor_name", "summary", "changes", "owner_sees", "happened_at"
            )
        ),
    }


def content(key):
    with default_storage.open(key) as file:
        return file.read()


def assert_moved_whole(before, first, copy):
    after = everything(copy)
    for growing in ("decisions", "times", "history"):  # By what the old site lent, and by the import itself.
        after[growing] = after[growing][: len(before[growing])]
    assert after == before
    first, second = unzipped(first), unzipped(exported(copy))
    old, new = json.loads(first.pop(RECORD)), json.loads(second.pop(RECORD))
    assert second == first
    assert new["history"].pop()["summary"].startswith("imported the assessment from sent.zip")
    assert new == old | {"owners": ["Importer"], "assessor": "Importer"}


def test_a_rich_assessment_moves_whole(rich, settings, client, tmp_path):
    before, data = everything(rich), exported(rich)
    assert exported(rich) == data
    assert not [name for name, held in unzipped(data).items() if b"@example.org" in held]
    assert {kind for kind, *_ in before["decisions"]} == {
        "machine",
        "method",
        "exclusion",
        "columns",
        "graph",
        "answer",
        "override",
        "dismissal",
        "note",
    }
    assert [set(report[-1]) for report in before["reports"]] == [{"pdf", "html", "md"}] * 2

    ZipFile(BytesIO(data)).extractall(tmp_path / "folder")
    shown = as_document(result_of(rich))
    shown["files"] = [file for file in shown["files"] if file["name"] != "other.zip"]
    assert as_document(assess(tmp_path / "folder")) == shown

    copy, is_new, warnings = imported(data, importer := new_site(settings))
    assert (is_new, warnings) == (True, [])
    assert_moved_whole(before, data, copy)
    assert not (Job.objects.exists())
    assert not (RegisteredMachine.objects.exists())
    assert not GraphVersion.objects.filter(is_shipped=False).exists()

    client.force_login(importer)
    report = reporting.last_released(copy)
    pdf = client.get(url("reporting:download", copy, report.pk, "pdf")).content
    assert pdf == unzipped(data)["issued/assessment-v1.pdf"]
    page = words(client.get(url("reporting:list", copy)))
    assert "Version 1 holds the current result" in page
    assert "Issued on another site" in page
    assert "added by Assessor" in words(client.get(url("evidence:source", copy, shown["files"][0]["sha256"])))
    assert "B1" in words(client.get(url("walks:question", copy, "build", "B1")))
    assert not issue(copy, importer, version=2).is_imported


def test_every_worked_example_moves_whole(assessor, settings):
    examples = add_examples(assessor)
    moving = [(everything(example), exported(example)) for example in examples]
    assert len(moving) == 10
    importer = new_site(settings)
    for before, data in moving:
        assert_moved_whole(before, data, imported(data, importer).assessment)


def test_names_give_no_rights_and_nobody_is_written_to(assessment, owner, assessor, colleague, client):
    assessment.comments.create(author=owner, author_name="Owner", text="Thank you")
    copy = imported(exported(assessment), colleague).assessment
    assert (copy.owners, copy.assessor, copy.comments.get().author) == ([colleague], colleague, None)
    assert not Job.objects.exists()
    client.force_login(owner)
    assert client.get(copy.get_absolute_url()).status_code == 404
    client.force_login(colleague)
    assert "Owner Owner Colleague Assessor Assessor Colleague" in words(
        client.get(url("casework:history", copy))
    )


@pytest.mark.parametrize("stage", [Stage.SUBMITTED, Stage.RETURNED, Stage.REJECTED])
def test_a_request_keeps_its_stage_and_gains_no_method(assessment, colleague, stage):
    Assessment.objects.update(stage=stage)
    copy = imported(exported(assessment), colleague).assessment
    assert (copy.stage, copy.decisions.count(), copy.verdicts) == (stage, 0, {})


def test_a_report_that_was_still_being_made_is_made_on_the_new_site(assessment, assessor, settings):
    issue(assessment, assessor)
    reporting.request_draft(assessment, assessor)
    data = exported(assessment)
    copy = imported(data, new_site(settings)).assessment
    run_due_jobs()
    report = copy.reports.get()
    assert (report.is_imported, report.version) == (True, 1)
    assert b"author='Assessor'" in content(report.files["pdf"]["key"])


def test_it_keeps_its_graphs_and_machines_until_its_assessor_switches(assessment, assessor, settings, client):
    def used():
        case = Case(Assessment.objects.get())
        graphs = {w.id: w.version for w in case.result.diagnosis.walks if w.id not in installed_texts()}
        return graphs, [machine.name for machine in machines_of(case.inputs.decisions)]

    def add_graphs(by, version, *names):
        for name in names:
            text = small_text(name, Q1=(f"{name}-a", f"{name}-b"))
            graphs.add_version(text.replace("version = 1", f"version = {version}"), by)

    add_graphs(assessor, 1, "begun", "shared", "old")
    machines.register(assessor, {"name": "Old"})
    client.force_login(assessor)
    client.post(url("walks:question", assessment, "begun", "Q1"), {"action": "no"})
    data, importer = exported(assessment), new_site(settings)
    add_graphs(importer, 2, "begun", "shared", "new")
    machines.register(importer, {"name": "New"})
    copy = imported(data, importer).assessment
    assert used() == ({"begun": 1, "shared": 1, "old": 1}, ["Old"])

    client.force_login(importer)
    assert url("transfer:follow", copy) in client.get(copy.get_absolute_url()).text
    assert "Porting targetsOldNew" in words(client.get(url("transfer:follow", copy)))
    for _ in range(2):
        client.post(url("transfer:follow", copy))
    assert used() == ({"begun": 1, "shared": 2, "old": 1, "new": 2}, ["New"])
    assert copy.events.filter(summary__startswith="switched").count() == 1


def test_a_graph_that_another_release_shipped_comes_along(assessment, colleague, monkeypatch):
    version = installed_graph("io").version
    later = installed_texts()["io"].replace(f"version = {version}", f"version = {version + 7}", 1)
    monkeypatch.setattr(exporting, "installed_texts", lambda: installed_texts() | {"io": later})
    copy = imported(exported(assessment), colleague).assessment
    assert [made.subject for made in copy.decisions.filter(kind="graph")] == ["io"]
    assert {walk.version for walk in result_of(copy).diagnosis.walks if walk.id == "io"} == {version + 7}


def test_the_pages_lead_from_export_to_import(assessment, assessor, client):
    client.force_login(assessor)
    assert url("transfer:export", assessment) in client.get(assessment.get_absolute_url()).text
    assert reverse("transfer:import") in client.get(reverse("casework:queue")).text
    response = client.get(url("transfer:export", assessment))
    assert response["Content-Disposition"] == 'attachment; filename="flow.zip"'
    data = b"".join(response.streaming_content)
    for said in ("Imported Flow.", "imported already"):
        sent = {"file": BytesIO(data)}
        assert said in words(client.post(reverse("transfer:import"), sent, follow=True))
    assert Assessment.objects.count() == 2
