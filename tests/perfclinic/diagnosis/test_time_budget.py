"""From hand-made profiles to the budget, the cause, its place and its gain."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perfclinic.files.result_json import as_document
from perfclinic.model.call_tree import Activity, Worker
from perfclinic.readers.timing.measure_records import Setup, Timing
from tests.folders import assess_files
from tests.sampled_runs import path, profile

PYTHON = {"is_python": True}


def diagnosed(*profiles, **files):
    return assess_files({f"profile-{'abc'[n]}.jsonl": each for n, each in enumerate(profiles)} | files)


def shares(result):
    return {part.name: round(part.share, 3) for part in result.time_spent.budgets[-1].parts}


def causes(result):
    return [
        (found.outcome.id, round(found.gain or 0, 2), *(f"{s.function}:{s.line}" for s in found.where[:1]))
        for found in result.diagnosis.findings
    ]


def traffic(messages=0, collectives=0, size=8):
    """Open MPI's counts for two ranks, each of which sends this many."""
    bins = ",".join(str(messages if n == size.bit_length() else 0) for n in range(66))
    return "".join(
        f"# POINT TO POINT\nE\t{rank}\t{1 - rank}\t{messages * size} bytes\t{messages} msgs sent\t{bins}\n"
        "# OSC\n# COLLECTIVES\nD\tMPI_COMM_WORLD\tprocs: 0,1\n"
        f"O2A\t{rank}\t0 bytes\t0 msgs sent\nA2O\t{rank}\t0 bytes\t0 msgs sent\n"
        f"A2A\t{rank}\t{collectives * size} bytes\t{collectives} msgs sent\n"
        for rank in (0, 1)
    )


def test_work_outside_regions_is_serial_and_is_placed_above_a_shared_helper():
    result = diagnosed(
        profile(
            path("main:3 fill:7 settle:1", 600, 0, 0, 0),
            path("smooth:9 settle:1", 400, 400, 400, 400, region="smooth"),
            threads=4,
        )
    )
    assert shares(result) == {"useful": 0.55, "serial": 0.45}  # Three threads idle for 0.6 s, of 4 s.
    assert causes(result) == [("t-serial", 1.82, "fill:7")]


def test_imbalance_is_placed_at_the_work_and_not_at_the_barrier():
    result = diagnosed(
        profile(
            path("interact:15", 200, 1000, region="interact"),
            path("main:3 @GOMP_parallel", 300, 0, activity="team"),
            threads=2,
        )
    )
    assert shares(result) == {"useful": 0.6, "imbalance": 0.4}
    assert causes(result) == [("t-imbalance", 1.67, "interact:15")]
    assert "schedule" in result.diagnosis.findings[0].remedy


def test_two_regions_that_lean_opposite_ways_do_not_cancel():
    paths = path("a:1", 500, 100, region="a"), path("b:2", 100, 500, region="b")
    assert shares(diagnosed(profile(*paths, threads=2)))["imbalance"] > 0.35  # 0.4, less a margin for chance.


def test_threads_that_sleep_at_a_lock_wait_there():
    paths = path("add:4", 480, 480), path("add:3 @pthread_mutex_lock", 20, 20, activity="lock")
    result = diagnosed(profile(*paths, threads=2))
    assert shares(result) == {"useful": 0.48, "synchronisation": 0.52}
    assert causes(result) == [("t-sync", 2.08, "add:3")]


@pytest.mark.parametrize(("alone", "cause"), [(100, "t-tiny"), (0, "t-sync")])
def test_time_in_the_runtime_is_management_only_if_one_thread_pays_for_it_too(alone, cause):
    one = profile(
        path("advance:9", 800, region="advance"),
        path("advance:8 @GOMP_parallel", alone, activity="team"),
        wall_time=0.8 + alone / 1000,
    )
    two = profile(
        path("advance:9", 400, 400, region="advance"),
        path("advance:8 @GOMP_parallel", 600, 0, activity="team"),
        path("", 0, 600, activity="idle"),
        threads=2,
    )
    assert causes(diagnosed(one, two))[0][:2] == (cause, 2.5)


