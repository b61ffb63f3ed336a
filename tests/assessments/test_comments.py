import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from assessments.casework import services
from assessments.models import Allowance, Comment
from tests.assessments.editing.tabs import opened
from tests.assessments.evidence_pages import url, words
from tests.jobs import run_due_jobs


@pytest.fixture
def comment(assessment, owner, client):
    client.force_login(owner)
    return services.add_comment(assessment, owner, "The password is hunter2")


def test_an_author_corrects_a_comment_and_the_old_text_is_gone(client, assessment, owner, comment):
    address = url("casework:correct_comment", assessment, comment.pk)
    first, second = opened(owner, address, "text"), opened(owner, address, "text")
    page = client.get(first.send(text="Ask me").url)
    assert "Ask me" in words(page)
    assert "· corrected" in words(page)
    assert "hunter2" not in page.text + client.get(url("casework:history", assessment)).text
    assert "You changed this to “Ask me”" in words(second.send(text="Ring me"))


def test_an_author_removes_a_comment_unless_it_has_changed(assessment, owner, comment):
    address = url("casework:remove_comment", assessment, comment.pk)
    old = opened(owner, address, "basis")
    services.correct_comment(comment, owner, "Ask me")
    old.send()
    assert assessment.comments.exists()
    opened(owner, address, "basis").send()
    assert not assessment.comments.exists()
    assert assessment.events.first().summary == "removed a comment"


def test_a_preview_saves_nothing(client, assessment, comment):
    page = client.post(reverse("editing:preview"), {"preview": "text", "text": "**a** <b>"})
    assert "<strong>a</strong> &lt;b&gt;" in page.text
    assert assessment.comments.count() == 1


def test_the_61st_comment_in_an_hour_comes_back_unsaved(client, assessment, comment):
    client.post(url("casework:comments", assessment), {"text": "First"})
    Allowance.objects.update(used=60)
    page = client.post(url("casework:comments", assessment), {"text": "One more"})
    assert page.status_code == 429
    assert "One more" in page.text
    assert assessment.comments.count() == 2


def test_many_comments_are_paged_and_one_person_has_at_most_500(client, assessment, owner, comment):
    later = [timezone.now() + timedelta(seconds=n) for n in range(1, 500)]
    Comment.objects.bulk_create(
        Comment(assessment=assessment, author=owner, text="Hm", written_at=t) for t in later
    )
    page = client.post(url("casework:comments", assessment), {"text": "One more"})
    assert "You have written 500 comments here" in words(page)
    assert page.text.count("<article") == 25
    back = client.post(url("casework:correct_comment", assessment, comment.pk), {"text": "The oldest"})
    assert "The oldest" in client.get(back.url).text


def test_a_stored_table_of_two_million_cells_is_shown_as_typed(client, assessment, owner, comment):
    text = "a|" * 1000 + "\n" + "-|" * 1000 + "\n" + "|\n" * 2000
    Comment.objects.update(text=text)
    assert f"<pre>{text}</pre>" in client.get(url("casework:comments", assessment)).text


def test_a_mailed_link_finds_its_comment_among_later_ones(client, assessment, owner, comment, mailoutbox):
    run_due_jobs()
    link = re.search(r"/assessments/\S+", mailoutbox[0].body)[0]
    Comment.objects.bulk_create(Comment(assessment=assessment, author=owner, text="Hm") for _ in range(30))
    address = client.get(link).url
    assert address.endswith(f"?page=2#comment-{comment.pk}")
    assert "hunter2" in client.get(address).text
    services.remove_comment(comment, owner)
    for dead in (link, link[:-3]):
        assert "has been removed, or the link is incomplete" in client.get(dead, follow=True).text
