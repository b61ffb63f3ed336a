import pytest

from tests.darshan_logs import GIB, MIB, SOLVER, as_text, record
from tests.typed_walks import Walked


def walked(files=None, **figures):
    return Walked("io", files, **figures)


def writer(seconds=40.0, meta=0.0, ranks=range(4), **counters):
    """Each rank writes 1,000 MiB to its own file in 2,000 small requests: 100 MiB/s in all."""
    usual = {"WRITES": 2000, "SEQ_WRITES": 2000, "SIZE_WRITE_100K_1M": 2000, "BYTES_WRITTEN": 1000 * MIB}
    usual |= {"MAX_BYTE_WRITTEN": 1000 * MIB - 1, "F_WRITE_TIME": seconds, "F_META_TIME": meta}
    return [record("POSIX", rank, f"/scratch/out.{rank}", **usual | counters) for rank in ranks]


def reader():
    """Each rank reads 1,000 MiB in 40 s."""
    counters = {"READS": 10, "SEQ_READS": 10, "BYTES_READ": 1000 * MIB, "MAX_BYTE_READ": 1000 * MIB - 1}
    return [record("POSIX", rank, f"/scratch/in.{rank}", F_READ_TIME=40.0, **counters) for rank in range(4)]


def ior(ranks=4, **rates):
    rows = "".join(f"{way} {rate} {rate} {rate} 0 0\n" for way, rate in rates.items())
    return (
        f"IOR-3.3.0: MPI Coordinated Test of Parallel I/O\ntasks : {ranks}\n"
        f"Operation Max(MiB) Min(MiB) Mean(MiB) StdDev Max(OPs)\n{rows}Finished : today\n"
    )


LOG = as_text(writer())
LARGE_REQUESTS = {"SIZE_WRITE_100K_1M": 0}


def test_a_log_alone_finds_small_requests():
    found = walked({"log": LOG})
    assert found.gains() == {"d-small": pytest.approx(1 / 0.6)}
    assert (found.walk.state, found.asks) == ("Finished", [])


def test_a_benchmark_bounds_the_gain():
    found = walked({"log": LOG, "ior": ior(write=400)})
    assert found.saw("D4")["write_rate_share"] == pytest.approx(0.25)
    assert found.gains() == {"d-small": pytest.approx(1 / (0.6 + 0.4 / 4))}


def test_the_benchmark_with_the_nearest_number_of_ranks_counts():
    found = walked({"log": LOG, "ior": ior(64, write=4000) + ior(4, write=125)})
    assert found.gains() == {"d-volume": pytest.approx(1 / 0.6)}


@pytest.mark.parametrize(
    ("benchmark", "side"),
    [
        (ior(write=125, read=125), "yes"),
        (ior(write=125, read=250), "no"),
        (ior(write=125, read=9000), None),
        (ior(write=125) + ior(read=9000), None),
        (ior(write=400, read=9000), "no"),
    ],
)
def test_reads_are_judged_by_themselves_and_never_against_the_cache(benchmark, side):
    assert walked({"log": as_text(writer() + reader()), "ior": benchmark}).side("D4") == side


def test_a_direction_without_a_benchmark_sets_no_limit_on_the_gain():
    found = walked({"log": as_text(writer() + reader()), "ior": ior(write=400)})
    assert found.gains() == {"d-small": pytest.approx(1 / (0.2 + 0.4 / 4))}


def test_a_flaw_in_negligible_io_is_a_note():
    found = walked({"log": as_text(writer(0.01, meta=0.09))})
    assert not found.gains()
    assert found.gains("notes") == {"d-reopen": pytest.approx(1 / (1 - 0.0009))}


def test_one_ranks_metadata_is_not_averaged_away():
    log = as_text(writer(10.0, ranks=[1, 2, 3]) + writer(10.0, meta=35.0, ranks=[0]))
    assert walked({"log": log}).gains() == {"d-reopen": pytest.approx(1 / 0.65)}


def test_a_runtime_in_whole_seconds_cannot_make_a_flaw_a_note():
    log = as_text(writer(0.001, meta=0.009), seconds=1, version="3.21")
    assert "d-reopen" in walked({"log": log}).gains()


def test_overwriting():
    found = walked({"log": as_text(writer(MAX_BYTE_WRITTEN=250 * MIB - 1)), "ior": ior(write=100)})
    assert found.gains() == {"d-repeat": pytest.approx(1 / (0.6 + 0.4 / 4))}


def test_one_writer_is_a_funnel_if_the_computing_is_even():
    files = {"log": as_text(writer(ranks=[0])), "ior": ior(write=1000)}
    assert (list(walked(files).gains()), walked(files).asks) == (["d-time"], ["D15", "D8"])
    assert walked(files, balance_without_output=0.9).gains() == {
        "d-funnel": pytest.approx(1 / (0.6 + 0.4 / 4))
    }


def test_narrow_striping():
    field = {"WRITES": 8, "SEQ_WRITES": 8, "BYTES_WRITTEN": 2 * GIB, "MAX_BYTE_WRITTEN": 2 * GIB - 1}
    log = as_text(
        [record("POSIX", -1, "/f", F_WRITE_TIME=160.0, **field), (*SOLVER[3][:2], "/f", SOLVER[3][3])]
    )
    assert walked({"log": log, "ior": ior(write=1000)}).gains() == {
        "d-stripe": pytest.approx(1 / (0.6 + 0.4 / 4))
    }


def logs(*seconds):
    """All of one job."""
    return {f"log{n}": as_text(writer(time, **LARGE_REQUESTS)) for n, time in enumerate(seconds)}


