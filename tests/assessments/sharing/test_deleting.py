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

from assessments.accounts.services import change_account
from assessments.accounts.tokens import services as tokens
from assessments.casework.deleting.services import bring_back, delete_assessment, erase_now
from assessments.casework.intake.services import reassess, start_request
from assessments.casework.services import add_comment
from assessments.evidence.services import add_files
from assessments.issuing.gallery.services import publish
from assessments.issuing.reports import making
from assessments.issuing.reports.services import request_draft
from assessments.models import Assessment, Code, Job, Notice, Publication, Removal, SideBySideReport, Study
from assessments.operations.tidying import tidy
from assessments.studies.codes.services import request_pdf
from assessments.studies.codes.sides import Side
from assessments.studies.services import create
from tests.assessments.routes import arguments, routes  # noqa: F401
from tests.jobs import run_due_jobs

RUNS = b"cores,time\n1,100\n2,60\n"


def runs():
    return [ContentFile(RUNS, "runs.csv")]


def stored(folder=""):
    folders, files = default_storage.listdir(folder)
    return {folder + name for name in files}.union(*(stored(f"{folder}{name}/") for name in folders))


def tables_with_rows():
    return {
        model.__name__
        for model in apps.get_app_config("assessments").get_models()
        if model._base_manager.exists()
    }


def page(assessment):
    return reverse("deleting:delete", args=[assessment.pk])


def erase(assessment, by):
    delete_assessment(assessment, by)
    erase_now(assessment, by)


def tidy_after(**time):
    Assessment.with_deleted.exclude(deleted_at=None).update(deleted_at=timezone.now() - timedelta(**time))
    tidy()
    run_due_jobs()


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


def test_everything_goes_thirty_days_after_the_name_is_typed(client, full, owner, tmp_path, mailoutbox):
    client.force_login(owner)
    assert page(full) in client.get(full.get_absolute_url()).text
    asking = client.get(page(full)).text
    for text in ("1 comment", "1 released report", "page in the gallery", "Assessor will be told", "30 days"):
        assert text in asking
    for wrong in ("", "Flux"):
        assert "Nothing was deleted" in client.post(page(full), {"name": wrong}).text
    default_storage.save(f"{full.pk}/left-by-a-crash", ContentFile(b"half"))
    assert len(stored()) == 1 + 3 + 3 + 1
    mailoutbox.clear()

    assert "Flow is deleted" in client.post(page(full), {"name": " flow"}, follow=True).text
    tidy_after(days=29, hours=23)
    assert len(stored()) == 1 + 3 + 3 + 1
    assert f"On {timezone.now() + timedelta(30):%-d %B %Y} its request" in mailoutbox[0].body
    tidy_after(days=30)
    assert stored() == set()
    assert not (tmp_path / str(full.pk)).exists()
    assert tables_with_rows() - {"Allowance", "GraphVersion"} == {"User", "Job"}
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

    erase(going, owner)
    run_due_jobs()
    assert stored() == {*same, *reports}
    assert [default_storage.open(key).read() for key in same] == [RUNS, RUNS]
    assert Assessment.objects.get(code=Code.objects.get(), previous=None) == staying
    assert not SideBySideReport.objects.exists()
    assert not Job.objects.filter(kind="side_by_side").exists()


