import pytest

from perfclinic.files.method_file import load_method
from perfclinic.rubrics.figures import Estimate, Figures, speed_up
from perfclinic.selection.pool import Pool
from tests.pools import answer, diagnosis, gains, run, suggestion, timings

SERIAL, SERIALISATION = "one_worker_serial_share", "thread_serialisation_efficiency"
WAITING, COMMUNICATION = "thread_wait_share", "rank_communication_efficiency"
SMOOTH = {SERIAL: 0, SERIALISATION: 1, "worker_balance": 1, WAITING: 0, COMMUNICATION: 1}
SMOOTH |= {"has_threads": "yes", "mean_task_time": "1 s", "management_share": 0}
SMOOTH |= dict.fromkeys(["strong_instruction_scaling", "strong_clock_scaling", "strong_ipc_scaling"], 1)
SMOOTH |= dict.fromkeys(["remote_traffic_share", "interleave_saving", "parallel_stream_share"], 0)
SMOOTH |= {"contested_share": 0, "false_sharing_share": 0, "idle_beside_tasks": "no"}
UNEVEN = {"worker_balance": 0.5, "tasks_per_worker": 1.25}
EQUAL = UNEVEN | {"task_time_spread": 0}
# Efficiency 1, 1, 0.83, 0.625 and 0.5: it is lost on 8 cores.
CURVE = timings((1, 100), (2, 50), (4, 30), (8, 20), (16, 12.5))


@pytest.mark.parametrize(
    ("question", "figure", "yes", "no", "others"),
    [
        ("T1", SERIAL, 0.199, 0.2, {}),
        ("T1", SERIALISATION, 0.8, 0.799, {}),
        ("T2", "worker_balance", 0.8, 0.799, {}),
        ("T3", WAITING, 0.101, 0.1, {}),
        ("T3", COMMUNICATION, 0.799, 0.8, {}),
        ("T4", "tasks_per_worker", 4, 3.99, {}),
        ("T5", "mean_task_time", "0.0000499 s", "0.00005 s", {}),
        ("T5", "management_share", 0.101, 0.1, {}),
        ("T5", "has_threads", "yes", "no", {"management_share": 1}),
        ("T6", "chain_parallelism", 0.799, 0.8, {}),
        ("T6", "idle_beside_tasks", "yes", "no", {"chain_parallelism": 1}),
        ("T7", "task_time_spread", 0.2, 0.201, {}),
        ("T8", "longest_task_excess", 1.251, 1.25, {}),
        ("T9", "inner_active_share", 0.799, 0.8, {"has_inner_parallelism": "yes"}),
        ("T9", "has_inner_parallelism", "yes", "no", {"inner_active_share": 0.1}),
        ("T10", "strong_instruction_scaling", 0.799, 0.8, {}),
        ("T11", "remote_traffic_share", 0.201, 0.2, {}),
        ("T11", "interleave_saving", 0.101, 0.1, {}),
        ("T12", "parallel_stream_share", 0.8, 0.799, {}),
        ("T13", "contested_share", 0.051, 0.05, {}),
        ("T13", "false_sharing_share", 0.051, 0.05, {}),
        ("T14", "strong_clock_scaling", 0.799, 0.8, {}),
        ("T14", "strong_ipc_scaling", 0.799, 0.8, {}),
    ],
)
def test_both_sides_of_each_threshold(question, figure, yes, no, others):
    sides = [suggestion(diagnosis(**SMOOTH | others | {figure: v}), question).side for v in (yes, no)]
    assert sides == ["yes", "no"]


