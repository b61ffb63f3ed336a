"""Requests at one moment, each with its own connection. SQLite hides most of what these look for."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy, deepcopy
from threading import Barrier, Event
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from assessments.common.jobs import queue
from assessments.examples import services as examples
from assessments.machines.services import register
from assessments.models import Assessment, Code, Comment, RegisteredMachine, Report, Study
from tests.assessments.editing.tabs import opened, signed_in
from tests.assessments.evidence_pages import url
from tests.servers import ON_POSTGRESQL

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*actions):
    start = Barrier(len(actions))

    def run(action):
        try:
            start.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def twin(tab):
    other = copy(tab)
    other.client = Client()
    other.client.cookies = deepcopy(tab.client.cookies)
    return other


def test_a_double_click_acts_once_and_both_clicks_land_on_one_page(assessment, assessor):
    code = {"name": "New", "repository": "r", "revision": "v1"}
    for model, address, holding, typed in [
        (Assessment, reverse("intake:start"), "revision", code),
        (Comment, url("casework:comments", assessment), "text", {"text": "Any news?"}),
        (Report, url("reporting:issue", assessment), "confirmed", {}),
        (Assessment, assessment.get_absolute_url(), "reassess/", {}),
        (Study, reverse("comparisons:list"), "example/", {}),
        (RegisteredMachine, reverse("machines:add"), "name", {"name": "Big"}),
    ]:
        tab, before = opened(assessor, address, holding), model.objects.count()
        tab.values |= typed
        answers = at_once(*(twin(tab).send for _ in range(3)))
        assert len({answer.url for answer in answers}) == 1, address
        assert model.objects.count() == before + 1, address


def test_two_people_start_one_reassessment(assessment, assessor, owner):
    at_once(*(opened(who, assessment.get_absolute_url(), "reassess/").send for who in (assessor, owner)))
    assert assessment.reassessments.count() == 1


def test_two_assessors_add_one_set_of_examples(assessor, colleague, monkeypatch):
    def bare(folder, by, name, summary):
        return Assessment.objects.create(code=Code.objects.create(name=name), is_example=True)

    monkeypatch.setattr(examples, "_add", bare)  # Scoring them takes seconds.
    monkeypatch.setattr(examples, "_add_cure", lambda by, name, **_: [bare(None, by, name, "")])
    clients = [signed_in(who) for who in (assessor, colleague)]
    at_once(*(lambda client=client: client.post(reverse("casework:examples")) for client in clients))
    names = list(Code.objects.values_list("name", flat=True))
    assert len(names) == len(set(names)) > 0


def test_of_edits_at_one_moment_one_wins_a_field_and_the_others_merge(assessment, assessor):
    tabs = [opened(assessor, url("casework:machine", assessment), "processor") for _ in range(4)]
    for tab, typed in zip(
        tabs, [{"name": "A"}, {"name": "B"}, {"name": "C"}, {"processor": "EPYC"}], strict=True
    ):
        tab.values |= typed
    statuses = [answer.status_code for answer in at_once(*(tab.send for tab in tabs))]
    assert (sorted(statuses[:3]), statuses[3]) == ([200, 200, 302], 302)
    assessment.refresh_from_db()
    assert assessment.machine == {
        "name": "ABC"[statuses.index(302)],
        "cores_per_node": "128",
        "processor": "EPYC",
    }


def test_two_people_change_one_registered_machine(assessor, colleague):
    machine, _ = register(assessor, {"name": "Big"})
    tabs = [opened(who, url("machines:node", machine), "source") for who in (assessor, colleague)]
    for tab, cores in zip(tabs, ("4", "8"), strict=True):
        tab.values |= {"cores_per_node": cores, "source": "Manual"}
    assert sorted(answer.status_code for answer in at_once(*(tab.send for tab in tabs))) == [200, 302]


def test_uploads_at_one_moment_leave_a_current_and_an_earlier_one(owner):
    table = "commit,date,benchmark,value\na,2025-03-01,solve,{}\n"
    made = opened(owner, reverse("histories:add"), "text").send(text=table.format(1))
    tabs = [opened(owner, url("histories:replace", Study.objects.get()), "text") for _ in range(3)]
    for value, tab in enumerate(tabs, start=2):
        tab.values["text"] = table.format(value)
    assert {answer.url for answer in at_once(*(tab.send for tab in tabs))} == {made.url}
    assert sorted(Study.objects.get().inputs.values_list("side", flat=True)) == ["", "earlier"]


@pytest.mark.skipif(not ON_POSTGRESQL, reason="SQLite has no row locks.")
def test_a_page_may_ask_for_a_job_while_an_edit_holds_the_assessment(assessment):
    """If its foreign key waited for the edit, and the edit asked for the same job, neither would go on."""
    target, held, asked = uuid4(), Event(), Event()

    def edit():
        with transaction.atomic():
            assessment.lock()
            held.set()
            assert asked.wait(20)

    def page():
        held.wait(20)
        queue.ensure(assessment, "reading", [target])
        asked.set()

    at_once(edit, page)
    assert assessment.jobs.get().target == target
