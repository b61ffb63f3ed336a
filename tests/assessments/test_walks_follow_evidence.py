import html
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from assessments.models import GraphVersion
from assessments.scoring.case import result_of
from decision_trees.loading import installed_texts
from tests.assessments.walker import Walker
from tests.ncu_output import profile
from tests.perfclinic.diagnosis.test_arriving_evidence import FEW_BLOCKS, LOG, TWO
from tests.perfclinic.diagnosis.test_gpu import full, trace


@pytest.fixture
def walker(client, assessment, assessor):
    client.force_login(assessor)
    return Walker(client, assessment, "gpu")


def files(texts):
    return [SimpleUploadedFile(name, text.encode()) for name, text in texts.items()]


def upload(walker, question, texts, **fields):
    return walker.press(question, "save", follow=True, uploads=files(texts), **fields)


def page(walker, name):
    return walker.client.get(reverse(name, args=[walker.assessment.pk])).text


def walk_task(walker):
    text = re.sub(r"<[^>]+>", " ", page(walker, "casework:tasks"))
    return re.findall(r"Walk a decision graph.*?(Done|Started|To do|Optional)", text, re.DOTALL)[-1]


def send_group(walker, name, query="", **more):
    summary = walker.client.get(f"{walker.url('summary')}?{query}").text
    found = re.search(
        rf'action="([^"]+)">\s*<input[^>]+><input [^>]+"{name}"><input [^>]+value="(\w+)"', summary
    )
    return walker.client.post(
        html.unescape(found[1]), {"group": name, "given": found[2], **more}, follow=True
    )


def add_version(name, number, *changes):
    text = re.sub(r"version = \d+", f"version = {number}", installed_texts()[name], count=1)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return GraphVersion.objects.create(name=name, version=number, text=text)


def test_answers_pass_to_the_kernel_and_stay_with_it(walker):
    walker.answer(G1="yes", G6="yes", G7="no")
    text = upload(walker, "G12", {"ncu.csv": FEW_BLOCKS}, note="Half done").text
    for words in ("The evidence says No", "Look again at 1 answer", "Half done</textarea>"):
        assert words in text
    assert "answered Yes, but the evidence now says No" in page(walker, "reporting:issue")
    walker.press("G12", "no")
    upload(walker, "G13", {"other.csv": profile(full(1, kernel="other"))})
    assert [walk.step_at("G6").confirmed for walk in walker.walks] == [True, False]
    walker.press("G6", "withdraw")
    assert not walker.walk.step_at("G6").confirmed
    assert "Removed the answer to G12 and the answer to G7" in send_group(walker, "aside").text
    assert not walker.walk.set_aside


def test_with_two_kernels_the_assessor_is_asked_and_can_remove_them(walker):
    walker.answer(G1="yes", G6="yes")
    text = upload(walker, "G7", TWO, **{"figure-gpu_compute_throughput": "70 %"}).text
    for words in ("Which kernel did you mean?", "another kernel, so nothing was saved", 'value="70 %"'):
        assert words in text
    assert "Which kernel did you mean?" in page(walker, "reporting:issue")
    assert "Say which kernel was meant" in page(walker, "casework:tasks")
    assert "Nothing was changed" in send_group(walker, "nameless", to="0").text
    for kernel, answered in (("b", [True, False]), ("a", [False, True])):
        to = re.search(rf'value="(\w+)" title="{kernel}"', walker.page("summary"))[1]
        shown = send_group(walker, "nameless", to=to)
        assert [walk.step_at("G6").confirmed for walk in walker.walks] == answered
    send_group(walker, "nameless", query=shown.request["QUERY_STRING"])
    assert [walk.step_at("G6").confirmed for walk in walker.walks] == [False, False]
    assert "Which kernel" not in walker.page("topics")