@pytest.mark.parametrize(
    ("typed", "outcome", "gain"),
    [
        ({SERIALISATION: 0.5}, "t-serial", 2),
        ({SERIAL: 0.3, "first_inefficient_count": 4}, "t-serial", 1.9),  # 0.3 + 0.7 ÷ 4 becomes 1 ÷ 4.
        ({WAITING: 0.2}, "t-sync", 1.25),
        ({WAITING: 0.2, COMMUNICATION: 0.5}, "t-sync", 2),
        ({"management_share": 0.6}, "t-tiny", 2.5),
        (UNEVEN | {"tasks_per_worker": 9, "chain_parallelism": 0.5}, "t-deps", 2),
        (UNEVEN | {"task_time_spread": 1, "longest_task_excess": 2}, "t-big", 2),
        (UNEVEN | {"task_time_spread": 1, "longest_task_excess": 1}, "t-assign", 2),
        (EQUAL | {"has_inner_parallelism": "yes", "inner_active_share": 0.25}, "t-nested", 4),
        (EQUAL | {"has_inner_parallelism": "no"}, "t-few", 1.6),
        (EQUAL | {"has_inner_parallelism": "no", "tasks_per_worker": 1}, "t-few", 2),
        ({"strong_instruction_scaling": 0.4}, "t-redundant", 2.5),
        ({"interleave_saving": 0.3}, "t-numa", None),
        ({"parallel_stream_share": 0.8, "traffic_excess": 1}, "c-roof", 1.25),
        ({"contested_share": 0.1, "false_sharing_share": 0.1}, "t-contend", 1.25),
        ({"strong_ipc_scaling": 0.5}, "t-shared", 2),
        ({}, "t-open", None),
    ],
)
def test_each_outcome_and_its_gain(typed, outcome, gain):
    assert gains(diagnosis(**SMOOTH | typed).findings) == {outcome: gain}


@pytest.mark.parametrize(("balance", "gain", "cut_off"), [(0.002, 500, False), (0.0005, 1000, True)])
def test_a_gain_says_when_it_is_cut_off(balance, gain, cut_off):
    pool = Pool(load_method("standard"), {}, [], [], {})
    fact = Estimate(Figures(pool, [], []), "t-serial", "").gain(speed_up(1 - balance), "1 ÷ balance", [])
    assert (fact.value, "cut off at 1000" in fact.source.name) == (pytest.approx(gain), cut_off)


def ranks(count, balance, nodes=1, region="", **more):
    figures = {"elapsed": 10, "mpi_efficiency": balance * 0.9, "communication_efficiency": 0.9}
    figures |= {"load_balance": balance} | more
    return run(figures, ranks=count, cores=count, nodes=nodes, region=region)


def test_the_run_nearest_to_the_loss_of_efficiency_answers():
    runs = [ranks(8, 0.1, nodes=2), ranks(8, 0.2, region="a"), ranks(2, 0.95), ranks(32, 0.5)]
    assert answer(diagnosis(*CURVE, *runs, ranks(6, 0.7)), "T2") == ("no", 0.7)
    assert answer(diagnosis(*runs), "T2") == ("no", 0.5)
    assert answer(diagnosis(runs[0], ranks(1, 1)), "T2") == (None,)


def test_uneven_ranks_lead_to_the_decomposition():
    uneven = ranks(2, 0.625, **{"useful_time@rank 0": 2, "useful_time@rank 1": 8})
    found = diagnosis(uneven)
    assert [answer(found, each) for each in ("T4", "T7", "T8")] == [("no", 1), ("no", 0.6), ("no", 1)]
    assert gains(found.leads) == gains(diagnosis(uneven, **{SERIAL: 0}).findings) == {"t-imbalance": 1.6}
    assert "decomposition" in found.leads[0].remedy


@pytest.mark.parametrize(
    ("count", "balance", "expected"), [(2, 0.9, "yes"), (2, 0.8, None), (16, 0.5, "yes")]
)
def test_the_balance_of_ranks_bounds_what_the_root_does_alone(count, balance, expected):
    """20% of serial work would leave 2 ranks a balance of 1 ÷ 1.2, and 16 ranks one of 1 ÷ 4."""
    assert answer(diagnosis(ranks(count, balance)), "T1")[0] == expected


def test_ranks_without_threads_neither_lock_nor_manage_tasks():
    found = diagnosis(ranks(4, 0.9))
    assert (answer(found, "T3"), answer(found, "T5")) == (("no", 0, 0.9), ("no", 0))


