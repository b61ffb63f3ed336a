"""Ranks, threads and their cores: what is asked for, and what is done when a run turns out otherwise."""

import json
import shlex
from pathlib import Path

import pytest

import perfclinic
from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.faults import fault_of
from perfclinic.measuring.processes import Ending
from perfclinic.measuring.watching import Placement, served
from tests.folders import raised, read

ONCE = "--repeats 1 --skip peak,flops,io,gpu"
WORK = "work() { i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done; }; "


def records(kind):
    lines = map(json.loads, Path("out/measure.jsonl").read_text().splitlines())
    return [line for line in lines if line["perfclinic"] == kind]


@pytest.fixture
def launch(monkeypatch):
    """On all of a node of 8 cores, each with two hardware threads."""
    monkeypatch.setattr(host, "usable_cores", lambda: list(range(8)))
    monkeypatch.setattr(host, "node_cores", lambda: 8)
    monkeypatch.setattr(host, "threads_per_core", lambda: 2)
    return lambda command, **options: Benchmark(shlex.split(command), **options).launch(range(8))


@pytest.mark.parametrize(
    ("command", "threads", "layout", "counts"),
    [
        ("mpirun -n {cores} ./app", 0, (12, 1), [1, 2, 4, 8, 10, 13, 16]),
        ("mpirun -n {ranks} ./app", 4, (3, 4), [1, 2, 4, 8, 12, 16]),
        ("mpirun.mpich -np 3 ./app -t {threads}", 0, (3, 4), [3, 6, 9, 12, 15]),
        ("env OMP_NUM_THREADS=4 mpirun -n {ranks} ./app", 0, (3, 4), [4, 8, 12, 16]),
        ("srun -n {ranks} -c 6 ./app", 0, (2, 6), [6, 12]),
        ("mpirun -n 2 gmx_mpi mdrun -ntomp 6", 0, (2, 6), [12]),
        ("gmx mdrun -ntmpi {ranks} -ntomp {threads}", 4, (1, 12), [1, 2, 4, 8, 12, 16]),
    ],
)
def test_cores_are_divided_evenly(command, threads, layout, counts):
    benchmark = Benchmark(command.split(), threads=threads)
    assert benchmark.layout(12) == layout
    assert benchmark.division.nearest([1, 2, 4, 8, 10, 13, 16], 16) == counts


def test_each_launcher_gives_a_rank_the_cores_of_its_threads(launch):
    words, variables, _ = launch("mpirun -n {ranks} ./app {threads} ${threads}", threads=4)
    assert words == ["mpirun", "-n", "2", "./app", "4", "${threads}"]
    assert variables["OMP_NUM_THREADS"] == "4"
    assert variables["OMPI_MCA_rmaps_base_mapping_policy"] == "slot:PE=4"
    assert (variables["HYDRA_BINDING"], variables["I_MPI_PIN_DOMAIN"]) == ("core:4", "8:compact")
    assert launch("srun -n 2 ./app").words == ["srun", "--cpus-per-task=8", "-n", "2", "./app"]


def test_in_a_slurm_job_only_srun_sees_its_nodes_and_binding(launch, monkeypatch):
    for name in ("SLURM_CPU_BIND", "SLURM_NODELIST", "I_MPI_HYDRA_BOOTSTRAP", "SLURM_JOB_ID"):
        monkeypatch.setenv(name, "slurm")
    mpirun, srun = (launch(f"{name} -n {{cores}} ./app").environment for name in ("mpirun", "srun"))
    assert not {"SLURM_CPU_BIND", "SLURM_NODELIST"} & mpirun.keys()
    assert (mpirun["I_MPI_HYDRA_BOOTSTRAP"], mpirun["SLURM_JOB_ID"]) == ("fork", "slurm")
    assert (srun["SLURM_CPU_BIND"], srun["SLURM_NODELIST"]) == ("cores", "slurm")


@pytest.mark.parametrize(
    ("command", "threads", "is_bound"),
    [
        ("./app in-{cores}.dat", "8", True),
        ("gmx mdrun -ntmpi {cores}", "1", False),
        ("./app --workers={cores}", "1", False),
        ("/usr/bin/python3 pool.py", "8", False),
    ],
)
def test_a_program_that_starts_its_own_workers_is_neither_doubled_nor_bound(
    launch, command, threads, is_bound
):
    variables = launch(command).environment
    assert (variables["OMP_NUM_THREADS"], "OMP_PROC_BIND" in variables) == (threads, is_bound)


