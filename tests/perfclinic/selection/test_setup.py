"""What a result says of how its runs were made."""

import pytest

from perfclinic.files.result_json import as_document
from perfclinic.files.stored_result import findings_of, to_stored
from tests.cases import SAMPLES
from tests.perfclinic.selection.evidence import (
    GOOD,
    POOR,
    assessed,
    io_log,
    record,
    rows,
    sweep,
    table,
    timing,
)

SEFF = (SAMPLES / "seff" / "two-nodes.txt").read_text()


def stated(files, *lines, **more):
    return {each.aspect: each.value for each in assessed(files, *lines, **more).setup.stated}


def test_a_sweep_has_one_command_and_its_program_heads_the_result():
    command = "mpirun -n {} /home/ada/bin/heat -in 2d.in"
    result = assessed({f"{n}.txt": timing(time, command.format(n)) for n, time in GOOD.items()})
    assert result.name == "heat"
    assert as_document(result)["setup"]["command"] == {
        "value": "mpirun -n {cores} ~/bin/heat -in 2d.in",
        "source": "1.txt, line 2",
    }
    assert result.setup.of("parallel_models") == "MPI"
    assert "setup" not in findings_of(to_stored(result))


def test_commands_that_differ_in_more_than_the_count_are_all_given():
    files = {f"threads-{n}.txt": timing(GOOD[n], f"./heat --seed {7 * n}") for n in (1, 2)}
    assert stated(files)["command"] == "./heat --seed 7\n./heat --seed 14"


def test_a_left_out_workload_states_nothing():
    setup = stated(sweep("", "./heat", GOOD) | {"io.txt": io_log("mpirun ./other big.in", 5)})
    assert (setup["program"], setup["command"]) == ("heat", "./heat")
    assert "parallel_models" not in setup
    assert "Darshan" not in setup["tools"]


@pytest.mark.parametrize("second", [POOR, {n: 3 * time for n, time in GOOD.items()}])
def test_an_undecided_benchmark_has_only_what_all_candidates_share(second):
    inputs = stated(sweep("a/", "./heat large.in", GOOD) | sweep("b/", "./heat small.in", second))
    assert (inputs["program"], inputs.get("command")) == ("heat", None)
    programs = sweep("a/", "./heat", GOOD) | sweep("b/", "python mesh.py", second)
    assert "program" not in stated(programs)
    assert stated(programs, 'choose.benchmark = "b/"')["program"] == "mesh.py"


def test_a_table_states_what_its_columns_describe():
    columns = {"code": "wave", "compiler": "gcc 13", "compiler flags": "-O3", "cluster": "Alpha", "GPU": "no"}
    columns |= {"MPI version": "4.1", "hostname": "adas-laptop", "case": "dam"}
    assert stated({"t.csv": table(GOOD, **columns)}) == {
        "program": "wave",
        "input": "case: dam",
        "compilers": "gcc 13",
        "compiler_flags": "-O3",
        "machine": "Alpha",
    }


def test_files_that_disagree_both_have_their_say():
    runs = table({1: 800, 2: 410}, compiler="gcc") + rows({4: 210, 8: 110}, "icx")
    files = {"t.csv": runs, "other.csv": table({1: 790, 2: 405}, compiler="gcc")}
    joined = ('choose."workload.t.csv: compiler icx" = "t.csv: compiler gcc"',)
    assert stated(files, *joined)["compilers"] == "gcc; icx"


@pytest.mark.parametrize(("job", "name"), [("wave_{n}", "wave"), ("run-{n}", "")])
def test_a_telling_name_of_a_job_stands_in_for_the_program(job, name):
    listing = "JobID|JobName|Cluster|AllocCPUS|NNodes|ElapsedRaw|State\n" + "".join(
        f"{100 + n}|{job.format(n=n)}|alpha|{n}|1|{time}|COMPLETED\n" for n, time in GOOD.items()
    )
    result = assessed({"sacct.txt": listing})
    assert [result.setup.of(each) for each in ("program", "machine", "command")] == [name, "alpha", ""]


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("cd run && ./heat", "heat"),
        ("python -u etl/pipeline.py", "pipeline.py"),
        ("python -c 'import a'", ""),
    ],
)
def test_the_program_is_found_behind_the_shell_and_the_interpreter(command, program):
    report = f'\tCommand being timed: "{command}"\n\tElapsed (wall clock) time (h:mm:ss or m:ss): 0:10.00\n'
    assert stated({"time.txt": report}).get("program", "") == program


def test_spoiled_runs_still_say_what_was_run():
    assert stated({"measure.jsonl": record((1, 10, 2), (2, 5, 2))}, cores=2)["program"] == "app"


def test_a_log_gives_the_build_and_the_day():
    log = (SAMPLES / "gromacs-log" / "pme-ranks.log").read_text()
    banner = next(line for line in log.splitlines(keepends=True) if ":-)" in line)
    more = (
        "Command line:\n  gmx mdrun -s a.tpr\nC++ compiler:   /home/ada/g++ GNU 12.2.0\n"
        "C++ compiler flags:  -O3   -mavx2\nStarted mdrun on rank 0 Mon Oct  8 09:32:39 2018\n"
    )
    log = "".join(line for line in log.splitlines(keepends=True) if not line.startswith("Started"))
    setup = stated({"md.log": log.replace(banner, banner + more)})
    assert [setup[each] for each in ("program", "compilers", "compiler_flags", "date")] == [
        "GROMACS",
        "GNU 12.2.0",
        "-O3 -mavx2",
        "2018-10-08",
    ]
    assert setup["command"].startswith("gmx")


def test_lines_in_a_jobs_output_add_to_the_setup_and_part_no_runs():
    files = {
        name: f"# Perfclinic setup, modules: gcc/{len(text)}\n# Perfclinic setup, machine: Alpha\n{text}"
        for name, text in sweep("", "./heat", {1: 800, 2: 41}).items()
    }
    result = assessed(files)
    assert (result.setup.of("machine"), len(result.setup.of("modules").split())) == ("Alpha", 2)
    assert len(result.selected.workloads) == 1


def test_the_benchmark_names_the_program_before_anything_that_is_used_with_it():
    files = sweep("", "./heat", GOOD) | {"nodes.csv": "code,nodes,time\nHeat 2,1,100\nHeat 2,2,60\n"}
    assert stated(files)["program"] == "heat"


def test_a_sweep_that_is_only_one_of_several_states_nothing():
    nodes = {"nodes.csv": "nodes,time\n1,5000\n2,2600\n4,1400\n8,800\n16,500\n"}
    files = nodes | sweep("a/", "./heat large.in", GOOD) | sweep("b/", "./heat small.in", POOR)
    assert "command" not in stated(files, 'choose.benchmark = "nodes.csv"')
