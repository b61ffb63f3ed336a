import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import perfclinic
from perfclinic.measuring import host
from perfclinic.measuring.measurement import fitting_counts
from perfclinic.measuring.sweep import gaps
from tests.cases import SAMPLES
from tests.folders import as_if_idle, raised, read

pytestmark = pytest.mark.usefixtures("stand_in")
ONCE = "--cores 1 --repeats 1"


def timings():
    lines = Path("out/measure.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines if '"timing"' in line and line.endswith("}")]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    return host.text_of(Path(f"/proc/{pid}/stat")).rpartition(")")[2].split()[:1] in ([], ["Z"])


def test_one_thread_of_each_allowed_core_is_used_a_socket_at_a_time(tmp_path):
    for cpu in range(8):  # Sockets alternate, and cpu + 4 shares its core with cpu.
        (folder := tmp_path / f"cpu{cpu}" / "topology").mkdir(parents=True)
        (folder / "physical_package_id").write_text(f"{cpu % 2}\n")
        (folder / "thread_siblings_list").write_text(f"{cpu % 4},{cpu % 4 + 4}\n")
    assert host.physical_cores(range(8), tmp_path) == [0, 2, 1, 3]
    assert host.physical_cores({1, 5, 6}, tmp_path) == [6, 1]


def test_default_counts_decide_the_verdict_and_never_share_a_core():
    said = []
    assert fitting_counts((), 128, 128, said.append) == [1, 2, 4, 8, 16, 32, 64, 77, 103, 128]
    assert not said
    assert fitting_counts((), 6, 16, said.append) == [1, 2, 4, 6]
    assert "Leaving out 8, 10, 13 and 16 cores" in said[1]


@given(st.lists(st.integers(1, 5), unique=True), st.integers(1, 4), st.lists(st.integers(1, 5)))
def test_the_gaps_bring_every_count_to_its_repeats(counts, repeats, done):
    total = Counter(done + gaps(counts, repeats, done))
    assert all(total[count] == max(repeats, done.count(count)) for count in counts)


def test_runs_are_warmed_up_interleaved_and_pinned(measure, two_cores):
    script = "echo {cores} ${OMP_NUM_THREADS} $OMP_PLACES >>order; grep Cpus_allowed: /proc/self/status"
    assert measure("--cores 2,1 --repeats 2", "sh", "-c", script) == 0
    first, second = two_cores
    one, two = f"1 1 {{{first}}}", f"2 2 {{{first}}},{{{second}}}"
    assert Path("order").read_text().splitlines() == [two, one, two, one, two]
    masks = [Path("out", run["output"]).read_text().split()[1].replace(",", "") for run in timings()]
    assert [int(mask, 16) for mask in masks] == [2**first, 2**first + 2**second] * 2


def test_a_programs_output_is_kept_but_is_no_evidence(measure):
    measure(ONCE, "sh", "-c", 'echo cores,time; echo 1,10; echo 2,5; echo "$0"', "$(true); *")
    assert Path("out", timings()[0]["output"]).read_text() == "cores,time\n1,10\n2,5\n$(true); *\n"
    files = {file.name: file.error for file in perfclinic.assess("out").files}
    assert files == {"lscpu.txt": None, "measure.jsonl": None, "meminfo.txt": None}


def test_a_known_programs_log_gives_its_timers_and_no_further_timing(measure):
    for _ in range(2):  # Resuming keeps no second copy.
        measure("--cores 1 --repeats 2", "cat", str(SAMPLES / "lammps-log" / "two-loops.log"))
    (kept,) = Path("out").glob("log-*")
    assert [run.purpose for run in read(kept.read_bytes()).runs] == ["profile"]
    assert as_if_idle("out").profiles[0].hotspots[0].name == "Pair"


