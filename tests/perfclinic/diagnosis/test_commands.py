import json
from typing import get_args

import pytest

from decision_trees.graph import Need
from decision_trees.loading import installed_graph, installed_texts
from perfclinic.diagnosis import diagnosing
from perfclinic.diagnosis.commands import NO_TOOL, Commands
from perfclinic.selection.own_command import own_command, quoted
from tests.perfclinic.selection.evidence import GOOD, POOR, assessed, record, sweep

MPI = ["mpirun", "--bind-to", "core", "-n", "{cores}", "./flow", "my case.in"]
THREADED = ["./flow", "big.in"]


def measured(argv, seconds=POOR, threads=0, **probes):
    setup = {"perfclinic": "setup", "format": 1, "argv": argv, "mpi": "mpirun" in argv[0], "time_pattern": ""}
    lines = [setup | {"directory": "/app", "processor": "x", "usable_cores": 8, "executables": "0"}]
    for cores, time in seconds.items():
        layout = {"ranks": cores // threads, "threads": threads} if threads else {}
        lines.append({"perfclinic": "timing", "cores": cores, "wall_time": time, **layout})
    lines += [{"perfclinic": "tool", "step": "flops", **probes}] if probes else []
    return {"measure.jsonl": "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)}


@pytest.fixture
def advice(monkeypatch):
    """For any question, reached or not, and as if `also` were ruled out too."""
    made = []
    monkeypatch.setattr(diagnosing, "Commands", lambda pool: made.append(Commands(pool)) or made[-1])

    def advise(files, place, *also, request=""):
        assessed(files, request=request)
        name, question = place.split("/")
        made[-1].ruled_out |= set(also)
        return made[-1].advice(installed_graph(name), installed_graph(name).nodes[question])

    return advise


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("./flow -n 4", ("", "", "./flow -n 4")),
        ("A='x y' /usr/bin/time -v srun -n 4 ./flow 'a;b'", ("A='x y'", "srun -n 4", "./flow 'a;b'")),
        ("mpirun.mpich -np 2 python3 -u run.py", ("", "mpirun.mpich -np 2", "python3 -u run.py")),
        ("env HOME=/opt/flow /opt/flow/flow", ("HOME=/opt/flow", "", "/opt/flow/flow")),
    ],
)
def test_a_command_is_taken_apart(text, parts):
    assert tuple(map(quoted, own_command(text))) == parts


@pytest.mark.parametrize(
    "text",
    ["", "./a | tee log", "./a $N", "./a 'open", "mpirun -np 1 ./a : -np 2 ./b", "perf stat ./a", "srun"],
)
def test_what_is_not_one_plain_call_is_not_repeated(text):
    assert own_command(text) is None


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (measured(MPI), "-- mpirun -n {cores} --bind-to core ./flow 'my case.in'"),
        (measured(["./flow", "--jobs={cores}", "8"]), "-- ./flow --jobs={cores} 8"),
        (sweep("", "OMP_NUM_THREADS={n} ./flow", POOR), "-- ./flow"),
        (
            measured(["mpirun", "-n", "{ranks}", "./flow"], {2: 100, 4: 90, 8: 80}, threads=2),
            "--threads 2 -- mpirun -n {ranks} ./flow",
        ),
    ],
)
def test_diagnose_is_given_the_users_command_with_placeholders(files, command):
    wanted = next(each for each in assessed(files).diagnosis.measurements if each.graph == "intra_node")
    assert wanted.commands == (f"perfclinic diagnose --out results {command}",)


def test_threads_get_vtune_and_ranks_do_not(advice):
    threaded = advice(measured(THREADED), "intra_node/T1", "no-profile-yet")
    assert threaded.commands[0] == "OMP_NUM_THREADS=2 vtune -collect hpc-performance -r hpc -- ./flow big.in"
    assert advice(measured(MPI), "intra_node/T1", "no-profile-yet").tool == "A timer, for MPI without threads"


