import io
import json
import re
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assessments.models import GraphVersion
from assessments.models.graph import keep_shipped
from assessments.scoring import site_graphs as library
from assessments.scoring.case import result_of
from assessments.walks.graphs import services
from decision_trees.loading import installed_graph, installed_texts
from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import load_folder
from perfclinic.model.metrics import METRICS, QUESTION_METRICS
from tests.assessments.graphs.texts import build, graph_text, launch, question

ADD = "/graphs/add/"
SHIPPED = installed_graph("intra_node").version
SHARE = min(name for name in QUESTION_METRICS if METRICS[name].unit == "ratio")


@pytest.fixture
def editor(client, administrator):
    client.force_login(administrator)
    return client


def own():
    return list(GraphVersion.objects.filter(is_shipped=False).order_by("pk").values_list("name", "version"))


def intra_node(version):
    return re.sub(r"(?m)^version = \d+", f"version = {version}", installed_texts()["intra_node"])


def versions_walked(result):
    return {walk.id: walk.version for walk in result.diagnosis.walks}


def test_the_example_is_previewed_and_then_added_once(editor):
    text = editor.get(ADD).context["form"].initial["text"]
    preview = editor.post(ADD, {"text": text.replace("\n", "\r\n")})
    assert 'data-node="b-flags"' in preview.text
    assert own() == []
    sent = {"text": text, "add": preview.context["form"].checksum}
    assert editor.post(ADD, sent).url == "/graphs/build/versions/"
    assert "Write version = 2" in editor.post(ADD, sent).text
    assert own() == [("build", 1)]
    assert editor.get("/graphs/build/versions/1.toml").text == text


def test_text_edited_after_the_preview_is_previewed_again(editor):
    checksum = editor.post(ADD, {"text": build()}).context["form"].checksum
    assert "Nothing was added" in editor.post(ADD, {"text": build(5), "add": checksum}).text
    assert own() == []


def test_a_new_version_starts_from_the_current_text(editor):
    assert editor.get(ADD, {"from": "intra_node"}).context["form"].initial["text"] == intra_node(SHIPPED + 1)


def test_the_preview_says_what_changed(editor, administrator):
    services.add_version(build(when={"fact": SHARE, "op": ">", "threshold": 0.1}), administrator)
    text = build(2, when={"fact": SHARE, "op": ">", "threshold": 0.25}).replace("b-three", "b-four")
    assert editor.post(ADD, {"text": text}).context["differences"] == [
        ("Question B1", "Changed", "when", f"{SHARE} > 0.1", f"{SHARE} > 0.25"),
        ("Question B2", "Changed", "no", "b-three", "b-four"),
        ("Outcome b-four", "Added", "", "", "End b-four"),
        ("Outcome b-three", "Removed", "", "End b-three", ""),
    ]


def test_the_preview_cautions_against_lost_links_and_false_credit(editor):
    text = intra_node(SHIPPED + 1).replace("Significant parallelism?", "Parallel?")
    (caution,) = editor.post(ADD, {"text": text}).context["cautions"]
    assert caution.startswith("T1 has changed but is still credited to SHAREing")
    (caution,) = editor.post(ADD, {"text": build(concepts=["caches", "cashes"])}).context["cautions"]
    assert caution.startswith('B1: the guide has no "cashes"')


def nested(depth):
    return {"all": [nested(depth - 1)]} if depth > 1 else {"fact": SHARE, "op": ">", "threshold": 0}


FAULTS = {
    "Not valid TOML": "format = = 1",
    "digits": "format = " + "1" * 5000,
    f'the nearest is "{SHARE}"': build(2, when={"fact": f"{SHARE}x", "op": ">", "threshold": 1}),
    "Write version = 2": build(1),
    f"Write version = {SHIPPED + 1}": intra_node(SHIPPED),
    "launch jumps to build/B2, which does not exist": build(2).replace("B2", "B9"),
    "is a cycle": graph_text("build", [question("B2", "launch/L1", "end")], 2),
    '"add" is taken': graph_text("add", [question("Q", "a", "b")]),
    '"Build" is taken': graph_text("Build", [question("Q", "a", "b")]),
    "over 40 characters": graph_text("x" * 41, [question("Q", "a", "b")]),
    "over 120 characters": build(2, title="x" * 121),
    "over 100 questions": graph_text("long", [question(f"Q{n}", f"Q{n + 1}", "end") for n in range(101)]),
    "over 300 kB": build(2) + "#" * 300_000,
    "over 6 levels": build(2, when=nested(7)),
    "Count up from 1": build(2**40),
    "Question B1: why holds a control character": build(2, why="a\x00b"),
}


