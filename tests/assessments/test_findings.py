"""Findings, leads and next measurements on the results page."""

import pytest

from assessments.scoring import changes
from perfclinic.model.facts import short_id
from tests.assessments.evidence_pages import MARKUP, cited_links, leads_to_its_place, url, words
from tests.reports.walked import ONE_BIG_TASK, UNEVEN, decisions


@pytest.fixture
def page_after(client, assessment, assessor):
    def page(figures, answers=None):
        for each in decisions(figures, answers):
            changes.decide(
                assessment, assessor, "Walked", each.kind, each.subject, each.value, reason=each.reason
            )
        client.force_login(assessor)
        return client.get(url("results:page", assessment))

    return page


def test_a_finding_leads_to_its_walk_and_each_number_to_its_source(page_after, client, assessment):
    response = page_after(ONE_BIG_TASK)
    assert "Finding 1: One task is too big" in words(response)
    assert "What it could bring: At best 2× as fast." in words(response)
    assert f'href="{url("walks:summary", assessment, "intra_node")}"' in response.text
    links = cited_links(response.text)
    assert url("walks:question", assessment, "intra_node", "T8") in links
    assert [link for link in links if not leads_to_its_place(client, link)] == []
    [gain] = {link for link in links if "/figures/" in link}
    assert url("walks:question", assessment, "intra_node", "T2") in cited_links(client.get(gain).text)


def test_a_lead_stands_apart_with_the_measurement_that_would_settle_it(page_after, client, assessment):
    response = page_after({**UNEVEN, "tasks_per_worker": "1"})
    text = words(response)
    assert "Finding 1" not in text
    assert "Lead 1: One task is too big" in text
    assert "Provisional: T1 is not measured." in text
    assert f'href="{url("walks:question", assessment, "intra_node", "T1")}"' in response.text
    assert all(leads_to_its_place(client, link) for link in cited_links(response.text))


def test_a_kernel_and_a_reason_stay_text(page_after, assessment):
    kernel = f"a&b {MARKUP}"
    response = page_after({"gpu_running_share": "0.9"}, {f"gpu/G6@{kernel}": ("no", MARKUP)})
    assert MARKUP not in response.text
    assert f"kernel {kernel}" in words(response)
    assert f'href="{url("walks:summary", assessment, "gpu")}?kernel={short_id(kernel)}"' in response.text
