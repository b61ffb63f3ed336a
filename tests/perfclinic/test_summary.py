import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import perfclinic
from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import load_folder
from perfclinic.model.decisions import Decision
from perfclinic.model.diagnosis import Diagnosis
from perfclinic.model.inputs import EvidenceFile, Inputs
from perfclinic.summary.editing import summarise
from perfclinic.summary.finding_out import telling_measurements
from tests.cases import CASES
from tests.reports.walked import EVERY_TURN, ONE_BIG_TASK, decisions, walked

RECORDED = Path(__file__).parents[1] / "recorded"
TASK, SEARCH = "intra_node/t-big", "search/core"


def of_table(text, *made):
    return assess_inputs(Inputs({}, (EvidenceFile.in_memory("runs.csv", text.encode()),), made))


def keys(result):
    return [each.key for each in result.summary.kept]


def edited(*made):
    """LAMMPS with a cause for its scaling, and none for its core score."""
    inputs = load_folder(CASES / "lammps")
    return assess_inputs(replace(inputs, decisions=(*decisions(ONE_BIG_TASK), *made)))


def test_a_diagnosed_program_gets_its_cause_its_line_and_its_gain():
    summary = perfclinic.assess(RECORDED / "relax").summary
    [first] = summary.recommendations
    assert (first.kind, first.title, first.where) == (
        "change",
        "Too much serial work",
        "fill, at program.c:16",
    )
    assert first.gain[0].text == "At best "
    assert "is lost while one core works and the others wait" in summary.reply("time").text


def test_a_table_alone_says_what_is_not_known_and_how_to_find_it():
    result = of_table("cores,time\n1,100\n2,60\n4,55\n8,70\n")
    assert "100 s on 1 core, 55 s on 4 cores and 70 s on 8 cores" in result.summary.reply("run").text
    assert result.summary.reply("time").text.startswith("The evidence does not show which functions")
    [first] = result.summary.recommendations
    assert (first.kind, first.commands) == ("measure", ("perfclinic diagnose --out results -- ./app",))


def test_a_folder_without_a_name_for_its_code_lends_its_own():
    assert perfclinic.assess(CASES / "stencil").name == "stencil"


def test_two_flaws_that_one_command_would_explain_ask_for_it_once():
    result = perfclinic.assess(CASES / "x3d2")
    [search] = result.summary.recommendations
    assert search.title == "Find out why more cores stop helping, and why each core is slow"
    assert "io" in {each.graph for each in result.diagnosis.measurements}
    assert {each.graph for each in telling_measurements(result)} == {"core", "intra_node"}  # I/O is good.


def test_good_scaling_is_not_taken_for_a_fast_code():
    result = of_table("cores,time\n1,100\n2,50\n4,25\n")
    assert [each.title for each in result.summary.kept] == [
        "No score calls for a change",
        "Find out how well each core is used",
    ]


def test_without_evidence_nothing_is_called_fine():
    summary = assess_inputs(Inputs({})).summary
    assert [each.kind for each in summary.recommendations] == ["measure"]
    assert "How long a run takes is not known." in summary.reply("run").text


def test_a_known_cause_comes_before_a_search():
    assert keys(edited())[:2] == [TASK, SEARCH]
    assert not edited().summary.edits


def test_the_assessor_rewords_reorders_drops_and_adds():
    gpu = "search/gpu"
    summary = edited(
        Decision("wording", TASK, "Split the wall region.", author="Assessor"),
        Decision("wording", "own-1", "Upgrade first."),
        Decision("order", "", ["own-1", SEARCH, TASK]),
        Decision("dropping", gpu, True),
    ).summary
    assert [each.key for each in summary.kept] == ["own-1", SEARCH, TASK]
    assert [each.key for each in summary.dropped] == [gpu]
    assert (summary.kept[2].text, summary.kept[2].wording.author) == ("Split the wall region.", "Assessor")
    assert summary.is_reordered


def test_a_cause_found_after_the_ordering_is_not_buried():
    assert keys(edited(Decision("order", "", ["search/gpu", SEARCH]))) == [TASK, "search/gpu", SEARCH]


