"""The tools are stand-ins that print the project's samples."""

from pathlib import Path

import pytest

from perfclinic.measuring import host
from perfclinic.measuring.counter_tools import flop_events
from perfclinic.measuring.tools import ObstacleError
from tests.cases import SAMPLES
from tests.folders import as_if_idle

ONCE = "--cores 1 --repeats 1"


def writes(option, sample):
    """A tool that writes the sample to the file named after its option."""
    copy = f"[ $1 = {option} ] && cp {SAMPLES / sample} $2"
    return f'echo "$@" >>calls; while [ $# -gt 0 ]; do {copy}; shift; done'


def rubric(name):
    result = as_if_idle("out")
    assert [file.error for file in result.files if file.error] == []
    return result.rubrics[name]


@pytest.fixture
def intel(monkeypatch, stand_in):
    monkeypatch.setattr(host, "processor_flags", lambda: {"GenuineIntel", "avx512f"})
    stand_in("likwid-bench", f"cat {SAMPLES}/likwid-bench/peakflops-scalar.txt")


def test_missing_tools_are_reported_beside_their_rubrics(measure, stand_in, capsys):
    assert measure(ONCE, "true") == 0
    said = capsys.readouterr().out
    for name, words in (("core", "likwid-bench is not"), ("io", "Darshan was not"), ("gpu", "finds no GPU")):
        assert words in said
        assert rubric(name).verdict == "not_assessed"
        assert words in rubric(name).remarks[0]


def test_likwid_scores_the_core_and_is_not_run_again(measure, stand_in, intel):
    stand_in("likwid-perfctr", writes("-o", "likwid-perfctr/flops-dp-2cores.txt"))
    measure(ONCE, "sh", "-c", ":")
    calls = Path("calls").read_text()
    assert ["FLOPS_DP" in call for call in calls.splitlines() if call.endswith("sh -c :")] == [True, False]
    assert rubric("core").score > 0
    measure(ONCE, "sh", "-c", ":")
    assert Path("calls").read_text() == calls


def test_perf_stands_in_once_its_counters_are_allowed(measure, stand_in, intel):
    stand_in("likwid-perfctr", "echo Cannot get access to MSRs; exit 1")
    stand_in("perf", f"cat {SAMPLES}/perf-stat/not-supported.txt")
    measure(ONCE, "true")
    assert rubric("core").verdict == "not_assessed"
    assert "Cannot get access to MSRs" in rubric("core").remarks[0]
    assert "perf may not or cannot use the counters" in rubric("core").remarks[0]
    stand_in("perf", writes("-o", "perf-stat/flops-german.txt"))
    measure(ONCE, "true")
    # (2 + 2 × 1 + 4 × 3 + 8 × 2) GFLOP in 8 s of CPU time.
    assert rubric("core").workings[0].result.text == "4 GFLOP/s"
    assert not any("not measured" in remark for remark in rubric("core").remarks)


def test_perfs_events_fit_the_processor():
    assert flop_events({"AuthenticAMD"}) == ["fp_ret_sse_avx_ops.all"]
    assert [len(flop_events({"GenuineIntel", flag})) for flag in ("avx2", "avx512f")] == [6, 8]
    with pytest.raises(ObstacleError):
        flop_events({"asimd"})


def test_darshan_is_preloaded_for_one_more_run(measure, stand_in, monkeypatch, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "libdarshan.so").touch()
    monkeypatch.setenv("DARSHAN_DIR", str(tmp_path))
    copy = f"cp {SAMPLES}/darshan-text/solver.txt $DARSHAN_LOGFILE"
    measure(ONCE, "sh", "-c", f"case $DARSHAN_ENABLE_NONMPI$LD_PRELOAD in 1*/libdarshan.so*) {copy};; esac")
    assert rubric("io").score is not None


def test_ncu_gets_the_unprofiled_runtime_of_its_own_core_count(measure, stand_in, two_cores):
    stand_in("nvidia-smi", "echo GPU 0")
    stand_in("ncu", writes("--log-file", "ncu/mixed.raw.csv"))
    measure("--cores 1,2 --repeats 1", "true")
    result = as_if_idle("out")
    assert result.rubrics["gpu"].score == pytest.approx(0.07, abs=0.01)
    (runtime,) = (fact for fact in result.facts.values() if fact.metric == "gpu_runtime")
    assert runtime.value == result.rubrics["intra_node"].series[0].points[0].time


def test_a_profile_without_kernels_is_no_evidence(measure, stand_in):
    stand_in("nvidia-smi", "echo GPU 0")
    stand_in("ncu", "echo ==WARNING== No kernels were profiled.")
    measure(ONCE, "true")
    assert "No kernels were profiled" in rubric("gpu").remarks[0]
    assert not Path("out/ncu.csv").exists()


def test_nothing_is_claimed_of_tasks_that_a_daemon_starts(measure, stand_in, intel):
    stand_in("srun", "true")
    measure(ONCE, "srun", "-n", "{cores}", "true")
    assert "peak_memory" not in Path("out/measure.jsonl").read_text()
    assert "would see only srun" in rubric("core").remarks[0]
