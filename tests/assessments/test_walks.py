import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from assessments.models import GraphVersion
from assessments.walks import showing
from decision_trees.drawing import LayoutError
from decision_trees.loading import installed_texts
from tests.assessments.walker import Walker


@pytest.fixture
def walker(client, assessment, assessor):
    client.force_login(assessor)
    return Walker(client, assessment, "intra_node")


def test_a_question_comes_with_its_help_and_its_origin(walker):
    walker.answer(T1="yes", T2="yes", T3="no", T5="no")
    published, proposed = walker.page("question", "T1"), walker.page("question", "T10")
    assert "Less than 20%" in published
    assert "<pre data-copy>vtune -collect hpc-performance" in published
    assert "Published by SHAREing" in published
    assert "Published by SHAREing" not in proposed


def test_answers_lead_to_the_outcome_and_into_the_result(walker):
    assert walker.answer(T1="yes").url == walker.url("question", "T2")
    assert walker.answer(T2="yes", T3="yes").url == walker.url("outcome", "t-sync")
    assert "reduction" in walker.page("outcome", "t-sync")
    assert walker.walk.findings[0].outcome.id == "t-sync"
    assert walker.assessment.events.filter(summary="Answered “Yes” to Intra-node question T3").exists()


def test_the_topics_resume_at_the_open_question(walker):
    assert "Start the walk" in walker.page("topics")
    walker.answer(T1="yes", T2="no")
    assert f'href="{walker.url("question", "T4")}">Resume' in walker.page("topics")


def test_the_picture_links_every_question_and_the_outcomes_reached(walker):
    walker.answer(T1="no")
    picture = re.search(r"<svg.*</svg>", walker.page("question", "T2"))[0]
    questions = [
        walker.url("question", f"T{number}") for number in (*range(1, 9), 17, 9, 10, 15, 16, *range(11, 15))
    ]
    assert re.findall(r'href="([^"]*)"', picture) == [*questions, walker.url("outcome", "t-serial")]


def test_nobody_starts_in_the_middle_and_the_note_comes_back(walker):
    assert walker.client.get(walker.url("outcome", "t-sync")).url == walker.url("question", "T1")
    page = walker.answer(T3="yes", note="14% in locks").text
    assert "do not lead to T3" in page
    assert "14% in locks</textarea>" in page
    assert not walker.assessment.decisions.exists()


@pytest.mark.parametrize(
    "path", ["disk/", "intra_node/?kernel=0", "intra_node/questions/T99/", "intra_node/outcomes/T1/"]
)
def test_what_does_not_exist_is_not_found(walker, path):
    assert walker.client.get(walker.url("topics") + path).status_code == 404


def test_changing_an_answer_back_restores_the_path(walker):
    walker.answer(T1="yes", T2="yes", T3="no")
    assert "Now off the path: T3." in walker.answer(T2="no", follow=True).text
    assert walker.answer(T2="yes").url == walker.url("question", "T5")


def test_an_answer_can_be_withdrawn(walker):
    walker.answer(T1="no")
    walker.answer(T1="withdraw")
    assert walker.walk.state == "Not started"


def test_a_second_branch_opens_survives_a_new_note_and_closes(walker):
    walker.answer(T1="yes", T2="yes", T3="yes")
    assert walker.url("branches", "T3") in walker.page("outcome", "t-sync")
    assert walker.explore("T3", "no").url == walker.url("question", "T5")
    assert "<b>Yes</b> (exploring No)" in walker.page("question", "T5")
    walker.answer(T5="yes")
    walker.answer(T3="save", note="14% in locks")
    assert [finding.outcome.id for finding in walker.walk.findings] == ["t-sync", "t-tiny"]
    walker.explore("T3", "neither")
    assert [finding.outcome.id for finding in walker.walk.findings] == ["t-sync"]
    assert walker.walk.step_at("T3").answer.note == "14% in locks"


def test_cannot_measure_offers_both_sides_provisionally(walker):
    assert "Explore both sides" in walker.answer(T1="unknown", follow=True).text
    assert walker.explore("T1", "both").url == walker.url("question", "T2")
    assert "Provisional: T1 could not be measured" in walker.page("question", "T2")
    assert "Provisional: T1 is not measured" in walker.page("outcome", "t-serial")
    walker.answer(T1="yes")
    assert (walker.walk.leads, walker.walk.step_at("T1").answer.explore) == ((), ())