def test_resuming_fills_the_gaps_that_failures_and_a_crash_left(measure, two_cores):
    command = ("sh", "-c", "test {cores} = 1 -o -e mended")
    assert measure("--cores 1,2 --repeats 3", *command) == 0
    assert [run.get("failure") for run in timings() if run["cores"] == 2] == ["exited with status 1"] * 2
    assert "2 runs did not count" in raised(perfclinic.assess("out"), "failed-runs")[0].message
    with Path("out/measure.jsonl").open("a") as file:
        file.write('{"perfclinic":"timing","cores":2,"wall_ti')
    Path("mended").touch()
    measure("--cores 1,2 --repeats 3", *command)
    assert Counter(run["cores"] for run in timings() if "failure" not in run) == {1: 3, 2: 3}
    assert len({run["output"] for run in timings()}) == 8


def test_another_benchmark_is_refused_once_a_run_has_succeeded(measure, stand_in, capsys):
    stand_in("app", "exit $1")
    assert measure(ONCE, "bin/app", "3") == 2
    assert "no run succeeded (exited with status 3)" in capsys.readouterr().err
    assert measure(ONCE, "bin/app", "0") == 0
    before = Path("out/measure.jsonl").read_bytes()
    assert measure(ONCE, "bin/app", "00") == measure(f"{ONCE} --time-pattern (x)", "bin/app", "0") == 2
    stand_in("app", "true")
    assert measure(ONCE, "bin/app", "0") == 2
    command, pattern, build = capsys.readouterr().err.splitlines()
    assert "another command (bin/app 0). Use the same to resume, or give --out a new folder." in command
    assert "another --time-pattern" in pattern
    assert "another build" in build
    assert Path("out/measure.jsonl").read_bytes() == before