def test_a_reworded_reply_lapses_when_its_figures_change():
    before, after = "cores,time\n1,100\n2,60\n", "cores,time\n1,100\n2,90\n"
    own = Decision(
        "wording", "run", "A minute on two cores.", seen=of_table(before).summary.reply("run").fingerprint
    )
    assert of_table(before, own).summary.reply("run").text == "A minute on two cores."
    reply = of_table(after, own).summary.reply("run")
    assert "90 s on 2 cores" in reply.text
    assert reply.lapsed.text == "A minute on two cores."


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('kind = "wording"\nsubject = "t-serial"\nvalue = "Mine."', "no part of the summary"),
        ('kind = "order"\nvalue = "a"', "a list of keys"),
        ('kind = "wording"\nsubject = "run"\nvalue = ""', "Give 1 to 800"),
    ],
)
def test_a_faulty_edit_in_a_folder_names_its_cure(tmp_path, entry, message):
    (tmp_path / "runs.csv").write_text("cores,time\n1,100\n2,60\n")
    (tmp_path / "decisions.toml").write_text(f"[[decision]]\n{entry}\n")
    with pytest.raises(perfclinic.InputError, match=message):
        perfclinic.assess(tmp_path)


def test_idle_cores_are_the_first_thing_to_change():
    jobs = "JobID|JobName|State|NNodes|AllocCPUS|Elapsed|TotalCPU\n7|fit|COMPLETED|1|8|00:05:00|04:58.000\n"
    result = assess_inputs(Inputs({}, (EvidenceFile.in_memory("sacct.txt", jobs.encode()),)))
    assert result.summary.kept[0].title == "Ask for 1 core, not 8"
    assert result.summary.reply("meanwhile").text == "On fewer cores, as recommended above."


def test_runs_that_all_failed_are_asked_for_again():
    [first] = of_table("cores,time,status\n1,100,FAILED\n2,60,FAILED\n").summary.recommendations
    assert first.title == "Time the runs again"


def test_a_question_that_cannot_show_a_flaw_is_no_recommendation():
    result = perfclinic.assess(RECORDED / "halo-fixed")
    assert result.rubrics["io"].question
    assert [each.kind for each in result.summary.kept] == ["accept", "measure"]


def test_a_finding_that_the_evidence_contradicts_comes_last():
    kept = walked(*EVERY_TURN).summary.kept
    doubted = [each for each in kept if "does not bear this out" in each.why[-1].text]
    assert doubted
    assert kept[-len(doubted) :] == doubted
    assert kept[0] not in doubted


def test_a_good_verdict_that_the_repeats_could_overturn_is_no_clean_bill():
    # By the medians 100 ÷ (2 × 75) = 0.67; at worst 90 ÷ (2 × 90) = 0.5.
    result = of_table("cores,time\n1,90\n1,100\n1,120\n2,65\n2,75\n2,90\n")
    assert (result.rubrics["intra_node"].verdict, keys(result)) == ("good", ["settle/intra_node"])
    steady = of_table("cores,time\n1,97\n1,100\n1,104\n2,72\n2,75\n2,78\n")  # At worst 0.62.
    assert keys(steady)[0] == "scores/none"


def test_a_large_loss_without_a_finding_is_named():
    result = perfclinic.assess(RECORDED / "pairs")  # A third of the time is idle through imbalance.
    rubrics = result.rubrics | {"intra_node": replace(result.rubrics["intra_node"], series=())}
    [first] = summarise(replace(result, rubrics=rubrics, diagnosis=Diagnosis())).recommendations
    assert (first.key, first.where) == ("loss/imbalance", "interact, at program.c:15")


def test_before_and_after_in_one_folder_ask_which_is_meant_and_advise_nothing(tmp_path):
    for name in ("relax", "relax-fixed"):
        shutil.copytree(RECORDED / name, tmp_path / name)
    summary = perfclinic.assess(tmp_path).summary
    assert [each.key for each in summary.kept] == ["question/benchmark"]
    assert summary.reply("meanwhile").text == "No count can be advised until the benchmark is chosen."
