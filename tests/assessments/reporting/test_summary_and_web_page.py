from pathlib import Path

import pytest

from assessments.examples.importing import import_folder
from assessments.issuing.reports import services
from assessments.models import Report
from assessments.scoring.case import result_of
from perfclinic.files.stored_result import to_stored
from perfclinic.model.facts import short_id
from tests.assessments.editing.tabs import opened
from tests.assessments.evidence_pages import MARKUP, cited_links, type_figures, upload, url, words

SLOW = {"core.peak": "8 GFLOP/s", "core.observed": "2 GFLOP/s", "gpu.occupancy": "0.3"}
CORE, GPU = short_id("search/core"), short_id("search/gpu")


@pytest.fixture
def flawed(client, assessment, assessor):
    """Two recommendations: the core score of 0.25 comes before the GPU's of 0.3."""
    client.force_login(assessor)
    type_figures(client, assessment, SLOW)
    return assessment


def form(assessment):
    return opened(assessment.assessor, url("results:summary", assessment), "added")


def summary(assessment):
    assessment.refresh_from_db()
    return result_of(assessment).summary


def issue(assessment, version=1):
    assessment.refresh_from_db()
    confirmed = services.fingerprint(result_of(assessment))
    return services.issue_report(assessment, assessment.assessor, version=version, confirmed=confirmed)


def test_saving_it_untouched_decides_nothing(flawed):
    before = flawed.decisions.count()
    assert form(flawed).send().status_code == 302
    assert flawed.decisions.count() == before


def test_the_page_marks_what_is_the_assessors(flawed, client):
    form(flawed).send(
        {"time": MARKUP, f"rank-{GPU}": "1", f"text-{GPU}": "Profile the solver.", "added": "Upgrade."}
    )
    assert [each.key for each in summary(flawed).kept] == ["search/gpu", "search/core", "own-1"]
    response = client.get(url("results:page", flawed))
    assert MARKUP not in response.text
    assert f"{MARKUP} (the assessor’s words: Assessor)" in words(response)
    assert "Profile the solver. (the assessor’s words: Assessor)" in words(response)
    assert "The order is the assessor’s." in words(response)


def test_each_edit_can_be_undone(flawed, client):
    form(flawed).send({"time": "Unknown.", f"drop-{CORE}": "on", "added": "Upgrade."})
    assert "The assessor left out “Find out why each core is slow”." in words(
        client.get(url("results:page", flawed))
    )
    tab = form(flawed)
    del tab.values[f"drop-{CORE}"]
    tab.send({"time": "", f"text-{short_id('own-1')}": ""})
    assert summary(flawed).edits == []


def test_an_edit_calls_for_a_new_version(flawed):
    report = issue(flawed)
    form(flawed).send({f"drop-{CORE}": "on"})
    flawed.refresh_from_db()
    assert not services.holds(report, result_of(flawed))


def test_words_about_figures_that_changed_meanwhile_are_kept_but_not_saved(flawed, client):
    tab = form(flawed)
    upload(client, flawed, ("runs.csv", b"cores,time\n1,100\n2,55\n"))
    refused = tab.send(meanwhile="Use 4 cores.")
    assert "The figures changed after you opened the page" in words(refused)
    assert summary(flawed).edits == []
    assert tab.after(refused).send().status_code == 302
    assert summary(flawed).edits == [("meanwhile", "Use 4 cores.")]


def test_words_for_a_recommendation_that_went_meanwhile_are_offered_again(flawed, client):
    tab = form(flawed)
    type_figures(client, flawed, SLOW | {"gpu.occupancy": "0.9"})
    assert (
        tab.after(tab.send({f"text-{GPU}": "Profile the solver."}))["added"].strip() == "Profile the solver."
    )


def test_the_owner_reads_the_issued_words_whatever_changes_later(flawed, client, owner):
    report = issue(flawed)
    type_figures(client, flawed, SLOW | {"core.observed": "7 GFLOP/s"})
    issue(flawed, 2)
    client.force_login(owner)
    response = client.get(url("reporting:page", flawed, report.pk))
    assert "Find out why each core is slow" in words(response)
    assert "This version is superseded." in words(response)
    assert (links := cited_links(response.text))
    assert all(f'id="{link.removeprefix("#")}"' in response.text for link in links)
    assert "2000000000.0" in client.get(url("reporting:sources", flawed, report.pk)).text


def test_an_owner_gets_neither_a_draft_nor_the_scores_behind_a_pre_assessment(
    flawed, client, owner, assessor
):
    draft = services.request_draft(flawed, assessor)
    early = services.request_pre_assessment_report(flawed, assessor)
    client.force_login(owner)
    for name in ("reporting:page", "reporting:sources"):
        assert client.get(url(name, flawed, draft.pk)).status_code == 404
    assert client.get(url("reporting:sources", flawed, early.pk)).status_code == 404
    assert client.get(url("reporting:page", flawed, early.pk)).url.endswith(".html")


def test_a_report_issued_without_a_summary_is_shown_as_it_was_issued(flawed, client):
    stored = to_stored(result_of(flawed))
    stored["result"]["summary"]["replies"] = []
    report = Report.objects.create(assessment=flawed, kind="final", version=1, result=stored)
    assert client.get(url("reporting:page", flawed, report.pk)).url.endswith(f"{report.pk}.html")


def test_the_issued_flame_graph_zooms(client, assessor):
    assessment = import_folder(Path(__file__).parents[2] / "recorded" / "relax", assessor)
    address = url("reporting:page", assessment, issue(assessment).pk)
    client.force_login(assessor)
    assert "The whole graph" not in client.get(address).text
    assert "The whole graph" in client.get(address, {"zoom": "0-0"}).text


def test_adding_the_same_words_again_adds_nothing(flawed):
    form(flawed).send(added="Upgrade.")
    form(flawed).send(added="Upgrade. ")
    assert summary(flawed).edits == [("own-1", "Upgrade.")]


def test_words_whose_recommendation_has_gone_are_kept_in_sight(flawed, client):
    form(flawed).send({f"text-{GPU}": "Profile the solver."})
    type_figures(client, flawed, SLOW | {"gpu.occupancy": "0.9"})
    assert "A reworded recommendation is not printed" in words(client.get(url("results:page", flawed)))
    assert "Profile the solver." in words(client.get(url("results:summary", flawed)))