def test_a_users_files_are_never_overwritten(measure):
    Path("out").mkdir()
    for name in ("lscpu.txt", "measure.jsonl"):
        Path("out", name).write_text("mine")
    assert measure(ONCE, "true") == 2
    assert Path("out/measure.jsonl").read_text() == "mine"
    Path("out/measure.jsonl").unlink()
    assert measure(ONCE, "true") == 0
    assert Path("out/lscpu.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "command", "cure"),
    [
        ("", "A=1 true", "No shell is used"),
        ("--cores 99999", "true", "Give smaller counts"),
        ("--copies 99999", "true", "Ask for at most"),
        ("--time-pattern took", "true", "one group"),
        ("--time-pattern (", "true", "regular expression"),
        ("--cores 1", "env OMP_NUM_THREADS=4 true", "in place of the number"),
        ("--cores 1 --mpi", "true", "Pass {cores}"),
        ("--cores 1", "mpirun -np 4 true", "in place of the number"),
        ("--cores 1", "mpirun true", "Write mpirun -n {ranks}"),
        ("--cores 1", "mpirun -n 2 true : -n 3 true", "State it once"),
        ("--cores 1 --threads 2", "true", "Use --cores instead"),
        ("--cores 1 --threads 2", "mpirun -n {ranks} true --threads 3", "Write {threads}"),
        ("--cores 1", "mpirun -n 2 true --threads {cores}", "Write {threads}"),
        ("--cores 1", "env OMP_NUM_THREADS=2 mpirun -n {cores} true", "Write {ranks} and {threads}"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(measure, stand_in, capsys, options, command, cure):
    stand_in("mpirun", "true")
    assert measure(options, *command.split()) == 2
    assert cure in capsys.readouterr().err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("printed", "failure"),
    [("done", "matches no line"), ("t=nan", "not a time above 0"), ("t=5000", "the whole run took")],
)
def test_a_pattern_that_finds_no_time_fails_the_run(measure, printed, failure):
    assert measure(f"{ONCE} --time-pattern t=(.*)", "sh", "-c", f"echo {printed}") == 2
    assert failure in timings()[0]["failure"]


def test_the_last_printed_time_is_scored(measure, two_cores):
    measure("--cores 1,2 --repeats 1 --time-pattern t=(.*)", "sh", "-c", "echo t=9; echo t=$((5-{cores}))ms")
    (series,) = as_if_idle("out").rubrics["intra_node"].series
    assert [point.efficiency for point in series.points] == pytest.approx([1, 4 / (2 * 3)])


def test_peak_memory_is_the_programs_or_else_a_bound(measure):
    size = int(1.2 * host.own_peak_memory())
    measure(ONCE, sys.executable, "-S", "-c", f"import os; os.path.exists('big') and b'x' * {size}")
    Path("big").touch()
    measure(
        "--cores 1 --repeats 2", *json.loads(Path("out/measure.jsonl").read_text().split("\n")[0])["argv"]
    )
    small, large = timings()
    assert small["memory_is_bound"]
    assert "memory_is_bound" not in large
    assert size < large["peak_memory"] < size + 30e6


def test_the_calls_of_the_whole_family_are_counted(measure):
    writer = f"{sys.executable} -S -c 'import os; [os.write(1, bytes(10)) for _ in range(500)]'"
    measure(ONCE, "sh", "-c", f"{writer}; {writer}; true")
    (run,) = timings()
    assert (run["calls"]["writes"], run["calls"]["bytes_written"]) == (1000, 10_000)
    assert 0 <= run["user_time"] <= run["cpu_time"]


def test_the_time_limit_ends_even_a_child_in_a_session_of_its_own(measure):
    script = "setsid sleep 60 & echo $! >>pids; sleep 60 & echo $! >>pids; wait"
    assert measure(f"{ONCE} --time-limit 0.3", "sh", "-c", script) == 2
    assert timings()[0]["failure"] == "stopped at the time limit of 0.3 s"
    wait_until(lambda: all(map(is_gone, Path("pids").read_text().split())))


def test_ctrl_c_keeps_the_ended_runs_and_a_second_measurement_must_wait(measure, capsys):
    script = "echo >>n; test $(grep -c '' n) = 3 || exit 0; sleep 60 & echo $! >pid; wait"
    verb = [Path(sys.executable).with_name("perfclinic"), "measure", "--out", "out", "--cores", "1"]
    with subprocess.Popen(
        [*verb, "--", "sh", "-c", script], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        wait_until(lambda: host.text_of(Path("pid")))
        assert measure("--cores 1", "sh", "-c", script) == 2
        os.kill(process.pid, signal.SIGINT)
    assert "a measurement is running" in capsys.readouterr().err
    assert (process.returncode, len(timings())) == (130, 1)
    wait_until(lambda: is_gone(host.text_of(Path("pid"))))
    assert measure("--cores 1", "sh", "-c", script) == 0
    assert len(timings()) == 3


def test_other_load_reaches_the_terminal_and_the_assessment(measure, monkeypatch, capsys):
    monkeypatch.setattr(host, "busy_seconds", lambda: 3 * time.perf_counter())
    measure(ONCE, "sleep", "0.2")
    assert "This node is busy" in capsys.readouterr().out.partition("[1/1]")[0]
    assert "during 1 of 1 run" in raised(perfclinic.assess("out"), "not-exclusive")[0].message


def test_copies_run_on_separate_cores_and_form_no_series(measure, two_cores, capsys):
    measure(f"{ONCE} --copies 2", "sh", "-c", "echo $OMP_PLACES")
    assert "With 2 copies, each takes" in capsys.readouterr().out
    logs = sorted(Path("out/.output/copies-2").iterdir())
    assert [log.read_text() for log in logs] == [f"{{{cpu}}}\n" for cpu in two_cores]
    rubric = as_if_idle("out").rubrics["intra_node"]
    assert (rubric.verdict, len(rubric.workings)) == ("not_assessed", 2)


def test_a_log_that_the_run_wrote_is_kept_but_not_one_that_lay_there(measure):
    log = SAMPLES / "gromacs-log" / "pme-ranks.log"
    Path("old.log").write_bytes(log.read_bytes())
    measure("--cores 1 --repeats 1", "true")
    assert not list(Path("out").glob("log-*"))
    Path("out").rename("first")
    measure("--cores 1 --repeats 1", "sh", "-c", f"sleep 0.05; cp {log} md.log")
    assert read(Path("out/log-cores-1.txt").read_bytes()).format == "gromacs-log"
