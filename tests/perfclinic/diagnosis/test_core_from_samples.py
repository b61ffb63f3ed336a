"""Each tree has 1,000 samples of 10 ms, in a run of 10 s on one core."""

import pytest

from perfclinic.model.call_tree import CallTree, Frame, HotCode, Path, Suspects, Worker
from tests.pools import diagnosis, gains, run, suggestion

FRAMES = tuple(
    Frame(name, "app", "app.c", line, True) for name, line in (("hot", 7), ("rest", 20), ("hot", 9))
)
FRAMES += (Frame("std::vector::operator[]", "app"),)
WAITED_FOR = Suspects((0x10,), 500)


def path(samples, activity="work", frame=0, **fields):
    return Path((frame,), activity, (samples,), **fields)


def diagnosed(paths, code=(), simulated=None, timed=None, command="./app", **fields):
    tree = CallTree("perf", 0.01, (Worker(),), FRAMES, tuple(paths), tuple(code), **fields)
    one = {"cores": 1, "command": command}
    times = {"elapsed": 10, "cpu_time": 10, "user_time": 10} | (timed or {})
    runs = [run({"elapsed": times["elapsed"], "samples": tree.samples}, **one), run(times, "scaling", **one)]
    if simulated is not None:
        counts = {"instructions": 1, **simulated}
        runs.append(run({f"simulated_{name}@app at 0x10": n * 10**6 for name, n in counts.items()}, **one))
    return diagnosis(*runs, trees={"run1": tree})


def with_loop(simulated=None, timed=None, samples=750, **fields):
    loop = HotCode(0, samples, is_read=True, **({"optimisation": 2, "instructions": 8} | fields))
    rest = HotCode(1, 1000 - samples, is_read=True, optimisation=2)
    return diagnosed([path(samples), path(1000 - samples, frame=1)], [loop, rest], simulated, timed)


def places(found, outcome):
    return [(spot.function, spot.line) for f in found.findings if f.outcome.id == outcome for spot in f.where]


def test_a_plain_optimised_build_is_no_finding_but_an_unoptimised_one_is():
    assert gains(with_loop().findings) == {}
    found = with_loop(optimisation=0)
    assert (gains(found.findings), places(found, "c-build")) == ({"c-build": 4}, [("hot", 7)])


def test_a_long_stride_is_named_and_has_no_gain_if_it_takes_all_the_time():
    strided = {"strided": WAITED_FOR, "stride": 16000, "turns": 2000}
    assert gains(with_loop(**strided).findings) == {"c-stride": 4}
    assert gains(with_loop(samples=990, **strided).findings) == {"c-stride": None}


@pytest.mark.parametrize(
    ("fields", "simulated", "side"),
    [
        ({"stride": 16000, "turns": 32}, None, "no"),
        ({"stride": 16 * 16000, "turns": 32, "strided_lines": 16}, None, "yes"),
        ({"stride": 800, "turns": 100, "spread": 80_000}, None, "no"),
        ({"stride": 16000, "turns": 2000, "strided": Suspects((0x10,), 20)}, None, "no"),
        ({}, None, None),
        ({}, {"near_misses": 1, "far_misses": 0.125}, "yes"),
        ({}, {"near_misses": 0.125, "far_misses": 0.125}, "no"),
        ({}, {"near_misses": 1}, "no"),
        ({}, {"instructions": 0.001, "near_misses": 0.001, "far_misses": 0.001}, None),
    ],
)
def test_a_stride_needs_evidence_that_it_costs_time(fields, simulated, side):
    assert suggestion(with_loop(simulated, **{"strided": WAITED_FOR} | fields), "C17").side == side


@pytest.mark.parametrize(
    ("question", "suspects", "bad", "good"),
    [
        (
            "C18",
            "indirect",
            {"near_misses": 1, "far_misses": 0.9},
            {"near_misses": 0.125, "far_misses": 0.125},
        ),
        ("C20", "branches", {"mispredictions": 0.5}, {"mispredictions": 0.01}),
    ],
)
def test_only_a_hot_suspect_waits_for_the_simulation(question, suspects, bad, good):
    found = [with_loop(), *(with_loop(each, **{suspects: WAITED_FOR}) for each in (None, bad, good))]
    assert [suggestion(each, question).side for each in found] == ["no", None, "yes", "no"]


