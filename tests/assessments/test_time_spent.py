"""Where the time goes, on the results page."""

import pytest

from assessments.scoring.case import Case
from tests.assessments.evidence_pages import cited_links, leads_to_its_place, url, words
from tests.reports.profiled import profiled


@pytest.fixture
def page(client, assessment, assessor, monkeypatch):
    monkeypatch.setattr(Case, "result", profiled())
    client.force_login(assessor)
    return lambda **query: client.get(url("results:page", assessment), query)


def test_the_page_marks_the_line_and_each_number_leads_somewhere(page, client):
    response = page()
    assert '<mark><span class="margin">&gt;  99  </span>    u[i] = pow(v[i], 2);' in response.text
    assert "What to doMove the boundaries." in words(response)
    assert "<b>hot" not in response.text
    assert "<i>save" not in response.text
    section = response.text.partition('id="time"')[2].partition("</section>")[0]
    assert len(links := cited_links(section)) == 15  # 7 shares, 2 runtimes, 4 places and 2 times.
    assert all(leads_to_its_place(client, link) for link in links)


def test_links_choose_the_count_and_zoom_without_scripts(page):
    assert 'aria-label="Flame graph on 4 ranks"' in page(profile="gone").text
    assert 'href="?profile=1.profile&amp;zoom=0-0-1#flame"' in page(profile="1.profile").text
    zoomed = page(profile="1.profile", zoom="0-0-1")
    assert "Back to: The whole graphmain <i>savewrite <i>save · The code itself · 1 s, 12.5%" in words(zoomed)