def test_work_that_grows_is_placed_where_it_grows():
    one = profile(path("build:15", 700, region="main"), path("project:20", 300, region="main"))
    two = profile(
        path("build:15", 700, 700, region="main"),
        path("project:20", 150, 150, region="main"),
        threads=2,
        wall_time=0.85,
    )
    result = diagnosed(one, two)
    assert causes(result) == [("t-inflation", 1.7, "build:15")]
    (grown,) = result.time_spent.growth
    assert (grown.spot.function, grown.before_term.text, grown.after_term.text) == ("build", "0.7 s", "1.4 s")


@pytest.mark.parametrize(("least", "found"), [(1.0, []), (1.6, ["t-inflation"])])
def test_work_has_not_grown_if_one_plain_run_did_without(least, found):
    one = profile(path("build:15", 1000, region="main"))
    two = profile(path("build:15", 800, 800, region="main"), threads=2, wall_time=0.8)
    setup = Setup(1, ["./app"], False, "", ".", "", 2, "")
    timings = [Timing(cores, used / cores, cpu_time=used) for cores, used in ((1, 1.0), (2, 1.7), (2, least))]
    records = b"".join(msgspec.json.encode(record) + b"\n" for record in (setup, *timings))
    assert [each[0] for each in causes(diagnosed(one, two, **{"measure.jsonl": records}))] == found


@pytest.mark.parametrize(("is_interpreted", "found"), [(True, ["t-gil"]), (False, [])])
def test_python_threads_take_turns_only_in_the_interpreter(is_interpreted, found):
    one = profile(path("select:11", 1000, is_interpreted=is_interpreted), sees_interpreter=True, **PYTHON)
    workers = [Worker(), Worker(is_main=False), Worker(is_main=False)]
    two = profile(path("select:11", 0, 500, 500), threads=2, cpu_time=1.0, workers=workers, **PYTHON)
    assert [each[0] for each in causes(diagnosed(one, two)) if each[0].startswith("t-")] == found


def test_a_phase_on_the_root_is_serial():
    result = diagnosed(
        profile(
            path("main:3 partition:7", 600, 0),
            path("main:4 @MPI_Bcast", 0, 600, activity="collective"),
            path("main:5 advance:9", 400, 400),
            ranks=2,
        )
    )
    assert causes(result) == [("t-serial", 1.43, "partition:7")]


def test_a_rank_that_holds_the_whole_problem_has_a_decomposition_to_mend():
    result = diagnosed(
        profile(
            path("main:3 forces:7", 980, 0),
            path("main:4 bin:2", 20, 20),
            path("main:5 @MPI_Allreduce", 0, 980, activity="collective"),
            ranks=2,
        )
    )
    assert [(each[0], each[2]) for each in causes(result)] == [("t-imbalance", "forces:7")]
    assert "domain" in result.diagnosis.findings[0].remedy


@pytest.mark.parametrize(
    ("activity", "counts", "cause", "part"),
    [
        ("receive", {"messages": 1_000_000}, "n-small", "mpi_transfer"),
        ("collective", {"collectives": 1_000_000}, "n-collcost", "mpi_transfer"),
        ("receive", {"messages": 10}, "n-sender", "mpi_waiting"),
        ("collective", {"collectives": 10}, "n-collwait", "mpi_waiting"),
        # 25,000 a rank take 0.15 s at 3 µs each, and 0.5 s at 10 µs: under or over half of the 0.8 s.
        ("receive", {"messages": 25_000}, "t-sync", "mpi"),
    ],
)
def test_the_number_of_calls_tells_transfer_from_waiting(activity, counts, cause, part):
    paths = path("update:2", 600, 600), path("swap:14 @MPI_Call", 400, 400, activity=activity)
    result = diagnosed(profile(*paths, ranks=2), **{"messages.txt": traffic(**counts)})
    assert causes(result) == [(cause, 1.67, "swap:14")]
    assert shares(result)[part] == 0.4


def test_waiting_that_is_split_evenly_still_names_a_cause():
    paths = (
        path("solve:7", 500, 500),
        path("pass_on:13 @MPI_Recv", 0, 500, activity="receive"),
        path("main:32 @MPI_Bcast", 500, 0, activity="collective"),
    )
    result = diagnosed(profile(*paths, ranks=2), **{"messages.txt": traffic(10, 10)})
    assert [(each[0], each[2]) for each in causes(result)] == [("n-sender", "pass_on:13")]


