"""Which runs belong together, and which workload is the benchmark."""

import re
from hashlib import sha256

import pytest

from perfclinic import assess
from perfclinic.files.decisions_file import choice_line, write_decisions
from perfclinic.model.decisions import Decision
from perfclinic.model.facts import short_id
from perfclinic.readers.commands import call_of
from tests.cases import SAMPLES
from tests.folders import assess_files, node, raised
from tests.perfclinic.selection.evidence import (
    GOOD,
    POOR,
    assessed,
    io_log,
    outcomes,
    rows,
    sweep,
    table,
    timing,
)

TWO = {
    "inputs in two folders": sweep("a/", "./heat large.in", GOOD) | sweep("b/", "./heat small.in", POOR),
    "inputs in one folder": sweep("a-", "./heat large.in", GOOD) | sweep("b-", "./heat small.in", POOR),
    "a number in the arguments": sweep("a-", "./heat -n 900 -t {n}", GOOD)
    | sweep("b-", "./heat -n 300 -t {n}", POOR),
    "one command in two folders": sweep("a/", "./heat", GOOD) | sweep("b/", "./heat", POOR),
    "builds": sweep("a-", "./heat_mpi", GOOD) | sweep("b-", "./heat_omp", POOR),
    "programs": sweep("a-", "./heat", GOOD) | sweep("b-", "python mesh.py", POOR),
    "tables": {"a.csv": table(GOOD), "b.csv": table(POOR)},
    "a column of cases": {"t.csv": table(GOOD, algo="jacobi") + rows(POOR, "cg")},
    "an unknown column": {"t.csv": table(GOOD, tiling="on") + rows(POOR, "off")},
    "a column of numbers": {"t.csv": table(GOOD, block=64) + rows(POOR, 16)},
    "cases that start alike": {"t.csv": table(GOOD, algo="a") + rows({1: 800, 2: 560, 4: 480, 8: 470}, "b")},
    "a switch": {"t.csv": table(GOOD, numa_aware=1) + rows({1: 800, 2: 560, 4: 480, 8: 470}, 0)},
    "notes": {"t.csv": table(GOOD, notes="pinned") + rows(POOR, "unpinned")},
    "tuned, and as fast on one core": {
        "new.csv": table(GOOD),
        "old.csv": table({1: 810, 2: 560, 4: 480, 8: 470}),
    },
    "machines": {"t.csv": table(GOOD, host="cn01") + rows(POOR, "login2")},
}


@pytest.mark.parametrize("files", TWO.values(), ids=TWO)
def test_two_workloads_with_different_verdicts_are_a_question_that_one_line_answers(files):
    result = assessed(files)
    rubric = result.rubrics["intra_node"]
    assert (rubric.verdict, rubric.score, len(rubric.series)) == ("not_assessed", None, 2)
    assert sorted(outcomes(rubric).values()) == [("good", 1), ("serious_flaw", 0.25)]
    assert not raised(result, "noisy-runs")
    for answer in rubric.question.answers:
        settled = assessed(files, choice_line(rubric.question.key, answer.id))
        assert settled.rubrics["intra_node"].score == answer.score
        assert [each.use for each in settled.selected.workloads] == ["benchmark", "left_out"]


ONE = {
    "repeats": {"t.csv": table(GOOD, run=1) + rows(GOOD, 2)},
    "numbered in an unknown way": {"t.csv": table(GOOD, i=1) + rows(GOOD, 2)},
    "hosts of one machine": {"t.csv": table(GOOD, host="cn01") + rows(GOOD, "cn17")},
    "a queue for each size": {
        "t.csv": table({1: 800, 2: 410}, queue="small") + rows({4: 210, 8: 110}, "big")
    },
    "outputs and seeds": sweep("a-", "./heat -o a{n} --seed 1", GOOD)
    | sweep("b-", "./heat -o b --seed 2", GOOD),
    "launchers": sweep("", "env X=1 numactl -i all /opt/heat.x in", {1: 800, 2: 410})
    | sweep("more/", "time ./heat in", {4: 210, 8: 110}),
    "a file for each count": {f"timing_{n}.csv": table({n: time}) for n, time in GOOD.items()},
    "cases named after their counts": {
        "t.csv": "case,cores,time\n" + "".join(rows({n: t}, f"omp{n}") for n, t in GOOD.items())
    },
    "a folder for each job": {
        f"np{n}.txt": timing(t, f"./heat /scratch/job{4400 + 3 * n}/in") for n, t in GOOD.items()
    },
    "a division of the ranks": {
        f"np{n}.txt": timing(GOOD[n], f"./heat {x} {n // x}") for n, x in {1: 1, 2: 1, 4: 2, 8: 2}.items()
    },
}


