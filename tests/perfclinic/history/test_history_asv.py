import json
import math
import shutil

import msgspec
import pytest

from perfclinic.files.folder import file_at, load_folder
from perfclinic.model.errors import InputError
from perfclinic.model.history import History
from perfclinic.readers.recognising import read_file
from perfclinic.studies.history.analysing import analyse
from perfclinic_site.cli import main

PARAMS = [["1000000", "4000000"], ["1", "2"]]
SUITE = {
    "copy.time_copy": {"unit": "seconds", "param_names": ["nbytes", "threads"], "version": "b"},
    "solve.track_rate": {"unit": "cells/s", "param_names": [], "version": "b"},
    "version": 2,
}


def commit(number):
    return f"{255 - number:02x}" * 20  # Names sort against the dates.


def write_results(folder, *, form=2, machine="node", environment="py3", old=0):
    """Ten commits. At the seventh, one case takes twice as long and the rate halves."""
    (folder / machine).mkdir(parents=True, exist_ok=True)
    (folder / "benchmarks.json").write_text(json.dumps(SUITE))
    for number in range(10):
        version = "a" if number < old else "b"
        times = None if number == 5 else [0.001, math.nan, 0.004 if number < 6 else 0.008, 0.002]
        rate = 50 if number < 6 else 25
        document = {"commit_hash": commit(number), "date": 86_400_000 * number, "version": form}
        document |= {"env_name": environment, "params": {"machine": machine}}
        if form == 2:
            document["result_columns"] = ["result", "params", "version", "started_at"]
            results = {"copy.time_copy": [times, PARAMS, version], "solve.track_rate": [[rate]]}
        else:
            document["benchmark_version"] = {"copy.time_copy": version}
            results = {"copy.time_copy": {"result": times, "params": PARAMS}, "solve.track_rate": rate}
        name = f"{commit(number)[:8]}-{environment}.json"
        (folder / machine / name).write_text(json.dumps(document | {"results": results}))


def packed(folder, kind="zip"):
    path = folder.parent / shutil.make_archive(folder, kind, folder)
    return file_at(path, path.name)


@pytest.fixture
def results(tmp_path):
    return tmp_path / "project" / ".asv" / "results"


@pytest.fixture
def project(results):
    write_results(results)
    return results.parents[1]


@pytest.mark.parametrize(("form", "kind"), [(1, "zip"), (2, "gztar")])
def test_both_formats(results, form, kind):
    write_results(results, form=form)
    history = analyse([packed(results.parents[1], kind)])
    time, rate = sorted(history.steps, key=lambda step: step.benchmark)
    assert (time.params, time.before, time.after, time.regression) == (("4000000", "1"), 0.004, 0.008, True)
    assert time.bisect == f"{commit(4)}..{commit(6)}"  # The commit between them failed.
    assert (rate.commit, rate.change, rate.regression) == (commit(6), -0.5, True)
    small, skipped, _, threaded = history.benchmarks[0].series
    assert (small.points[5].value, small.points[5].status) == (None, "failed")
    assert (skipped.points[0].status, skipped.latest, skipped.levels) == ("skipped", None, ())
    assert (threaded.throughput, threaded.throughput_per_thread) == (2e9, 1e9)
    assert history.warnings == ()
    assert msgspec.json.decode(msgspec.json.encode(history), type=History) == history


def test_machines_and_environments_are_kept_apart(project, results):
    write_results(results, machine="laptop")
    write_results(results, environment="py4")
    places = {(step.machine, step.environment) for step in analyse([packed(project)]).steps}
    assert places == {("node", "py3"), ("laptop", "py3"), ("node", "py4")}


@pytest.mark.parametrize("form", [1, 2])
def test_a_change_of_the_benchmark_is_no_step(results, form):
    write_results(results, form=form, old=6)
    history = analyse([packed(results)])
    assert [step.benchmark for step in history.steps] == ["solve.track_rate"]
    assert "copy.time_copy" in history.warnings[0]


@pytest.mark.parametrize("damage", ['{"commit_hash": "ff', "", "[]", '{"commit_hash": 3, "results": {}}'])
def test_a_damaged_file_is_reported_and_the_rest_count(project, results, damage):
    (results / "node" / "ffffffff-py3.json").write_text(damage)
    history = analyse([packed(project)])
    assert (len(history.commits), len(history.steps)) == (9, 2)
    assert "ffffffff-py3.json: this asv file is damaged" in history.warnings[0]


def test_the_caller_says_which_way_is_better(project):
    history = analyse([packed(project)], higher_is_better=["copy.*", "nothing"])
    assert [step.regression for step in history.steps] == [True, False]
    assert "No benchmark matches “nothing”" in history.warnings[0]


def test_files_without_results_are_refused(tmp_path):
    (tmp_path / "notes").write_text("Nothing here.\n")
    with pytest.raises(InputError, match="notes: no results found"):
        analyse([file_at(tmp_path / "notes", "notes")])


def test_the_command_reads_a_folder(project, capsys):
    (project / ".asv" / "env").mkdir()
    (project / ".asv" / "env" / "00000000-other.json").write_text("")
    assert main(["history", str(project), "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert ([step["commit"] for step in document["steps"]], document["warnings"]) == ([commit(6)] * 2, [])
    assert main(["history", str(project)]) == 0
    assert "4 ms → 8 ms" in capsys.readouterr().out


def test_an_archive_is_one_file_even_within_another(project, tmp_path):
    (tmp_path / "case").mkdir()
    shutil.move(tmp_path / packed(project).name, tmp_path / "case" / "input")
    for path in (tmp_path / "case", tmp_path / packed(tmp_path / "case").name):
        (file,) = load_folder(path).files
        reading = read_file(file)
        assert (reading.format, reading.values) == ("asv", {"commits": 10, "benchmarks": 2})
        assert "perfclinic history" in reading.warnings[0]


def test_an_archive_with_other_evidence_is_unpacked(project, tmp_path):
    (project / "strong.csv").write_text("cores,time\n1,10\n2,6\n")
    assert "strong.csv" in [file.name for file in load_folder(tmp_path / packed(project).name).files]
