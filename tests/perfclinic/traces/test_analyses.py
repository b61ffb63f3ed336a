"""Every expected figure is worked out by hand. The clock ticks ten times a second."""

import statistics
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfclinic.model.errors import InputError
from perfclinic.model.trace import SLICES, Loop, Matrix, Region, Window
from perfclinic.readers.traces import analyses
from tests.traces.summaries import binned, region, summary, thread

TWO_RANKS = summary(
    thread(0, main=[10], solve=[20, 40], MPI_Recv=[10, 10, 10]),
    thread(1, main=[10], solve=[90]),
    thread(1, 1, solve=[15, 15]),
)


def test_the_profile_sums_over_threads_and_shows_the_spread():
    solve, receive, _ = analyses.profile(TWO_RANKS)
    assert (solve.name, solve.calls, solve.exclusive, solve.mean_call) == ("solve", 5, 18, 3.6)
    assert (solve.share, solve.shortest_call) == (pytest.approx(180 / 230), 1.5)
    assert solve.ranks == analyses.Spread(2, 6, 9, 12, rank=1)
    assert solve.threads == analyses.Spread(3, 3, 6, 9, rank=1, thread=0)
    assert receive.ranks == analyses.Spread(2, 0, 1.5, 3, rank=0)
    assert receive.threads.least == 3


def test_a_trace_without_calls_has_no_figures_rather_than_zeros():
    empty = summary()
    assert analyses.profile(empty) == analyses.contention(empty) == analyses.breakdown(empty).ranks == ()
    assert analyses.matrix(empty) is analyses.sizes(empty) is analyses.loop(empty) is None
    assert analyses.efficiencies(empty) == analyses.Efficiencies(None, None)


def test_a_histogram_is_in_seconds_and_keeps_its_gaps():
    found = analyses.histogram(summary(regions=(Region("f", "io", durations=binned([4, 4, 40])),)), "f")
    assert (found.count, found.total, found.median, found.median_range) == (3, 4.8, 0.4, (0.4, 0.4))
    assert [(bar.low, bar.count) for bar in found.doublings] == [(0.4, 2), (0.8, 0), (1.6, 0), (3.2, 1)]


def test_the_median_duration_is_placed_within_its_bin():
    found = analyses.histogram(
        summary(regions=(Region("f", "io", durations=binned(range(2000, 3001))),)), "f"
    )
    assert found.median == pytest.approx(250, abs=0.1)  # The mean of its bin is 230.


def test_an_unknown_function_is_answered_with_the_nearest():
    regions = tuple(Region(name, "io", durations=binned([1])) for name in ("main", "Grid::solve(int)"))
    with pytest.raises(InputError, match=r"nearest is 'Grid::solve\(int\)'"):
        analyses.histogram(summary(regions=regions), "solve")


@given(st.lists(st.integers(0, 300) | st.integers(0, 2**40), min_size=1))
def test_the_true_median_and_spread_lie_within_their_ranges(sizes):
    found = analyses.sizes(summary(message_sizes=binned(sizes)))
    assert found.total == sum(sizes)
    assert sum(bar.count for bar in found.doublings) == len(sizes)
    assert all(any(bar.count and bar.low <= size < bar.high for bar in found.doublings) for size in sizes)
    assert found.median_range[0] <= statistics.median_low(sizes) <= found.median_range[1]
    variation = statistics.pstdev(sizes) / statistics.fmean(sizes) if any(sizes) else 0
    assert found.variation[0] - 1e-6 <= variation <= found.variation[1] + 1e-6


def test_a_ring_of_4096_ranks_is_reduced_to_blocks():
    senders = tuple(range(4096))
    ring = Matrix(senders, (*senders[1:], 0), (2,) * 4095 + (1,), (16,) * 4095 + (999,))
    found = analyses.matrix(summary(ranks=4096, matrix=ring))
    assert (found.block, len(found.counts), found.label(31)) == (128, 32, "3968 to 4095")
    assert found.counts[0][:3] == (254, 2, 0)
    assert found.bytes[31][0] == 999
    assert found.heaviest[0] == analyses.Pair(4095, 0, 1, 999)
    assert found.busiest[0].count == 2


