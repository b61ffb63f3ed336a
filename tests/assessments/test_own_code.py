"""A folder dropped on the home page, by someone who need not be an assessor."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from assessments.casework import services
from assessments.common import limits
from assessments.issuing.gallery.services import obstacle
from assessments.models import Assessment, Code, Report, Stage
from assessments.scoring import case
from assessments.scoring.case import result_of
from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import load_folder
from tests.assessments.routes import routes
from tests.jobs import run_due_jobs

RECORDED = Path(__file__).parents[1] / "recorded"
TABLE = b"cores,time\n1,100\n2,50\n4,25\n"
DESCRIBED = b'[machine]\ncores_per_node = 4\n[pre_assessment]\noutcome = "accepted"\n'
NOTE = (
    b'format = 1\n[[decision]]\nkind = "note"\nsubject = "summary"\nvalue = "Fine."\nauthor = "A professor"\n'
)


@pytest.fixture(autouse=True)
def signed_in(client, owner, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    client.force_login(owner)


def drop(client, files):
    uploads = [SimpleUploadedFile(Path(name).name, content) for name, content in files.items()]
    return client.post("/assessments/drop/", {"uploads": uploads, "paths": json.dumps([*files])}, follow=True)


def recorded(name):
    return {f"results/{path.name}": path.read_bytes() for path in (RECORDED / name).iterdir()}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def address(name, *more):
    return reverse(name, args=[Assessment.objects.latest("created_at").pk, *more])


def issue(client):
    shown = client.get(address("reporting:issue")).context["form"].initial
    client.post(address("reporting:issue"), shown)
    return Assessment.objects.latest("created_at").reports.get()


def test_a_folder_leads_to_the_results_that_the_command_line_gives(client):
    page = drop(client, recorded("cells"))
    assert page.request["PATH_INFO"] == address("results:page")
    assessment, expected = Assessment.objects.get(), assess_inputs(load_folder(RECORDED / "cells"))
    assert (str(assessment), assessment.request) == ("app", {})
    assert assessment.verdicts == {name: rubric.verdict for name, rubric in expected.rubrics.items()}
    assert result_of(assessment).diagnosis.findings[0].outcome.id == "t-imbalance"
    assert "The evidence has found a cause for: Intra-node" in client.get(assessment.get_absolute_url()).text


@pytest.mark.parametrize("is_packed", [False, True])
def test_an_untidy_folder_gives_its_name_description_and_decisions(client, is_packed):
    files = {
        "wave/runs.csv": TABLE,
        "wave/assessment.toml": DESCRIBED,
        "wave/decisions.toml": NOTE,
        "wave/.git/HEAD": b"ref",
        "wave/runs.csv~": b"cores,time\n1,9\n",
        "wave/old/assessment.toml": b"[machine]\ncores_per_node = 64\n",
    }
    page = drop(client, {"download.zip": zipped(files)} if is_packed else files)
    assert "only those at the top of the folder count: old/assessment.toml" in page.text
    result = result_of(assessment := Assessment.objects.get())
    assert (str(assessment), result.name, assessment.checklist) == ("wave", "wave", {})
    assert [each.name for each in assessment.evidence.all()] == ["runs.csv"]
    assert (result.rubrics["intra_node"].score, result.summary_note) == (1, "Fine.")
    assert assessment.decisions.get(kind="note").author_name == "Owner"


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({}, "Choose at least one file"),
        ({"a/.hidden": b"1"}, "There is no file to read"),
        ({"a/photo.png": b"\x89PNG\r\n\x1a\n" + bytes(99), "a/empty": b""}, "nothing in empty and photo.png"),
        ({"a/runs.csv": TABLE, "a/assessment.toml": b"[machine"}, "assessment.toml"),
        ({"a.zip": zipped({"runs.csv": TABLE})[:-30]}, "a.zip"),
    ],
)
def test_what_cannot_be_used_leaves_nothing_behind(client, files, fault):
    (message,) = drop(client, files).context["messages"]
    assert str(message).startswith("Nothing was added.")
    assert fault in str(message)
    assert not Assessment.objects.exists()


def test_an_archive_must_fit_the_quota_once_unpacked(client, settings):
    settings.OWNER_QUOTA = 10_000
    assert "There is no room" in drop(client, {"a.zip": zipped({"runs.csv": TABLE + b"\n" * 20_000})}).text
    assert not Assessment.objects.exists()


def test_an_export_is_imported_only_for_an_assessor(client, assessor):
    drop(client, {"wave/runs.csv": TABLE})
    client.post(address("casework:comments"), {"text": "A remark."})
    export = {"wave.zip": client.get(address("transfer:export")).getvalue()}
    assert "comments and history were left out" in drop(client, export).text
    assert not Assessment.objects.latest("created_at").comments.exists()
    client.force_login(assessor)
    drop(client, export)
    assert Assessment.objects.owned_by(assessor).get().comments.get().text == "A remark."


def test_unknown_text_leads_to_where_it_can_be_marked(client):
    page = drop(client, {"logs/a.out": b"We took 3 s\n", "logs/b.out": b"We took 2 s\n"})
    assert page.request["PATH_INFO"] == address("evidence:list")
    assert "No file gives a measurement yet" in page.text


def test_the_same_files_make_one_assessment_for_each_person(client, outsider):
    drop(client, {"runs.csv": TABLE})
    assert "had been sent before" in drop(client, {"runs.csv": TABLE}).text
    client.force_login(outsider)
    drop(client, {"runs.csv": TABLE})
    assert sorted(str(each.assessor) for each in Assessment.objects.all()) == ["Outsider", "Owner"]


def test_results_open_once_a_job_has_read_the_files(client):
    page = drop(client, {"a/runs.zip": zipped({"runs.csv": TABLE}), "a/b/decisions.toml": b""})
    assert "Reading the files" in page.text
    assert client.get(address("casework:next_step")).context["frame"]["step"].title == "Wait for the files"
    run_due_jobs()
    polled = client.get(address("evidence:arrival"), headers={"HX-Request": "true"})
    assert polled["HX-Redirect"] == address("results:page")
    page = client.get(polled["HX-Redirect"])
    assert "Not used" in page.text  # The warning has waited too.
    assert page.context["frame"]["step"].title == "Read the results, then issue the report"


def test_a_code_owner_gains_nothing_beyond_their_own_assessment(client, assessment, owner, assessor):
    drop(client, {"runs.csv": TABLE})
    own = Assessment.objects.latest("created_at")
    assert list(Assessment.objects.open_to(owner)) == list(Assessment.objects.editable_by(owner)) == [own]
    assert client.get(reverse("results:page", args=[assessment.pk])).status_code == 404
    for name in ("casework:take", "casework:assign"):
        assert client.post(address(name), {"assessor": assessor.pk}).status_code == 404
    assert "assessors has issued" in obstacle(issue(client))
    services.assign(own, assessor, assessor)
    assert not Assessment.objects.open_to(owner).exists()
    assert drop(client, {"runs.csv": TABLE}).request["PATH_INFO"] == own.get_absolute_url()


def test_no_page_of_their_own_assessment_links_to_one_that_is_shut(client):
    drop(client, {"runs.csv": TABLE})
    names = [name for name, needed in routes() if needed == ("assessment_id",) and not name.startswith("api")]
    pages = [page.text for name in names if b"<main" in (page := client.get(address(name))).getvalue()]
    for shut in ("machines:list", "machines:add", "casework:queue", "transfer:import"):
        assert not any(f'href="{reverse(shut)}"' in page for page in pages)
    assert len(pages) > 15


def test_a_change_of_role_leaves_people_their_own_assessments(client, owner, administrator):
    drop(client, {"runs.csv": TABLE})
    client.force_login(administrator)
    for role in ("assessor", "owner"):
        client.post(reverse("accounts:person", args=[owner.pk]), {"role": role, "is_active": "on"})
        owner.refresh_from_db()
        assert (owner.role, Assessment.objects.get().assessor) == (role, owner)


def test_the_evidence_prefills_the_request_but_never_answers_for_a_person(client):
    drop(client, recorded("cells"))
    before = Assessment.objects.get().verdicts
    assert "From measure.jsonl" in client.get(address("intake:request")).text
    for slug, key, text in (("code", "name", "app"), ("run", "run_instructions", "./app")):
        shown = client.get(address("intake:step", slug)).context["form"].initial[key]
        assert text in shown
        client.post(address("intake:step", slug), {key: shown})
    form = client.get(address("intake:step", "build")).context["form"]
    assert "The runs show MPI" in form["parallel_models"].help_text
    assert not form.initial["parallel_models"]
    assert Assessment.objects.values_list("request", "verdicts").get() == ({}, before)


def test_the_request_can_be_completed_on_the_way_to_the_report(client):
    drop(client, {"wave/runs.csv": TABLE})
    assert "The request lacks 5 answers" in client.get(address("reporting:issue")).text  # All but the name.
    typed = {"name": "Wave", "revision": "v2"}
    page = client.post(address("intake:step", "code") + "?from=issue", typed, follow=True)
    assert "The request lacks 4 answers" in page.text
    drop_more = {"uploads": [SimpleUploadedFile("m.jsonl", recorded("cells")["results/measure.jsonl"])]}
    client.post(address("evidence:upload"), drop_more)
    assessment = Assessment.objects.get()
    assert (assessment.request, assessment.code.name) == (typed, "Wave")
    assert issue(client).version == 1


def test_an_issued_pdf_is_offered_until_the_work_goes_on(client):
    drop(client, {"runs.csv": TABLE})
    Report.objects.filter(pk=issue(client).pk).update(files={"pdf": {}})
    client.post(address("casework:comments"), {"text": "Thanks."})
    assert "Get the PDF of version 1" in client.get(address("casework:history")).text
    client.post(address("intake:step", "code"), {"revision": "v2"})
    assert "Version 1 was issued before the latest changes" in client.get(address("casework:history")).text


def test_a_code_owner_cannot_keep_the_worker_busy_with_reports(client, monkeypatch):
    monkeypatch.setattr(limits, "REPORTS", limits.REPORTS._replace(most=1))
    drop(client, {"runs.csv": TABLE})
    client.post(address("reporting:draft"))
    assert "Too many reports" in client.post(address("reporting:draft"), follow=True).text
    shown = client.get(address("reporting:issue")).context["form"].initial
    client.post(address("reporting:issue"), shown)
    assert not Report.objects.released().exists()


def test_a_new_revision_of_ones_own_code_needs_no_request_either(client, owner):
    drop(client, {"wave/runs.csv": TABLE})
    page = client.post(address("intake:reassess"), follow=True)
    assert page.request["PATH_INFO"] == address("evidence:list")
    again = Assessment.objects.exclude(previous=None).get()
    assert (str(again), again.stage, again.assessor) == ("wave", Stage.ACCEPTED, owner)


def test_the_frame_scores_nothing(client, monkeypatch):
    drop(client, {"runs.csv": TABLE})
    monkeypatch.delattr(case, "assess_inputs")
    for name in ("casework:history", "casework:comments"):
        assert "Get the PDF" in client.get(address(name)).text


def test_a_second_folder_of_a_program_becomes_its_reassessment_in_one_click(client):
    assert "before and after" not in drop(client, recorded("listing")).text
    earlier = Assessment.objects.get()
    page = drop(client, recorded("listing-fixed"))
    assert f'name="earlier" value="{earlier.pk}"' in page.text
    assert "before and after" not in client.get(address("results:page")).text
    assert "before and after" in client.get(address("casework:tasks")).text
    for _ in range(2):
        compared = client.post(address("casework:follow"), {"earlier": earlier.pk}, follow=True)
        assert "Gone since the last assessment" in compared.text
    assert earlier.reassessments.get().code == earlier.code == Code.objects.get()


def test_only_what_one_both_owns_and_assesses_can_be_followed(client, owner, assessor):
    drop(client, {"a/times.csv": TABLE})
    earlier = Assessment.objects.get()
    services.assign(earlier, assessor, assessor)
    tasks = client.get(earlier.get_absolute_url()).text
    assert "Get the assessment report" in tasks
    assert "Get the pre-assessment" not in tasks  # There was none.
    for runs, user in enumerate((owner, assessor)):
        client.force_login(user)
        assert "before and after" not in drop(client, {"a/times.csv": TABLE + b"8,2%d\n" % runs}).text
        refusal = client.post(address("casework:follow"), {"earlier": earlier.pk}, follow=True)
        assert "can no longer become a reassessment" in refusal.text
    assert not earlier.reassessments.exists()


def test_the_issue_page_gives_each_walk_the_state_that_the_report_prints(client):
    drop(client, recorded("rows"))
    printed = re.findall(
        r"([\w/-]+)<[^>]*> · ([\w ]+) · version", client.get(address("reporting:preview")).text
    )
    assert ("Intra-node", "Finished") in printed
    listed = client.get(address("reporting:issue")).context["unfinished"]
    assert {(t.graph.title, t.state) for t in listed} == {each for each in printed if each[1] != "Finished"}


def test_the_next_step_says_what_is_lacking_once_files_were_read(client):
    page = drop(client, {"a/times.csv": b"cores,time\n1,9\n"})
    assert "The files were read, but are not enough for a score." in page.text
    figures = b'[core]\nobserved = "1 GFLOP/s"\n'
    assert "Core is only partly measured. Measure" in drop(client, {"b/assessment.toml": figures}).text
