"""What a result says of how its runs were made."""

import pytest

from perfclinic.files.result_json import as_document
from perfclinic.files.stored_result import findings_of, to_stored
from tests.cases import SAMPLES
from tests.perfclinic.selection.evidence import GOOD, POOR, assessed, io_log, rows, sweep, table, timing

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


@pytest.mark.parametrize(("job", "name"), [("wave_{n}", "wave"), ("run-{n}", "Unnamed code")])
def test_a_telling_name_of_a_job_stands_in_for_the_program(job, name):
    listing = "JobID|JobName|Cluster|AllocCPUS|NNodes|ElapsedRaw|State\n" + "".join(
        f"{100 + n}|{job.format(n=n)}|alpha|{n}|1|{time}|COMPLETED\n" for n, time in GOOD.items()
    )
    result = assessed({"sacct.txt": listing})
    assert (result.name, result.setup.of("machine"), result.setup.of("command")) == (name, "alpha", "")
