from pathlib import Path

import pytest

from perfclinic.files.method_file import load_method
from perfclinic.model.facts import Fact, Run, Source
from perfclinic.rubrics.io import score as io
from perfclinic.selection.pool import Pool
from tests.darshan_logs import SOLVER, as_text, record
from tests.folders import assess_files, raised

LOG = as_text(SOLVER)  # 25 s of writing in 100 s.


def scored(toml="", **files):
    result = assess_files(files | ({"assessment.toml": f"[io]\n{toml}\n"} if toml else {}))
    return result, result.rubrics["io"]


def test_a_log_is_scored_with_its_own_runtime():
    result, rubric = scored(log=LOG)
    assert (rubric.score, rubric.verdict) == (0.75, "potential_flaw")
    assert [working.result.text for working in rubric.workings] == ["0", "0.25", "0.01", "0.750"]
    assert not rubric.choices
    assert not (raised(result, "unsettled-verdict"))


def test_the_longest_complete_log_is_chosen_and_the_assessor_may_differ():
    logs = {"a": LOG, "b": as_text(SOLVER, seconds=250), "c": as_text(SOLVER, seconds=500, partial=["POSIX"])}
    _, rubric = scored(**logs)
    assert rubric.score == 0.9
    assert [option.label[0] for option in rubric.choices[0].options] == ["b", "a", "c"]
    decision = (
        f'[[decision]]\nkind = "choice"\nsubject = "io.run"\nvalue = "{rubric.choices[0].options[1].id}"\n'
    )
    assert scored(**logs, **{"decisions.toml": decision})[1].score == 0.75


def test_a_lower_bound_is_no_certain_good():
    result, rubric = scored(log=as_text(SOLVER, seconds=500, partial=["MPI-IO"]))
    assert rubric.score_text == "≤ 0.950"
    assert rubric.rule.startswith("Good at best")
    assert rubric.next_step == raised(result, "unsettled-verdict")[0].advice


def test_a_serious_flaw_from_a_lower_bound_is_settled():
    result, rubric = scored(log=as_text(SOLVER, seconds=50, partial=["MPI-IO"]))
    assert rubric.verdict == "serious_flaw"
    assert not raised(result, "unsettled-verdict")


def test_typed_figures_outrank_the_log():
    result, rubric = scored('read_time = "1 s"\nwrite_time = "1 s"\nruntime = "20 s"', log=LOG)
    assert rubric.score == pytest.approx(0.9)
    assert raised(result, "sources-disagree")


@pytest.mark.parametrize("typed", ['read_time = "1 s"\nwrite_time = "1 s"', 'runtime = "1000 s"'])
def test_times_and_runtimes_of_different_sources_are_never_divided(typed):
    _, rubric = scored(typed, log=LOG)
    assert rubric.score == 0.75
    assert "is not used" in rubric.remarks[0]


def test_metadata_that_would_change_the_verdict_is_raised():
    result, rubric = scored(log=as_text([record("POSIX", -1, "a", F_READ_TIME=40, F_META_TIME=80)]))
    assert rubric.score == 0.9
    assert "20%" in raised(result, "io-metadata")[0].message


def test_whole_seconds_make_a_short_run_coarse():
    records = [record("POSIX", -1, "a", F_READ_TIME=4)]
    result, rubric = scored(log=as_text(records, seconds=6, version="3.21"))
    assert "as low as 0.750" in rubric.remarks[0]  # 1 s of 4 s.
    assert raised(result, "unsettled-verdict")
    assert not scored(log=as_text(records, seconds=6))[1].remarks
    assert not scored(log=as_text(records, seconds=600, version="3.21"))[1].remarks


def test_ior_is_not_the_codes_io():
    _, rubric = scored(ior=Path(__file__).parents[2] / "samples/ior/file-per-process.txt")
    assert rubric.score is None
    assert scored(a=as_text(SOLVER, seconds=500, exe="/opt/ior -w"), b=LOG)[1].score == 0.75


def test_a_sampled_share_is_used_only_without_a_log():
    source = Source("file", "report.txt")

    def score(*figures):
        facts = [Fact(metric, value, source, run, id=run + metric) for run, metric, value in figures]
        runs = [Run(run, "profile", source) for run in {fact.run for fact in facts}]
        return io.score(Pool(load_method(), {}, facts, runs, {})).rubric.score

    sampled = [("aps", "io_fraction", 0.5), ("aps", "elapsed", 900)]
    timed = [
        ("log", "io_fraction", 0.25),
        ("log", "elapsed", 8),
        ("log", "read_time", 2),
        ("log", "write_time", 0),
    ]
    assert (score(*sampled), score(*sampled, *timed)) == (0.5, 0.75)
