import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from perfclinic.model.trace import Loop, Matrix
from perfclinic_site.cli import main
from tests.traces.summaries import binned, region, summary, thread

FIRST = replace(thread(0, solve=[20, 60], MPI_Recv=[20]), loop=Loop(None, (region("solve"),), 2, 80))
RUN = summary(
    FIRST,
    thread(1, solve=[40], MPI_Recv=[60]),
    matrix=Matrix((0,), (1,), (3,), (4016,)),
    message_sizes=binned([8, 8, 4000]),
    warnings=("One leave was out of order.",),
)
RUN = replace(RUN, regions=tuple(replace(each, durations=binned([20, 40, 60])) for each in RUN.regions))


@pytest.fixture
def trace(monkeypatch, capsys):
    def command(*options, run=RUN):
        monkeypatch.setattr("perfclinic_site.cli.trace.summary_of", lambda path, progress: run)
        status = main(["trace", "run.zip", *options])
        return status, *capsys.readouterr()

    return command


def test_json_has_the_values_and_the_analyses_beside_them(trace):
    document = json.loads(trace("--json")[1])
    assert (document["values"]["top_function"], document["values"]["top_function_time"]) == ("solve", 12)
    assert document["efficiencies"]["ranks"]["load_balance"] == 0.75
    assert document["matrix"]["bytes"] == [[0, 4016], [0, 0]]
    assert (document["histogram"]["function"], document["histogram"]["median"]) == ("solve", 4)
    assert document["contention"][0]["threads"][0]["score"] == 0.4
    assert json.loads(trace("--json", "--function", "MPI_Recv")[1])["histogram"]["function"] == "MPI_Recv"


def test_people_get_an_overview(trace):
    text = " ".join(trace()[1].split())
    for part in ("Load balance 0.750", "2 iterations of 4 s", "median 8 B", "60.0% 3 12 s", "warning: One"):
        assert part in text


def test_one_function_gets_its_histogram(trace):
    text = " ".join(trace("--function", "solve")[1].split())
    assert "2 s 2.4 s 1 #" in text
    assert "5.6 s 6.4 s 1 #" in text


def test_a_trace_without_calls_still_prints(trace):
    assert "0 events" in trace(run=summary())[1]
    assert json.loads(trace("--json", run=summary())[1])["histogram"] is None


def test_an_unknown_function_is_an_error(trace):
    status, output, errors = trace("--function", "slove")
    assert (status, output) == (2, "")
    assert "run.zip" in errors
    assert "'solve'" in errors


@pytest.mark.parametrize(("name", "message"), [("absent", "does not exist"), ("a.txt", "no trace")])
def test_what_is_no_trace_is_refused_in_one_line(name, message, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("real 1.0\n")
    assert main(["trace", str(tmp_path / name)]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_command_starts_without_heavy_libraries():
    script = "import sys, perfclinic_site.cli.trace; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "numba", "otf2", "django"} & set(loaded.split())


def test_a_real_trace_has_the_values_that_read_gives(capsys):
    path = str(Path(__file__).parents[1] / "samples/otf2/mpi-imbalance.tar.gz")
    assert main(["read", path, "--json"]) == 0
    [entry] = json.loads(capsys.readouterr().out)
    assert main(["trace", path, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["values"] == entry["values"]
    # In each of 8 steps one rank works for 40 ms and the other for 200: (40 + 200) / 2 / 200.
    assert document["efficiencies"]["ranks"]["load_balance"] == pytest.approx(0.6, abs=0.01)
    assert (document["loop"]["iterations"], document["loop"]["threads"]) == (8, 2)
    assert document["matrix"]["counts"] == [[0, 8], [8, 0]]
