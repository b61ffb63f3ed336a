"""The steps that are taken by name. Open MPI and strace are real; the other tools are stand-ins."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from perfclinic.files.folder import file_at
from perfclinic.measuring import file_tools, gpu_tools, host, message_tools
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.journal import opened
from perfclinic.measuring.tool_steps import ToolSteps
from perfclinic.readers.recognising import read_file
from perfclinic.readers.timing.measure_records import Timing
from tests.cases import SAMPLES
from tests.folders import as_if_idle, raised
from tests.perfclinic.measuring.test_programs import MPIRUN, PROGRAMS
from tests.perfclinic.measuring.test_tool_steps import writes

TAR, GZIP = shutil.which("tar"), shutil.which("gzip")
HYDRA = '[ $1 = --version ] && echo HYDRA build && exit; while [ -z "${1##[-0-9s]*}" ]; do shift; done; "$@"'


@pytest.fixture
def take(tmp_path, monkeypatch):
    """Takes the steps into ./out, after a timing of so many seconds, and gives the last one's record."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gpu_tools, "AMD_DRIVER", tmp_path / "none")
    for name in ("MPIP_DIR", "DLB_PREFIX"):
        monkeypatch.delenv(name, raising=False)

    def taken(names, *command, cores=1, seconds=1.0):
        benchmark = Benchmark(command)
        with opened(Path("out"), benchmark.setup()) as journal:
            journal.add(Timing(cores, seconds))
            steps = ToolSteps(benchmark, journal, print)
            return [steps.take(name, host.usable_cores()[:cores], seconds) for name in names.split()][-1]

    return taken


@pytest.fixture
def library(tmp_path, monkeypatch):
    def install(variable, name):
        (tmp_path / "lib").mkdir(exist_ok=True)
        (tmp_path / "lib" / name).touch()
        monkeypatch.setenv(variable, str(tmp_path))

    return install