@pytest.mark.parametrize("files", ONE.values(), ids=ONE)
def test_one_workload_is_one_series(files):
    result = assessed(files)
    (series,) = result.rubrics["intra_node"].series
    assert {point.count: point.time for point in series.points} == GOOD
    assert (result.rubrics["intra_node"].score, len(result.selected.workloads)) == (1, 1)


def test_workloads_with_one_verdict_need_no_question():
    assert assessed({"a.csv": table(GOOD), "b.csv": table({1: 80, 8: 11})}).rubrics["intra_node"].score == 1
    rubric = assessed({"a.csv": table(POOR), "b.csv": table({1: 900, 2: 890, 8: 800})}).rubrics["intra_node"]
    assert (rubric.verdict, rubric.score, rubric.score_range) == ("serious_flaw", None, (0.125, 0.25))
    assert not rubric.question


def test_a_workload_without_a_verdict_does_not_differ():
    longer = table({1: 9000, 2: 4500, 3: 3000, 4: 2250, 5: 1800})  # No drop is seen.
    assert assessed({"a.csv": longer, "b.csv": table(POOR)}, cores=16).rubrics["intra_node"].score == 0.125


@pytest.mark.parametrize(
    ("request_", "score"),
    [('run_instructions = "mpirun -np 8 ./heat small.in"', 0.25), ('benchmark_input = "data/large.in"', 1)],
)
def test_the_request_names_the_benchmark(request_, score):
    assert assessed(TWO["inputs in two folders"], request=request_).rubrics["intra_node"].score == score


def test_another_programs_log_is_left_out_until_it_is_said_to_be_the_same():
    files = sweep("", "./heat", GOOD) | {"io.txt": io_log("./solver", 30)}
    result = assessed(files)
    rubric = result.rubrics["io"]
    assert (rubric.score, result.rubrics["intra_node"].score) == (None, 1)
    assert "solver" in raised(result, "other-program")[0].message
    joined = assessed(files, choice_line(rubric.question.key, rubric.question.answers[1].id))
    assert joined.rubrics["io"].score == pytest.approx(0.7)
    assert not raised(joined, "other-program")


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("/opt/bin/heat_scorep in", True),
        ("heat /scratch/in -v", True),
        ("python3", True),
        ("./heat other", False),
    ],
)
def test_a_profile_counts_unless_it_conflicts(command, counts):
    result = assessed(sweep("", "./heat in", GOOD) | {"io.txt": io_log(command, 30)})
    assert (result.rubrics["io"].score is not None) == counts


def test_a_table_goes_with_one_programs_profiles_only():
    files = {"t.csv": table(GOOD), "a.txt": io_log("./heat", 5), "b.txt": io_log("./solver", 50)}
    result = assessed(files)
    assert outcomes(result.rubrics["io"]) == {"a.txt": ("good", 0.95), "b.txt": ("serious_flaw", 0.5)}
    assert result.rubrics["intra_node"].score == 1
    assert not result.diagnosis.findings + result.diagnosis.leads


def test_evidence_that_the_request_does_not_name_is_not_assessed_unasked():
    files, request = sweep("", "./mesher", GOOD), 'run_instructions = "./heat"'
    result = assessed(files, request=request)
    assert outcomes(result.rubrics["intra_node"])["./"] == ("good", 1)
    assert raised(result, "other-program")
    assert assessed(files, 'choose.benchmark = "./"', request=request).rubrics["intra_node"].score == 1
    assert assessed(files, request='run_instructions = "./run.sh"').rubrics["intra_node"].score == 1


