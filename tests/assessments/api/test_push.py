"""`perfclinic push`, with its calls handed straight to Django. test_push_live.py uses a socket."""

import io
import json
import shutil
import tarfile
import zipfile
from hashlib import sha256

import pytest
import requests
from django.core.files.base import ContentFile
from django.test import Client

import perfclinic
from assessments.casework.services import conclude, take
from assessments.evidence.services import add_files, restore, set_aside, type_figures
from assessments.models import Assessment, Evidence, Stage
from assessments.results.services import write_note
from assessments.scoring.case import result_of
from perfclinic_site.cli import main, push
from reports.document_json import as_json
from tests.assessments.api.calling import REQUEST, RUNS
from tests.cases import CASES, SAMPLES
from tests.jobs import run_due_jobs
from tests.own_logs import SECTION, TIMES, log

CODE = "[code]\n" + "".join(f'{key} = "{value}"\n' for key, value in REQUEST.items())
NOTE = '[[decision]]\nkind = "note"\nsubject = "summary"\nvalue = "{}"\n'


@pytest.fixture(autouse=True)
def calls(monkeypatch, as_assessor):
    def send(adapter, request, **options):
        made.append(request.path_url)
        body = request.body or b""
        body = body if isinstance(body, bytes) else b"".join(body)
        kind = request.headers.get("Content-Type", "")
        answer = Client().generic(request.method, request.path_url, body, kind, headers=dict(request.headers))
        response = requests.Response()
        response.status_code, response.raw = answer.status_code, io.BytesIO(answer.content)
        return response

    made = []
    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    monkeypatch.setenv("PERFCLINIC_URL", "http://localhost")
    monkeypatch.setenv("PERFCLINIC_TOKEN", as_assessor.token)
    return made


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "flow").mkdir()
    (folder / "runs.csv").write_bytes(RUNS)
    describe(folder, "8 GFLOP/s")
    return folder


def describe(folder, peak, code=CODE):
    (folder / "assessment.toml").write_text(f'{code}[core]\npeak = "{peak}"\nobserved = "2 GFLOP/s"\n')


@pytest.fixture
def pushed(capsys):
    def run(folder, *options):
        status = main(["push", str(folder), "--json", *options])
        out, err = capsys.readouterr()
        assert (status, err) == (0, "")
        return json.loads(out)

    return run


@pytest.fixture
def refused(capsys):
    def run(folder, *options):
        status = main(["push", str(folder), *options])
        out, err = capsys.readouterr()
        assert (status, out, err.count("\n")) == (2, "", 1)
        return err

    return run


@pytest.fixture
def result(as_assessor):
    def read(outcome):
        run_due_jobs()
        return as_assessor.get(f"assessments/{outcome['id']}/result").json()

    return read


def local(folder):
    return json.loads(json.dumps(as_json(perfclinic.assess(folder))))


def without_files(document):
    return document | {"files": None, "sections": None}


@pytest.mark.parametrize("case", ["lammps", "gpu-classify", "stencil"])
def test_the_site_gives_what_assess_gives(case, tmp_path, pushed, result):
    folder = shutil.copytree(CASES / case, tmp_path / case)
    first = pushed(folder)
    assert result(first) == local(folder)
    edits = Assessment.objects.get().edits
    assert pushed(folder) == first | {"sent": [], "changed": [], "notes": []}
    assert Assessment.objects.get().edits == edits


def test_decisions_copies_archives_and_odd_names_score_alike(folder, pushed, result):
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("nodes.csv", "nodes,time\n1,80\n2,50\n")
    (folder / "a copy.csv").write_bytes(RUNS)
    (folder / 'größe "2".csv').write_text("cores,time\n1,9\n2,9\n")
    (folder / "inner").mkdir()
    (folder / "inner" / "assessment.toml").write_text('[intra_node]\nserial_time = "1 s"\n')
    exclusion = '[[decision]]\nkind = "exclusion"\nsubject = \'{}\'\nvalue = true\nreason = "Old."\n'
    (folder / "decisions.toml").write_text(exclusion.format("a copy.csv") + exclusion.format('größe "2".csv'))
    outcome = pushed(folder)
    found = result(outcome)
    assert outcome["notes"] == ["The site cannot use inner/_assessment.toml. Its evidence page says why."]
    assert without_files(found) == without_files(local(folder))
    assert found["rubrics"]["intra_node"]["p80"] == 2
    assert pushed(folder)["changed"] == []


def test_a_trace_goes_as_one_file(folder, pushed, result):
    with tarfile.open(SAMPLES / "otf2" / "mpi-imbalance.tar.gz") as archive:
        archive.extractall(folder / "trace")
    outcome = pushed(folder)
    assert len(outcome["sent"]) == 2
    assert result(outcome) == local(folder)