def test_a_scalar_loop_is_a_flaw_only_if_memory_keeps_up():
    scalar = {"could_be_packed": True, "lanes": 4, "bytes_moved": 8, "streaming": WAITED_FOR}
    assert gains(with_loop(operations=7, **scalar).findings) == {"c-scalar": 2.286}  # 1 / (0.25 + 0.75 / 4)
    sides = [
        suggestion(with_loop(operations=2, spread=n, **scalar), "C21").side for n in (10**4, None, 10**8)
    ]
    assert sides == ["yes", None, "no"]


def test_a_short_pattern_that_a_real_predictor_could_learn_is_left_open():
    found = with_loop({"mispredictions": 0.5}, branches=WAITED_FOR, streaming=WAITED_FOR, spread=8000)
    assert suggestion(found, "C20").side is None


def test_an_unoptimised_template_is_charged_to_its_caller():
    paths = [Path((0, 3), "work", (800,)), path(200, frame=1)]
    code = [HotCode(frame, samples, is_read=True, optimisation=0) for frame, samples in ((3, 800), (1, 200))]
    assert places(diagnosed(paths, code), "c-build") == [("hot", 7), ("rest", 20)]


def test_code_that_was_not_understood_decides_nothing():
    found = diagnosed([path(1000)], [HotCode(0, 1000)])
    assert {suggestion(found, question).side for question in ("C2", "C17", "C18", "C19", "C21")} == {None}


def test_time_in_a_maths_library_goes_to_its_caller():
    found = diagnosed([path(500, "maths"), path(500, frame=1)])
    assert (gains(found.findings), places(found, "c-mathlib")) == ({"c-mathlib": 2}, [("hot", 7)])


def test_an_interpreted_loop_counts_whole_but_not_the_array_operation_beside_it():
    paths = [path(250, is_interpreted=True), path(250), path(200, frame=2), path(300, frame=1)]
    found = diagnosed(paths, is_python=True, sees_interpreter=True)
    assert (gains(found.findings), places(found, "c-interpreter")) == ({"c-interpreter": 2}, [("hot", 7)])
    assert suggestion(diagnosed(paths, is_python=True), "C15").side is None


def test_page_faults_charged_to_a_strided_loop_are_not_its_stride():
    loop = {"strided": WAITED_FOR, "stride": 512, "turns": 90_000, "at_accesses": 620}
    found = with_loop(timed={"user_time": 4}, **loop)
    assert (gains(found.findings), places(found, "c-system")) == ({"c-system": 2.5}, [("hot", 7)])
    assert suggestion(found, "C17").side == "no"


def test_system_time_in_file_access_is_the_io_graphs():
    found = diagnosed([path(600, "write"), path(400, frame=1)], timed={"user_time": 4})
    assert [suggestion(found, question).side for question in ("C3", "C4")] == ["no", "yes"]


def test_system_time_is_left_open_where_the_profiler_saw_calls_for_files_but_not_the_kernel():
    found = diagnosed([path(40, "read"), path(260, frame=1)], timed={"user_time": 3}, sees_system=False)
    assert [suggestion(found, question).side for question in ("C3", "C4")] == ["no", None]


def test_sleep_counts_and_is_placed():
    found = diagnosed([path(5, "sleep"), path(995, frame=1)], timed={"elapsed": 20})
    assert (gains(found.findings), places(found, "c-system")) == ({"c-system": 2}, [("hot", 7)])


def test_start_up_is_not_blamed_on_the_system():
    timed = {"elapsed": 2, "cpu_time": 1.4, "user_time": 1}
    found = diagnosed([path(40, "start"), path(100)], timed=timed, command="mpirun -n 1 ./app")
    assert suggestion(found, "C3").side == "yes"