def test_the_request_tells_whether_ranks_have_threads():
    profile = run({"elapsed": 10, "mpi_fraction": 0.1}, ranks=4, nodes=1)
    found = diagnosis(profile, request={"code.parallel_models": ["MPI"]})
    assert (answer(found, "T2"), answer(found, "T3")) == (("yes", 0.9), ("no", 0, 0.9))
    assert answer(diagnosis(profile), "T3")[0] is None


def test_balanced_ranks_say_nothing_of_their_threads():
    figures = {"mpi_efficiency": 0.9, "load_balance": 0.9}
    assert answer(diagnosis(run(figures, ranks=2, cores=8)), "T2")[0] is None
    assert answer(diagnosis(run(figures | {"omp_load_balance": 0.7}, ranks=2, cores=8)), "T2") == ("no", 0.7)


def test_an_openmp_profile():
    figures = {"elapsed": 10, "omp_efficiency": 0.6, "omp_serialisation_efficiency": 0.925}
    figures |= {"omp_imbalance_time": 6, "omp_scheduling_time": 2, "useful_time": 24, "omp_tasks": 1e6}
    found = diagnosis(run(figures, cores=4))
    assert answer(found, "T1") == ("yes", 0.1, 0.925)  # Three of four threads idle for a tenth of the run.
    assert answer(found, "T3") == ("yes", 0.15)
    assert answer(found, "T5") == ("yes", 1, 24e-6)


def test_a_serial_share_is_judged_by_the_number_of_threads():
    assert gains(diagnosis(run({"serial_fraction": 0.5}, threads=5)).findings) == {"t-serial": 1.667}
    assert answer(diagnosis(run({"serial_fraction": 0.5})), "T1")[0] is None
    assert answer(diagnosis(run({"serial_fraction": 0.1})), "T1") == ("yes", 0.1, 0.9)
    assert gains(diagnosis(*CURVE, run({"serial_fraction": 0.3}, cores=1)).findings) == {"t-serial": 3.1}


def test_the_baseline_is_set_against_the_count_where_efficiency_is_lost():
    runs = [
        run({"useful_instructions": work, "useful_ipc": ipc, "useful_clock": 3e9}, cores=count)
        for count, work, ipc in ((16, 900, 1), (1, 300, 2), (8, 400, 1.8), (2, 310, 2))
    ]
    found = diagnosis(*CURVE, *runs)
    assert (answer(found, "T10"), answer(found, "T14")) == (("yes", 0.75), ("no", 1, 0.9))


@pytest.mark.parametrize(("loaded", "expected"), [(110, "no"), (200, None)])
def test_instructions_that_may_be_spinning_never_show_redundant_work(loaded, expected):
    runs = [run({"instructions": work}, "counters", cores=n) for n, work in ((1, 100), (8, loaded))]
    assert answer(diagnosis(*runs), "T10")[0] == expected


@pytest.mark.parametrize("other", [{"size": 2}, {"region": "a"}, {"format": "talp"}])
def test_unlike_runs_are_not_compared(other):
    runs = run({"useful_instructions": 1}, cores=1), run({"useful_instructions": 9}, cores=8, **other)
    assert answer(diagnosis(*runs), "T10") == (None,)


def test_counters_of_a_parallel_run():
    code = run({"memory_bandwidth": 36e9, "remote_share": 0.3, "false_sharing": 0.06}, "counters", cores=8)
    one, eight = (run({"stream_bandwidth": r}, "calibration", cores=n) for n, r in ((1, 10e9), (8, 40e9)))
    found = diagnosis(code, one, eight)
    assert [answer(found, q) for q in ("T11", "T12", "T13")] == [("yes", 0.3), ("yes", 0.9), ("yes", 0.06)]
    assert answer(diagnosis(code, one), "T12") == (None,)


def test_an_exact_figure_outranks_a_bound_on_as_many_workers():
    sampled = run({"elapsed": 99, "mpi_fraction": 0.4}, ranks=4, threads=1, nodes=1)
    assert answer(diagnosis(sampled, ranks(4, 0.7)), "T2") == ("no", 0.7)
