"""A form that is sent twice."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db.models import F
from django.urls import reverse

from assessments.evidence.services import add_files
from assessments.models import Assessment, Receipt
from tests.assessments.editing.tabs import opened
from tests.assessments.evidence_pages import TIMES, url, words


@pytest.fixture
def comment(assessment, owner):
    return opened(owner, url("casework:comments", assessment), "text")


def test_the_same_words_from_a_new_page_are_a_new_comment(comment, assessment, owner):
    assert comment.send(text="Any news?").url == comment.send().url
    assert assessment.comments.count() == 1
    opened(owner, comment.address, "text").send(text="Any news?")
    assert assessment.comments.count() == 2


def test_a_late_repeat_says_that_it_did_nothing(comment, assessment):
    comment.send(text="Any news?")
    Receipt.objects.update(received_at=F("received_at") - timedelta(minutes=5))
    assert "You had sent that form before" in words(comment.client.get(comment.send().url))
    assert assessment.comments.count() == 1


def test_a_sending_whose_process_died_is_taken_over(comment, assessment):
    comment.send(text="Any news?")
    assessment.comments.all().delete()
    Receipt.objects.update(location="", received_at=F("received_at") - timedelta(minutes=5))
    comment.send()
    assert assessment.comments.count() == 1


def test_the_second_click_gets_the_message_that_the_browser_dropped(owner):
    tab = opened(owner, reverse("intake:start"), "revision")
    tab.send(name="Flow", action="later")
    del tab.client.cookies["messages"]
    assert words(tab.client.get(tab.send().url)).count("Your answers are saved") == 1
    assert Assessment.objects.count() == 1


def test_a_repeat_after_something_else_is_meant(assessment, assessor):
    (arrival,) = add_files(assessment, assessor, [ContentFile(TIMES, "runs.csv")])
    aside = opened(assessor, url("evidence:set_aside", assessment, arrival.evidence.sha256), "reason")
    aside.send(reason="Noisy")
    restore = opened(assessor, url("evidence:list", assessment), "restore/")
    for tab in (restore, aside, restore):
        tab.send()
    values = [row.value for row in assessment.decisions.filter(kind="exclusion")]
    assert values == [True, None, True, None]


def test_no_receipt_holds_a_secret(administrator):
    assert opened(administrator, reverse("tokens:list"), "name").send(name="CI").context["secret"]
    assert not Receipt.objects.exists()

    tab = opened(administrator, reverse("accounts:invitations"), "email")
    link = tab.client.get(tab.send(email="new@example.org").url).context["fresh"]["link"]
    secret = link.rstrip("/").rpartition("/")[2]
    leaving = tab.client.post(
        reverse("accounts:sign_out"), tab.values | {"next": reverse("accounts:accept", args=[secret])}
    )
    assert secret in leaving.url
    assert secret not in str(Receipt.objects.values().get())


def test_the_api_keeps_no_receipts(comment):
    assert comment.client.post("/api/v1/assessments", comment.values).status_code == 401
    assert not Receipt.objects.exists()
