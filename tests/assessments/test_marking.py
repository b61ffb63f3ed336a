import re
from html import unescape
from io import BytesIO

import pytest
from django.core.files import File

from assessments.issuing.transfer.exporting import export_zip
from assessments.issuing.transfer.importing import import_zip
from assessments.models import StoredReading
from assessments.scoring.case import result_of
from tests.assessments.evidence_pages import MARKUP, upload, url, words
from tests.own_logs import RECIPE, SECTION, TIMES, log

LOGS = [(f"job-{number}.out", log(*run).encode()) for number, run in enumerate(TIMES.items())]


@pytest.fixture(autouse=True)
def signed_in(client, assessor):
    client.force_login(assessor)


def page_of(assessment, name="job-1.out"):
    return url("evidence:mark", assessment, assessment.evidence.get(name=name).sha256)


def send(client, response, **pressed):
    """The form as it was shown, with one button pressed."""
    fields = re.findall(r'<input type="(?:text|hidden)" name="(\w+)" value="([^"]*)"', response.text)
    sent = {name: unescape(value) for name, value in fields}
    return client.post(response.request["PATH_INFO"], sent | pressed, follow=True)


def times(assessment):
    return {p.count: p.time for one in result_of(assessment).rubrics["intra_node"].series for p in one.points}


def test_one_log_is_marked_and_later_ones_follow_until_the_recipe_is_removed(client, assessment):
    upload(client, assessment, *LOGS[:3], ("notes.txt", f"{MARKUP} 5\n".encode()))
    assert MARKUP not in client.get(page_of(assessment, "notes.txt")).text
    page = client.get(page_of(assessment))
    assert "Choose a number in the log first" in words(send(client, page, mark="time"))
    assert "finds no time" in words(send(client, page, save="1"))
    page = send(client, send(client, page, mark="time", number="7:17"), mark="ranks", number="2:11")
    assert "job-2.out 14 s 16 16" in words(page)
    assert "The recipe finds nothing in it" in words(page)
    assert times(assessment) == {}
    send(client, page, save="1")
    upload(client, assessment, LOGS[3])
    assert times(assessment) == TIMES
    send(client, client.get(page_of(assessment)), forget="1")
    assert times(assessment) == {}


def test_a_recipe_saved_meanwhile_is_not_replaced_unseen(client, assessment):
    upload(client, assessment, *LOGS)
    page = client.get(page_of(assessment))
    send(client, page, save="1", name="heat", **RECIPE)
    assert "changed a recipe" in words(send(client, page, save="1", time="CPU time: {}"))
    assert times(assessment) == TIMES


def test_a_new_recipe_has_no_known_file_read_again(client, assessment):
    upload(client, assessment, *LOGS, ("times.csv", b"nodes,time\n1,9\n2,5\n"))
    row = StoredReading.objects.filter(evidence__name="times.csv").values_list("key", "made_at")
    before = row.get()
    send(client, client.get(page_of(assessment)), save="1", **RECIPE)
    assert assessment.decisions.filter(kind="recipe").exists()
    assert row.get() == before


def test_a_dropped_recipe_survives_export_and_is_offered_to_the_next_assessment(client, assessment, assessor):
    upload(client, assessment, *LOGS, ("assessment.toml", SECTION.encode()))
    assert times(assessment) == TIMES
    other = import_zip(File(BytesIO(b"".join(export_zip(assessment))), "heat.zip"), assessor).assessment
    assert times(other) == TIMES
    send(client, client.get(page_of(other)), forget="1")
    page = client.get(page_of(other))
    assert "The recipe for heat" in words(page)
    send(client, send(client, page, use=assessment.decisions.get(kind="recipe").pk), save="1")
    assert times(other) == TIMES
