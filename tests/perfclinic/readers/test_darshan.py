from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perfclinic.readers import child
from perfclinic.readers.io import darshan_binary
from tests.darshan_logs import GIB, MIB, SOLVER, as_binary, as_text, record
from tests.folders import read

BINARY = (Path(__file__).parents[2] / "samples/darshan/solver.darshan").read_bytes()
needs_pydarshan = pytest.mark.skipif(
    not darshan_binary.find_spec("darshan"), reason="needs the darshan extra"
)


def figures(reading, scope=""):
    assert not reading.error
    return {fact.metric: fact.value for fact in reading.facts if fact.scope == scope}


def bound(reading, metric):
    return next(fact.bound for fact in reading.facts if fact.metric == metric and not fact.scope)


def test_it_keeps_what_the_questions_need():
    reading = read(as_text(SOLVER))
    expected = {
        "write_time": (96 + 4) / 4,
        "incomplete_layers": 0,
        "largest_meta_time": 3,
        "files_used": 3,
        "shared_files": 1,
        "slowest_io_time": 30 + 5,  # The field at its MPI-IO layer, and rank 0's mesh.
        "slowest_write_time": 30 * 0.96 + 4,
        "read_rate": 100 * MIB,
        "io_rate": 2256 * MIB / 35,
        "io_time_imbalance": 35 / (109 / 4),
        "extent_read": 100 * MIB,
        "stdio_share": 8 / 2256,
        "read_imbalance": 1,
        "write_imbalance": 8 / 520,
        "shared_bytes_imbalance": 0.25,
        "shared_time_imbalance": 0.1,
        "small_reads": 60,
        "small_shared_reads": 0,
        "small_shared_writes": 2048,
        "random_reads": 100 - 70 - 2,
        "random_shared_writes": 2048 - 2000 - 4,
        "misaligned_requests": 512,
        "independent_writes": 8,
        "collective_writes": 64,
        "narrowest_stripe_count": 2,
    }
    assert {name: figures(reading)[name] for name in expected} == pytest.approx(expected)
    assert figures(reading, "/scratch/field.dat")["extent_written"] == 2 * GIB
    assert not reading.warnings


@needs_pydarshan
def test_binary_and_text_give_the_same_facts():
    binary, text = read(as_binary(SOLVER, partial=["POSIX"])), read(as_text(SOLVER, partial=["POSIX"]))
    assert binary.format == "darshan"
    assert {(f.metric, f.scope, f.value, f.bound) for f in binary.facts} == {
        (f.metric, f.scope, f.value, f.bound) for f in text.facts
    }
    assert bound(binary, "write_time") == "lower"
    assert "incomplete" in binary.warnings[0]


@pytest.mark.parametrize("size", [20, 1328, len(BINARY) - 1])
def test_a_truncated_log_is_refused(size):
    assert "cut short" in read(BINARY[:size]).error


@needs_pydarshan
def test_a_damaged_log_is_refused():
    assert "damaged" in read(BINARY[:-30] + bytes(30)).error


def test_without_pydarshan_the_error_names_the_extra(monkeypatch):
    monkeypatch.setattr(darshan_binary, "find_spec", lambda name: None)
    assert "perfclinic[darshan]" in read(BINARY).error


@needs_pydarshan
def test_a_slow_child_is_stopped(monkeypatch):
    monkeypatch.setattr(child, "MOST_SECONDS", 0.001)
    assert "took over" in read(BINARY).error


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, len(as_text(SOLVER)) - 1))
def test_cut_text_never_gives_a_wrong_share_silently(size):
    for fact in read(as_text(SOLVER)[:size]).facts:
        if fact.metric == "io_fraction":
            assert fact.value == 0.25 or fact.bound == "lower"


def test_an_aborted_parser_is_not_zero_io():
    text = as_text(SOLVER)
    reading = read(text[: text.index("POSIX\t")])
    assert not {"io_fraction", "bytes_read", "small_reads"} & figures(reading).keys()
    assert "--show-incomplete" in reading.warnings[0]


def test_totals_after_records_are_not_counted_again():
    totals = "total_STDIO_F_READ_TIME: 0\ntotal_STDIO_F_WRITE_TIME: 4\ntotal_STDIO_F_META_TIME: 0\n"
    assert figures(read(as_text(SOLVER) + totals))["write_time"] == 25