def test_a_profile_goes_with_the_timings_in_its_folder():
    files = TWO["one command in two folders"] | {"a/io.txt": io_log("", 5), "b/io.txt": io_log("", 50)}
    assert assessed(files, 'choose.benchmark = "b/"').rubrics["io"].score == 0.5


def test_a_file_can_be_parted_from_its_folder():
    files = sweep("", "./heat", GOOD) | {"old-threads-8.txt": timing(150, "./heat")}
    (series,) = (
        assessed(files, 'choose.workload."old-threads-8.txt" = "separate"').rubrics["intra_node"].series
    )
    assert series.points[-1].times == (110,)


def test_a_serial_time_far_from_the_first_run_is_asked_about():
    files = {"t.csv": table(GOOD), "serial.txt": timing(80, "./heat")}
    assert outcomes(assessed(files).rubrics["intra_node"]) == {
        "own": ("good", 1),
        "serial": ("serious_flaw", 0),
    }


def test_each_folder_borrows_its_own_serial_time():
    files = TWO["one command in two folders"] | {
        "a/serial.txt": timing(700, "./x"),
        "b/serial.txt": timing(50, "./x"),
    }
    files = {name: text.replace("./x", "./heat") for name, text in files.items()}
    (series,) = assessed(files, 'choose.benchmark = "a/"').rubrics["intra_node"].series
    assert series.points[0].efficiency == 700 / 800


@pytest.mark.parametrize(
    ("value", "times"), [(short_id("mesh"), [100, 70]), (short_id("heat"), [800, 410]), ("all", [450, 240])]
)
def test_a_choice_stored_by_the_first_release_still_holds(value, times):
    jobs = [("heat", 1, 800), ("heat", 2, 410), ("mesh", 1, 100), ("mesh", 2, 70)]
    text = "JobID|JobName|State|AllocCPUS|ElapsedRaw\n"
    text += "".join(f"{i}|{name}-{n}|COMPLETED|{n}|{t}\n" for i, (name, n, t) in enumerate(jobs, start=1))
    key = f"runs.{short_id(sha256(text.encode()).hexdigest())}"
    files = {
        "jobs": text,
        "assessment.toml": node(2),
        "decisions.toml": write_decisions([Decision("choice", key, value)]),
    }
    (series,) = assess_files(files).rubrics["intra_node"].series
    assert [point.time for point in series.points] == times


@pytest.mark.parametrize(
    "command",
    [
        "mpirun -np 4 env A=1 /usr/bin/time -v ./heat in",
        "perf stat -e cycles -o ./out -- heat in",
        "likwid-perfctr -C 0 -g FLOPS_DP ./heat in",
        "srun -n 2 nsys profile -o ./report ./heat in",
        "likwid-pin -c S0:0-3 ./heat in",
        "apptainer exec ./image.sif ./heat in",
    ],
)
def test_launchers_wrappers_and_profilers_are_no_part_of_the_name(command):
    assert call_of(command) == ("heat", ["in"])


def test_counts_after_a_crash_are_not_the_codes():
    counters = next((SAMPLES / "likwid-perfctr").glob("*.txt")).read_text()
    result = assess_files({"job.out": f"Segmentation fault (core dumped)\n{counters}"})
    assert "Segmentation fault" in result.selected.left_out[0].why


def test_one_answer_joins_all_of_a_programs_files_and_parts_no_other():
    files = {"t.csv": table(GOOD), "a.txt": io_log("./solver", 5), "b.txt": io_log("./solver", 6)}
    files["gpu.csv"] = SAMPLES / "ncu" / "triad.occupancy.csv"
    request = 'run_instructions = "./app"'
    question = assessed(files, request=request).rubrics["io"].question
    result = assessed(files, choice_line(question.key, question.answers[1].id), request=request)
    assert {each.use for each in result.selected.workloads} == {"benchmark", "used"}
    assert None not in (result.rubrics["io"].score, result.rubrics["gpu"].score)


