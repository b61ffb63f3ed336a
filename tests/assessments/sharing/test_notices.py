"""Who is told of what."""

import pytest
from django.db import transaction

from assessments.accounts.services import change_account
from assessments.casework import services as casework
from assessments.casework.intake import services as intake
from assessments.issuing.reports import making
from assessments.issuing.reports.services import request_draft
from assessments.models import Assessment, Job, Notice, Report, Stage, User
from tests.jobs import run_due_jobs

REQUEST = {
    "name": "Flow",
    "repository": "https://example.org/flow.git",
    "revision": "v1.2",
    "benchmark": "A cavity",
    "build_instructions": "make",
    "run_instructions": "./flow",
}


@pytest.fixture
def sent(mailoutbox):
    """What has gone out since the last call, by the name in the address."""

    def collect():
        run_due_jobs()
        run_due_jobs()  # Making a report leaves another job.
        messages = {address.split("@")[0]: message for message in mailoutbox for address in message.to}
        assert len(messages) == len(mailoutbox), "each person gets one message, of their own"
        mailoutbox.clear()
        return messages

    return collect


@pytest.fixture
def submitted(owner, outsider, assessor, colleague, administrator):
    assessment = intake.start_request(owner, REQUEST)
    intake.submit(assessment, owner)
    return assessment


def test_a_new_request_goes_to_every_active_assessor(
    owner, outsider, assessor, colleague, administrator, sent
):
    User.objects.filter(pk=colleague.pk).update(is_active=False)
    assessment = intake.start_request(owner, REQUEST)
    assert not sent()
    intake.submit(assessment, owner)
    messages = sent()
    assert set(messages) == {"assessor", "administrator"}
    assert messages["assessor"].subject == "[Perfclinic] Flow: request to pre-assess"
    assert f"\nhttps://clinic.example.org/assessments/{assessment.pk}/\n" in messages["assessor"].body


@pytest.mark.parametrize(
    ("outcome", "advice"),
    [("returned", "submit it again"), ("rejected", "is closed"), ("accepted", "nothing for you to do")],
)
def test_the_owner_hears_the_outcome_and_its_reasons(outcome, advice, submitted, assessor, sent):
    sent()
    casework.take(submitted, assessor)
    casework.conclude(submitted, assessor, Stage(outcome), "It needs <mpi.h> & more")
    ((name, message),) = sent().items()
    assert (name, message.subject) == ("owner", f"[Perfclinic] Flow: request {outcome}")
    assert f"Assessor has {outcome} your request to assess Flow." in message.body
    assert "\n> It needs <mpi.h> & more\n" in message.body
    assert advice in message.body


def test_a_resubmission_goes_to_its_assessor_alone(submitted, assessor, owner, sent):
    casework.take(submitted, assessor)
    casework.conclude(submitted, assessor, Stage.RETURNED, "It does not build.")
    sent()
    intake.submit(submitted, owner)
    ((name, message),) = sent().items()
    assert (name, message.subject) == ("assessor", "[Perfclinic] Flow: request resubmitted")
    assert "Owner has resubmitted the request to assess Flow." in message.body


def test_a_comment_reaches_those_in_the_conversation(assessment, owner, assessor, colleague, outsider, sent):
    def told(by):
        casework.add_comment(assessment, by, "Which compiler?")
        return set(sent())

    assert told(owner) == {"assessor"}
    assert told(colleague) == {"owner", "assessor"}
    assert told(assessor) == {"owner", "colleague"}
    User.objects.filter(pk=colleague.pk).update(role="owner")  # Who then may not open it.
    assert told(assessor) == {"owner"}
    User.objects.filter(pk=owner.pk).update(is_active=False)
    assert told(assessor) == set()


def test_without_an_assessor_only_the_owners_comment_goes_to_all(submitted, owner, colleague, sent):
    sent()
    casework.add_comment(submitted, colleague, "Which compiler?")
    assert set(sent()) == {"owner"}
    casework.add_comment(submitted, owner, "Any.")
    assert set(sent()) == {"assessor", "colleague", "administrator"}


def test_a_change_that_is_rolled_back_sends_nothing(assessment, owner, sent):
    with transaction.atomic():
        casework.add_comment(assessment, owner, "Which compiler?")
        assert Notice.objects.count() == Job.objects.count() == 1
        transaction.set_rollback(True)
    assert not sent()


def test_a_report_is_announced_once_and_only_when_its_pdf_exists(assessment, issue, sent, monkeypatch):
    report = issue(assessment, made=False)
    with monkeypatch.context() as broken:
        broken.setattr(making, "render_pdf", lambda result, edition: 1 / 0)
        assert not sent()
    for _ in range(2):  # As if the worker had died before it could mark the job as done.
        making.make_files(report.pk, lambda done, step: None)
    ((name, message),) = sent().items()
    assert (name, message.subject) == ("owner", "[Perfclinic] Flow: version 1 of the report issued")
    assert f"https://clinic.example.org/assessments/{assessment.pk}/reports/\n" in message.body


def test_drafts_and_imported_reports_are_not_announced(assessment, assessor, issue, sent):
    Report.objects.filter(pk=issue(assessment, made=False).pk).update(is_imported=True)
    request_draft(assessment, assessor)
    assert not sent()
    assert [bool(report.files) for report in Report.objects.all()] == [True, True]


def test_a_worked_example_sends_nothing(assessment, colleague, issue, sent):
    Assessment.objects.update(is_example=True)
    casework.add_comment(assessment, colleague, "Instructive.")
    issue(assessment)
    assert not sent()


def test_people_hear_who_assesses(submitted, assessor, colleague, administrator, sent):
    sent()
    casework.assign(submitted, assessor, administrator)
    ((name, message),) = sent().items()
    assert (name, message.subject) == ("assessor", "[Perfclinic] Flow: assigned to you")
    casework.assign(submitted, colleague, administrator)
    messages = sent()
    assert set(messages) == {"owner", "assessor", "colleague"}
    assert "Colleague has taken over" in messages["owner"].body
    change_account(colleague, administrator, role="assessor", is_active=False)
    messages = sent()
    assert set(messages) == {"owner", "assessor"}
    assert "Colleague no longer assesses Flow.\n\nIt is back in the queue" in messages["owner"].body


def test_an_owner_hears_of_a_reassessment_drafted_for_them(submitted, assessor, sent):
    casework.take(submitted, assessor)
    casework.conclude(submitted, assessor, Stage.ACCEPTED)
    sent()
    draft = intake.reassess(submitted, assessor)
    ((name, message),) = sent().items()
    assert name == "owner"
    assert f"/assessments/{draft.pk}/" in message.body


def test_a_resubmission_shows_what_changed(submitted, assessor, owner, sent, client):
    casework.take(submitted, assessor)
    client.force_login(assessor)
    assert "Changed since" not in client.get(submitted.get_absolute_url()).text
    casework.conclude(submitted, assessor, Stage.RETURNED, "It does not build.")
    sent()
    intake.save_answers(submitted, owner, {"revision": "v1.3", "benchmark": "A pipe"})
    intake.save_answers(submitted, owner, {"revision": "v1.4", "benchmark": "A cavity"})
    intake.submit(submitted, owner)
    page = client.get(submitted.get_absolute_url())
    (change,) = page.context["changes"]
    assert (change["before"], change["after"]) == ("v1.2", "v1.4")
    assert "Changed since it was returned" in page.text
    assert f"\n- {change['label']}\n" in sent()["assessor"].body
