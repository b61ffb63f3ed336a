import pytest

from tests.folders import assess_files, read
from tests.profiles import by_scope, facts, figures, sample, warns

VERBOSE, CONCISE = sample("mpip/verbose-2ranks.mpiP"), sample("mpip/concise-3ranks.mpiP")


def with_table(title, *rows):
    head = VERBOSE.partition("@--- Callsites")[0]
    return read("\n".join([head, f"@--- {title} ---", *rows, "@--- End of Report ---", ""]))


def test_ranks_give_the_load_balance():
    reading = read(VERBOSE)
    assert figures(reading, 0, "rank 0") == {"application_time": 1.98, "mpi_time": 0.786}
    assert figures(reading)["load_balance"] == pytest.approx((60.39 + 99.82) / 2 / 99.82)


def test_sites_are_summed_by_call():
    reading = read(CONCISE)
    assert figures(reading, 0, "MPI_Allreduce") == pytest.approx(
        {"mpi_time": 2.2514, "mpi_fraction": 0.3424, "mpi_calls": 300}
    )
    totals = [figures(reading)[metric] for metric in ("messages", "collective_calls", "collective_bytes")]
    assert totals == [0, 300, 2400]
    assert figures(read(VERBOSE), 0, "MPI_Allreduce, site 1") == {"messages": 200, "collective_size": 8}


def test_a_top_twenty_that_leaves_sites_out_is_a_lower_bound():
    reading = with_table("Aggregate Time (top twenty)", *(f"Bcast {site} 10 1.00 4.00" for site in range(20)))
    share = facts(reading)["collective_share"]
    assert (share.value, share.bound) == (0.8, "lower")


def test_the_histogram_is_summed_by_size():
    rows = ("Isend 60 2 - 3 1024 - 2047", "Send 15 2 - 3 1024 - 2047", "Send 25 2 - 3 8 - 15")
    reading = with_table("Aggregate Point-To-Point Sent (top twenty, descending)", *rows)
    assert by_scope(reading, "sent_share") == {"1024 to 2047 B": 0.75, "8 to 15 B": 0.25}


def test_a_cut_table_is_left_out():
    assert not read(VERBOSE.partition("   1       1.98")[0]).facts
    reading = read(VERBOSE.partition("Allreduce               2       3.65")[0])
    assert by_scope(reading, "mpi_fraction") == pytest.approx({"": 0.199})
    assert warns(reading, "cut short")


def two_ranks(call):
    """Both ranks spend 4 s in MPI. Each is the one that waits at one of two call sites."""
    return (
        "@ mpiP\n@--- MPI Time (seconds) ---\n0 10 4 40.00\n1 10 4 40.00\n* 20 8 40.00\n"
        f"@--- Aggregate Time (top twenty) ---\n{call} 1 4000 20.00 50.00\n{call} 2 4000 20.00 50.00\n"
        "@--- Callsite Time statistics (all, milliseconds): 4 ---\n"
        f"{call} 1 0 100 40 35 1 35 87\n{call} 1 1 100 9 5 1 5 13\n{call} 1 * 200 40 20 1 20 50\n"
        f"{call} 2 0 100 9 5 1 5 13\n{call} 2 1 100 40 35 1 35 87\n{call} 2 * 200 40 20 1 20 50\n"
        "@--- End of Report ---\n"
    )


def test_time_beyond_the_quickest_rank_is_waiting():
    waiting = facts(read(two_ranks("Allreduce")))["collective_wait_share"]
    assert (waiting.value, waiting.bound) == (pytest.approx(2 * 3 / 8), "lower")
    assert "collective_wait_share" not in facts(read(two_ranks("Bcast")))


@pytest.mark.parametrize("report", [two_ranks("Allreduce"), CONCISE], ids=["by site", "by rank"])
def test_waiting_in_a_collective_is_not_its_cost(report):
    found = assess_files({"run.mpiP": report}).diagnosis
    outcomes = {each.outcome.id for each in (*found.findings, *found.leads)}
    assert "n-collwait" in outcomes
    assert "n-collcost" not in outcomes


def test_an_uneven_broadcast_is_not_taken_for_its_cost():
    found = assess_files({"run.mpiP": CONCISE.replace("Allreduce", "Bcast")}).diagnosis
    assert "n-collcost" not in {each.outcome.id for each in (*found.findings, *found.leads)}
