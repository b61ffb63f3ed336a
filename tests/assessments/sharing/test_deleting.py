from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from assessments.casework.deleting.services import delete_assessment
from assessments.casework.intake.services import reassess, start_request
from assessments.casework.services import add_comment
from assessments.evidence.services import add_files
from assessments.issuing.gallery.services import publish
from assessments.issuing.reports import making
from assessments.issuing.reports.services import request_draft
from assessments.models import Assessment, Code, Job, Notice, Removal, SideBySideReport, Study
from assessments.studies.codes.services import request_pdf
from assessments.studies.codes.sides import Side
from assessments.studies.services import create
from tests.jobs import run_due_jobs

RUNS = b"cores,time\n1,100\n2,60\n"


def runs():
    return [ContentFile(RUNS, "runs.csv")]


def stored(folder=""):
    folders, files = default_storage.listdir(folder)
    return {folder + name for name in files}.union(*(stored(f"{folder}{name}/") for name in folders))


def tables_with_rows():
    return {
        model.__name__ for model in apps.get_app_config("assessments").get_models() if model.objects.exists()
    }


def page(assessment):
    return reverse("deleting:delete", args=[assessment.pk])


@pytest.fixture
def full(assessment, owner, assessor, issue):
    """With evidence, a public report, a draft and a comment whose e-mail is still waiting."""
    add_files(assessment, assessor, runs())
    publish(issue(assessment), owner)
    request_draft(assessment, assessor)
    run_due_jobs()
    add_comment(assessment, owner, "Thank you.")
    return assessment


@pytest.fixture
def later(full, owner, assessor):
    """The same code with the same file, and a PDF of the two."""
    later = reassess(full, owner)
    later.stage = "accepted"
    later.save()
    add_files(later, assessor, runs())
    request_pdf(Side(full, None), Side(later, None), {"changed": [], "results": []})
    run_due_jobs()
    return later


@pytest.fixture
def in_memory(settings):
    """A storage without paths."""
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    }


def test_everything_goes_once_the_name_is_typed(client, full, owner, tmp_path, mailoutbox):
    client.force_login(owner)
    assert page(full) in client.get(full.get_absolute_url()).text
    asking = client.get(page(full)).text
    for text in ("1 comment", "1 released report", "page in the gallery", "Assessor will be told"):
        assert text in asking
    for wrong in ("", "Flux"):
        assert "Nothing was deleted" in client.post(page(full), {"name": wrong}).text
    default_storage.save(f"{full.pk}/left-by-a-crash", ContentFile(b"half"))
    assert len(stored()) == 1 + 3 + 3 + 1
    mailoutbox.clear()

    assert "Flow is deleted" in client.post(page(full), {"name": " flow"}, follow=True).text
    run_due_jobs()
    assert stored() == set()
    assert not (tmp_path / str(full.pk)).exists()
    assert tables_with_rows() - {"GraphVersion"} == {"User", "Job"}
    assert sorted(Job.objects.values_list("kind", "state")) == [("notice", "done"), ("removal", "done")]
    assert [(m.to, m.subject) for m in mailoutbox] == [
        (["assessor@example.org"], "[Perfclinic] Flow: assessment deleted")
    ]


@pytest.mark.parametrize("side", ["before", "after"])
def test_the_same_file_survives_in_another_assessment_and_a_study(side, in_memory, full, later, owner):
    going, staying = (full, later) if side == "before" else (later, full)
    study = create(Study(kind="history", owner=owner, title="Runs", assessment=going), {"": runs()})
    same = [staying.evidence.get().storage_key, study.inputs.get().storage_key]
    reports = [file["key"] for report in staying.reports.all() for file in report.files.values()]
    assert SideBySideReport.objects.get().file["key"] in stored()

    delete_assessment(going, owner)
    run_due_jobs()
    assert stored() == {*same, *reports}
    assert [default_storage.open(key).read() for key in same] == [RUNS, RUNS]
    assert Assessment.objects.get(code=Code.objects.get(), previous=None) == staying
    assert not SideBySideReport.objects.exists()
    assert not Job.objects.filter(kind="side_by_side").exists()


def test_a_failure_before_the_commit_loses_nothing(full, owner, monkeypatch):
    before = (stored(), tables_with_rows(), Notice.objects.get())
    monkeypatch.setattr(Code, "delete", lambda code: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        delete_assessment(full, owner)
    assert (stored(), tables_with_rows(), Notice.objects.get()) == before
    assert not Job.objects.filter(kind="removal").exists()


def test_the_removal_carries_on_after_its_worker_dies_half_way(full, owner, monkeypatch):
    remove = default_storage.delete

    def die_half_way(key):
        if len(stored()) == 3:
            raise SystemExit
        remove(key)

    delete_assessment(full, owner)
    with monkeypatch.context() as dying:
        dying.setattr(default_storage, "delete", die_half_way)
        with pytest.raises(SystemExit):
            run_due_jobs()
    assert len(stored()) == 3
    Job.objects.update(due_at=timezone.now() - timedelta(minutes=1))  # The lease has lapsed.
    run_due_jobs()
    assert stored() == set()
    assert not Removal.objects.exists()


@pytest.mark.parametrize(
    "step", [(making, "render_pdf"), (default_storage, "save")], ids=["layout", "storing"]
)
def test_a_job_that_is_running_leaves_nothing_behind(step, assessment, owner, issue, monkeypatch, mailoutbox):
    carry_on = getattr(*step)

    def deleted_meanwhile(*arguments):
        outcome = carry_on(*arguments)
        if Assessment.objects.exists():
            delete_assessment(assessment, owner)
            run_due_jobs()
        return outcome

    issue(assessment, made=False)
    monkeypatch.setattr(*step, deleted_meanwhile)
    run_due_jobs()
    assert stored() == set()
    assert [message.subject for message in mailoutbox] == ["[Perfclinic] Flow: assessment deleted"]
    assert not Notice.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_two_people_may_delete_at_once(assessment, owner, administrator):
    together = Barrier(2)

    def delete(user):
        client = Client()
        client.force_login(user)
        together.wait(30)
        try:
            return client.post(page(assessment), {"name": "Flow"}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(delete, [owner, administrator])) == [302, 404]
    assert Removal.objects.count() == 1


def test_an_assessor_may_delete_only_worked_examples(client, assessment, assessor):
    client.force_login(assessor)
    assert page(assessment) not in client.get(assessment.get_absolute_url()).text
    assert client.post(page(assessment), {"name": "Flow"}).status_code == 404
    Assessment.objects.update(is_example=True)
    asking = client.get(page(assessment)).text
    assert reverse("transfer:export", args=[assessment.pk]) in asking
    assert "will be told" not in asking
    client.post(page(assessment), {"name": "Flow"})
    assert not Assessment.objects.exists()


def test_a_draft_is_its_owners_alone_to_delete(client, owner, administrator):
    draft = start_request(owner, {"name": "Flow"})
    client.force_login(administrator)
    assert client.post(page(draft), {"name": "Flow"}).status_code == 404
    client.force_login(owner)
    client.post(reverse("intake:delete", args=[draft.pk]))
    assert (Code.objects.count(), Notice.objects.count(), Removal.objects.count()) == (0, 0, 1)
