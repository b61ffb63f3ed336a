import json
from dataclasses import replace

import pytest

from perfclinic.assessing import assess_inputs
from perfclinic.model.decisions import Decision
from perfclinic.model.errors import InputError
from perfclinic.model.facts import Term
from perfclinic.model.inputs import Inputs
from perfclinic.model.result import Check, FailedRun, Hotspot, Profile
from perfclinic.studies.reassessment import side_by_side, wording
from perfclinic.studies.reassessment.circumstances import subjects
from perfclinic.studies.reassessment.hotspots import profile_changes
from perfclinic_site.cli import main
from tests.folders import assess, assess_files, cores, node, table
from tests.ncu_output import profile
from tests.perfclinic.diagnosis.test_gpu import full


def repeated(*points):
    return cores(
        *((count, time * noise) for count, time in points for noise in (0.99, 0.995, 1, 1.005, 1.01))
    )


SLOW, FAST = repeated((1, 400), (2, 200), (4, 100)), repeated((1, 100), (2, 70), (4, 60))


def flags(text):
    return f'[code]\ncompiler_flags = "{text}"\n' + node(4)


def test_faster_code_can_score_worse():
    pair = side_by_side(assess(node(4), runs=SLOW), assess(node(4), runs=FAST))
    assert pair.scores[1].change == -0.5  # E(4) = 100 / 240, so 2 of 4 cores are left.
    assert [r.time.change for r in pair.runtimes] == pytest.approx([-0.75, -0.65, -0.4], abs=1e-3)
    assert {r.time.verdict for r in pair.runtimes} == {"faster"}
    assert "fell although every runtime fell" in " ".join(wording.headlines(pair))


def test_a_missing_score_is_not_zero_and_single_runs_settle_nothing():
    core = '[core]\npeak = "10 GFLOP/s"\nobserved = "5 GFLOP/s"\n'
    pair = side_by_side(assess(core, runs=cores((1, 9), (2, 5))), assess(runs=cores((1, 3), (2, 2))))
    assert pair.scores[0].change is None
    assert {(r.time.interval, r.time.verdict) for r in pair.runtimes} == {(None, "inconclusive")}


def test_times_in_whole_seconds_prove_no_small_change():
    before, after = (
        assess(
            node(2), runs=cores(*((count, time) for count in (1, 2) for time in [usual] * 9 + [usual + 1]))
        )
        for usual in (4, 3)
    )
    verdicts = [runtime.time.verdict for runtime in side_by_side(before, after).runtimes]
    assert verdicts == ["inconclusive"] * 2  # 3.5 s and 3.49 s would be written so.


def test_different_measures_are_not_subtracted():
    pair = side_by_side(assess(node(4), runs=FAST), assess(node(4), "workbook", runs=FAST))
    assert pair.scores[1].change is None
    assert "C60" in pair.scores[1].obstacle
    assert [d.key for d in pair.circumstances.differences] == ["method"]


def test_weak_and_strong_scaling_do_not_compare():
    runs = table("nodes,time", (1, 100), (2, 90), (4, 85))
    pair = side_by_side(*(assess(f'[inter_node]\nscaling = "{k}"\n', runs=runs) for k in ("weak", "strong")))
    assert (pair.scores[2].change, pair.runtimes) == (None, ())


def test_other_flags_confound_unless_changed_on_purpose():
    before, after = assess(flags("-O2"), runs=SLOW), assess(flags("-O3"), runs=FAST)
    assert {r.time.verdict for r in side_by_side(before, after).runtimes} == {"inconclusive"}
    assert {r.time.verdict for r in side_by_side(before, after, changed=["compiler_flags"]).runtimes} == {
        "faster"
    }
    with pytest.raises(InputError, match="compiler_flags"):
        side_by_side(before, after, changed=["compiler_flag"])


def stating(runs, **series):
    """An assessment whose one series has these fields."""
    result = assess(node(4), runs=runs)
    rubric = result.rubrics["intra_node"]
    rubric = replace(rubric, series=(replace(rubric.series[0], **series),))
    return replace(result, rubrics=result.rubrics | {"intra_node": rubric})


def verdicts(pair):
    return [runtime.time.verdict for runtime in pair.runtimes]


def test_runs_that_timed_out_withhold_faster_at_their_count():
    pair = side_by_side(stating(SLOW), stating(FAST, failed=(FailedRun(4, None, "TIMEOUT"),) * 5))
    assert verdicts(pair) == ["faster", "faster", "inconclusive"]
    assert "0% failed before and 50% after" in " ".join(wording.headlines(pair))


def test_a_count_that_no_longer_finishes_is_named():
    after = stating(repeated((1, 100), (2, 70)), failed=(FailedRun(4, None, "TIMEOUT"),))
    assert "On 4 cores, every later run failed." in wording.headlines(side_by_side(stating(SLOW), after))


def test_failures_that_an_old_result_does_not_place_withhold_what_they_flatter():
    old = replace(stating(FAST), checks=(Check("failed-runs", "intra_node", "", "", ""),))
    assert set(verdicts(side_by_side(stating(SLOW), old))) == {"inconclusive"}
    assert set(verdicts(side_by_side(stating(repeated((1, 9), (2, 5))), old))) == {"slower"}


