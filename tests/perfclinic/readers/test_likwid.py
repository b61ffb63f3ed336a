from pathlib import Path

import pytest

from tests.folders import read

SAMPLES = Path(__file__).parents[2] / "samples"
COUNTERS = (SAMPLES / "likwid-perfctr/flops-dp-2cores.txt").read_text()
REGIONS = (SAMPLES / "likwid-perfctr/two-regions.csv").read_text()
MPI = (SAMPLES / "likwid-mpirun/four-ranks.txt").read_text()
PEAK = (SAMPLES / "likwid-bench/peakflops-scalar.txt").read_text()
STREAM = (SAMPLES / "likwid-bench/stream-2threads.txt").read_text()


def figures(reading, position=0):
    return {fact.metric: fact.value for fact in reading.facts if fact.run == reading.runs[position].id}


def test_the_rate_cites_its_row():
    (rate,) = [fact for fact in read(COUNTERS).facts if fact.metric == "flop_rate_per_core"]
    assert "DP [MFLOP/s] STAT" in COUNTERS.splitlines()[rate.source.line - 1]


def test_regions_are_kept_apart():
    reading = read(REGIONS)
    assert [run.label for run in reading.runs] == ["region setup, MEM_DP", "region solve, MEM_DP"]
    solve = figures(reading, 1)
    assert (solve["flop_rate"], solve["memory_bandwidth"], solve["memory_volume"]) == (1.5e9, 5e8, 4e9)
    assert not reading.warnings


def test_counters_round_the_benchmark_are_a_calibration():
    reading = read(COUNTERS.replace("converged\n", PEAK))
    assert (reading.format, reading.runs[0].purpose) == ("likwid-perfctr", "calibration")
    assert (figures(reading)["counted_flops"], figures(reading)["reported_flops"]) == (4e10, 8388608000)


@pytest.mark.parametrize("log", [PEAK + COUNTERS, COUNTERS + PEAK, PEAK + REGIONS, COUNTERS + PEAK + REGIONS])
def test_counters_beside_the_benchmark_are_the_codes(log):
    assert {run.purpose for run in read(log).runs if run.format == "likwid-perfctr"} == {"counters"}


def test_mpirun_gives_ranks_and_nodes_and_no_precision_on_zen():
    reading = read(MPI)
    (run,) = reading.runs
    assert (run.cores, run.ranks, run.nodes, run.threads) == (4, 4, 2, 1)
    assert "double_flop_rate" not in figures(reading)


def test_a_stat_table_alone_is_enough():
    reading = read(
        "| Metric | Sum | Min | Max | Avg | %ile 25 | %ile 50 | %ile 75 |\n+---+\n"
        "| Runtime (RDTSC) [s] STAT | 640 | 10 | 10 | 10 | 10 | 10 | 10 |\n"
        "| CPI STAT | 0 | 0 | 0 | 0 | 0 | 0 | 0 |\n"
        "| DP [MFLOP/s] STAT | 6400 | 0 | 800 | 100 | 0 | 0 | 0 |\n+---+\n"
    )
    found = figures(reading)
    assert (reading.format, found["cores"], found["flop_rate_per_core"]) == ("likwid-mpirun", 64, 1e8)
    assert (found["silent_share"], found["zero_cpi_share"]) == (0.75, 1)
    assert "cpi" not in found


@pytest.mark.parametrize("cell", ["-", "nan"])
def test_a_missing_rate_is_not_zero(cell):
    reading = read(REGIONS.replace(",1500,", f",{cell},"))
    assert "flop_rate" not in figures(reading, 1)
    assert reading.warnings


@pytest.mark.parametrize("sample", [COUNTERS, REGIONS, MPI, PEAK, STREAM], ids=range(5))
def test_a_cut_never_changes_a_rate(sample):
    def rates(text):
        wanted = ("flop_rate_per_core", "core_peak", "stream_bandwidth", "memory_bandwidth")
        return {(fact.metric, fact.value) for fact in read(text).facts if fact.metric in wanted}

    whole = rates(sample)
    assert whole
    assert all(rates(sample[:end]) <= whole for end in range(len(sample), 0, -23))


@pytest.mark.parametrize(
    ("name", "threads", "metric", "value"),
    [
        ("peakflops", 1, "core_peak", 7283.06e6),
        ("peakflops", 2, "loaded_core_peak", 3641.53e6),
        ("peakflops_sp", 1, "single_peak", 7283.06e6),
        ("peakflops_sse", 1, "vector_peak", 7283.06e6),
        ("peakflops_sp_avx_fma", 1, "single_vector_peak", 7283.06e6),
    ],
)
def test_each_peak_has_its_own_name(name, threads, metric, value):
    found = figures(read(PEAK.replace("peakflops", name).replace("1 threads", f"{threads} threads")))
    assert {key: rate for key, rate in found.items() if "peak" in key} == {metric: pytest.approx(value)}


def test_a_stream_within_the_cache_is_no_memory_bandwidth():
    reading = read(STREAM.replace("999999744", "2000000"))
    assert "stream_bandwidth" not in figures(reading)
    assert "may fit in the caches" in reading.warnings[0]


def table(*rows, events=()):
    head = "Event,Counter,HWThread 0\n" * bool(events)
    return head + "\n".join([*events, "Metric,HWThread 0", "Runtime (RDTSC) [s],10", *rows, ""])


@pytest.mark.parametrize(
    ("row", "metric", "value"),
    [
        ("FP rate [MFLOP/s],500", "flop_rate", 5e8),
        ("DP (FP) [MFLOP/s],9\nDP (FP+SVE512) [MFLOP/s],500", "flop_rate", 5e8),
        ("Bad Speculation [%],25", "bad_speculation", 0.25),
        ("Bad Speculation,0.25", "bad_speculation", 0.25),
        ("Backend Bound,0.5", "backend_bound", 0.5),
        ("L2 Memory bound,50", "memory_bound", 0.5),
    ],
)
def test_rows_by_other_processors_names(row, metric, value):
    assert figures(read(table(row)))[metric] == value


@pytest.mark.parametrize(("unit", "bound"), [("MBytes/s", "lower"), ("MByte/s", "exact")])
def test_zens_remote_share_is_a_lower_bound(unit, bound):
    reading = read(table(f"Local bandwidth [{unit}],900", f"Remote bandwidth [{unit}],100"))
    assert [(f.value, f.bound) for f in reading.facts if f.metric == "remote_share"] == [(0.1, bound)]


@pytest.mark.parametrize(("printed", "warned"), [(2500, True), (0, True), (4500, False)])
def test_the_events_outrank_the_printed_rate(printed, warned):
    counts = {"SCALAR": 5 * 10**9, "128B_PACKED": 0, "256B_PACKED": 10**10}  # 45e9 operations in 10 s.
    events = [f"FP_ARITH_INST_RETIRED_{width}_DOUBLE,PMC0,{count}" for width, count in counts.items()]
    reading = read(table(f"DP [MFLOP/s],{printed}", events=events))
    assert (figures(reading)["flop_rate_per_core"], bool(reading.warnings)) == (4.5e9, warned)


def test_a_run_names_its_processor_only_where_likwid_does():
    header = "CPU name:\t{}\nCPU clock:\t2.00 GHz\n"
    devices = [
        read(header.format(name) + table("CPI,1")).runs[0].device for name in ("AMD  EPYC 7702", "nil")
    ]
    assert devices == ["AMD EPYC 7702", ""]
