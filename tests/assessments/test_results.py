import re
from hashlib import sha256

import pytest
from django.urls import get_resolver

from assessments.scoring.case import result_of
from tests.assessments.evidence_pages import (
    MARKUP,
    TIMES,
    cited_links,
    leads_to_its_place,
    type_figures,
    upload,
    url,
    words,
)

CHECKSUM = sha256(TIMES).hexdigest()


@pytest.fixture
def measured(client, assessment, assessor):
    client.force_login(assessor)
    upload(client, assessment, ("times.csv", TIMES))
    type_figures(client, assessment, {"core.peak": "8 GFLOP/s", "core.observed": "2 GFLOP/s"})
    return assessment


def result(assessment):
    assessment.refresh_from_db()
    return result_of(assessment)


def unfilled(assessment):
    return next(check for check in result(assessment).checks if check.id == "node-not-filled")


def send(client, assessment, action, **data):
    return client.post(url(f"results:{action}", assessment), data, follow=True)


def test_without_evidence_the_page_says_where_to_enter_it(client, assessment, assessor):
    client.force_login(assessor)
    response = client.get(url("results:page", assessment))
    assert words(response).count("To assess it") == 4  # With MPI alone, the GPU does not apply.
    assert f'href="{url("evidence:figures", assessment)}#io"' in response.text


def without_facts(links):
    return {re.sub(r"&fact=\w+", "", link) for link in links}


def test_every_number_leads_to_its_source(client, measured):
    response = client.get(url("results:page", measured))
    assert "2 GFLOP/s ÷ 8 GFLOP/s = 0.250" in words(response)
    links = cited_links(response.text)
    assert url("evidence:figures", measured) + "#core.peak" in links
    assert url("evidence:source", measured, CHECKSUM) + "?line=4#L4" in without_facts(links)
    assert [link for link in links if not leads_to_its_place(client, link)] == []


def test_a_derived_number_shows_what_it_rests_on(client, measured):
    point = result(measured).rubrics["intra_node"].series[0].points[2]
    response = client.get(url("results:derivation", measured, point.efficiency_term.fact))
    assert "0.625" in words(response)
    source = url("evidence:source", measured, CHECKSUM)
    assert {f"{source}?line=2#L2", f"{source}?line=4#L4"} <= without_facts(cited_links(response.text))
    assert client.get(url("results:derivation", measured, "unknown")).status_code == 404


def test_a_check_is_dismissed_with_a_reason_and_restored(client, measured):
    about = {"subject": unfilled(measured).key, "seen": unfilled(measured).fingerprint}
    assert "Give a reason" in words(send(client, measured, "dismiss", reason="", **about))
    assert unfilled(measured).dismissal is None
    assert "Only four licences" in words(
        send(client, measured, "dismiss", reason="Only four licences", **about)
    )
    assert unfilled(measured).dismissal.author == "Assessor"
    send(client, measured, "restore_check", **about)
    assert unfilled(measured).dismissal is None


def test_a_check_that_changed_is_shown_again_before_it_is_dismissed(client, measured):
    old = unfilled(measured)
    upload(client, measured, ("more.csv", TIMES + b"16,14\n"))
    response = send(
        client, measured, "dismiss", subject=old.key, seen=old.fingerprint, reason="Four is enough"
    )
    assert "The figures changed" in words(response)
    assert "Four is enough</textarea>" in response.text
    assert f'value="{unfilled(measured).fingerprint}"' in response.text
    assert not measured.decisions.exists()


@pytest.mark.parametrize("action", ["dismiss", "restore_check", "choice"])
def test_a_decision_on_something_that_has_gone_records_nothing(client, measured, action):
    assert "Nothing was recorded" in words(send(client, measured, action, subject="gone", reason="Why not"))
    assert not measured.decisions.exists()


def test_a_verdict_is_overridden_and_the_override_withdrawn(client, measured):
    page = words(
        send(client, measured, "override", subject="core", seen="0.25", verdict="good", reason="Sparse")
    )
    assert "Why it was overridden: Sparse (Assessor, " in page
    assert "The method alone gives “Serious flaw”." in page
    assert result(measured).rubrics["core"].verdict == measured.verdicts["core"] == "good"
    send(client, measured, "withdraw_override", subject="core")
    assert result(measured).rubrics["core"].verdict == "serious_flaw"


@pytest.mark.parametrize("fault", [{"seen": "0.5"}, {"verdict": ""}, {"verdict": "serious_flaw"}])
def test_a_faulty_override_keeps_its_reason(client, measured, fault):
    sent = {"subject": "core", "seen": "0.25", "verdict": "good", "reason": "Sparse"} | fault
    assert "Sparse</textarea>" in send(client, measured, "override", **sent).text
    assert not measured.decisions.exists()


def test_an_override_lapses_when_the_score_changes(client, measured):
    send(client, measured, "override", subject="core", seen="0.25", verdict="good", reason="Sparse")
    type_figures(client, measured, {"core.observed": "1 GFLOP/s"})
    assert result(measured).rubrics["core"].verdict == "serious_flaw"


@pytest.mark.parametrize("subject", ["summary", "core"])
def test_notes_are_markdown_and_html_in_them_stays_text(client, measured, subject):
    html = send(client, measured, "note", subject=subject, text=f"**Gathers** {MARKUP}").text
    assert "<strong>Gathers</strong> &lt;img" in html
    assert MARKUP not in html
    assert "Gathers" not in send(client, measured, "note", subject=subject, text="").text


def test_the_method_is_switched_and_recorded(client, measured):
    assert "No method is recorded" in words(client.get(url("results:page", measured)))
    assert "Assessor recorded it" in words(send(client, measured, "method", method="workbook"))
    assert result(measured).rubrics["intra_node"].score == 2 / 128
    assert "There is a problem" in words(send(client, measured, "method", method="other.toml"))


def test_another_series_is_chosen_and_the_choice_handed_back(client, measured):
    upload(client, measured, ("slow-mpi.csv", b"cores,time\n1,100\n2,60\n4,90\n"))
    choice = result(measured).rubrics["intra_node"].choices[-1]
    slow = next(option for option in choice.options if "slow" in option.label)
    send(client, measured, "choice", subject=choice.key, option=slow.id)
    assert result(measured).rubrics["intra_node"].p60 == 2
    send(client, measured, "choice", subject=choice.key, option="")
    assert result(measured).rubrics["intra_node"].p60 == 4


def routes(assessment):
    for namespace in ("evidence", "results"):
        for route in get_resolver().namespace_dict[namespace][1].url_patterns:
            yield url(f"{namespace}:{route.name}", assessment, *[CHECKSUM] * len(route.pattern.converters))


def test_owners_and_outsiders_find_nothing(client, measured, owner, outsider):
    for user in (owner, outsider):
        client.force_login(user)
        for route in routes(measured):
            assert {client.get(route).status_code, client.post(route).status_code} in ({404}, {404, 405})


def test_a_colleague_reads_but_changes_nothing(client, measured, colleague):
    client.force_login(colleague)
    pages = [url(name, measured) for name in ("results:page", "evidence:list", "evidence:figures")]
    for page in [*pages, url("evidence:columns", measured, CHECKSUM)]:
        response = client.get(page)
        assert response.status_code == 200
        assert "<button" not in response.text.partition("<main")[2]
    sent = {"subject": "core", "text": "Mine", "reason": "Mine", "method": "workbook"}
    assert {client.post(route, sent).status_code for route in routes(measured)} == {404, 405}
