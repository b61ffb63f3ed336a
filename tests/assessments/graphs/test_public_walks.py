import html
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assessments.models import GraphVersion
from assessments.walks.graphs.thresholds import in_words
from decision_trees.graph import Condition
from decision_trees.loading import installed_graph, installed_texts
from perfclinic.model.metrics import METRICS
from tests.assessments.graphs.texts import build, launch


@pytest.fixture(autouse=True)
def site(db):
    GraphVersion.objects.create(name="build", version=1, text=build(), author_name="Administrator")
    GraphVersion.objects.create(name="launch", version=1, text=launch())


def follow(client, url, *labels):
    """The address at which one ends by pressing these buttons."""
    for label in labels:
        button = rf'<a class="button[^"]*" href="([^"]+)"[^>]*>{label}'
        url = html.unescape(re.search(button, client.get(url).text)[1])
    return url


def elsewhere(client, url):
    return [(link.text, link.tag) for link in client.get(url).context["page"].so_far()]


def test_a_walk_jumps_and_opens_a_second_branch(client):
    url = follow(client, "/graphs/launch/", "Yes", "No", "Go on with B2", "Yes")
    assert url == "/graphs/launch/?path=1.L1y.L2n~build.1.B2y&at=build.b-two"
    trail = client.get(url).context["page"].trail
    assert [(link.text[:2], link.tag) for link in trail] == [("L1", "Yes"), ("L2", "No"), ("B2", "Yes")]
    url = follow(client, url, "Open a branch", "No")
    assert url == "/graphs/launch/?path=1.L1Y.L2n.L3n~build.1.B2y&at=l-b"
    assert "Found on a second branch" in client.get(url).text
    assert elsewhere(client, url) == [("End b-two", "Flaw")]
    assert elsewhere(client, follow(client, url, "Close the branch")) == [("End b-two", "Flaw")]


def test_what_lies_beyond_an_unmeasured_question_is_a_lead(client):
    url = follow(client, "/graphs/launch/", "Cannot measure", "Explore both sides", "Yes")
    assert url == "/graphs/launch/?path=1.L1b.L2y&at=l-two"
    assert "Provisional: L1 is not measured" in client.get(url).text
    assert elsewhere(client, url) == [("L3 Is it L3?", "Open"), ("L1 Is it L1?", "Not measured")]
    only_no = follow(client, "/graphs/launch/", "Cannot measure", "Only the No side")
    assert only_no == "/graphs/launch/?path=1.L1q&at=L3"


def test_an_answer_beyond_an_open_question_gives_a_lead(client):
    trail = client.get("/graphs/launch/?path=1.L2y&at=l-two").context["page"].trail
    assert [link.tag for link in trail] == ["Open", "Yes"]


def test_a_link_outlives_new_versions(client):
    url = follow(client, "/graphs/launch/", "Yes", "No", "Go on with B2", "Yes")
    GraphVersion.objects.create(name="build", version=2, text=build(2).replace("b-two", "b-new"))
    GraphVersion.objects.create(name="launch", version=2, text=launch(2).replace("L1", "L0"))
    page = client.get(url)
    assert (page.context["faults"], len(page.context["page"].trail)) == ([], 3)
    assert "This link keeps version 1" in page.text
    assert follow(client, "/graphs/build/", "Yes", "Yes") == "/graphs/build/?path=2.B1y.B2y&at=b-new"


@pytest.mark.parametrize(
    ("query", "fault", "shown"),
    [
        ("path=1.L1y.L", "“L” is not an answer", "L2"),
        ("path=1.l-twoy", "“l-twoy” is not an answer", "L1"),
        ("path=7.L1y", "no version “7”", "L1"),
        ("path=" + "9" * 5000, "no version “999", "L1"),
        ("path=1.L1n~gone.1.Q1y", "of the graph “gone”", "L3"),
        ("path=1.L1n&at=<b>", "no question or outcome “&lt;b&gt;”", "L3"),
    ],
    ids=["cut", "outcome", "version", "number", "graph", "place"],
)
def test_a_mangled_link_shows_what_is_left_of_it(client, query, fault, shown):
    page = client.get(f"/graphs/launch/?{query}")
    assert fault in page.text
    assert page.context["question"].id == shown