@pytest.fixture
def strace():
    if not shutil.which("strace"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("strace is not installed.")


def figures(name):
    found = read_file(file_at(Path("out", name), name)).facts
    return {fact.metric: (fact.value, fact.bound) for fact in found if not fact.scope}


def evidence(record):
    assert not record.obstacle
    return figures(*record.files)


def test_open_mpi_counts_its_messages_at_each_count(take, open_mpi, two_cores):
    subprocess.run(["mpicc", PROGRAMS / "mpi.c", "-o", "app"], check=True)
    command = [*MPIRUN, "./app", "10", "0"]
    record = take("messages", *command, cores=2)
    found = evidence(record)
    # Each rank calls a barrier, a broadcast and a reduction, and the last two move a double each.
    assert [found[name][0] for name in ("messages", "collective_calls", "collective_bytes")] == [0, 6, 16]
    assert sorted(path.name for path in Path("out/.output").iterdir()) == ["lock", "messages-2.log"]
    assert take("messages", *command, cores=2) == record
    assert evidence(take("messages", *command))["ranks"][0] == 1


def test_of_very_many_ranks_only_the_totals_are_kept(take, stand_in, monkeypatch):
    monkeypatch.setattr(message_tools, "LARGEST_EVIDENCE", 1000)
    ring = f"cp {SAMPLES}/ompi-monitoring/ring.txt $OMPI_MCA_pml_monitoring_filename.0.prof"
    stand_in("mpirun", f"[ $1 = --version ] && echo Open MPI || {ring}")
    found = evidence(take("messages", *MPIRUN, "true"))
    assert (found["messages"], found["collective_calls"]) == ((30, "exact"), (90, "exact"))
    assert Path("out/messages-1.txt").stat().st_size < 1000


def test_eztrace_follows_the_launchers_options_and_its_trace_is_not_kept(take, stand_in, tmp_path):
    stand_in("mpirun.mpich", HYDRA)
    stand_in("ssh", "exit 1")
    stand_in(
        "eztrace", f'echo "$@" >calls; {GZIP} -dc {SAMPLES}/otf2/mpi-tiny-messages.tar.gz | {TAR} -xC $4'
    )
    found = evidence(take("messages", "mpirun.mpich", "-launcher", "ssh", "-n", "{cores}", "true"))
    assert (found["messages"], found["middle_message_size"]) == ((4000, "exact"), (8, "exact"))
    assert Path("calls").read_text().startswith("-t mpich -o ")
    assert not list(tmp_path.rglob("*.evt"))


def test_a_long_run_is_not_traced(take, stand_in):
    stand_in("mpirun", HYDRA)
    stand_in("eztrace", "echo >calls")
    assert "at most 30 s on 1 core" in take("messages", *MPIRUN, "true", seconds=31).obstacle
    assert not Path("calls").exists()


def test_mpip_comes_before_eztrace(take, stand_in, library):
    stand_in("mpirun", HYDRA)
    stand_in("app", f"cp {SAMPLES}/mpip/concise-3ranks.mpiP ${{MPIP#*-f }}")
    library("MPIP_DIR", "libmpiP.so")
    assert evidence(take("messages", *MPIRUN, "app"))["collective_calls"] == (300, "lower")


def test_a_program_with_score_p_traces_itself(take, stand_in):
    stand_in("mpirun", HYDRA)
    stand_in("ldd", "echo libscorep_measurement.so.8")
    trace = f"{GZIP} -dc {SAMPLES}/otf2/mpi-healthy.tar.gz"
    stand_in("app", f"$SCOREP_ENABLE_TRACING && {trace} | {TAR} -xC ${{SCOREP_EXPERIMENT_DIRECTORY%/*}}")
    assert evidence(take("messages", *MPIRUN, "app"))["messages"] == (16, "exact")


@pytest.mark.parametrize(
    ("step", "cure"),
    [
        ("messages", "apt install eztrace"),
        ("opens", "apt install strace"),
        ("timeline", "CUDA toolkit"),
        ("talp", "set DLB_PREFIX"),
        ("topdown", "apt install linux-perf"),
    ],
)
def test_a_missing_tool_says_how_to_get_it(take, stand_in, step, cure):
    stand_in("mpirun", HYDRA)
    stand_in("nvidia-smi", "echo GPU 0")
    assert cure in take(step, *MPIRUN, "true").obstacle
    assert "counters_work" not in figures("measure.jsonl")


def test_strace_counts_only_the_programs_own_files(take, strace):
    script = (
        "import json, os\nfor name in 'aab': open(name, 'w').close()\nos.listdir()\nos.system('cat none')"
    )
    found = evidence(take("opens", sys.executable, "-c", script))
    assert found == {"files_used": (2, "exact"), "file_opens": (3, "exact")}


def test_strace_lets_go_and_the_program_runs_on(take, strace, monkeypatch):
    monkeypatch.setattr(file_tools, "MOST_OPENS", 5)
    script = "until grep -q 'TracerPid:.0' /proc/$$/status; do : >one; done; echo done >ended"
    found = evidence(take("opens", "sh", "-c", script))
    assert found["file_opens"][1] == "lower"
    assert Path("ended").read_text() == "done\n"


@pytest.mark.parametrize(
    ("opens", "files", "bound"), [(1000, 500, "exact"), (1000, 501, "lower"), (999, 1, "lower")]
)
def test_a_part_of_the_run_shows_all_files_only_once_they_repeat(opens, files, bound):
    seen = file_tools.Opens(Path("/home"))
    seen.is_whole = False
    for number in range(opens):
        seen.note(f"7 <... openat resumed>)   = 3</data/{number % files}>")
    used, _ = seen.counts()
    assert (used.value, used.bound) == (files, bound)


def nsys(stand_in):
    stand_in("nvidia-smi", "echo GPU 0")
    reports = SAMPLES / "nsys-stats" / "reports.csv"
    stand_in(
        "nsys",
        f"""echo "$@" >>calls; case "$*" in
        *gpu_trace*) cat {reports};;
        stats*) echo >${{6%.*}}.sqlite; while read -r row; do
            case $row in *CorrId*) break;; esac; echo "$row"; done <{reports};;
        esac""",
    )


def test_the_timeline_is_recorded_with_the_graphs_nodes_and_exported(take, stand_in):
    nsys(stand_in)
    assert evidence(take("timeline", "true"))["gpu_busy_time"][0] == pytest.approx(9e-6)
    assert "--cuda-graph-trace=node" in Path("calls").read_text()
    assert figures("measure.jsonl")["gpus_present"][0] == 1


def test_of_very_many_launches_only_the_summaries_are_kept(take, stand_in, monkeypatch):
    nsys(stand_in)
    monkeypatch.setattr(gpu_tools, "LARGEST_EVIDENCE", 100)
    found = evidence(take("timeline", "true"))
    assert found["kernel_launches"] == (3, "exact")
    assert "gpu_busy_time" not in found


def test_without_a_gpu_nsys_is_not_run(take, stand_in):
    nsys(stand_in)
    stand_in("nvidia-smi", "echo No devices were found; exit 6")
    assert "finds no GPU" in take("timeline", "true").obstacle
    assert not Path("calls").exists()
    assert figures("measure.jsonl")["gpus_present"][0] == 0


@pytest.mark.parametrize(("most", "is_partial"), [(14, True), (15, False)])
def test_a_profile_that_ncu_stopped_does_not_pass_for_the_whole(
    take, stand_in, monkeypatch, most, is_partial
):
    monkeypatch.setattr(gpu_tools, "MOST_LAUNCHES", most)  # The sample has 14.
    stand_in("nvidia-smi", "echo GPU 0")
    stand_in("ncu", writes("--log-file", "ncu/mixed.raw.csv"))
    take("gpu", "true")
    assert f"--launch-count {most} " in Path("calls").read_text()
    result = as_if_idle("out")
    assert bool(raised(result, "partial-capture")) == is_partial
    assert (result.rubrics["gpu"].verdict == "not_assessed") == is_partial


def test_the_complaint_in_ncus_own_log_is_kept(take, stand_in):
    stand_in("nvidia-smi", "echo GPU 0")
    stand_in(
        "ncu", 'until [ $1 = --log-file ]; do shift; done; echo ==ERROR== ERR_NVGPUCTRPERM >"$2"; exit 1'
    )
    assert "ERR_NVGPUCTRPERM" in take("gpu", "true").obstacle


def test_talp_is_preloaded_into_the_ranks_alone(take, stand_in, library):
    stand_in("mpirun", f'[ -z "$LD_PRELOAD" ] || exit 1; {HYDRA}')
    stand_in("app", f"echo $DLB_ARGS >options; cp {SAMPLES}/talp/dlb37-mpi.json ${{DLB_ARGS#*file=}}")
    library("DLB_PREFIX", "libdlb_mpi.so")
    assert evidence(take("talp", *MPIRUN, "app"))["load_balance"][0] == 0.66
    assert Path("options").read_text().startswith("--talp --ompt --talp-openmp ")
    assert message_tools.talp_variables("x", with_counters=True)["DLB_ARGS"].endswith(" --talp-papi")


def test_top_down_shares_are_counted_where_counters_work(take, stand_in):
    rows = "9,,cycles,1000,100.00,,\\n,,,1000,100.00,TopdownL1,40.0,%%  tma_retiring\\n"
    stand_in("perf", f'[ "$4" = -o ] || exit 0; printf "{rows}" >>$5')
    assert evidence(take("topdown", "true"))["retiring"][0] == 0.4
    assert figures("measure.jsonl")["counters_work"][0] == 1


def test_counters_that_are_forbidden_are_not_tried_again(take, stand_in):
    stand_in("perf", 'echo "$@" >>calls; echo Permission denied; exit 255')
    assert "forbidden or unsupported" in take("flops topdown", "true").obstacle
    assert "-M" not in Path("calls").read_text()
    assert figures("measure.jsonl")["counters_work"][0] == 0


def test_an_unknown_event_does_not_mean_that_counters_are_forbidden(take, stand_in):
    stand_in("perf", '[ "$3" = instructions ] && echo 9 instructions')
    assert take("topdown", "true").obstacle
    assert figures("measure.jsonl")["counters_work"][0] == 1


def test_only_the_ends_of_a_long_output_are_kept(take, stand_in):
    nsys(stand_in)
    Path("long").write_text("first\n" + "step\n" * 10**5 + "last\n")
    stand_in("nsys", "cat long")
    take("timeline", "true")
    kept = Path("out/.output/nsys.log").read_text()
    assert (kept[:5], kept[-5:], len(kept) < 250_000) == ("first", "last\n", True)