def test_a_failure_before_the_commit_loses_nothing(full, owner, monkeypatch):
    delete_assessment(full, owner)
    before = (stored(), tables_with_rows(), Notice.objects.count())
    monkeypatch.setattr(Code, "delete", lambda code: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        erase_now(full, owner)
    assert (stored(), tables_with_rows(), Notice.objects.count()) == before
    assert not Job.objects.filter(kind="removal").exists()


def test_the_removal_carries_on_after_its_worker_dies_half_way(full, owner, monkeypatch):
    remove = default_storage.delete

    def die_half_way(key):
        if len(stored()) == 3:
            raise SystemExit
        remove(key)

    erase(full, owner)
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
@pytest.mark.parametrize("remove", [delete_assessment, erase])
def test_a_job_that_is_running_leaves_nothing_behind(
    step, remove, assessment, owner, issue, monkeypatch, mailoutbox
):
    carry_on = getattr(*step)

    def deleted_meanwhile(*given):
        outcome = carry_on(*given)
        if Assessment.objects.exists():
            remove(assessment, owner)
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
    assert assessment.events.count() == 1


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


def test_no_route_shows_a_deleted_assessment_to_anyone(arguments, assessment, owner, assessor, administrator):  # noqa: F811
    Code.objects.filter(pk=assessment.code_id).update(name="Telltale")
    Assessment.objects.filter(pk=assessment.pk).update(request={"name": "Telltale"})
    Publication.objects.update(name="Telltale")
    Study.objects.update(assessment=assessment)
    assessment.refresh_from_db()
    delete_assessment(assessment, owner)
    for user in (owner, assessor, administrator):
        client = Client(headers={"Authorization": f"Bearer {tokens.make(user, 'Script')}"})
        client.force_login(user)
        for name, needed in routes():
            if name in ("deleting:list", "api:unknown") or name.startswith(("guide:", "graphs:")):
                continue
            answer = client.get(reverse(name, kwargs={key: arguments[key] for key in needed}))
            if (name, user) == ("home", assessor):
                assert "Owner deleted your assessment of <strong>Telltale" in answer.text
                assert assessment.get_absolute_url() not in answer.text
            else:
                assert b"Telltale" not in answer.getvalue(), name
            if {"assessment_id", "code_id", "publication_id"} & set(needed):
                assert answer.status_code in (403, 404, 405), name
    assert "0 assessments" in client.get(reverse("casework:queue")).text
    assert "Telltale" in client.get(reverse("deleting:list")).text


def test_an_administrator_brings_all_back_but_the_public_page(
    client, full, owner, administrator, issue, mailoutbox
):
    run_due_jobs()
    unmade = issue(full, made=False)
    delete_assessment(full, owner)
    tidy_after(days=29)
    assert not full.reports.get(pk=unmade.pk).files
    mailoutbox.clear()

    client.force_login(administrator)
    assert "Flow is back" in client.post(reverse("deleting:bring_back", args=[full.pk]), follow=True).text
    tidy_after(days=31)
    client.force_login(owner)
    assert client.get(reverse("reporting:download", args=[full.pk, unmade.pk, "pdf"])).getvalue() == b"%PDF 2"
    assert default_storage.open(full.evidence.get().storage_key).read() == RUNS
    assert not Publication.objects.exists()
    told = {message.to[0] for message in mailoutbox if "brought back" in message.subject}
    assert told == {"owner@example.org", "assessor@example.org"}


def test_it_comes_back_to_the_queue_if_its_assessor_has_left(assessment, owner, assessor, administrator):
    delete_assessment(assessment, owner)
    change_account(assessor, administrator, role="assessor", is_active=False)
    bring_back(assessment, administrator)
    assert Assessment.objects.assigned_to(None).get() == assessment


def test_a_deleted_import_neither_blocks_its_zip_nor_comes_back_as_a_twin(client, assessment, administrator):
    Assessment.objects.update(import_checksum="0" * 64)
    delete_assessment(assessment, administrator)
    again = Assessment.objects.create(code=Code.objects.create(), import_checksum="0" * 64)
    client.force_login(administrator)
    answer = client.post(reverse("deleting:bring_back", args=[assessment.pk]), follow=True)
    assert "has been imported again" in answer.text
    assert Assessment.objects.get() == again


def test_erasing_one_leaves_the_code_to_another_that_may_come_back(client, full, later, administrator):
    for each in (full, later):
        delete_assessment(each, administrator)
    client.force_login(administrator)
    erasing = reverse("deleting:erase", args=[full.pk])
    assert "Nothing was deleted" in client.post(erasing, {"name": "Flux"}).text
    client.post(erasing, {"name": "Flow"})
    bring_back(later, administrator)
    assert Assessment.with_deleted.get(code__name="Flow", previous=None) == later


@pytest.mark.parametrize("route", ["deleting:erase", "deleting:bring_back"])
def test_an_old_tab_is_told_that_the_assessment_is_back(client, assessment, administrator, route):
    client.force_login(administrator)
    page = client.post(reverse(route, args=[assessment.pk]), {"name": "Flow"}, follow=True)
    assert "Nothing was changed: the assessment of Flow is not deleted now." in page.text