def test_ranks_and_threads_are_read_back():
    setup = {"perfclinic": "setup", "format": 1, "argv": ["mpirun", "-n", "{ranks}", "app", "{threads}"]}
    setup |= {"mpi": True, "usable_cores": 8}
    setup |= dict.fromkeys(("time_pattern", "directory", "processor", "executables"), "")
    timing = {"perfclinic": "timing", "cores": 8, "wall_time": 3, "ranks": 2, "threads": 4}
    (run,) = read("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in (setup, timing))).runs
    assert (run.cores, run.ranks, run.threads, run.command) == (8, 2, 4, "mpirun -n 2 app 4")


def test_tasks_that_are_bound_together_get_one_core():
    one, two, both = frozenset({0}), frozenset({1}), frozenset({0, 1})
    assert [served(masks) for masks in ([one, one], [both, one], [one, two, both])] == [1, 2, 2]


def test_workers_that_inherit_one_core_are_set_free_for_good(measure, two_cores, capsys):
    # As an OpenMP library does when it is loaded.
    script = f'{WORK} [ -z "$OMP_PROC_BIND" ] || taskset -pc {two_cores[0]} $$; work & work; wait'
    assert measure(f"{ONCE} --cores 2", "sh", "-c", script) == 0
    assert "bound to 1 of their 2 cores, so workers now share" in capsys.readouterr().out
    measure(f"{ONCE} --cores 1,2", "sh", "-c", script)
    assert len(records("pinning")) == 1
    assert [Path("out", run["output"]).read_text() for run in records("timing")] == ["", ""]


def test_workers_that_each_start_threads_get_one(measure, two_cores):
    script = WORK + "for n in $(seq $(($1 * OMP_NUM_THREADS))); do work & done; wait; echo $OMP_NUM_THREADS"
    assert measure(f"{ONCE} --cores 2", "sh", "-c", script, "sh", "{cores}") == 0
    assert Path("out", records("timing")[0]["output"]).read_text() == "1\n"


def test_a_run_with_far_too_many_workers_is_withheld(measure):
    assert measure(f"{ONCE} --cores 1", "sh", "-c", WORK + "work & work & work & work; wait") == 2
    (check,) = raised(perfclinic.assess("out"), "failed-runs")
    assert "4 workers competed for 1 core" in check.message


@pytest.mark.parametrize(
    ("ending", "seen"),
    [
        (Ending(10, cpu_time=40, placement=Placement(reach=4, ever_busy=4)), None),
        (Ending(10, cpu_time=20, placement=Placement(reach=4, ever_busy=2)), "worked in one thread"),
        (Ending(10, cpu_time=20, placement=Placement(reach=2, ever_busy=4)), "reach only 2"),
        (Ending(10, cpu_time=80), "kept 8 cores busy"),
        (Ending(10, cpu_time=30, throttled=10), "for 25% of its time"),
        (Ending(10, cpu_time=0.1, placement=Placement(is_handed_on=True)), "daemon"),
    ],
)
def test_what_two_ranks_did_with_four_cores(ending, seen):
    fault = fault_of(Benchmark(["mpirun", "-n", "2", "./app"]), 4, ending)
    assert seen in fault.seen if seen else not fault


def test_a_launcher_that_refuses_to_bind_is_not_asked_to(measure, stand_in):
    stand_in("mpirun", 'test "$HYDRA_BINDING" = none')
    assert measure(f"{ONCE} --cores 1", "mpirun", "-n", "{cores}", "true") == 0


def test_a_script_that_calls_srun_gives_no_memory_or_load(measure, stand_in):
    stand_in("srun", "sleep 0.3")
    stand_in("job", "srun -n $1 app")
    assert measure(f"{ONCE} --cores 1 --mpi", "job", "{cores}") == 0
    assert not {"peak_memory", "other_load", "cpu_time"} & records("timing")[0].keys()


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/pod/box",
            "sys/fs/cgroup/pod/box/cpu.max": "max 100000",
            "sys/fs/cgroup/pod/cpu.max": "250000 100000",
            "sys/fs/cgroup/pod/cpu.stat": "nr_throttled 9\nthrottled_usec 1500000",
        },
        {
            "proc/self/cgroup": "3:cpuset:/\n2:cpu,cpuacct:/docker/abc",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "125000",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "50000",
            "sys/fs/cgroup/cpu,cpuacct/cpu.stat": "throttled_time 1500000000",
        },
    ],
)
def test_a_containers_quota_is_found(tmp_path, files):
    assert host.cpu_quota(tmp_path) is None
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert (host.cpu_quota(tmp_path), host.throttled_seconds(tmp_path)) == (2.5, 1.5)


def test_a_quota_limits_the_counts(measure, monkeypatch, capsys):
    monkeypatch.setattr(host, "cpu_quota", lambda: 1.5)
    measure(ONCE, "true")
    assert [run["cores"] for run in records("timing")] == [1]
    monkeypatch.setattr(host, "cpu_quota", lambda: 0.5)
    assert measure(ONCE, "true") == 2
    assert "at least one whole core" in capsys.readouterr().err