def test_a_hybrid_runs_threads_idle_while_their_rank_works_alone():
    paths = path("main:3 pack:5", 500, 0, 500, 0), path("step:9", 500, 500, 500, 500, region="step")
    result = diagnosed(profile(*paths, ranks=2, threads=2))
    assert result.time_spent.budgets[0].layout == "2 ranks × 2 threads"
    assert causes(result) == [("t-serial", 1.33, "pack:5")]


def test_start_up_is_not_blamed_on_the_code():
    paths = path("main:1 @MPI_Init", 50, 50, activity="start"), path("solve:7", 500, 500)
    result = diagnosed(profile(*paths, ranks=2))
    assert shares(result) == {"useful": 0.5, "unexplained": 0.5}
    assert causes(result) == []


def test_too_few_samples_decide_nothing():
    result = diagnosed(profile(path("main:3 fill:7", 20, 0), threads=2, wall_time=0.02))
    assert (causes(result), result.time_spent.budgets) == ([], ())
    assert "under 30 samples" in result.time_spent.remarks[0]


@pytest.mark.parametrize(
    ("details", "why"),
    [({"ranks": 2}, "only 1 of the 2 ranks"), ({"threads": 2, "cpu_time": 2.0}, "miss much")],
)
def test_what_a_profile_misses_is_not_taken_for_idleness(details, why):
    result = diagnosed(profile(path("solve:7", 1000), workers=[Worker()], **details))
    assert causes(result) == []
    assert why in result.time_spent.remarks[0]


def test_a_share_within_its_error_of_the_threshold_decides_nothing():
    # 21 of 100 samples are serial, against a threshold of 20%, with an error of 8%.
    paths = path("main:3 fill:7", 21, 0), path("smooth:9", 40, 39, region="smooth")
    result = diagnosed(profile(*paths, threads=2, wall_time=0.3))
    assert "T1" not in {question["id"] for question in as_document(result)["questions"]}
    assert causes(result) == []


@pytest.mark.parametrize(
    ("activity", "cause"), [("text", "d-stdio"), ("metadata", "d-metadata"), ("write", "d-time")]
)
def test_file_access_is_named_as_far_as_samples_reach(activity, cause):
    result = diagnosed(profile(path("step:2", 400), path("save:18 @call", 600, activity=activity)))
    assert causes(result) == [(cause, 2.5, "save:18")]


def test_samples_score_io_unless_blocked_time_could_change_the_verdict():
    paths = path("step:2", 500), path("save:18 @write", 50, activity="write")
    assert diagnosed(profile(*paths, wall_time=0.55)).rubrics["io"].score == pytest.approx(1 - 50 / 550)
    assert diagnosed(profile(*paths, wall_time=2)).rubrics["io"].verdict == "not_assessed"


def test_the_json_and_the_source_lines_give_the_place():
    quoted = '{"source":{"file":"app.c","line":7,"text":"<b>x</b>"}}\n'
    result = diagnosed(profile(path("main:3 fill:7", 1000, 0), threads=2), **{"source.jsonl": quoted})
    (found,) = as_document(result)["findings"]
    assert found["where"] == [{"function": "fill", "file": "app.c", "line": 7, "share": 0.5}]
    assert [line.text for line in result.diagnosis.findings[0].where[0].source] == ["<b>x</b>"]


def test_without_lines_it_names_the_function_and_says_so():
    result = diagnosed(profile(path("main fill", 1000, 0), threads=2))
    assert as_document(result)["findings"][0]["where"][0]["line"] is None
    assert any("-g" in remark for remark in result.time_spent.remarks)


@st.composite
def any_profile(draw):
    ranks, threads = draw(st.sampled_from([(1, 1), (1, 3), (3, 1), (2, 2)]))
    rows = st.tuples(
        st.sampled_from(["", "main:1", "main:1 a:2", "a:2 @f", "b:3"]),
        st.sampled_from(Activity.__args__),
        st.tuples(*[st.integers(0, 200)] * (ranks * threads)),
        st.fixed_dictionaries({"region": st.sampled_from(["", "a"]), "kept_idle": st.none() | st.just(50.0)}),
    )
    return profile(*draw(st.lists(rows, min_size=1, max_size=5)), ranks=ranks, threads=threads)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(any_profile(), any_profile())
def test_the_parts_add_up_to_workers_times_runtime(one, other):
    for budget in diagnosed(one, other).time_spent.budgets:
        assert sum(part.seconds for part in budget.parts) == pytest.approx(budget.workers * budget.wall_time)
        assert all(part.seconds > 0 for part in budget.parts)
