import re

import pytest
from django.urls import reverse

from assessments.models import VideoLink
from assessments.walks.guide import picture
from assessments.walks.guide.plan import Plan
from decision_trees.drawing.layout import LayoutError
from decision_trees.guide import concepts, tools
from perfclinic.readers.registry import READERS

pytestmark = pytest.mark.django_db
ADD, VIDEO = (
    "/guide/concepts/numa/videos/",
    {"title": "<b>First touch</b>", "url": "https://example.org/v?a&b"},
)


def listed(client, query):
    return set(re.findall(r'href="/guide/tools/([\w-]+)/"', client.get(f"/guide/tools/?{query}").text))


def test_every_entry_has_a_public_page(client):
    for route, entries in (("guide:concept", concepts()), ("guide:tool", tools())):
        for name, entry in entries.items():
            page = client.get(reverse(route, args=[name])).text
            assert f"<h1>{entry.title}</h1>" in page.replace("&#x27;", "'")
            assert "`" not in page
        assert client.get(reverse(route, args=["unheard-of"])).status_code == 404


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("rubric=gpu&hardware=amd-gpu", {"rocprof", "rocprof-compute"}),
        ("rubric=gpu&hardware=amd-gpu&read=on", {"rocprof"}),
        ("rubric=io&hardware=arm&read=on", {"darshan", "ior", "linaro", "strace"}),
        ("rubric=gpu&hardware=arm", set()),
    ],
)
def test_filters_combine(client, query, expected):
    assert listed(client, query) == expected


def test_an_unknown_filter_is_pointed_out_and_the_others_apply(client):
    query = "rubric=gpu&hardware=abacus"
    assert listed(client, query) == {"ncu", "nsys", "nvidia-smi", "rocprof", "rocprof-compute"}
    assert "Choose one from the list" in client.get(f"/guide/tools/?{query}").text


def test_the_registry_says_what_is_read(client, monkeypatch):
    assert "Perfclinic reads its output" in client.get("/guide/tools/ior/").text
    monkeypatch.delitem(READERS, "ior")
    assert "Perfclinic does not read its output" in client.get("/guide/tools/ior/").text
    assert "ior" not in listed(client, "read=on")


@pytest.mark.parametrize("page", ["concepts/numa", "tools/numactl"])
def test_pages_link_to_the_questions_that_use_them(client, page):
    text = client.get(f"/guide/{page}/").text
    assert "/graphs/intra_node/?at=T11" in text
    assert "/graphs/io/" not in text
    assert "NUMA effects?" in client.get("/graphs/intra_node/?at=T11").text


def test_the_address_holds_the_path(client):
    page = client.get("/guide/?to=numa&known=shared-memory&known=nonsense").text
    steps = sorted((int(n), title) for title, n in re.findall(r'aria-label="([^"]+), step (\d+)"', page))
    assert [title for _, title in steps] == ["Processor architecture", "Caches", "Memory bandwidth", "NUMA"]
    assert page.count('class="on-path"') == 3
    assert 'aria-label="Shared memory, known"' in page
    assert 'href="?to=numa&amp;known=caches&amp;known=shared-memory#path"' in page
    assert "nonsense" not in page


def test_an_unknown_goal_asks_for_one(client):
    assert "Choose a concept in the graph" in client.get("/guide/?to=nonsense").text


def test_reading_follows_the_path(client):
    page = client.get("/guide/concepts/caches/?to=numa&known=shared-memory").text
    assert '/memory-bandwidth/?to=numa&amp;known=shared-memory">Next: Memory bandwidth' in page
    assert "Next:" not in client.get("/guide/concepts/numa/?to=numa").text
    assert "The path to MPI" in client.get("/guide/concepts/mpi/?to=numa").text


def test_prerequisites_are_drawn_to_the_left():
    left = {box.stop.concept.id: box.left for box in picture.draw(Plan()).boxes}
    for name, concept in concepts().items():
        assert all(left[earlier] + picture.WIDTH < left[name] for earlier in concept.prerequisites)


def test_the_levels_stand_in_when_graphviz_fails(client, monkeypatch):
    def fail(*_):
        raise LayoutError("Graphviz did not run")

    monkeypatch.setattr(picture, "lay_out", fail)
    page = client.get("/guide/?to=caches").text
    assert 'class="card concept-map"' in page
    assert ">2. Caches</a>" in page


def test_an_administrator_attaches_and_removes_a_video(client, administrator):
    client.force_login(administrator)
    client.post(ADD, VIDEO | {"title": "Misspelt"})
    client.post(ADD, VIDEO)
    video = VideoLink.objects.get()
    client.logout()
    page = client.get("/guide/concepts/numa/").text
    assert '"https://example.org/v?a&amp;b" rel="noreferrer">&lt;b&gt;First touch' in page
    assert "Remove" not in page
    assert "example.org" not in client.get("/guide/concepts/mpi/").text
    client.force_login(administrator)
    client.post(reverse("guide:remove_video", args=[video.pk]))
    assert not VideoLink.objects.exists()


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "ftp://example.org/v", "//example.org", "example.org"]
)
def test_only_web_addresses_are_taken(client, administrator, url):
    client.force_login(administrator)
    assert "beginning with https://" in client.post(ADD, VIDEO | {"url": url}).text
    assert not VideoLink.objects.exists()


def test_nobody_else_changes_videos(client, assessor):
    video = VideoLink.objects.create(concept="numa", title="Kept", url="https://example.org/kept")
    remove = reverse("guide:remove_video", args=[video.pk])
    assert all("sign-in" in client.post(address, VIDEO).url for address in (ADD, remove))
    client.force_login(assessor)
    assert [client.post(address, VIDEO).status_code for address in (ADD, remove)] == [404, 404]
    assert VideoLink.objects.get() == video