def test_a_tool_goes_between_the_users_launcher_and_program(advice):
    request = 'parallel_models = ["MPI"]'
    (mpip,) = advice(measured(MPI), "inter_node/N12", "no-profile-yet", request=request).commands
    assert mpip == "mpirun --bind-to core -n 8 env MPIP=-p LD_PRELOAD=libmpiP.so ./flow 'my case.in'"
    scalasca = advice(measured(MPI), "intra_node/T4", request=request).commands[0]
    assert scalasca.endswith("-e prof -f app.filt mpirun --bind-to core -n 2 ./flow 'my case.in'")
    perf = advice(measured(MPI), "core/C5", request=request).commands[0]
    assert perf == "mpirun -n 1 --bind-to core perf record -e cpu-clock ./flow 'my case.in'"
    likwid = advice(measured(MPI), "intra_node/T12", request=request).commands[0]
    assert likwid == "likwid-mpirun -np 2 -t 1 -g MEM ./flow 'my case.in'"


def test_a_code_without_ranks_gets_no_launcher(advice):
    darshan = advice(measured(THREADED), "io/D5").commands[0]
    assert darshan.startswith("OMP_NUM_THREADS=8 env DARSHAN_ENABLE_NONMPI=1 ")
    assert "libdlb.so ./flow" in advice(measured(THREADED), "intra_node/T10").commands[0]
    assert advice(measured(THREADED), "intra_node/T12").commands == (
        "OMP_NUM_THREADS=2 likwid-perfctr -C N:0-1 -g MEM ./flow big.in",
        "likwid-bench -t stream_mem_avx -W M0:2GB:2",
    )


def test_the_users_arguments_are_never_taken_for_placeholders(advice):
    command = advice(measured(["./flow", "P", "CORES", r"\1"]), "core/C5").commands[0]
    assert command.endswith(r" ./flow P CORES '\1'")


def test_what_the_machine_lacks_is_not_asked_for(advice):
    files = measured(THREADED, counters_work=False, gpus_present=False)
    assert advice(files, "core/C1")[:3] == (
        "",
        (),
        "This machine cannot measure it. LIKWID could, on one with hardware counters that can be read.",
    )
    assert advice(files, "intra_node/T11").commands == (
        "OMP_NUM_THREADS=2 numactl --interleave=all ./flow big.in",
    )
    assert "NVIDIA GPU" in advice(files, "gpu/G6").obstacle
    rubrics = assessed(files).rubrics
    assert "likwid-perfctr" not in rubrics["core"].next_step
    assert "ncu" not in rubrics["gpu"].next_step


def test_a_hip_code_gets_amds_tools(advice):
    request = 'parallel_models = ["HIP"]'
    assert "MemUnitBusy" not in " ".join(advice({}, "gpu/G7", request=request).commands)
    next_step = assessed(measured(THREADED), request=request).rubrics["gpu"].next_step
    assert "rocprofv3 --pmc OccupancyPercent --output-format csv -- ./flow big.in)" in next_step


def test_spoiled_runs_still_give_the_command():
    text = record((1, 10, 1.9), (2, 9, 1.9)).replace("./app", "./flow")
    assert "FLOPS_DP ./flow;" in assessed({"measure.jsonl": text}).rubrics["core"].next_step


def test_a_question_that_no_tool_suits_says_so(advice):
    assert advice(measured(THREADED), "intra_node/T15", "no-profile-yet", "python").obstacle == NO_TOOL


def test_good_scaling_needs_no_explaining():
    graphs = {each.graph for each in assessed(measured(MPI, GOOD)).diagnosis.measurements}
    assert not graphs & {"intra_node", "inter_node"}


@pytest.mark.parametrize("name", installed_texts())
def test_variables_for_the_ranks_come_after_the_launcher(name):
    graph = installed_graph(name)
    parts = (*graph.recipes, *(tool for question in graph.questions for tool in question.tools))
    assert [c for part in parts for c in part.commands if "=" in c.split()[0] or "export" in c] == []


def test_the_manual_lists_every_need(request):
    manual = (request.config.rootpath / "docs/look-up/graph-files.md").read_text()
    assert [need for need in get_args(Need) if f"`{need}`" not in manual] == []
