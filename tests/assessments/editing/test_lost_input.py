"""What was typed or chosen outlives other buttons, errors, Back and the end of a sign-in."""

from urllib.parse import unquote

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from assessments.common.editing import held
from assessments.models import Assessment, RegisteredMachine, Stage
from tests.assessments.editing.tabs import Tab, opened
from tests.assessments.evidence_pages import TIMES, upload, url, words
from tests.machine_output import LSCPU


@pytest.mark.parametrize("button", [{"fill": "1"}, {}])
def test_the_nodes_output_joins_the_typed_answers_and_nothing_is_saved_unseen(assessment, assessor, button):
    tab = opened(assessor, url("casework:machine", assessment), "processor")
    page = tab.send(button, name="Typed", cores_per_node="7", output=LSCPU.decode())
    assert "was “7”, and is now" in words(page)
    assert Assessment.objects.get().machine["name"] == "Cluster"
    assert tab.after(page).send().status_code == 302
    machine = Assessment.objects.get().machine
    assert machine["name"] == "Typed"
    assert machine["cores_per_node"] not in ("7", "128")


def test_unreadable_output_keeps_the_typed_answers(assessment, assessor):
    tab = opened(assessor, url("casework:machine", assessment), "processor")
    again = tab.after(tab.send(name="Typed", output="nonsense", fill="1"))
    assert (again["name"], again["output"]) == ("Typed", "nonsense")


def test_seeing_the_results_saves_a_correction_but_confirms_nothing_else(client, assessment, assessor):
    client.force_login(assessor)
    upload(client, assessment, ("times.csv", TIMES))
    columns = url("evidence:columns", assessment, assessment.evidence.get().sha256)
    results = url("results:page", assessment)
    assert opened(assessor, columns, "time_unit").send(onward=results).url == results
    assert not assessment.decisions.exists()
    assert opened(assessor, columns, "time_unit").send(onward=results, time_unit="min").url == results
    assert assessment.decisions.get().value["time_unit"] == "min"


@pytest.mark.parametrize(("onward", "is_followed"), [("/", True), ("//example.org/", False)])
def test_a_tab_saves_an_unfinished_step(assessment, owner, onward, is_followed):
    Assessment.objects.update(stage=Stage.DRAFT)
    response = opened(owner, url("intake:step", assessment, "code"), "revision").send(
        revision="v2", onward=onward
    )
    assert (response.url == onward) == is_followed
    assert Assessment.objects.get().request["revision"] == "v2"


def test_back_to_the_first_step_edits_the_same_draft_and_a_new_visit_makes_another(owner):
    tab = opened(owner, reverse("intake:start"), "revision")
    tab.send(name="Flow", repository="here", revision="v1")
    assert tab.send(name="Flux").status_code == 302
    fetched_afresh = Tab(tab.client, tab.client.get(tab.address), "revision")
    assert fetched_afresh.send(revision="v2").status_code == 302
    assert Assessment.objects.get().request.items() >= {"name": "Flux", "revision": "v2"}.items()
    Tab(tab.client, tab.client.get(reverse("intake:start"), follow=True), "revision").send(action="later")
    assert Assessment.objects.count() == 2


def test_small_files_outlive_two_errors(assessor):
    tab = opened(assessor, reverse("machines:add"), "uploads")
    tab = tab.after(tab.send(uploads=[SimpleUploadedFile("nœud.txt", LSCPU)]))
    tab.after(tab.send()).send(name="Cluster")
    output = RegisteredMachine.objects.get().outputs.get()
    assert (output.name, bytes(output.data)) == ("nœud.txt", LSCPU)


def test_a_large_file_must_be_chosen_again_or_given_up(assessor):
    tab = opened(assessor, reverse("machines:add"), "uploads")
    tab = tab.after(tab.send(uploads=[SimpleUploadedFile("long.txt", LSCPU + b"\n" * 600_000)]))
    page = tab.send(name="Cluster")
    assert "Choose long.txt again" in words(page)
    assert not RegisteredMachine.objects.exists()
    assert tab.after(page).send({"carried-uploads": []}).status_code == 302


@pytest.mark.parametrize(("size", "then"), [(10, "sent.zip: "), (600_000, "Choose sent.zip again.")])
def test_a_single_file_is_carried_or_asked_for_again(assessor, size, then):
    tab = opened(assessor, reverse("transfer:import"), "file")
    tab = tab.after(tab.send(file=SimpleUploadedFile("sent.zip", b"x" * size)))
    assert then in words(tab.send())
    assert "other.zip: " in words(tab.send(file=SimpleUploadedFile("other.zip", b"x")))
    assert "Choose a zip file" in words(tab.send({"carried-file": [], "file": []}))


def test_a_long_paste_is_not_cut_but_comes_back_whole(assessment, assessor):
    for page in ("casework:comments", "casework:machine", "results:page"):
        client = Client()
        client.force_login(assessor)
        assert "maxlength" not in client.get(url(page, assessment)).text
    tab = opened(assessor, url("casework:comments", assessment), "text")
    page = tab.send(text="x" * 20_001)
    assert "This has 20001 characters. Shorten it to 20000." in words(page)
    assert tab.after(page)["text"] == "x" * 20_001


def test_a_form_sent_after_the_sign_in_ended_is_offered_once_afterwards(assessment, owner):
    tab = opened(owner, url("casework:comments", assessment), "text")
    tab.client.logout()
    waiting = unquote(tab.send(text="One\r\ntwo", password="secret").url.partition("next=")[2])
    tab.client.force_login(owner)
    assert not assessment.comments.exists()
    page = tab.client.get(waiting)
    assert "secret" not in page.text
    Tab(tab.client, page, "held").send()
    assert assessment.comments.get().text == "One\ntwo"
    assert "No form is waiting" in words(tab.client.get(waiting, follow=True))


def test_a_form_too_large_to_hold_is_shown_for_copying(assessment, owner):
    tab = opened(owner, url("casework:comments", assessment), "text")
    tab.client.logout()
    assert "x" * held.LARGEST in tab.send(text="x" * held.LARGEST).text
    assert held.SESSION_KEY not in tab.client.session


@pytest.mark.parametrize(("origin", "status"), [("http://testserver", 302), ("https://example.org", 403)])
def test_only_this_sites_own_form_is_held_when_its_token_is_void(assessment, owner, origin, status):
    client = Client(enforce_csrf_checks=True, headers={"Origin": origin})
    client.force_login(owner)
    response = client.post(
        url("casework:comments", assessment), {"text": "Hm", "csrfmiddlewaretoken": "a" * 64}
    )
    assert response.status_code == status
    assert (held.SESSION_KEY in client.session) == (status == 302)
    assert not assessment.comments.exists()


def test_a_buttons_address_explains_itself(client, assessment, owner):
    client.force_login(owner)
    response = client.get(url("intake:submit", assessment))
    assert (response.status_code, response["Allow"]) == (405, "POST")
    assert "Nothing was done" in response.text
    assert f'href="{assessment.get_absolute_url()}"' in response.text