PIECES = st.lists(st.sampled_from([*"1.~/yNubq\0²", "L1", "L2", "B2", "build", "launch", "~build.1."])).map(
    "".join
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(path=PIECES, at=PIECES)
def test_any_link_gives_a_page_whose_own_link_is_sound(client, path, at):
    page = client.get("/graphs/launch/", {"path": f"1.{path}", "at": at}).context["page"]
    again = client.get(page.url).context
    assert (again["faults"], again["page"].at, again["page"].address.answers) == (
        [],
        page.at,
        page.address.answers,
    )


def test_an_unknown_graph_leads_to_the_list(client):
    page = client.get("/graphs/gone/")
    assert page.status_code == 404
    assert 'href="/graphs/launch/"' in page.text


@pytest.mark.parametrize("name", installed_texts())
def test_every_node_can_be_read_on_its_own(client, name):
    graph = installed_graph(name)
    for node in graph.nodes.values():
        page = client.get(f"/graphs/{name}/", {"at": node.id}).text
        assert f"<h2>{html.escape(node.title)}</h2>" in page
        assert ("on its own, outside the walk" in page) == (node is not graph.root)


def test_thresholds_are_put_in_words():
    share, flag = (next(n for n in METRICS if METRICS[n].unit == unit) for unit in ("ratio", "flag"))
    clause = in_words(Condition(any=(Condition(share, ">=", 0.8), Condition(flag, "<", 1))))
    assert clause.text == "Any of these"
    assert [part[:2] for part in clause.parts] == [
        (METRICS[share].meaning, "at least 80%"),
        (METRICS[flag].meaning, "no"),
    ]


def test_a_graphs_text_stays_text(client):
    GraphVersion.objects.create(
        name="build", version=2, text=build(2).replace("Is it", "<i>").replace("Slow", "<i>")
    )
    for url in ("/graphs/", "/graphs/build/", "/graphs/build/?path=2.B1y.B2n"):
        page = client.get(url).text
        assert "&lt;i&gt;" in page
        assert "<i>" not in page


def test_any_version_is_exported_and_only_assessors_see_its_author(client, assessor):
    GraphVersion.objects.create(name="build", version=2, text=build(2))
    file = client.get("/graphs/build/versions/1.toml")
    assert (file.text, file["Content-Disposition"]) == (build(), 'attachment; filename="build-v1.toml"')
    assert "Build, version 1" in client.get("/graphs/build/versions/1.dot").text
    assert '<edge source="B1" target="B2">' in client.get("/graphs/build/versions/2.graphml").text
    assert [client.get(f"/graphs/build/versions/{name}").status_code for name in ("3.dot", "1.pdf")] == [
        404
    ] * 2
    assert "by Administrator" not in client.get("/graphs/build/versions/").text
    client.force_login(assessor)
    assert "by Administrator" in client.get("/graphs/build/versions/").text


def test_a_public_walk_passes_optional_questions_and_goes_on_from_a_finding(client):
    url = follow(client, "/graphs/intra_node/", "Yes", "Yes", "No", *["Cannot measure"] * 3, "Yes")
    assert url.endswith("at=t-inflation")
    assert "Provisional:" not in client.get(url).text
    assert elsewhere(client, follow(client, url, "Go on with T11", "Yes"))[0] == (
        "T5 Tasks too short?",
        "Not measured",
    )


def test_a_public_walk_lists_what_stands_so_far_with_every_remedy(client):
    url = follow(client, "/graphs/intra_node/", "Yes", "No")
    assert elsewhere(client, url) == [("Workers have unequal work", "Flaw")]
    assert "imap_unordered" in client.get(url.replace("at=T4", "at=t-imbalance")).text
