"""On the GPU graph: G1 is Yes from 80% busy, G2 from over 10% of copies, and G3 from over half migrated."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.assessments.walker import Walker

HEADER = (
    '"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream",'
    '"Section Name","Metric Name","Metric Unit","Metric Value"\n'
)
LAUNCHES = HEADER + "".join(
    f'"{number}","1","app","node","{name}","1","7","{section}","{metric}","{unit}","{value}"\n'
    for number, (name, time, waves) in enumerate([("push<int>(float *)", 600, 0.5), ("gather", 400, 8)])
    for section, metric, unit, value in [
        ("GPU Speed Of Light Throughput", "Duration", "usecond", time),
        ("GPU Speed Of Light Throughput", "Memory Throughput", "%", 20),
        ("GPU Speed Of Light Throughput", "Compute (SM) Throughput", "%", 20),
        ("Launch Statistics", "Waves Per SM", "", waves),
        ("Occupancy", "Achieved Occupancy", "%", 50),
    ]
)


@pytest.fixture
def walker(client, assessment, assessor):
    client.force_login(assessor)
    return Walker(client, assessment, "gpu")


def test_a_typed_figure_gives_a_suggestion_that_is_stored_as_it_was_seen(walker):
    page = walker.type("G1", gpu_running_share="40 %").text
    assert "The evidence says No" in page
    assert "at least 80%" in page
    assert re.search(r'<a class="cited" href="[^"]+" title="[^"]+">40%</a>', page)
    assert "/guide/concepts/" in page
    assert "/guide/tools/" in page
    assert not walker.walk.step_at("G1").confirmed
    assert walker.press("G1", "no").url == walker.url("question", "G2")
    stored = walker.assessment.decisions.get(kind="answer").value
    assert stored == {"answer": "no", "suggested": "no", "saw": {"gpu_running_share": 0.4}}


@pytest.mark.parametrize("reply", ["yes", "unknown"])
def test_an_override_needs_a_reason_and_keeps_it(walker, reply):
    walker.type("G1", gpu_running_share="40 %")
    assert "Give your reason" in walker.press("G1", reply).text
    assert not walker.walk.step_at("G1").confirmed
    walker.press("G1", reply, note="Start-up dominates this short run")
    assert "Give your reason" in walker.press("G1", "save", note="").text
    assert walker.walk.step_at("G1").overrides
    assert "Look again" not in walker.page("topics")


def test_a_bad_figure_saves_nothing_and_loses_nothing(walker):
    page = walker.type("G1", note="From the timeline", gpu_running_share="40").text
    assert "more than the whole" in page
    assert "From the timeline</textarea>" in page
    assert not walker.assessment.decisions.exists()


def test_a_note_outlives_another_button_and_a_figure_an_answer(walker):
    assert (
        "From the timeline</textarea>" in walker.type("G1", "From the timeline", gpu_running_share="0.4").text
    )
    walker.press("G1", "no")
    walker.press("G2", "yes", **{"figure-gpu_exposed_copy_share": "30 %"})
    assert walker.walk.step_at("G2").suggestion.saw == {"gpu_exposed_copy_share": 0.3}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"figure-gpu_running_share": "90 %"}, "evidence now contradicts this answer"),
        ({"remove": "figure-gpu_running_share"}, "evidence no longer supports this answer"),
    ],
)
def test_changed_evidence_is_said_everywhere_and_changes_no_answer(walker, change, words):
    walker.type("G1", gpu_running_share="40 %")
    walker.press("G1", "no")
    assert words in walker.press("G1", "", follow=True, **change).text
    overview = walker.client.get(reverse("casework:tasks", args=[walker.assessment.pk])).text
    for page in (overview, walker.page("topics"), walker.page("question", "G2")):
        assert "Look again at 1 answer" in page
    assert walker.walk.step_at("G1").answer.reply == "no"
    walker.press("G1", "no", note="The longer run counts")
    assert "Look again" not in walker.page("topics")


def test_an_answer_from_a_stale_page_keeps_what_that_page_showed(walker):
    walker.type("G1", gpu_running_share="40 %")
    url = walker.url("question", "G1")
    stale = walker.hidden(url) | {"figure-gpu_running_share": "40 %"}
    walker.type("G1", gpu_running_share="90 %")
    assert walker.client.post(url, stale | {"action": "no"}).url == url
    step = walker.walk.step_at("G1")
    assert (step.contradicted, step.answer.saw) == (True, {"gpu_running_share": 0.4})


@pytest.mark.parametrize("seen", ["[]", "{", '{"saw": {"gpu_running_share": NaN}}', '{"suggested": 1}'])
def test_a_damaged_form_is_refused(walker, seen):
    assert "The page was damaged" in walker.press("G1", "no", seen=seen).text


@pytest.mark.parametrize("start", [("summary",), ("question", "G1")])
def test_all_suggestions_are_accepted_but_none_unseen(walker, start):
    walker.type("G1", gpu_running_share="40 %")
    walker.type("G2", gpu_exposed_copy_share="50 %")
    target = walker.url(*start) if "G1" in start else walker.url("accept")
    stale = walker.hidden(walker.url(*start)) | {"action": "accept", "figure-gpu_running_share": "40 %"}
    walker.type("G3", gpu_migration_share="10 %")
    assert "Nothing was accepted" in walker.client.post(target, stale, follow=True).text
    page = walker.client.post(target, stale | walker.hidden(walker.url(*start)), follow=True).text
    assert "Accepted 3 suggestions" in page
    assert [step.confirmed for step in walker.walk.steps] == [True] * 3
    assert walker.assessment.decisions.filter(kind="graph").count() == 1
    assert re.search(r'class="gain"><a [^>]+>[^\d<]*2(\.0+)?\D*</a>', page)  # 1 / (1 - 0.5)


def test_a_figure_beyond_the_open_question_gives_a_lead(walker):
    walker.type("G3", gpu_migration_share="90 %")
    assert walker.url("outcome", "g-migrate") in walker.page("topics")
    assert "If this path applies" in walker.page("outcome", "g-migrate")


def test_a_close_call_opens_both_branches(walker):
    walker.answer(G1="yes", G6="yes", G7="yes")
    assert "Close call" in walker.type("G8", gpu_memory_lead="0.05").text
    walker.press("G8", "yes")
    assert [step.question.id for step in walker.walk.open_questions] == ["G9", "G11"]


def test_an_upload_comes_back_and_each_kernel_has_its_own_answers(walker):
    walker.answer(G1="yes")
    response = walker.press(
        "G6", "save", follow=True, uploads=SimpleUploadedFile("ncu.csv", LAUNCHES.encode())
    )
    assert "The evidence says No" in response.text
    switcher = re.search(r'<nav class="kernels".*?</nav>', response.text, re.DOTALL)[0]
    kernels = re.findall(r'href="([^"]+\?kernel=\w{12})"[^>]*>([^<]+)', switcher)
    assert [html.unescape(label) for _, label in kernels] == ["push<int>(float *) · 60%", "gather · 40%"]
    url = kernels[1][0]
    assert walker.client.post(url, walker.hidden(url) | {"action": "yes"}).url == url.replace("G6", "G7")
    assert [walk.step_at("G6").confirmed for walk in walker.walks] == [False, True]


def test_the_trail_leads_back_from_beyond_another_graphs_first_question(walker):
    walker.answer(G1="no", G2="no", G4="no", G5="yes")
    page = Walker(walker.client, walker.assessment, "io").answer(D1="yes", follow=True).text
    trail = re.search(r'<nav class="trail".*?</nav>', page, re.DOTALL)[0]
    assert re.findall(r"/questions/(\w+)/", trail) == ["G1", "G2", "G4", "G5", "D1"]


def test_accepting_all_passes_optional_questions_and_follows_a_finding_further(client, assessment, assessor):
    client.force_login(assessor)
    walker, onward = Walker(client, assessment, "intra_node"), Walker(client, assessment, "inter_node")
    walker.type("T1", one_worker_serial_share="0", thread_serialisation_efficiency="1")
    walker.type("T2", worker_balance="1")
    walker.type("T3", rank_communication_efficiency="0.5")
    onward.type("N15", mpi_profile_on_one_node="yes")
    onward.type("N9", wait_share_of_mpi="0")
    assert "Go on with N9 in the Inter-node graph" in walker.page("outcome", "t-sync")
    onward.type("N12", collective_share_of_transfer="0.9")
    assert walker.press("T1", "accept").url == onward.url("outcome", "n-collcost")
    assert assessment.decisions.filter(kind="answer").count() == 5
    assert walker.url("question", "T3") in onward.page("outcome", "n-collcost")
    assert "A finer cause has been found: “Collectives are costly”" in walker.page("summary")

    core = Walker(client, assessment, "core")
    core.type("C17", strided_share="0.9")
    assert "The walk has gone on without an answer here" in core.page("question", "C2")
    assert "Go on with C17" in core.page("summary")
    client.post(core.url("accept"), core.hidden(core.url("summary")))
    assert '<span class="tag">Finished</span>' in core.page("summary")


def test_cannot_measure_goes_on_at_an_optional_question(client, assessment, assessor):
    client.force_login(assessor)
    core = Walker(client, assessment, "core")
    assert core.press("C2", "unknown").url == core.url("question", "C3")
    assert [step.question.id for step in core.walk.open_questions] == ["C3"]