def test_a_jump_carries_on_and_the_trail_leads_back(walker):
    response = walker.answer(
        T1="yes", T2="yes", T3="no", T5="no", T10="no", T15="no", T16="no", T11="no", T12="yes"
    )
    assert response.url.endswith("/walks/core/questions/C7/")
    trail = re.search(r'<nav class="trail".*?</nav>', walker.client.get(response.url).text, re.DOTALL)[0]
    assert walker.url("question", "T1") in trail
    assert walker.url("question", "T12") in trail
    assert response.url in walker.page("outcome", "core/C7")


def test_a_begun_walk_ignores_a_new_version_of_the_graph(walker, monkeypatch):
    walker.answer(T1="yes")
    newer = installed_texts()["intra_node"].replace("version = 2", "version = 3")
    monkeypatch.setitem(installed_texts(), "intra_node", newer)
    walker.answer(T2="yes")
    assert (walker.walk.version, walker.assessment.decisions.filter(kind="graph").count()) == (2, 1)


def test_a_first_answer_is_not_taken_for_a_version_that_was_not_shown(walker):
    url = walker.url("question", "T1")
    shown = walker.hidden(url) | {"action": "yes", "note": "4% serial"}
    text = installed_texts()["intra_node"].replace("version = 2", "version = 3")
    GraphVersion.objects.create(name="intra_node", version=3, text=text)
    page = walker.client.post(url, shown).text
    assert "The graph has a new version" in page
    assert "4% serial</textarea>" in page
    assert not walker.assessment.decisions.exists()
    walker.press("T1", "yes")
    assert (walker.walk.version, len(walker.walk.steps)) == (3, 1)


def test_a_sites_own_version_is_not_called_perfclinics_proposal(walker):
    tag = '<span class="tag">Perfclinic\'s proposal</span>'
    assert tag in walker.page("question", "T8")
    text = installed_texts()["intra_node"].replace("version = 2", "version = 3")
    GraphVersion.objects.create(name="intra_node", version=3, text=text)
    assert tag not in walker.page("question", "T8")
    assert "Not published by SHAREing" in walker.page("question", "T8")


def test_a_double_click_is_one_decision(walker):
    walker.answer(T1="yes")
    walker.answer(T1="yes")
    assert walker.assessment.decisions.filter(kind="answer").count() == 1


def test_bad_input_saves_nothing_and_keeps_the_note(walker):
    page = walker.answer(T1="maybe", note="12% serial").text
    assert "Choose Yes, No or Cannot measure." in page
    assert "12% serial</textarea>" in page
    assert walker.explore("T1", "no").url == walker.url("question", "T1")
    assert not walker.assessment.decisions.exists()


def test_a_colleague_reads_but_cannot_answer(walker, colleague):
    walker.answer(T1="yes", note="<b>5%</b>")
    walker.client.force_login(colleague)
    for page in (walker.page("question", "T1"), walker.page("summary")):
        assert "&lt;b&gt;5%&lt;/b&gt;" in page
        assert 'name="action"' not in page
    assert (walker.answer(T1="no").status_code, walker.explore("T1", "no").status_code) == (404, 404)


def test_the_owner_sees_no_walk(walker, owner):
    walker.client.force_login(owner)
    urls = [walker.url("topics"), walker.url("summary"), walker.url("question", "T1")]
    assert {walker.client.get(url).status_code for url in urls} == {404}


def test_the_walk_goes_on_without_the_picture(walker, monkeypatch):
    def fail(*arguments, **options):
        raise LayoutError

    monkeypatch.setattr(showing, "draw_graph", fail)
    page = walker.page("question", "T1")
    assert "could not be drawn" in page
    assert 'value="yes"' in page


def test_queries_do_not_grow_with_the_walk(walker, django_assert_num_queries):
    with CaptureQueriesContext(connection) as first:
        walker.page("summary")
    count = len(first)
    walker.answer(T1="yes", T2="no", T4="yes", T6="no", T8="no")
    with django_assert_num_queries(count):
        walker.page("summary")
