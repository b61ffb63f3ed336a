from pathlib import Path

import pytest

from perfclinic.files.method_file import load_method
from perfclinic.model.decisions import Decision
from perfclinic.rubrics.core import score as core
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection
from perfclinic.selection.workloads import Found
from tests.folders import assess_files, raised, read

SAMPLES = Path(__file__).parents[2] / "samples"
COUNTERS = (SAMPLES / "likwid-perfctr/flops-dp-2cores.txt").read_text()
REGIONS = (SAMPLES / "likwid-perfctr/two-regions.csv").read_text()
PERF = (SAMPLES / "perf-stat/flops-german.txt").read_text()
PEAK = (SAMPLES / "likwid-bench/peakflops-scalar.txt").read_text().replace("7283.06", "8000.00")
VECTOR = PEAK.replace("peakflops", "peakflops_avx").replace("8000.00", "40000.00")
STREAM = (SAMPLES / "likwid-bench/stream-2threads.txt").read_text()


def rubric(*texts, **chosen):
    readings = [read(text, f"file{position}") for position, text in enumerate(texts)]
    facts, runs = [f for r in readings for f in r.facts], [run for r in readings for run in r.runs]
    decisions = {f"core.{key}": Decision("choice", f"core.{key}", value) for key, value in chosen.items()}
    return core.score(Selection(Found(Pool(load_method("standard"), {}, facts, runs, decisions)), {})).rubric


def test_the_mean_per_core_is_divided_by_the_scalar_peak():
    assert rubric(VECTOR, STREAM, COUNTERS, PEAK).score == 2000 / 8000


def test_a_bandwidth_test_is_no_peak():
    assert rubric(COUNTERS, STREAM).score is None


def test_a_vector_peak_scores_only_when_chosen():
    waiting = rubric(COUNTERS, VECTOR)
    (choice,) = waiting.choices
    assert (waiting.score, choice.chosen) == (None, "none")
    assert "likwid-bench -t peakflops " in waiting.next_step
    assert rubric(COUNTERS, VECTOR, peak=choice.options[1].id).score == 2000 / 40000


def test_the_longest_region_counts_unless_another_is_chosen():
    default = rubric(REGIONS, PEAK)
    assert default.score == 1500 / 8000
    assert rubric(REGIONS, PEAK, run=default.choices[0].options[1].id).score == 6000 / 8000


def test_both_precisions_are_added_and_a_mismatch_is_remarked():
    single = COUNTERS.replace("DP", "SP").replace("4000", "8000").replace("2000 ", "4000 ")
    scored = rubric(COUNTERS, single, PEAK)
    assert scored.score == (2000 + 4000) / 8000
    assert "single precision" in scored.remarks[0]


def test_counters_round_the_benchmark_are_never_the_codes_rate():
    assert rubric(COUNTERS.replace("converged\n", PEAK)).score is None


def test_another_processor_raises_a_check():
    def checks(counters):
        return raised(assess_files({"counters": counters, "peak": PEAK}), "different-processors")

    assert not checks(COUNTERS)
    assert "3.7 GHz" in checks(COUNTERS.replace("2.50 GHz", "3.70 GHz"))[0].message


@pytest.mark.parametrize(
    ("command", "busy", "score"),
    [("srun -n 1", 100, None), ("mpirun -np 1", 0.03, None), ("mpirun -np 1", 100, 0.25)],
)
def test_perf_round_a_launcher_alone_is_not_scored(command, busy, score):
    counts = (
        f" Performance counter stats for '{command} ./app':\n\n 200,000,000,000 fp_ret_sse_avx_ops.all\n\n"
        f" 100.000000000 seconds time elapsed\n\n {busy:.9f} seconds user\n 0.000000000 seconds sys\n"
    )
    scored = rubric(counts, PEAK)
    assert scored.score == score
    assert ("perf after the launcher" in scored.next_step) == (score is None)


def test_a_crash_in_a_tools_log_is_warned_of():
    assert "Line 1: a run failed" in read("Segmentation fault (core dumped)\n" + COUNTERS).warnings[0]


def test_perf_without_a_count_uses_cpu_time():
    scored = rubric(PERF, PEAK)
    assert scored.score == 32e9 / 8 / 8e9
    assert "CPU time" in scored.workings[0].formula


def test_perf_without_a_count_or_cpu_time_is_not_scored():
    bare = "".join(
        line for line in PERF.splitlines(True) if "fp_" in line or "stats" in line or "elap" in line
    )
    assert "how many cores" in rubric(bare, PEAK).rule


def test_perf_takes_the_count_from_the_files_name():
    result = assess_files({"threads-5.txt": PERF, "peak.txt": PEAK})
    assert result.rubrics["core"].score == pytest.approx(16e9 / 5 / 8e9)


def test_a_typed_rate_outranks_the_counters():
    typed = '[core]\nobserved = "4 GFLOP/s"\n'
    result = assess_files({"assessment.toml": typed, "counters.txt": COUNTERS, "peak.txt": PEAK})
    assert result.rubrics["core"].score == 0.5
    assert raised(result, "sources-disagree")


@pytest.mark.parametrize(("rates", "silent"), [("0,0,5,5", True), ("0,5,5,5", False)])
def test_half_of_the_cores_silent_raises_the_check(rates, silent):
    table = f"Metric,Core 0,Core 1,Core 2,Core 3\nRuntime (RDTSC) [s],1,1,1,1\nDP MFLOP/s,{rates}\n"
    assert bool(raised(assess_files({"counters.csv": table}), "silent-counters")) == silent
