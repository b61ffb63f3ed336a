from pathlib import Path

import pytest

from perfclinic.files.method_file import load_method
from perfclinic.model.facts import Fact, Run, Source
from perfclinic.rubrics.io import score as io
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection
from perfclinic.selection.workloads import Found
from tests.darshan_logs import SOLVER, as_text, record
from tests.folders import assess_files, raised

EVEN = [record("POSIX", rank, f"/out.{rank}", F_WRITE_TIME=25, F_META_TIME=1) for rank in range(4)]
LOG = as_text(EVEN)  # 25 s of writing in 100 s.
MEAN = {"decisions.toml": '[[decision]]\nkind = "choice"\nsubject = "io.ranks"\nvalue = "mean"\n'}


def scored(toml="", **files):
    result = assess_files(files | ({"assessment.toml": f"[io]\n{toml}\n"} if toml else {}))
    return result, result.rubrics["io"]


def test_a_log_is_scored_with_its_own_runtime():
    result, rubric = scored(log=LOG)
    assert (rubric.score, rubric.verdict) == (0.75, "potential_flaw")
    assert [working.result.text for working in rubric.workings] == ["0", "0.25", "0.01", "0.750", "0.25"]
    assert not (raised(result, "unsettled-verdict"))


def test_the_slowest_rank_is_scored_unless_the_assessor_chooses_the_mean():
    log = as_text([record("POSIX", 0, "/out", F_WRITE_TIME=64)], ranks=32)
    _, rubric = scored(log=log)
    assert (rubric.score, rubric.verdict) == (pytest.approx(0.36), "serious_flaw")
    assert (rubric.workings[-1].label[:4], rubric.workings[-1].result.text) == ("Mean", "0.02")
    assert [choice.key for choice in rubric.choices] == ["io.ranks"]
    _, rubric = scored(log=log, **MEAN)
    assert (rubric.score, rubric.verdict, rubric.workings[-1].result.text) == (0.98, "good", "0.64")


def test_one_rank_s_reading_is_not_added_to_another_s_writing():
    records = [record("POSIX", 0, "/in", F_READ_TIME=15), record("POSIX", 1, "/out", F_WRITE_TIME=12)]
    assert scored(log=as_text(records))[1].score == 0.85


def test_shared_files_add_their_slowest_rank_and_each_file_counts_at_its_top_layer():
    assert scored(log=as_text(SOLVER))[1].score == pytest.approx(1 - (30 * 0.96 + 4) / 100)


@pytest.mark.parametrize(("writers", "score"), [((2, 2, 2, 2), 0.4), ((0, 1, 2, 3), None)])
def test_shared_files_with_different_slowest_ranks_may_have_been_written_at_once(writers, score):
    times = {"F_WRITE_TIME": 15, "F_SLOWEST_RANK_TIME": 15}
    records = [record("POSIX", -1, f"/{n}", SLOWEST_RANK=rank, **times) for n, rank in enumerate(writers)]
    assert scored(log=as_text(records))[1].score == pytest.approx(score)


def test_a_shared_record_may_not_say_whether_its_slowest_rank_wrote_or_opened():
    shared = record("POSIX", -1, "/f", F_WRITE_TIME=70, F_META_TIME=128, F_SLOWEST_RANK_TIME=71)
    _, rubric = scored(log=as_text([shared], ranks=128))
    assert rubric.score is None
    assert "DARSHAN_DISABLE_SHARED_REDUCTION" in rubric.next_step


@pytest.mark.parametrize(("seconds", "verdict"), [(20, "good"), (21, "not_assessed"), (170, "serious_flaw")])
def test_totals_give_a_verdict_only_if_it_holds_whichever_ranks_did_the_io(seconds, verdict):
    log = as_text([record("POSIX", 0, "/out", F_WRITE_TIME=seconds)], totals=True)
    assert scored(log=log)[1].verdict == verdict
    assert scored(log=log, **MEAN)[1].score == pytest.approx(1 - seconds / 400)


def test_the_slowest_time_of_perf_narrows_what_totals_leave_open():
    assert scored(log=as_text(EVEN, totals=True) + "# agg_time_by_slowest: 26.0\n")[1].score == 0.75


def test_more_time_in_io_than_the_run_lasted_gives_no_verdict():
    _, rubric = scored(log=as_text([record("POSIX", 0, "/out", F_WRITE_TIME=120)], ranks=1))
    assert (rubric.score, "threads" in rubric.rule) == (None, True)


def test_the_longest_complete_log_is_scored_unless_another_disagrees():
    logs = {"a": LOG, "b": as_text(EVEN, seconds=250), "c": as_text(EVEN, seconds=500, partial=["POSIX"])}
    _, rubric = scored(**logs)
    assert [each.score for each in rubric.question.answers] == [0.9, 0.75]
    assert scored(**logs | {"a": as_text(EVEN, seconds=200)})[1].score == 0.9
    assert [option.label[0] for option in rubric.choices[0].options] == ["b", "a", "c"]
    decision = (
        f'[[decision]]\nkind = "choice"\nsubject = "io.run"\nvalue = "{rubric.choices[0].options[1].id}"\n'
    )
    assert scored(**logs, **{"decisions.toml": decision})[1].score == 0.75


def test_a_lower_bound_is_no_certain_good():
    result, rubric = scored(log=as_text(EVEN, seconds=500, partial=["POSIX"]))
    assert (rubric.score, rubric.verdict) == (None, "not_assessed")
    assert rubric.rule.endswith("at most 0.950.")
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
    assert (rubric.score, "between 0.750 and 0.833" in rubric.rule) == (None, True)  # 1 s of 4 s to 6 s.
    assert raised(result, "unsettled-verdict")
    assert not scored(log=as_text(records, seconds=6))[1].remarks
    assert not scored(log=as_text(records, seconds=600, version="3.21"))[1].remarks


def test_ior_is_not_the_codes_io():
    _, rubric = scored(ior=Path(__file__).parents[2] / "samples/ior/file-per-process.txt")
    assert rubric.score is None
    of_ior = as_text(EVEN, seconds=500, exe="/opt/ior -w")
    assert scored(a=of_ior)[1].score is None
    assert scored(a=of_ior, b=LOG)[1].score == 0.75
    assert scored(a=of_ior, **{"assessment.toml": '[code]\nname = "IOR"'})[1].score == 0.95


def test_a_sampled_share_is_used_only_without_a_log():
    source = Source("file", "report.txt")

    def score(*figures):
        facts = [Fact(metric, value, source, run, id=run + metric) for run, metric, value in figures]
        runs = [Run(run, "profile", source) for run in {fact.run for fact in facts}]
        return io.score(Selection(Found(Pool(load_method(), {}, facts, runs, {})), {})).rubric.score

    sampled = [("aps", "io_fraction", 0.5), ("aps", "elapsed", 900)]
    timed = [
        ("log", "io_fraction", 0.25),
        ("log", "elapsed", 8),
        ("log", "read_time", 2),
        ("log", "write_time", 0),
    ]
    assert (score(*sampled), score(*sampled, *timed)) == (0.5, 0.75)