def test_an_upload_that_renames_or_overtakes_the_kernel_comes_back_to_a_walk(walker):
    walker.answer(G1="yes")
    upload(walker, "G6", {"ncu.csv": profile(full(5, kernel="a"), full(4, kernel="b"))})
    urls = re.findall(r'class="button small" href="([^"]+)"', walker.page("question", "G6"))
    timeline = trace(("void a(int)", 0, 4), ("void a(int)", 4, 5), ("void b(int)", 9, 0.1))
    sent = walker.hidden(urls[1]) | {"action": "save", "uploads": files({"nsys.csv": timeline})}
    assert "Added nsys.csv" in walker.client.post(urls[1], sent, follow=True).text
    assert ["has no walk now" in walker.client.get(url).text for url in urls] == [False, True]
    assert "nothing was saved" in walker.client.post(urls[1], {"action": "yes"}).text


def test_a_log_is_held_against_a_typed_figure(client, assessment, walker):
    walker = Walker(client, assessment, "io")
    walker.answer(D1="yes")
    walker.type("D2", meta_share_of_io="80 %")
    walker.press("D2", "yes")
    text = upload(walker, "D2", {"darshan.txt": LOG}).text
    assert "Look again: the typed figure says Yes, but the files say No" in text
    assert "Agrees with the evidence" not in text
    assert "Removed what was typed against the files: 80 %" in walker.press("D2", "no", follow=True).text
    assert not result_of(assessment).diagnosis.doubted


def test_a_typed_figure_keeps_the_graph_s_version(walker):
    assert "more than the whole" in walker.type("G1", gpu_running_share="150 %").text
    walker.type("G1", gpu_running_share="40 %")
    began = walker.walk.version
    add_version("gpu", 50)
    assert walker.walk.version == began


def test_figures_of_the_first_release_keep_the_version_of_their_time(walker, assessor):
    GraphVersion.objects.filter(pk=add_version("gpu", 50).pk).update(
        added_at=timezone.now() - timedelta(days=2)
    )
    decisions = walker.assessment.decisions
    decisions.create(kind="figure", subject="gpu_running_share", value="150 %", author=assessor)
    decisions.update(made_at=timezone.now() - timedelta(days=1))
    add_version("gpu", 51)
    assert walker.walk.version == 50
    assert "1 typed figure is not used" in walker.page("topics")
    walker.press("G1", "", remove="figure-gpu_running_share")
    assert "not used" not in walker.page("topics")


def test_a_kept_walk_goes_on_when_its_jump_s_target_is_renamed(client, assessment, walker):
    walker.answer(G1="no", G2="no", G4="no")
    add_version("io", 50, ('"D1"', '"Start"'))
    response = walker.answer(G5="yes", follow=True)
    assert response.request["PATH_INFO"] == Walker(client, assessment, "io").url("question", "Start")
    assert "Back to G5" in response.text
    assert '<span class="tag">In progress' in walker.page("summary")


def test_a_walk_is_done_only_for_all_its_kernels(walker):
    walker.answer(G1="yes")
    assert walk_task(walker) == "Started"
    upload(walker, "G6", {"ncu.csv": profile(full(4, 95, "b", waves=None), full(5, 95, "a", waves=0.5))})
    walker.press("G6", "no")
    summary = walker.page("summary")
    assert ('<span class="tag">In progress' in summary, walk_task(walker)) == (True, "Started")
    assert "1 walk is not finished" in page(walker, "reporting:issue")
    url = re.search(r'href="([^"]+)">Go on with G6 for b', summary)[1]
    walker.client.post(url, {"action": "no"})
    assert ('<span class="tag">Finished' in walker.page("summary"), walk_task(walker)) == (True, "Done")


def test_the_issue_page_names_a_lapsed_override(walker, assessor):
    walker.assessment.decisions.create(
        kind="override", subject="gpu", value="good", reason="Fine", seen="0.5"
    )
    assert "1 override has lapsed" in page(walker, "reporting:issue")


def test_a_started_walk_comes_before_issuing(walker):
    upload(walker, "G1", {"ncu.csv": profile(full(4, 95, "b", waves=None))})
    walker.answer(G1="yes")
    walker.assessment.machine = {"cores_per_node": 8}
    walker.assessment.save(update_fields=["machine"])
    overview = walker.client.get(reverse("casework:tasks", args=[walker.assessment.pk])).context
    assert ("Walk a decision graph", "Started") in [task[:2] for task in overview["tasks"]]
    assert overview["frame"]["step"].title == "Look for the cause"