@given(st.data(), st.integers(1, 200), st.integers(1, 5), st.integers(1, 40))
def test_blocks_lose_no_message_and_split_no_stored_block(data, ranks, stored, side):
    end = st.sampled_from(range(0, ranks, stored))
    sent = Counter(data.draw(st.lists(st.tuples(end, end), min_size=1)))
    counts = tuple(sent.values())
    found = analyses.matrix(
        summary(ranks=ranks, matrix=Matrix(*zip(*sent, strict=True), counts, counts, stored)), side
    )
    assert len(found.counts) <= side
    assert found.block % stored == 0
    assert sum(map(sum, found.counts)) == sum(map(sum, found.bytes)) == sent.total()
    assert found.label(len(found.counts) - 1).endswith(str(ranks - 1))


def test_contention_is_time_above_the_shortest_call_over_the_threads_time():
    found = analyses.contention(
        summary(thread(0, lock=[1, 31, 21], solve=[47]), thread(0, 1, lock=[5, 15], Working=[10, 70]))
    )
    assert [each.name for each in found] == ["lock"]
    assert found[0].threads == (analyses.ThreadScore(0, 0, 0.5, 3, 5), analyses.ThreadScore(0, 1, 0.1, 2, 1))
    assert found[0].mean == pytest.approx(0.3)


def test_joins_and_recursive_functions_have_no_contention_score():
    assert analyses.contention(summary(thread(0, pthread_join=[99, 1]))) == ()
    flat = thread(0, solve=[10, 90])
    assert analyses.contention(summary(replace(flat, profile=replace(flat.profile, inclusive=(90,))))) == ()


def test_the_breakdown_leaves_out_gpu_streams_and_what_was_not_watched():
    stream = replace(thread(1, 2, solve=[500]), accelerator=True)
    found = analyses.breakdown(summary(*TWO_RANKS.locations, thread(2, solve=[50], end=70), stream))
    assert (found.seconds, found.outside, found.total) == ({"computation": 25, "mpi": 3}, 2, 30)
    assert found.shares["mpi"] == 0.1
    assert [rank.seconds["computation"] for rank in found.ranks] == [7, 13, 5]


def test_an_idle_openmp_worker_is_not_computing_though_eztrace_says_working():
    main = thread(0, Working=[90], implicit_barrier=[10])
    found = analyses.breakdown(summary(main, thread(0, 1, Working=[70], solve=[30])))
    assert (found.seconds["computation"], found.outside, found.total) == (12, 7, 20)
    assert "main threads" in found.notes[0]


def test_blocks_of_ranks_show_their_mean():
    found = analyses.breakdown(summary(*(thread(rank, solve=[10 * rank]) for rank in range(5))), rows=2)
    rows = [(row.label, row.seconds["computation"]) for row in found.ranks]
    assert rows == [("0 to 2", 1), ("3 to 4", 3.5)]


def test_the_timeline_is_a_share_of_all_threads():
    late = replace(thread(0, MPI_Recv=[10], end=10 * SLICES), slices={"mpi": (0,) * (SLICES - 1) + (10,)})
    found = analyses.breakdown(summary(late, thread(1, solve=[1])))
    assert (found.slice_length, found.timeline["mpi"][-2:]) == (1, (0, 0.5))


def test_the_main_loop_is_the_one_with_most_time_over_all_threads():
    body = (region("solve"), region("MPI_Recv"))
    loops = [Loop(None, body[:1], 7, 100), *(Loop(region("main"), body, count, 60) for count in (9, 11, 10))]
    threads = [
        replace(thread(rank, solve=[50], MPI_Recv=[40], main=[10]), loop=loop)
        for rank, loop in enumerate(loops)
    ]
    assert analyses.loop(summary(*threads)) == analyses.MainLoop(
        "main", ("solve", "MPI_Recv"), 10, (9, 11), runs=1, iteration_time=0.6, share=0.6, threads=3
    )
    assert analyses.loop(summary(replace(threads[1], end=601))) is None


def figures(level):
    return pytest.approx((level.load_balance, level.communication_efficiency, level.parallel_efficiency))


