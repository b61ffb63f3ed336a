"""A kit under bash, with stand-ins for Slurm and the tools."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from perfclinic import assess
from perfclinic_site.cli import main
from tests.folders import read
from tests.ncu_output import launch, profile

SAMPLES = Path(__file__).parents[2] / "samples"
PLUG_INS = (
    '[[ $1 == --mpi=list ]] && { echo none pmi2 "${OFFERED-pmix}"; exit; }; '
    "case $SLURM_MPI_TYPE in pmix) export PMIX_RANK=0 ;; pmi2) export PMI_RANK=0 ;; esac"
)
EVERY_RANK = """for word; do [[ $word == --ntasks=* ]] && ranks=${word#*=}; done
while [[ $1 == --* ]]; do shift; done
for ((rank = 0; rank < ranks; rank++)); do PMIX_RANK=$rank $PIN "$@" || exit; done"""
SPINNER = """__attribute__((noinline)) void spin(long turns) {
  for (volatile long turn = 0; turn < turns; turn++) {}
}
int main(void) { spin(200000000L); return 0; }
"""
STAND_INS = {
    "sbatch": 'SLURM_JOB_ID=$$ bash "$@" >".logs/$$.log" 2>&1',
    "srun": f'{PLUG_INS}; while [[ $1 == --* ]]; do shift; done; exec "$@"',
    "mpirun": "echo Open MPI",
    "app": 'echo "$RANKS" >>order; sleep 0.05; [[ $RANKS != "$FAIL_ON" ]]',
    "ncu": f'while [[ $1 != --log-file ]]; do shift; done; cat >"$2" <<END\n{profile(launch(9, 50))}END',
    "likwid-bench": "exit 1",
    "likwid-perfctr": "exit 1",
    "perf": "exit 1",
}
REQUEST = """
[code]
parallel_models = ["MPI", "CUDA"]
run_instructions = 'mpirun -np 4 app "$SIZE" | cat'
[machine]
cores_per_node = 4
"""


class Cluster:
    def __init__(self, root):
        self.root, self.folder, self.kit = root, root / "a $(b) 'c", root / "a $(b) 'c/kit-1"
        self.folder.mkdir()
        (self.folder / "assessment.toml").write_text(REQUEST)
        for name, body in STAND_INS.items():
            self.install(name, body)

    def install(self, name, body):
        (self.root / name).write_text(f"#!/bin/bash\n{body}\n")
        (self.root / name).chmod(0o755)

    def plan(self, options):
        assert main(["plan", str(self.folder), *options.split()]) == 0

    def edit(self, pattern, replacement):
        file = self.kit / "owner/run-commands.txt"
        file.write_text(re.sub(pattern, replacement, file.read_text(), flags=re.MULTILINE))

    def submit(self, *jobs, **variables):
        env = (
            os.environ | {"KIT_WATCH_LOAD": "no"} | variables | {"PATH": f"{self.root}:{os.environ['PATH']}"}
        )
        command = ["bash", self.kit / "submit.sh", self.root, *jobs]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    def run(self, options, *jobs, **variables):
        self.plan(options)
        self.edit("^# UNREAD.*|^mpirun -np 4", lambda found: "launch" * ("mpirun" in found[0]))
        assert self.submit(*jobs, **variables).returncode == 0
        return assess(self.folder)


@pytest.fixture
def cluster(tmp_path):
    return Cluster(tmp_path)


def test_nothing_runs_until_the_owners_commands_are_read_and_fit(cluster):
    cluster.plan("--nodes 1,2 --sizes 1,2")
    assert "UNREAD" in cluster.submit().stderr
    cluster.edit("^# UNREAD.*", "")
    assert "Put the word launch" in cluster.submit().stderr
    cluster.edit("^mpirun", "launch mpirun")
    assert "Take the launcher" in cluster.submit().stderr
    cluster.edit("^launch .*", "launch app")
    assert "Use $SIZE" in cluster.submit().stderr
    assert not (cluster.root / "order").exists()


def test_a_known_programs_log_gives_its_timers_and_no_further_timing(cluster):
    log = SAMPLES / "lammps-log" / "two-loops.log"
    cluster.install("app", f'sleep 0.05; sed "s/on 4 procs/on $RANKS procs/; s/4 MPI/$RANKS MPI/" {log}')
    result = cluster.run("--cores 1,4 --repeats 2", "intra-node")
    (series,) = result.rubrics["intra_node"].series
    assert [(point.count, len(point.times)) for point in series.points] == [(1, 2), (4, 2)]
    assert [profile.names[0] for profile in result.profiles] == ["Pair", "Pair"]


def test_the_timings_say_how_to_repeat_them(cluster):
    variables = {"LOADEDMODULES": "gcc/13:ompi/4", "OMP_SCHEDULE": "guided", "SLURM_CLUSTER_NAME": "alpha"}
    setup = cluster.run("--cores 1,2 --repeats 1", "intra-node", **variables, OMP_TOKEN="s3cret").setup
    assert re.fullmatch(r"srun --nodes=1 --ntasks=\{cores\} .*--cpu-bind=cores .* app 1", setup.of("command"))
    assert [setup.of(each) for each in ("program", "modules", "machine")] == ["app", "gcc/13 ompi/4", "alpha"]
    assert {"OMP_SCHEDULE=guided", "OMP_NUM_THREADS={threads}"} <= set(setup.of("environment").splitlines())
    assert not any("s3cret" in path.read_text() for path in cluster.kit.glob("results/*/*"))


@pytest.mark.parametrize("has_gnu_time", [True, False])
def test_a_sweep_is_warmed_up_interleaved_and_records_failure(cluster, has_gnu_time):
    if not has_gnu_time:
        cluster.install("time", "exit 1")
    result = cluster.run("--cores 1,2,4 --repeats 2", "intra-node", FAIL_ON="2")
    assert (cluster.root / "order").read_text().split() == list("4124124")
    (series,) = result.rubrics["intra_node"].series
    assert [(point.count, len(point.times)) for point in series.points] == [(1, 2), (4, 2)]
    assert next(c for c in result.checks if c.id == "failed-runs").message.startswith("2 runs")


def test_a_whole_kit_is_scored_with_nothing_typed_and_reports_what_it_skipped(cluster):
    result = cluster.run("--cores 1,4 --repeats 1 --nodes 1,2 --sizes 500,1000")
    (series,) = result.rubrics["inter_node"].series
    assert [(point.count, point.size) for point in series.points] == [(1, 500), (2, 1000)]
    assert [len(series.points) for series in result.rubrics["intra_node"].series] == [2]
    assert "scaling-kind" not in {check.id for check in result.checks}
    assert result.rubrics["gpu"].score is not None
    assert any(fact.metric == "gpu_runtime" for fact in result.facts.values())
    assert not [file.error for file in result.files if file.error]
    assert result.rubrics["core"].score is None
    assert "Skipped the step flops" in (cluster.kit / "notes.txt").read_text()


def test_ranks_get_the_plug_in_that_their_library_speaks(cluster):
    cluster.install("app", 'echo "$RANKS $SLURM_MPI_TYPE" >>order')
    cluster.run("--cores 1 --repeats 1", "intra-node")  # Without it, Open MPI will not start even one rank.
    assert set((cluster.root / "order").read_text().splitlines()) == {"1 pmix"}


@pytest.mark.parametrize(("options", "offered"), [("--mpi none", "pmix"), ("", "")])
def test_ranks_that_would_not_form_one_job_are_never_scored(cluster, options, offered):
    result = cluster.run(f"--cores 1,2 --repeats 1 {options}", "intra-node", OFFERED=offered)
    assert (cluster.root / "order").read_text().split() == ["1"]
    assert result.rubrics["intra_node"].score is None
    assert "would not form one MPI job" in next(c for c in result.checks if c.id == "failed-runs").message


def test_ranks_on_one_core_are_never_scored(cluster):
    cluster.install("srun", EVERY_RANK)
    pin = f"taskset -c {min(os.sched_getaffinity(0))}"
    result = cluster.run("--cores 1,2 --repeats 1", "intra-node", PIN=pin)
    assert "several workers on one core" in next(c for c in result.checks if c.id == "failed-runs").message


def test_a_run_among_other_programs_is_never_scored(cluster):
    cluster.install("grep", '[[ $2 == /proc/stat ]] || exec /bin/grep "$@"; printf "cpu 0 0 0 0 0\\ncpu0\\n"')
    cluster.install("head", "echo cpu 90 0 0 10 0")  # Nine tenths of the one core.
    cluster.install("sleep", "")
    result = cluster.run("--cores 4 --repeats 1", "intra-node", KIT_WATCH_LOAD="yes")
    assert "other programs" in next(c for c in result.checks if c.id == "failed-runs").message


def test_both_precisions_are_counted(cluster):
    cluster.install("likwid-perfctr", 'echo MFLOP/s; [[ $5 != -o ]] || echo "$4" >"$6"')
    cluster.run("--rubrics core", "core")
    assert {file.read_text() for file in cluster.kit.glob("results/core/*")} == {"FLOPS_DP\n", "FLOPS_SP\n"}


def test_without_perf_gperftools_gives_the_function_and_its_line(cluster):
    (cluster.root / "app.c").write_text(SPINNER)
    subprocess.run(["cc", "-O1", "-g", "app.c", "-o", "app"], cwd=cluster.root, check=True)
    cluster.run("--cores 1", "profile")
    (file,) = cluster.kit.glob("results/intra-node/profile-cores-1_*")
    tree = read(file.read_bytes()).tree
    place = tree.place_of(tree.paths[0])
    assert (tree.tool, place.function, place.file, place.line) == ("gperftools", "spin", "app.c", 2)


def test_darshans_log_is_kept_as_text(cluster):
    cluster.install("app", '[[ $LD_PRELOAD == /dev/null ]] && echo log >"$DARSHAN_LOGFILE"')
    cluster.install("darshan-parser", f'[[ -s $2 ]] && cat "{SAMPLES}/darshan-text/solver.txt"')
    result = cluster.run("--rubrics io", "io", DARSHAN_LIBRARY="/dev/null")
    assert result.rubrics["io"].score is not None