def test_a_changed_file_replaces_its_earlier_content_and_can_come_back(folder, pushed, result):
    pushed(folder)
    (folder / "runs.csv").write_bytes(RUNS.replace(b"4,50", b"4,25"))
    outcome = pushed(folder)
    found = result(outcome)
    assert (outcome["sent"], found["rubrics"]["intra_node"]["p80"]) == (["runs.csv"], 4)
    assert without_files(found) == without_files(local(folder))
    assert {f["name"]: f["excluded"] for f in found["files"]} == {
        "runs.csv": False,
        "superseded/runs.csv": True,
    }
    assert pushed(folder)["changed"] == []
    (folder / "runs.csv").write_bytes(RUNS)
    assert pushed(folder)["sent"] == []
    assert without_files(result(outcome)) == without_files(local(folder))


def test_a_file_follows_its_new_name_which_may_give_its_count(folder, pushed, result):
    (folder / "threads-8.txt").write_text("real 12.00\nuser 1.00\nsys 0.00\n")
    pushed(folder)
    (folder / "threads-8.txt").rename(folder / "threads-16.txt")
    outcome = pushed(folder)
    assert (outcome["sent"], result(outcome)) == ([], local(folder))


def test_what_was_changed_on_the_site_stays(folder, pushed, assessor):
    (folder / "decisions.toml").write_text(NOTE.format("From the folder."))
    pushed(folder)
    assessment = Assessment.objects.get()
    type_figures(assessment, assessor, {"core.peak": "9 GFLOP/s", "core.observed": ""})
    write_note(assessment, assessor, "summary", "From the site.")
    set_aside(Evidence.objects.get(), assessor, "Noisy.")
    add_files(assessment, assessor, [ContentFile(b"cores,time\n1,5\n2,4\n", "site.csv")])
    assessment.refresh_from_db()
    outcome = pushed(folder)
    assert Assessment.objects.get().edits == assessment.edits
    for named in ("core.peak", "core.observed", "note “summary”", "exclusion of runs.csv", "site.csv"):
        assert named in " ".join(outcome["notes"])


def test_a_file_that_was_set_aside_on_the_site_stays_so_however_often_it_is_edited(folder, pushed, assessor):
    def counting():
        return [each.name for each in result_of(Assessment.objects.get()).files if not each.exclusion]

    pushed(folder)
    set_aside(Evidence.objects.get(), assessor, "Noisy.")
    for rows in (b"8,40\n", b"8,41\n", b""):
        (folder / "runs.csv").write_bytes(RUNS + rows)
        pushed(folder)
        assert (pushed(folder, "--overwrite")["changed"], counting()) == ([], [])
    restore(Evidence.objects.get(name="runs.csv"), assessor)
    pushed(folder)
    assert counting() == ["runs.csv"]


def test_an_edit_does_not_undo_the_folders_exclusion_by_checksum(folder, pushed):
    aside = f'[[decision]]\nkind = "exclusion"\nsubject = "{sha256(RUNS).hexdigest()}"\nvalue = true\n'
    (folder / "decisions.toml").write_text(aside)
    pushed(folder)
    (folder / "runs.csv").write_bytes(RUNS + b"8,40\n")
    assert "Edited, and still set aside: runs.csv." in " ".join(pushed(folder)["notes"])
    assert all(each.exclusion for each in result_of(Assessment.objects.get()).files)


def test_a_change_on_both_sides_stops_the_whole_push_until_it_overwrites(folder, pushed, refused, assessor):
    pushed(folder)
    write_note(Assessment.objects.get(), assessor, "summary", "From the site.")
    (folder / "decisions.toml").write_text(NOTE.format("From the folder."))
    describe(folder, "10 GFLOP/s")
    assert "its own note “summary”. Make the folder agree, or push with --overwrite." in refused(folder)
    assert Assessment.objects.get().figures["core"]["peak"] == "8 GFLOP/s"
    assert pushed(folder, "--overwrite")["changed"] == ["core.peak", "note “summary”"]


def test_a_first_push_does_not_bring_back_what_was_cleared(folder, refused, assessment, assessor):
    for peak in ("8 GFLOP/s", ""):
        type_figures(assessment, assessor, {"core.peak": peak})
    assert "its own core.peak" in refused(folder, "--assessment", assessment.get_absolute_url())


def test_what_the_folder_drops_is_dropped(folder, pushed, result):
    override = '[[decision]]\nkind = "override"\nsubject = "core"\nvalue = "serious_flaw"\nreason = "Why."\n'
    (folder / "decisions.toml").write_text(override)
    assert result(pushed(folder))["rubrics"] == local(folder)["rubrics"]
    (folder / "decisions.toml").unlink()
    (folder / "assessment.toml").write_text(CODE + 'parallel_models = ["OpenMP"]\n')
    assert result(pushed(folder)) == local(folder)