def test_pop_leaves_out_start_up_and_needs_no_common_clock():
    first = replace(
        thread(0, MPI_Init=[900], solve=[80], MPI_Recv=[20]), window=Window(900, 1000, {"mpi": 20})
    )
    other = replace(
        thread(1, MPI_Init=[500], solve=[40], MPI_Recv=[55]), window=Window(500, 595, {"mpi": 55})
    )
    found = analyses.efficiencies(summary(first, other))
    assert figures(found.ranks) == (0.75, 0.8, 0.6)
    assert (found.ranks.runtime, found.ranks.busiest, found.threads) == (10, (0, 0), None)
    assert "MPI_Init" in found.ranks.window


def test_a_rank_that_ends_early_has_lost_the_rest():
    found = analyses.efficiencies(summary(thread(0, solve=[90], MPI_Recv=[10]), thread(1, solve=[45]))).ranks
    assert figures(found) == (0.75, 0.9, 0.675)
    assert "only 4.5 s" in found.notes[0]


def test_mpi_io_and_the_tracers_work_are_not_useful_but_other_io_is():
    first = thread(0, MPI_Init=[900], solve=[50], write=[30], MPI_File_write=[20], flush=[25])
    found = analyses.efficiencies(summary(first, thread(1, solve=[40], MPI_Recv=[60]))).ranks
    assert figures(found) == (0.75, 0.8, 0.6)
    assert "25%" in found.notes[-1]


def test_an_openmp_worker_idles_outside_regions():
    main = thread(0, solve=[80], implicit_barrier=[20])
    found = analyses.efficiencies(
        summary(main, thread(0, 1, solve=[40], implicit_barrier=[10], Working=[30], end=100))
    )
    assert figures(found.threads) == (0.75, 0.8, 0.6)
    assert (found.ranks, found.unknown) == (None, ())


def test_a_main_thread_that_only_joins_is_no_worker():
    workers = [thread(0, number, lock=[50], end=100) for number in (1, 2)]
    found = analyses.efficiencies(summary(thread(0, Working=[2], pthread_join=[98]), *workers)).threads
    assert figures(found) == (1, 0.5, 0.5)
    assert found.workers == 2


def test_a_hybrid_run_has_both_levels():
    mains = [
        thread(0, solve=[60], implicit_barrier=[20], MPI_Recv=[20]),
        thread(1, solve=[40], MPI_Recv=[60]),
    ]
    found = analyses.efficiencies(summary(*mains, thread(0, 1, solve=[50]), thread(1, 1, solve=[30])))
    assert figures(found.ranks) == (0.75, 0.8, 0.6)
    assert figures(found.threads) == (0.75, 0.6, 0.45)


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (summary(thread(0, solve=[5]), thread(1, solve=[9])), "no MPI calls"),
        (summary(thread(0, solve=[5], MPI_Recv=[1]), ranks=2), "only 1 of 2"),
        (summary(thread(0, MPI_Recv=[5]), thread(1, MPI_Recv=[9])), "no useful time"),
        (summary(thread(0, Working=[9]), thread(0, 1, Working=[8], lock=[1])), "are joined"),
        (summary(thread(0, Working=[9]), thread(0, 1, solve=[8], critical=[1])), "eztrace_cc"),
        (
            summary(thread(0, pthread_join=[9]), thread(0, 1, solve=[2]), thread(0, 2, solve=[2], start=5)),
            "at once",
        ),
    ],
)
def test_what_was_not_watched_is_not_reported(run, reason):
    found = analyses.efficiencies(run)
    assert found.ranks is found.threads is None
    assert reason in found.unknown[0]


@given(st.lists(st.tuples(st.integers(1, 10**12), st.integers(0, 10**12)), min_size=2, max_size=9))
def test_efficiencies_are_shares_that_multiply(times):
    ranks = [thread(rank, solve=[work], MPI_Recv=[wait]) for rank, (work, wait) in enumerate(times)]
    found = analyses.efficiencies(summary(*ranks)).ranks
    assert 1 / len(times) <= found.load_balance <= 1
    assert 0 < found.communication_efficiency <= 1
    assert found.parallel_efficiency == pytest.approx(found.load_balance * found.communication_efficiency)
