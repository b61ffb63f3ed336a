"""pytest-benchmark and Google Benchmark, in an assessment, a comparison and a history."""

import json

import pytest

from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.comparisons.gathering import read_runs
from perfclinic.studies.history.analysing import analyse
from tests.cases import SAMPLES
from tests.folders import assess_files, cores, node, read


def of_pytest(times, day=1, *, dirty=False):
    stats = {"mean": sum(times) / len(times), "median": times[len(times) // 2], "rounds": len(times)}
    export = {
        "machine_info": {"node": f"runner-{day}", "cpu": {"brand_raw": "Example"}},
        "commit_info": {"id": f"{day:02}" * 20, "time": f"2026-03-{day:02}T09:00:00+00:00", "dirty": dirty},
        "benchmarks": [{"name": "test_a", "fullname": "t.py::test_a", "stats": stats | {"data": times}}],
        "datetime": "2026-04-01T00:00:00",
    }
    return EvidenceFile.in_memory(f"{day:04}.json", json.dumps(export).encode())


def of_google(*rows):
    return (
        json.dumps({"context": {"date": "2026-03-01 10:00:00", "mhz_per_cpu": 1}, "benchmarks": rows}) + "\n"
    )


def test_a_parameter_that_counts_threads_gives_a_series_of_medians():
    reading = read((SAMPLES / "pytest-benchmark" / "threads.json").read_text())
    assert [(run.purpose, run.cores) for run in reading.runs] == [
        ("scaling", 1),
        ("scaling", 2),
        ("profile", None),
    ]
    assert [fact.value for fact in reading.facts if fact.metric == "elapsed"] == [8, 5, 0.25]


@pytest.mark.parametrize(("copies", "purpose"), [(1, "scaling"), (2, "profile")])
def test_googles_own_threads_give_no_series(copies, purpose):
    rows = [{"name": f"BM/threads:{n}", "threads": min(n, copies), "real_time": 8 / n} for n in (1, 2)]
    assert {run.purpose for run in read(of_google(*rows)).runs} == {purpose}


def test_an_error_is_no_result_and_old_statistics_are_no_benchmarks():
    rows = [{"name": name, "real_time": 5} for name in ("BM_A", "BM_A", "BM_A_mean", "BM_A_stddev")]
    reading = read(of_google(*rows, {"name": "BM_B", "error_occurred": True, "error_message": "no device"}))
    assert reading.values["benchmarks"] == 1
    assert "no device" in reading.warnings[0]


def test_one_processes_rounds_are_compared_in_batches():
    runs = read_runs([of_pytest([float(n) for n in range(1, 31)])])
    assert [run.time.value for run in runs.usable] == list(range(2, 30, 3))
    assert "one or two processes" in runs.warnings[0]


def test_three_processes_are_three_runs():
    runs = read_runs([of_pytest([1.0, 1.0 + day, 9.0], day) for day in (1, 2, 3)])
    assert ([run.time.value for run in runs.usable], runs.warnings) == ([2, 3, 4], [])


def test_a_history_finds_the_commit_though_hosts_change():
    history = analyse([of_pytest([(1 if day < 7 else 2) + day / 1000], day) for day in range(12, 0, -1)])
    assert [(step.benchmark, step.commit) for step in history.steps] == [("t.py::test_a", "07" * 20)]


def test_uncommitted_changes_are_not_the_commit():
    assert len(analyse([of_pytest([1.0]), of_pytest([2.0], dirty=True)]).commits) == 2


def test_a_file_without_a_commit_goes_by_its_name():
    data = of_google({"name": "BM/size:64", "real_time": 3, "time_unit": "us"}).encode()
    history = analyse([EvidenceFile.in_memory("benchmarks.json", data)])
    assert (history.commits[0].hash, history.benchmarks[0].param_names) == ("benchmarks", ("size",))
    assert history.benchmarks[0].series[0].latest == pytest.approx(3e-6)


def test_functions_without_a_series_leave_the_benchmark_as_it_was():
    files = {"assessment.toml": node(4), "runs.csv": cores((1, 400), (2, 200), (4, 100))}
    alone = assess_files(files)
    beside = assess_files({**files, "bench.json": SAMPLES / "google-benchmark" / "repeated.json"})
    assert beside.rubrics["intra_node"].verdict == alone.rubrics["intra_node"].verdict
    assert [check.message for check in beside.checks] == [check.message for check in alone.checks]
    assert not beside.selected.left_out
