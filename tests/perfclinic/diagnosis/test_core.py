from pathlib import Path

import pytest

from tests.folders import assess_files
from tests.pools import answer, diagnosis, gains, run, suggestion

SAMPLES = Path(__file__).parents[2] / "samples"
SOUND = {"counter_error": 0, "zero_cpi_share": 0, "fully_optimised": "yes", "built_for_node": "yes"}
CALCULATING = SOUND | {"user_share": 1, "science_share": 1}
FLOWING = CALCULATING | dict.fromkeys(
    ["backend_bound", "bad_speculation", "frontend_bound", "divider", "fp_assists"], 0
)
FLOWING |= {"core_stream_share": 0.25, "vector_ratio": 1}


@pytest.mark.parametrize(
    ("question", "figure", "yes", "no", "others"),
    [
        ("C1", "counter_error", 0.1, 0.101, {"zero_cpi_share": 0}),
        ("C1", "zero_cpi_share", 0, 0.001, {"counter_error": 0}),
        ("C2", "fully_optimised", "yes", "no", {"built_for_node": "yes"}),
        ("C2", "built_for_node", "yes", "no", {"fully_optimised": "yes"}),
        ("C3", "user_share", 0.8, 0.799, {}),
        ("C4", "core_io_share", 0.201, 0.2, {}),
        ("C5", "science_share", 0.6, 0.599, {}),
        ("C6", "core_stream_share", 0.8, 0.799, {}),
        ("C7", "traffic_excess", 1.501, 1.5, {}),
        ("C8", "backend_bound", 0.201, 0.2, {"memory_bound": 1}),
        ("C8", "memory_bound", 0.201, 0.2, {"backend_bound": 1}),
        ("C9", "dtlb_load", 0.101, 0.1, {}),
        ("C10", "bad_speculation", 0.151, 0.15, {}),
        ("C11", "frontend_bound", 0.151, 0.15, {}),
        ("C12", "divider", 0.201, 0.2, {"fp_assists": 0}),
        ("C12", "fp_assists", 0.101, 0.1, {"divider": 0}),
        ("C13", "vector_ratio", 0.8, 0.799, {}),
        ("C14", "core_bound", 0.101, 0.1, {"ports_utilization": 1}),
        ("C14", "ports_utilization", 0.151, 0.15, {"core_bound": 1}),
    ],
)
def test_both_sides_of_each_threshold(question, figure, yes, no, others):
    sides = [suggestion(diagnosis(**others, **{figure: value}), question).side for value in (yes, no)]
    assert sides == ["yes", "no"]


@pytest.mark.parametrize(
    ("typed", "outcome", "gain"),
    [
        ({"zero_cpi_share": 1}, "c-counters", None),
        ({"built_for_node": "no"}, "c-build", None),
        ({"user_share": 0.5, "core_io_share": 0.1}, "c-system", 2),
        ({"science_share": 0.4}, "c-admin", 2.5),
        ({"core_stream_share": 0.9, "traffic_excess": 3}, "c-traffic", 3),
        ({"core_stream_share": 0.8, "traffic_excess": 1}, "c-roof", 1.25),
        ({"backend_bound": 0.7, "memory_bound": 0.6, "dtlb_load": 0.2}, "c-tlb", 1.25),
        ({"backend_bound": 0.7, "memory_bound": 0.6, "dtlb_load": 0}, "c-latency", 2.5),
        ({"bad_speculation": 0.2}, "c-branch", 1.25),
        ({"frontend_bound": 0.5}, "c-front", 2),
        ({"divider": 0.3, "fp_assists": 0.2}, "c-slowops", 2),
        ({"vector_ratio": 0.1}, "c-scalar", 4),
        ({"vector_ratio": 0.1, "core_stream_share": 0.01}, "c-scalar", 16),
        ({"core_bound": 0.2, "ports_utilization": 0.2}, "c-chain", 1.25),
        ({"core_bound": 0}, "c-open", None),
    ],
)
def test_each_outcome_and_its_gain(typed, outcome, gain):
    assert gains(diagnosis(**FLOWING | typed).findings) == {outcome: gain}