def test_perf_alone_gives_the_slowest_rank_but_no_share():
    text = as_text(SOLVER[:1]).partition("POSIX\t")[0]
    text += "# total: 12 600 99\n# total_bytes: 600\n# agg_time_by_slowest: 3.000000 # seconds\n"
    found = figures(read(text))
    assert (found["slowest_io_time"], found["io_rate"], found["files_used"]) == (3, 200, 12)
    assert "io_fraction" not in found


def test_a_negative_time_counts_as_zero_and_an_unmonitored_counter_as_unknown():
    records = [
        record("POSIX", 0, "a", F_WRITE_TIME=8, FILE_NOT_ALIGNED=-1),
        record("STDIO", 0, "b", F_WRITE_TIME=-5),
    ]
    reading = read(as_text(records))
    assert (figures(reading)["write_time"], bound(reading, "write_time")) == (2, "lower")
    assert "misaligned_requests" not in figures(reading)
    assert "STDIO_F_WRITE_TIME" in reading.warnings[0]


def test_datasets_count_with_their_file():
    records = [
        record("POSIX", 0, "/a.h5", F_WRITE_TIME=4),
        record("H5F", 0, "/a.h5", F_META_TIME=1),
        record("H5D", 0, "/a.h5:/u", F_WRITE_TIME=5),
        record("H5D", 0, "/a.h5:/v", F_WRITE_TIME=3),
    ]
    found = figures(read(as_text(records)))
    assert (found["write_time"], found["slowest_io_time"], found["files_used"]) == (2, 9, 1)
    assert bound(read(as_text(records, totals=True)), "write_time") == "lower"


def test_files_that_bypass_the_busiest_layer_make_a_lower_bound():
    reading = read(as_text([*SOLVER, record("POSIX", 2, "/other", F_READ_TIME=38)]))
    assert bound(reading, "io_fraction") == "lower"
    assert "35%" in reading.warnings[0]  # (96 + 4 + 2 + 38) / 4 of 100 s.


@pytest.mark.parametrize(
    ("exe", "command", "purpose"),
    [
        ("/opt/ior-3.3 -w", "/opt/ior-3.3 -w", "calibration"),
        ("./io500 config.ini", "./io500 config.ini", "calibration"),
        ("./interior ior", "./interior ior", "profile"),
        ("1840021", "", "profile"),
    ],
)
def test_the_command_tells_a_benchmark_from_a_code(exe, command, purpose):
    (run,) = read(as_text(SOLVER, exe=exe)).runs
    assert (run.command, run.purpose) == (command, purpose)


TIMES = st.lists(st.tuples(*[st.integers(0, 50)] * 2), min_size=3, max_size=3)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(TIMES, st.lists(TIMES, max_size=3), st.integers(0, 5))
def test_the_bounds_from_shared_records_hold_the_true_slowest_rank(own, shared, meta):
    """Each file has a read and a write time for each of three ranks, and equal metadata times."""
    records = [record("POSIX", n, f"/{n}", F_READ_TIME=r, F_WRITE_TIME=w) for n, (r, w) in enumerate(own)]
    for index, times in enumerate(shared):
        whole = [sum(pair) + meta for pair in times]
        counters = {"F_READ_TIME": sum(r for r, _ in times), "F_WRITE_TIME": sum(w for _, w in times)}
        counters |= {"F_META_TIME": 3 * meta, "SLOWEST_RANK": whole.index(max(whole))}
        counters |= {"F_SLOWEST_RANK_TIME": max(whole), "F_FASTEST_RANK_TIME": min(whole)}
        records.append(record("POSIX", -1, f"/shared.{index}", **counters))
    true = max(sum(sum(times[rank]) for times in (own, *shared)) for rank in range(3))
    found = figures(read(as_text(records, ranks=3)))
    assert found["least_busiest_time"] - 1e-9 <= true <= found["most_busiest_time"] + 1e-9


def test_two_logs_in_one_file_are_two_runs():
    assert [run.ranks for run in read(as_text(SOLVER) + as_text(SOLVER, ranks=8)).runs] == [4, 8]
