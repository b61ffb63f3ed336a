import os

import pytest

import perfclinic
from perfclinic import InputError
from perfclinic.files.decisions_file import read_decisions, write_decisions
from perfclinic.model.decisions import Decision
from tests.folders import assess, cores, node, raised

RUNS = cores((1, 100), (2, 50))
NEAR = '[core]\npeak = "10 GFLOP/s"\nobserved = "7.9 GFLOP/s"'


def decided(*decisions):
    return write_decisions(decisions).decode()


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('[core]\npeek = "1 GFLOP/s"', r"\[core\] peek: unknown key. Did you mean peak"),
        ("[code]\ncores_per_node = 4", r"put it under \[machine\]"),
        ("[machin]\ncores_per_node = 4", r"Did you mean \[machine\]"),
        ("[core]\npeak = 8808.7", r"\[core\] peak: .*unit"),
        ("[machine]\ncores_per_node = 0", "more than zero"),
        ("[machine]\ncores_per_node = 1.5", "cores_per_node"),
        ("[gpu]\noccupancy = 30", "30 %"),
        ("[gpu]\noccupancy = nan", "occupancy"),
        ('[code]\nparallel_models = ["OpenPM"]', "not one of MPI, OpenMP"),
        ("[io]\nread_time = 80\nwrite_time = 30\nruntime = 100", "one rank's times"),
        ("[core]\npeak = 8.8 GFLOP/s", "line 2"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_faulty_description_names_the_place_and_the_cure(toml, words):
    with pytest.raises(InputError, match=f"assessment.toml: .*{words}"):
        assess(toml, runs=RUNS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_description_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "assessment.toml").write_bytes('[code]\r\nname = "Café"\r\n'.encode(encoding))
    assert perfclinic.assess(tmp_path).name == "Café"


def test_an_unusable_file_leaves_the_others_counting():
    result = assess(node(2), good=RUNS, bad=cores((1, 100), (2, -5)), empty="")
    assert result.rubrics["intra_node"].score == 1
    assert [(file.name, bool(file.error)) for file in result.files] == [
        ("bad.csv", True),
        ("empty.csv", True),
        ("good.csv", False),
    ]


def test_nothing_usable_gives_the_tables_own_message():
    with pytest.raises(InputError, match=r"bad.csv.*3"):
        assess(about="Some notes.", bad=cores((1, 100), (2, -5)))


def test_a_copy_counts_once():
    assert len(assess(first=RUNS, second=RUNS).rubrics["intra_node"].series) == 1


def test_evidence_lies_at_any_depth_but_not_among_issued_reports(tmp_path):
    for name in ("a/b/runs", "issued/old.csv", ".git/runs.csv"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(RUNS)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "gone").symlink_to(tmp_path / "nowhere")
    files = perfclinic.assess(tmp_path).files
    assert [(file.name, file.format) for file in files] == [("a/b/runs", "table"), ("gone", None)]


def test_an_excluded_file_is_listed_and_does_not_count():
    result = assess(runs=RUNS, decisions=decided(Decision("exclusion", "runs.csv", True, "Debug build")))
    assert result.rubrics["intra_node"].verdict == "not_assessed"
    assert result.files[0].exclusion.reason == "Debug build"


def test_a_dismissal_lapses_when_its_evidence_changes():
    (check,) = assess(NEAR).checks
    decisions = decided(Decision("dismissal", check.key, True, "Repeated", seen=check.fingerprint))
    assert raised(assess(NEAR, decisions=decisions), "near-threshold")[0].dismissal.reason == "Repeated"
    assert not raised(assess(NEAR.replace("7.9", "6.1"), decisions=decisions), "near-threshold")[0].dismissal


def test_an_override_shows_both_verdicts_and_lapses_with_the_score():
    seen = assess(NEAR).rubrics["core"].fingerprint
    decisions = decided(Decision("override", "core", "good", "Within noise", seen=seen))
    rubric = assess(NEAR, decisions=decisions).rubrics["core"]
    assert (rubric.verdict, rubric.computed_verdict, rubric.score) == ("good", "potential_flaw", 0.79)
    rubric = assess(NEAR.replace("7.9", "1"), decisions=decisions).rubrics["core"]
    assert rubric.verdict == "serious_flaw"
    assert "no longer applies" in rubric.remarks[-1]


def test_the_latest_decision_stands_and_all_are_kept(tmp_path):
    decisions = (
        Decision("override", "core", "good", "Why", "A", "2026-01-02T03:04:05+00:00"),
        Decision("override", "core"),
    )
    (tmp_path / "decisions.toml").write_bytes(write_decisions(decisions))
    assert read_decisions(tmp_path / "decisions.toml") == decisions
    assert assess(NEAR, decisions=decided(*decisions)).rubrics["core"].verdict == "potential_flaw"


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ('kind = "overide"', "Did you mean override"),
        ('kind = "override"\nsubject = "core"\nvalue = "good"', "Add reason"),
        ('kind = "override"\nsubject = "core"\nvalue = "serious"\nreason = "x"', "serious_flaw"),
        ('kind = "note"\nsubject = "core"\nvalue = 3', "text in quotes"),
    ],
)
def test_a_faulty_decision_is_refused(entry, words):
    with pytest.raises(InputError, match=f"decisions.toml: decision 1: .*{words}"):
        assess(NEAR, decisions=f"[[decision]]\n{entry}")
