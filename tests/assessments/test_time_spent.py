"""Where the time goes, on the results page."""

import json
from hashlib import sha256

import pytest

from assessments.scoring.case import Case
from tests.assessments.evidence_pages import cited_links, leads_to_its_place, upload, url, words
from tests.cases import SAMPLES
from tests.jobs import run_due_jobs
from tests.reports.profiled import profiled


@pytest.fixture
def page(client, assessment, assessor, monkeypatch):
    monkeypatch.setattr(Case, "result", profiled())
    client.force_login(assessor)
    return lambda **query: client.get(url("results:page", assessment), query)


def test_the_page_marks_the_line_and_each_number_leads_somewhere(page, client):
    response = page()
    assert '<mark><span class="margin">&gt;  99  </span>    u[i] = pow(v[i], 2);' in response.text
    assert "What to do: Move the boundaries." in words(response)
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


def records(*rows):
    return "".join(json.dumps({kind: row}, separators=(",", ":")) + "\n" for kind, row in rows).encode()


def test_an_uploaded_profile_names_the_line_until_its_source_is_set_aside(client, assessment, assessor):
    """Of 2 threads × 10 s, one thread fills for 8 s while the other sleeps: 40% is idle."""
    file = "/home/ada/flow/fill.c"
    tree = {"tool": "perf", "period": 0.01, "workers": [{}, {"is_main": False}], "frames": [], "paths": []}
    profile = records(
        (
            "profile",
            {"format": 1, "command": "./app", "ranks": 1, "threads": 2, "wall_time": 10, "tree": tree},
        ),
        ("frame", {"function": "fill", "object": "app", "file": file, "line": 16, "is_own": True}),
        ("frame", {"function": "smooth", "object": "app", "file": file, "line": 21, "is_own": True}),
        ("path", {"frames": [0], "activity": "work", "samples": [800, 0], "kept_idle": 800}),
        (
            "path",
            {"frames": [1], "activity": "work", "samples": [200, 200], "region": "smooth", "kept_idle": 0},
        ),
        ("paths", 2),
    )
    source = records(("source", {"file": file, "line": 16, "text": "t[i] = settle(i);"}))
    client.force_login(assessor)
    upload(client, assessment, ("profile.jsonl", profile), ("source.jsonl", source))
    response = client.get(url("results:page", assessment))
    assert "Too much serial work" in words(response)
    assert "fill at fill.c:16 (40% of the cores’ time, over the whole function). > 16 t[i]" in words(response)
    assert all(leads_to_its_place(client, link) for link in cited_links(response.text))
    assert "/home/ada" not in client.get(url("reporting:preview", assessment)).text

    client.post(url("evidence:set_aside", assessment, sha256(source).hexdigest()), {"reason": "Private"})
    report = client.get(url("reporting:preview", assessment)).text
    assert "at fill.c:16" in report
    assert "settle(i)" not in report


def test_an_uploaded_cube_is_read_whole_and_claims_no_samples(client, assessment, assessor):
    client.force_login(assessor)
    upload(client, assessment, ("profile.cubex", (SAMPLES / "cube/two-ranks.cubex").read_bytes()))
    run_due_jobs()
    response = client.get(url("results:page", assessment))
    assert "by Score-P, in profile.cubex" in words(response)
    assert "samples by" not in words(response)
    assert all(leads_to_its_place(client, link) for link in cited_links(response.text))


def test_stacks_without_a_runtime_get_a_flame_graph_of_shares(client, assessment, assessor):
    client.force_login(assessor)
    names = {"py.txt": "folded-stacks/threads.txt", "perf.txt": "perf-script/call-chains.txt"}
    upload(client, assessment, *((name, (SAMPLES / path).read_bytes()) for name, path in names.items()))
    response = client.get(url("results:page", assessment), {"profile": "perf.txt", "zoom": "0-0-0-0"})
    assert "Leading places" not in response.text
    assert 'href="?profile=py.txt#flame"' in response.text
    assert "__pow · Libraries · 25% of the profile" in words(response)