def test_a_fault_is_named_and_the_text_kept(editor, administrator):
    for text in (build(), launch()):
        services.add_version(text, administrator)
    for fault, text in FAULTS.items():
        form = editor.post(ADD, {"text": text}).context["form"]
        assert fault in form.errors["text"][0]
        assert form["text"].value() == text
    assert own() == [("build", 1), ("launch", 1)]


def test_a_full_site_takes_versions_but_no_further_graph(editor, administrator, monkeypatch):
    services.add_version(build(), administrator)
    monkeypatch.setattr(services, "MOST_GRAPHS", len(installed_texts()) + 1)
    assert "at most" in editor.post(ADD, {"text": launch()}).context["form"].errors["text"][0]
    assert editor.post(ADD, {"text": build(2)}).context["form"].is_valid()


@pytest.mark.parametrize(
    ("content", "shown", "fault"),
    [
        (b"\xef\xbb\xbf" + build().encode(), build(), ""),
        (b"format = 9", "format = 9", "is newer than"),
        (b"\xff\xfe", "typed", "not text in UTF-8"),
        (b"#" * 300_001, "typed", "over 300 kB"),
        (b"", "typed", "empty"),
    ],
    ids=["sound", "faulty", "binary", "large", "empty"],
)
def test_a_readable_file_goes_into_the_editor(editor, content, shown, fault):
    form = editor.post(ADD, {"text": "typed", "file": SimpleUploadedFile("g.toml", content)}).context["form"]
    assert form["text"].value() == shown
    assert fault in json.dumps(form.errors) if fault else form.is_valid()


def test_an_upgrade_with_a_higher_version_comes_into_force(db, monkeypatch):
    GraphVersion.objects.all().delete()
    GraphVersion.objects.create(name="intra_node", version=SHIPPED - 1, text="The site's")
    assert library.in_force()["intra_node"].is_shipped
    GraphVersion.objects.create(name="intra_node", version=SHIPPED, text="The site's")
    keep_shipped(apps.get_app_config("assessments"), "default")
    assert library.in_force()["intra_node"].text == library.find("intra_node", SHIPPED).text == "The site's"


def test_a_shipped_version_outlives_its_file(db, monkeypatch):
    keep_shipped(apps.get_app_config("assessments"), "default")
    monkeypatch.setattr(library, "installed_texts", dict)
    assert library.graph_of(library.find("intra_node", SHIPPED)) == installed_graph("intra_node")


def test_a_walk_keeps_its_version_in_page_and_export(client, assessment, assessor, administrator, tmp_path):
    for text in (build(1), launch(1), intra_node(SHIPPED + 1)):
        services.add_version(text, administrator)
    client.force_login(assessor)
    client.post(reverse("walks:question", args=[assessment.pk, "build", "B1"]), {"action": "no"})
    for text in (build(2).replace("b-one", "b-new"), launch(2)):
        services.add_version(text, administrator)
    export = client.get(reverse("transfer:export", args=[assessment.pk]))
    ZipFile(io.BytesIO(b"".join(export.streaming_content))).extractall(tmp_path)
    page, folder = result_of(assessment), assess_inputs(load_folder(tmp_path))
    expected = {"build": 1, "launch": 2, "intra_node": SHIPPED + 1}
    assert expected.items() <= versions_walked(page).items()
    assert [found.outcome.id for found in page.diagnosis.findings] == ["b-one"]
    assert folder.diagnosis == page.diagnosis


def test_imported_answers_stay_with_the_shipped_graph(assessment, administrator):
    assessment.decisions.create(kind="answer", subject="intra_node/T1", value="yes")
    services.add_version(intra_node(SHIPPED + 1), administrator)
    assert versions_walked(result_of(assessment))["intra_node"] == SHIPPED


def test_a_withdrawn_graph_gives_way_to_the_sites(assessment, administrator):
    services.add_version(intra_node(SHIPPED + 1), administrator)
    for value in (intra_node(SHIPPED), None):
        assessment.decisions.create(kind="graph", subject="intra_node", value=value)
    assert versions_walked(result_of(assessment))["intra_node"] == SHIPPED + 1


def test_more_graphs_need_no_more_queries(client, assessment, administrator):
    def queries():
        with CaptureQueriesContext(connection) as made:
            result_of(assessment)
            for url in ("/graphs/", "/graphs/build/", "/graphs/build/versions/"):
                assert client.get(url).status_code == 200
        return len(made)

    services.add_version(build(), administrator)
    before = queries()
    for text in (build(2), launch(1), launch(2)):
        services.add_version(text, administrator)
    assert queries() == before
