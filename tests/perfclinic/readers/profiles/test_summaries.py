import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from perfclinic.readers.profiles.entries import number_in
from tests.folders import assess_files, read
from tests.profiles import by_scope, facts, figures, sample, warns

HPC, APS, LINARO = map(sample, ("vtune/hpc-performance.txt", "aps/hybrid.txt", "linaro-report/forge.txt"))


@seed(3)
@given(st.integers(0, 10**12))
def test_numbers_are_read_with_either_decimal_mark(hundredths):
    english = f"{hundredths / 100:,.2f}"
    german = english.translate(str.maketrans(",.", ".,"))
    assert number_in(english) == number_in(german) == pytest.approx(hundredths / 100)


def test_vtune_keeps_what_the_diagnosis_needs():
    found = figures(read(HPC))
    wanted = {"omp_potential_gain": 0.1, "memory_bound": 0.31, "memory_bandwidth": 45.5e9, "clock": 2.9e9}
    assert {metric: found[metric] for metric in wanted} == pytest.approx(wanted)
    assert not by_scope(read(HPC), "time_share")  # Serial hotspots are no profile of the run.


def test_vtune_gives_a_rate_per_core_only_for_one_thread():
    assert "flop_rate_per_core" not in figures(read(HPC))
    assert figures(read(HPC.replace("Count: 8", "Count: 1")))["flop_rate_per_core"] == 12e9


def test_vtune_tells_its_summaries_from_the_programs_own_timer():
    reading = read(f"Elapsed Time: 1.0s\n{HPC}Elapsed Time: 2.0s\n{sample('vtune/hotspots.txt')}")
    assert [figures(reading, run)["elapsed"] for run in range(len(reading.runs))] == [20, 3]


def test_vtune_warnings_are_passed_on():
    assert warns(read(f"vtune: Warning: No counters.\n{HPC}"), "No counters.")


def test_aps_gives_counts_and_calls_and_leaves_out_what_it_did_not_measure():
    reading = read(APS)
    run = reading.runs[0]
    assert (run.nodes, run.ranks, run.threads) == (2, 8, 2)
    assert by_scope(reading, "mpi_fraction") == {"": 0.25, "MPI_Allreduce": 0.15}
    assert "mpi_imbalance_fraction" not in figures(reading)


@pytest.mark.parametrize(
    ("written", "share"), [("0.00 s", 0), ("4.00 s", 0.02), ("6.00 sec ( 3.00 %)", 0.03)]
)
def test_aps_io_share_in_other_forms(written, share):
    report = APS.replace("16.00 s             8.00% of Elapsed Time", written)
    assert read(report).values["io_fraction"] == pytest.approx(share)


@pytest.mark.parametrize(("report", "cut"), [(APS, " Disk I/O"), (LINARO, "I/O:")])
def test_a_summary_cut_before_its_io_share_gives_none(report, cut):
    reading = read(report.partition(cut)[0])
    assert "io_fraction" not in figures(reading)
    assert warns(reading, "cut short")


def test_linaro_describes_the_node_and_skips_a_breakdown_of_nothing():
    reading = read(LINARO)
    found = {fact.metric: fact.value for fact in reading.facts}
    assert (found["memory_per_node"], found["point_to_point_rate"]) == (256 * 2**30, 1.5e9)
    assert "synchronisation_share" not in found
    assert (reading.runs[0].nodes, reading.runs[0].threads) == (2, 4)


def test_linaro_tiny_share_is_an_upper_bound():
    fact = facts(read(LINARO.replace("12.5%    (15.0s) ||", "<0.1%     (0.0s) |")))["io_fraction"]
    assert (fact.value, fact.bound, fact.source.line) == (0.001, "upper", 11)


def test_linaro_mean_over_unlike_nodes_is_no_core_count():
    assert "cores_per_node" not in read(LINARO.replace("32 physical", "41 physical")).values


def test_a_doubt_about_the_nodes_size_stays_out_of_the_io_remarks():
    result = assess_files({"report.txt": LINARO.replace("32 physical", "41 physical")})
    assert "unlike nodes" in result.files[0].remarks[0]
    assert "at most 0.875" in result.rubrics["io"].rule  # Its share is a mean over the ranks.
    assert "unlike nodes" not in " ".join(result.rubrics["io"].remarks)