def test_the_timings_columns_confound_until_they_are_marked():
    before = stating(SLOW, traits={"Host": ("a",), "compiler": ("gcc",), "case": ("x",)})
    after = stating(FAST, traits={"host": ("b",), "compiler": ("icx",), "case": ("x",), "new": ("1",)})
    pair = side_by_side(before, after)
    assert [each.key for each in pair.circumstances.confounders] == ["runs.host", "runs.compiler"]
    assert (
        set(verdicts(pair))
        == set(verdicts(side_by_side(before, after, changed=["host"])))
        == {"inconclusive"}
    )
    assert set(verdicts(side_by_side(before, after, changed=["compiler"], results=["HOST"]))) == {"faster"}


def test_a_setting_in_the_tables_confounds_whatever_its_name():
    before, after = (
        assess(node(4), runs=runs.replace("\n", f",{end}\n").replace(f"time,{end}", "time,end time"))
        for runs, end in ((SLOW, 10), (FAST, 5))
    )
    assert set(verdicts(side_by_side(before, after))) == {"inconclusive"}


def test_a_lone_series_is_compared_though_it_was_not_scored():
    assert set(verdicts(side_by_side(stating(SLOW, scored=False), stating(FAST)))) == {"faster"}


def test_the_command_follows_the_marks_that_came_with_a_folder(tmp_path, capsys):
    for name, runs in {"-O2": SLOW, "-O3": FAST}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "assessment.toml").write_text(flags(name))
        (tmp_path / name / "runs.csv").write_text(runs)
    pair = side_by_side(assess(flags("-O2")), assess(flags("-O3")))
    (subject,) = subjects(pair.circumstances.confounders).values()
    decision = f'[[decision]]\nkind = "difference"\nsubject = "{subject}"\nvalue = "changed"\n'
    (tmp_path / "-O3" / "decisions.toml").write_text(decision)
    assert main(["compare", str(tmp_path / "-O2"), str(tmp_path / "-O3"), "--json"]) == 0
    assert {each["verdict"] for each in json.loads(capsys.readouterr().out)["runtimes"]} == {"faster"}


def test_another_spelling_is_no_difference():
    pair = side_by_side(*(assess(f'[machine]\nmemory_per_node = "{size}"\n') for size in ("2 GB", "2000 MB")))
    assert pair.circumstances.differences == ()


def answered(reply):
    decisions = (Decision("answer", "intra_node/T1", reply),) if reply else ()
    return assess_inputs(Inputs({}, (), decisions))


@pytest.mark.parametrize(
    ("before", "after", "fate"),
    [
        ("no", "yes", "gone"),
        ("no", "no", "remains"),
        ("no", "", "not_measured_again"),
        ("no", "unknown", "not_measured_again"),
        ("yes", "no", "new"),
        ("", "no", "newly_measured"),
    ],
)
def test_only_a_decided_question_makes_a_finding_gone_or_new(before, after, fate):
    changes = side_by_side(answered(before), answered(after)).findings
    assert [(change.finding.outcome.id, change.fate) for change in changes] == [("t-serial", fate)]


def test_hotspots_move_only_within_one_tool_and_unlisted_is_not_zero():
    def profile(**shares):
        return Profile("gprof", "out", "Function", tuple(Hotspot(n, s, Term("")) for n, s in shares.items()))

    before, after = profile(solve=0.6, pack=0.1, same=0.2), profile(solve=0.3, same=0.21)
    (change,) = profile_changes([before], [after])
    assert [(move.name, move.change) for move in change.moves] == [("solve", -0.3), ("pack", None)]
    assert [c.moves for c in profile_changes([before], [replace(after, title="perf")])] == [(), ()]


def test_the_command_gates_on_runtimes(tmp_path, capsys):
    for name, runs in {"slow": SLOW, "fast": FAST, "untimed": ""}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "assessment.toml").write_text(node(4))
        (tmp_path / name / "runs.csv").write_text(runs)
    slow, fast, untimed = (str(tmp_path / name) for name in ("slow", "fast", "untimed"))
    assert main(["compare", fast, slow, "--fail-on", "slower", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["rubrics"]["intra_node"]["change"] == 0.5
    assert main(["compare", slow, fast, "--fail-on", "slower"]) == 0
    assert "−75.0%" in capsys.readouterr().out
    assert main(["compare", slow, untimed, "--fail-on", "slower"]) == 2


@pytest.mark.parametrize(("waves", "fate"), [(0.5, "remains"), (8, "gone")])
def test_a_kernel_is_followed_though_it_is_spelt_differently(waves, fate):
    def assessed(kernel, seconds, waves):
        ncu = profile(full(seconds, kernel=kernel, waves=waves), full(9 - seconds, kernel="pack"))
        return assess_files({"assessment.toml": '[gpu]\nruntime = "10 s"', "ncu": ncu})

    pair = side_by_side(assessed("step", 8.1, 0.5), assessed("void app::step<double>(double *)", 7.2, waves))
    assert [change.fate for change in pair.findings if change.finding.outcome.id == "g-grid"] == [fate]
    assert sorted(move.change for move in pair.profiles[0].moves) == pytest.approx([-0.1, 0.1])