def test_an_interrupted_push_goes_on_where_it_stopped(folder, pushed, refused, monkeypatch):
    def upload(site, assessment_id, files):
        if Evidence.objects.exists():
            raise push.SiteError("No answer.")
        real(site, assessment_id, files)

    (folder / "nodes.csv").write_text("nodes,time\n1,8000\n2,5000\n4,3000\n")
    real = push.Site.upload
    with monkeypatch.context() as patch:
        patch.setattr(push, "BATCH_FILES", 1)
        patch.setattr(push.Site, "upload", upload)
        refused(folder)
    assert pushed(folder)["sent"] == ["nodes.csv"]
    assert (Assessment.objects.count(), Evidence.objects.count()) == (1, 2)


def test_which_assessment_a_folder_belongs_to(folder, pushed, tmp_path):
    first = pushed(folder)["id"]
    checkout = shutil.copytree(folder, tmp_path / "ci" / "flow", ignore=shutil.ignore_patterns(".*"))
    assert pushed(checkout)["id"] == first
    assert pushed(shutil.copytree(folder, tmp_path / "tuned"))["id"] != first
    folder = folder.rename(tmp_path / "moved")
    assert pushed(folder)["id"] == first
    describe(folder, "8 GFLOP/s", CODE.replace("v1.2", "v1.3"))
    assert pushed(folder)["id"] != first
    assert Assessment.objects.count() == 3


def test_two_folders_that_name_no_revision_are_not_mixed(tmp_path, pushed):
    for code, runs in (("a", RUNS), ("b", RUNS + b"8,40\n")):
        (folder := tmp_path / code / "out").mkdir(parents=True)
        (folder / "runs.csv").write_bytes(runs)
        pushed(folder)
    assert Assessment.objects.count() == 2


def test_an_owner_submits_a_request_and_its_assessor_adds_the_evidence(
    folder, pushed, refused, result, as_owner, as_assessor, assessor, monkeypatch
):
    monkeypatch.setenv("PERFCLINIC_TOKEN", as_owner.token)
    describe(folder, "8 GFLOP/s", '[code]\nname = "Flow"\n')
    draft = pushed(folder)
    assert (draft["stage"], draft["sent"]) == ("draft", [])
    for named in ("core.peak", "1 file", "Not submitted", "repository"):
        assert named in " ".join(draft["notes"])
    describe(folder, "8 GFLOP/s")
    assert pushed(folder)["stage"] == "submitted"
    take(assessment := Assessment.objects.get(), assessor)
    conclude(assessment, assessor, Stage.RETURNED, "Which compiler?")
    assert pushed(folder)["stage"] == "returned"
    describe(folder, "8 GFLOP/s", CODE + 'compilers = "GCC"\n')
    assert pushed(folder)["stage"] == "submitted"

    monkeypatch.setenv("PERFCLINIC_TOKEN", as_assessor.token)
    assert "taking and accepting" in refused(folder)
    conclude(assessment, assessor, Stage.ACCEPTED)
    assert result(pushed(folder)) == local(folder)
    describe(folder, "8 GFLOP/s", CODE + 'compilers = "Clang"\n')
    assert pushed(folder)["notes"] == ["Not taken, as only an owner can change the request: code.compilers."]
    describe(folder, "8 GFLOP/s", CODE.replace("v1.2", "v2"))
    assert "revision “v2”" in refused(folder, "--assessment", draft["id"])


def test_a_deleted_assessment_is_not_made_again_unasked(folder, pushed, refused):
    pushed(folder)
    Assessment.objects.all().delete()
    assert "was deleted" in refused(folder)


def test_nothing_is_sent_if_the_folder_or_the_address_is_unfit(folder, refused, calls, tmp_path, monkeypatch):
    assert "Use https" in refused(folder, "--url", "http://perfclinic.example.org")
    assert "cannot be used" in refused(folder, "--url", "perfclinic.example.org")
    (tmp_path / "private.txt").write_text("private")
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")
    assert "link.txt: this link leads out of the folder" in refused(folder)
    (folder / "link.txt").unlink()
    describe(folder, "8")
    assert "assessment.toml: [core] peak" in refused(folder)
    monkeypatch.delenv("PERFCLINIC_TOKEN")
    assert "Set PERFCLINIC_TOKEN" in refused(folder)
    assert calls == []


def test_a_folders_recipe_reads_its_logs_on_the_site(folder, pushed):
    (folder / "runs.csv").unlink()
    for ranks, seconds in TIMES.items():
        (folder / f"job-{ranks + 700}.out").write_text(log(ranks, seconds))
    describe(folder, "8 GFLOP/s", CODE + SECTION)
    pushed(folder)
    (series,) = result_of(Assessment.objects.get(decisions__kind="recipe")).rubrics["intra_node"].series
    assert {point.count: point.time for point in series.points} == TIMES