def test_variation_between_identical_runs():
    found = walked(logs(40.0, 20.0, 50.0) | {"ior": ior(write=1000)})
    assert found.saw("D14") == {"io_time_spread": 2.5}
    assert found.gains() == {"d-busy": pytest.approx(1 / (0.6 + 0.4 / 2))}
    assert walked(logs(40.0, 41.0)).side("D14") is None
    assert walked(logs(40.0, 41.0, 41.000001)).side("D14") is None  # A log and its text.
    assert walked(logs(40.0, 41.0, 42.0)).side("D14") == "no"


def test_the_patterns_of_a_mixed_log():
    found = walked({"log": as_text(SOLVER)})
    assert found.saw("D9") == {"small_write_share": 1, "small_writes": 2048}
    assert found.saw("D10") == {"small_shared_writes": 2048}
    assert found.saw("D11")["random_reads"] == 28
    assert found.saw("D12") == {"misaligned_share": pytest.approx(512 / 2148)}
    assert [found.side(question) for question in ("D5", "D6", "D7", "D13")] == ["no", "no", "yes", "yes"]


@pytest.mark.parametrize("totals", [False, True])
@pytest.mark.parametrize(("reads", "side"), [(1, "no"), (3, "yes")])
def test_the_first_request_to_a_file_is_not_random(reads, side, totals):
    files = [record("POSIX", 0, f"/in.{n}", OPENS=1, READS=reads, F_READ_TIME=0.01) for n in range(1100)]
    assert walked({"log": as_text(files, totals=totals)}).side("D11") == side


def test_a_partial_log_decides_nothing_by_a_quotient():
    found = walked({"log": as_text(writer(), partial=["POSIX"]), "ior": ior(write=400)})
    assert found.gains() == {"d-log": None}
    assert {found.side(f"D{n}") for n in (2, 3, 4, 5, 6, 7, 9, 11, 12)} == {None}


EVEN = dict.fromkeys(
    ("shared_bytes_imbalance", "shared_time_imbalance", "read_imbalance", "write_imbalance"), 0
)
ONLY_LARGE = {"small_shared_reads": 0, "small_shared_writes": 0}
# Question, figure, a value for Yes, one for No, and the figures that leave the answer to it.
THRESHOLDS = [
    ("D1", "incomplete_layers", 0, 1, {"negative_byte_counts": 0}),
    ("D1", "negative_byte_counts", 0, 1, {"incomplete_layers": 0}),
    ("D2", "largest_meta_time", "30.1 s", "30 s", {"meta_share_of_io": 0}),
    ("D2", "meta_share_of_io", 0.301, 0.3, {"largest_meta_time": "1 s"}),
    ("D3", "files_used", 1001, 1000, {}),
    ("D7", "shared_bytes_imbalance", 0.151, 0.15, EVEN),
    ("D7", "shared_time_imbalance", 0.151, 0.15, EVEN),
    ("D8", "balance_without_output", 0.799, 0.8, {}),
    ("D12", "misaligned_share", 0.101, 0.1, {}),
    ("D13", "narrowest_stripe_count", 7, 8, {"on_lustre": "yes", "large_shared_files": 1}),
    ("D13", "on_lustre", "yes", "no", {"narrowest_stripe_count": 1, "large_shared_files": 1}),
    ("D13", "large_shared_files", 1, 0, {"narrowest_stripe_count": 1, "on_lustre": "yes"}),
    ("D14", "io_time_spread", 1.251, 1.25, {}),
]
for way, other in (("read", "write"), ("write", "read")):
    weight, alone = f"{way}_weight", {f"{way}_weight": 1, f"{other}_weight": 0}
    apart = ONLY_LARGE | {f"independent_{other}s": 0}
    THRESHOLDS += [
        ("D4", f"{way}_rate_share", 0.6, 0.599, alone),
        ("D4", weight, 0.099, 0.1, {f"{way}_rate_share": 0, f"{other}_rate_share": 1}),
        ("D5", f"{way}_repeat_factor", 1.501, 1.5, alone),
        ("D5", weight, 0.1, 0.099, alone | {f"{way}_repeat_factor": 2}),
        ("D6", f"stdio_{way}_share", 0.101, 0.1, alone),
        ("D6", weight, 0.1, 0.099, alone | {f"stdio_{way}_share": 1}),
        ("D7", f"{way}_imbalance", 0.301, 0.3, EVEN | alone),
        ("D7", weight, 0.1, 0.099, EVEN | {f"{way}_imbalance": 1}),
        ("D9", f"small_{way}_share", 0.101, 0.1, {f"small_{way}s": 5000, f"small_{other}s": 0}),
        ("D9", f"small_{way}s", 1001, 1000, {f"small_{way}_share": 1, f"small_{other}s": 0}),
        ("D10", f"independent_{way}s", 1001, 1000, apart | {f"collective_{way}s": 0}),
        ("D10", f"collective_{way}s", 0, 1, apart | {f"independent_{way}s": 5000}),
        ("D10", f"small_shared_{way}s", 1001, 1000, apart | {f"independent_{way}s": 0}),
        ("D11", f"random_{way}_share", 0.201, 0.2, {f"random_{way}s": 5000, f"random_{other}s": 0}),
        ("D11", f"random_{way}s", 1001, 1000, {f"random_{way}_share": 1, f"random_{other}s": 0}),
    ]


@pytest.mark.parametrize(("question", "figure", "yes", "no", "others"), THRESHOLDS)
def test_both_sides_of_each_threshold(question, figure, yes, no, others):
    assert [walked(**others | {figure: value}).side(question) for value in (yes, no)] == ["yes", "no"]
