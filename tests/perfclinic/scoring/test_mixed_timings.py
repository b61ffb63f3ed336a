"""Raw timings that are not what they seem."""

import json

import pytest

from perfclinic.files.decisions_file import write_decisions
from perfclinic.model.decisions import Decision
from perfclinic.selection.names import SERIAL
from tests.folders import assess_files, node, raised, read

LARGE = {1: 800, 2: 410, 4: 210}
SMALL = {1: 100, 2: 75, 4: 62}


def timing(seconds, command="", busy=1):
    traced = f"+ {command}\n" if command else ""
    return f"{traced}real {seconds:.2f}\nuser {seconds * busy:.2f}\nsys 0.00\n"


def sweep(name, seconds, command=""):
    return {name.format(count): timing(time, command) for count, time in seconds.items()}


def assessed(files, *decisions):
    decided = {"decisions.toml": write_decisions(decisions)} if decisions else {}
    return assess_files({"assessment.toml": node(4), **files, **decided})


def times(result):
    return [
        {point.count: point.time for point in each.points} for each in result.rubrics["intra_node"].series
    ]


def warnings(result):
    return " ".join(warning for file in result.files for warning in file.warnings)


JOBS = "JobID|JobName|State|NNodes|AllocCPUS|ElapsedRaw\n" + "".join(
    f"{size}{count}|lj_{size}k_{count}|COMPLETED|1|{count}|{time}\n"
    for size, seconds in ((32, SMALL), (256, LARGE))
    for count, time in seconds.items()
)
MIXED = {
    "folder": sweep("N100/threads-{}.txt", SMALL) | sweep("N200/threads-{}.txt", LARGE),
    "name": sweep("small_threads-{}.txt", SMALL) | sweep("large_threads-{}.txt", LARGE),
    "arguments": {
        f"threads-{n}.txt": timing(LARGE[n], "./app b.in") + timing(SMALL[n], "./app a.in") for n in LARGE
    },
    "position": {f"threads-{n}.txt": timing(SMALL[n]) + timing(LARGE[n]) for n in LARGE},
    "job": {"jobs": JOBS},
}


@pytest.mark.parametrize("files", MIXED.values(), ids=MIXED)
def test_steadily_different_repeats_become_a_question(files):
    question = assessed(files).rubrics["intra_node"].question
    large, small = (answer.id for answer in question.answers)
    assert [answer.verdict for answer in question.answers] == ["good", "serious_flaw"]
    assert times(assessed(files, Decision("choice", question.key, large))) == [LARGE]
    assert times(assessed(files, Decision("choice", question.key, small))) == [SMALL]
    assert times(assessed(files, Decision("choice", f"workload.{small}", large))) == [
        {1: 450, 2: 242.5, 4: 136}
    ]


def test_noise_and_one_outlier_leave_repeats_together():
    slower = {1: 850, 2: 900, 4: 220}
    result = assessed(sweep("a_threads-{}.txt", LARGE) | sweep("b_threads-{}.txt", slower))
    assert times(result) == [{1: 825, 2: 655, 4: 215}]
    assert not result.rubrics["intra_node"].choices


@pytest.mark.parametrize(
    "stranger",
    [
        {"build/time.txt": timing(700, "srun -n 1 make")},
        {"smoke/threads-1.txt": timing(7, "./app tiny.in")},
        {"jobs": "JobID|JobName|State|NNodes|AllocCPUS|ElapsedRaw\n7|plot|COMPLETED|1|1|700\n"},
    ],
)
def test_a_stranger_is_no_baseline(stranger):
    result = assessed(sweep("scaling/threads-{}.txt", LARGE, "./app") | stranger)
    assert times(result) == [LARGE]
    assert result.rubrics["intra_node"].score == 1
    assert [each.use for each in result.selected.workloads] == ["benchmark", "left_out"]


@pytest.mark.parametrize(
    ("before", "seconds"),
    [
        ("Abort(1) on node 0 (rank 0 in comm 0): application called MPI_Abort(MPI_COMM_WORLD, 1)\n", 200),
        ("There are not enough slots available in the system to satisfy the 4\n", 200),
        ("terminate called after throwing an instance of 'std::bad_alloc'\n", 200),
        ("Primary job  terminated normally, but 1 process returned\n", 200),
        ("", 2),
    ],
)
def test_a_crash_is_no_fast_run(before, seconds):
    result = assessed(sweep("np{}.log", LARGE) | {"np4.log": before + timing(seconds)})
    assert times(result) == [{1: 800, 2: 410}]
    assert "np4.log" in raised(result, "failed-runs")[0].message


def test_an_error_norm_is_no_crash():
    assert not read("ERROR: 1.5e-7\n" + timing(3)).runs[0].failure


@pytest.mark.parametrize(
    "before", ["SLURM_NTASKS=4\nSLURM_CPUS_PER_TASK=8\n", "+ gmx mdrun -ntmpi 4 -ntomp 8\n"]
)
def test_hybrid_runs_count_all_their_cores(before):
    assert read(before + timing(3)).runs[0].cores == 32


def test_more_cpu_time_than_the_cores_allow_is_left_out():
    result = assessed({"np1.log": timing(400), "np2.log": timing(100, busy=8)})
    assert "about 8 busy" in warnings(result)
    assert times(result) == []
    assert not warnings(assessed({"np2.log": timing(100, busy=2.1)}))


def test_ranks_beyond_the_node_ask_for_node_counts():
    result = assessed(sweep("np{}.log", {4: 100, 8: 102}))
    for name in ("intra_node", "inter_node"):
        assert result.rubrics[name].score is None
        assert "node count" in result.rubrics[name].next_step
    assert times(assessed(sweep("threads-{}.log", {4: 100, 8: 99}))) == [{4: 100, 8: 99}]


def test_nt_is_not_taken_for_threads():
    result = assessed(sweep("np{}_nt1000.txt", LARGE))
    assert times(result) == [LARGE]
    assert "time steps" in warnings(result)


def test_a_timing_named_serial_is_the_serial_build():
    files = sweep("threads-{}.txt", LARGE, "./app") | {"serial.txt": timing(400, "./app_serial")}
    result = assessed(files)
    assert result.rubrics["intra_node"].series[0].points[0].efficiency == 0.5
    assert "serial build" in result.files[0].remarks[0]
    others = ["serial_vs_omp/run.txt", "non-serial.txt", "serialise.txt", "serial_and_parallel.log"]
    assert not any(map(SERIAL.search, others))


def test_counter_runs_say_how_to_become_scaling_points():
    text = " Performance counter stats for './app':\n\n {}.000000000 seconds time elapsed\n"
    files = {f"threads-{count}.txt": text.format(time) for count, time in LARGE.items()}
    assert "scaling points" in assessed(files).rubrics["intra_node"].next_step
    assert times(assessed(files, *(Decision("run", name, {"scaling": True}) for name in files))) == [LARGE]


def test_a_scan_of_an_unnamed_count_asks_and_takes_the_answer():
    results = [
        {"command": f"./app -t {n}", "mean": time, "times": [time], "parameters": {"n": str(n)}}
        for n, time in LARGE.items()
    ]
    files = {"scan.json": json.dumps({"results": results})}
    assert "name the parameter" in warnings(assessed(files))
    runs = zip(read(files["scan.json"]).runs, LARGE, strict=True)
    assert times(assessed(files, *(Decision("run", run.id, {"cores": n}) for run, n in runs))) == [LARGE]


def test_identical_files_with_different_counts_say_so():
    assert "different counts" in warnings(assessed(sweep("threads-{}.txt", {1: 80, 2: 50, 4: 50})))