@pytest.mark.parametrize(
    ("counted", "region", "expected"),
    [
        (104, "", "yes"),
        (50, "", "no"),
        (200, "", None),  # The benchmark's trial runs may be in the count.
        (200, "bench", "no"),
    ],
)
def test_a_known_kernel_tests_the_counters(counted, region, expected):
    kernel = run({"counted_flops": counted, "reported_flops": 100}, "calibration", region=region)
    code = run({"flop_rate": 5, "zero_cpi_share": 0}, "counters", cores=1)
    assert suggestion(diagnosis(kernel, code), "C1").side == expected


def test_cores_without_a_cpi_are_enough_to_measure_again():
    found = diagnosis(run({"flop_rate": 0, "zero_cpi_share": 1}, "counters", cores=128))
    assert gains(found.findings) == {"c-counters": None}


@pytest.mark.parametrize(
    ("user", "fields", "expected"),
    [
        (9, {}, ("yes", 0.9)),
        (30, {"cores": 4}, ("no", 0.75)),
        (30, {}, (None,)),
        (0.1, {"command": "srun ./app"}, (None,)),
        (5, {"command": "mpirun ./app"}, (None,)),
        (0.1, {"cores": 4}, (None,)),
        (30, {"cores": 8, "nodes": 2}, (None,)),
        (9, {"failure": "killed"}, (None,)),
    ],
)
def test_user_time_counts_per_core(user, fields, expected):
    assert answer(diagnosis(run({"elapsed": 10, "user_time": user}, **fields)), "C3") == expected


def test_a_launchers_start_up_is_not_taken_for_system_time():
    asleep, in_the_kernel = ({"elapsed": 1, "user_time": 0.6, "cpu_time": time} for time in (0.65, 1))
    assert [answer(diagnosis(run(times)), "C3")[0] for times in (asleep, in_the_kernel)] == [None, "no"]


def test_cpu_time_can_only_say_no():
    sides = [answer(diagnosis(run({"elapsed": 10, "cpu_time": time})), "C3")[0] for time in (5, 10)]
    assert sides == ["no", None]


def test_file_access_includes_metadata_and_needs_the_user_time():
    log = run({"elapsed": 100, "io_fraction": 0.15, "read_time": 5, "write_time": 10, "meta_time": 10})
    assert answer(diagnosis(log, run({"elapsed": 100, "user_time": 60})), "C4") == ("yes", 0.25)
    assert answer(diagnosis(log), "C4") == (None,)


def test_one_core_is_compared_with_the_streaming_rate_of_one_core():
    code = [run({"memory_bandwidth": rate}, "counters", cores=n) for n, rate in ((8, 40e9), (1, 9e9))]
    one, eight = (run({"stream_bandwidth": r}, "calibration", cores=n) for n, r in ((1, 10e9), (8, 80e9)))
    assert answer(diagnosis(*code, eight, one), "C6") == ("yes", 0.9)
    assert answer(diagnosis(*code, eight), "C6") == answer(diagnosis(code[0], one), "C6") == (None,)


def test_a_part_of_the_back_end_bounds_the_whole():
    assert answer(diagnosis(run({"memory_bound": 0.3})), "C8") == ("yes", 0.3, 0.3)
    assert answer(diagnosis(run({"backend_bound": 0.05})), "C14") == ("no", 0.05)
    assert answer(diagnosis(run({"backend_bound": 0.5})), "C14")[0] is None


def test_scalar_code_is_a_lead_and_a_benchmark_is_not_the_code():
    scalar = {"flop_rate": 1e9, "vector_ratio": 0.1}
    found = diagnosis(run(scalar, "counters", cores=1))
    assert (gains(found.leads), found.findings) == ({"c-scalar": None}, ())
    assert not diagnosis(run(scalar, "calibration", cores=1)).leads


def test_likwid_alone_asks_for_a_known_kernel_next():
    result = assess_files({"counters.txt": SAMPLES / "likwid-perfctr/flops-dp-2cores.txt"})
    sampling, wanted = (each for each in result.diagnosis.measurements if each.graph == "core")
    assert sampling.tool == "perfclinic diagnose"
    assert wanted.missing == ("Error of the counted operations of a known kernel",)
    assert "likwid-bench -t peakflops" in wanted.commands[0]