@pytest.mark.parametrize("top", ["", "results/", "results/all/"])
def test_the_folder_that_holds_everything_is_no_workloads_own(top):
    files = sweep("a/", "./heat", GOOD) | {"weak.csv": table({1: 300, 8: 310}), "io.txt": io_log("", 30)}
    result = assessed({top + name: text for name, text in files.items()})
    assert [each.members[0].holds for each in result.selected.workloads if not each.members[1:]][
        -1
    ] == "1 profile"


@pytest.mark.parametrize(
    "instructions",
    [
        "# ./heat small.in is a smoke test\\n./heat $INPUT",
        "To check the build run\\n./heat small.in",
        "./heat",
    ],
)
def test_a_request_that_leaves_the_input_open_picks_none(instructions):
    assert (
        assessed(TWO["inputs in two folders"], request=f'run_instructions = "{instructions}"')
        .rubrics["intra_node"]
        .question
    )


def test_a_preparing_program_in_the_instructions_is_not_the_benchmark():
    files = sweep("a/", "./genmesh 4096", GOOD) | sweep("b/", "./heat", POOR)
    request = 'name = "heat"\nrun_instructions = "./genmesh 4096\\nsbatch job.sh"'
    assert assessed(files, request=request).rubrics["intra_node"].score == 0.25
    chores = 'run_instructions = "./configure --prefix=/opt"'
    assert assessed(sweep("", "./heat", GOOD), request=chores).rubrics["intra_node"].score == 1


def test_an_input_that_shrinks_along_the_sweep_is_no_speed_up():
    files = sweep("", "./heat 4000", {1: 800, 2: 790}) | sweep("", "./heat 2000", {4: 200, 8: 195})
    rubric = assessed(files | sweep("", "./heat 2000", {8: 105})).rubrics["intra_node"]
    assert (rubric.score, bool(rubric.question)) == (None, True)


def test_folders_that_describe_different_processors_are_different_machines():
    described = (SAMPLES / "lscpu" / "two-sockets.txt").read_text()
    other = re.sub(r"Model name:.*", "Model name: Other", described)
    files = {
        "a/t.csv": table(GOOD),
        "a/lscpu": described,
        "b/t.csv": table(GOOD) + "8,111\n",
        "b/lscpu": other,
    }
    assert "another machine" in assessed(files).selected.workloads[1].why


@pytest.mark.parametrize(("neighbour", "counts"), [("./heat", True), ("./mesher", False)])
def test_counters_that_name_no_program_are_of_the_one_that_their_folder_names(neighbour, counts):
    counters = "8000000000,,fp_ret_sse_avx_ops.all,1,100.00,,\n2000.00,msec,task-clock,1,100.00,,\n"
    files = sweep("a/", "./heat", GOOD) | {"b/perf.csv": counters, "b/io.txt": io_log(neighbour, 5)}
    result = assess_files({"assessment.toml": '[core]\npeak = "8 GFLOP/s"', **files})
    assert result.rubrics["core"].score == (0.5 if counts else None)
    assert bool(raised(result, "other-program")) != counts


def test_a_workloads_summary_adds_its_members_up():
    (diagnosed,) = assess(SAMPLES.parent / "recorded" / "cells").selected.workloads
    assert diagnosed.holds == "6 timings and 2 profiles on 1 to 2 cores"
    (swept,) = assessed(
        sweep("", "./heat a.in", GOOD) | {"io.txt": io_log("./heat a.in", 5)}
    ).selected.workloads
    assert swept.holds == "4 timings on 1 to 8 cores, and 1 profile"
    assert [(part.name, part.value) for part in swept.parts] == [("Program", "heat"), ("Arguments", "a.in")]


def test_logs_go_by_their_program():
    log = (SAMPLES / "lammps-log" / "two-loops.log").read_text()
    other = log.replace("on 4 procs", "on 8 procs").replace("4 MPI", "8 MPI")
    (logged,) = assessed({"4.log": log, "8.log": other}).selected.workloads
    assert re.fullmatch(r"LAMMPS \d.* \(2 logs\)", logged.title)
    assert logged.members[0].title == "4.log and 8.log"
