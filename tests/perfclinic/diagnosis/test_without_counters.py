"""Where the shipped graphs lead with the figures that samples and one node give."""

import pytest

from perfclinic.studies.reassessment.findings import finding_changes
from reports.document import Edition
from reports.html import render_html
from tests.pools import diagnosis, gains, run
from tests.reports.walked import walked

GENERIC = {"fully_optimised": "no", "built_for_node": "no", "user_share": 1}
PARALLEL = {"one_worker_serial_share": 0, "thread_serialisation_efficiency": 1}
EVEN = PARALLEL | {"worker_balance": 1, "thread_wait_share": 0, "rank_communication_efficiency": 1}
IO = {"io_is_sampled": "yes", "slowest_io_share": 0.5}


def found(**figures):
    return set(gains(diagnosis(**figures).findings))


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        (GENERIC | {"unoptimised_share": 0}, ""),
        ({"unoptimised_share": 0.9, "mathlib_share": 0.3}, "c-build"),
        ({"unoptimised_share": 0.5, "mathlib_share": 0.3}, "c-build c-mathlib"),
        (
            GENERIC | {"unoptimised_share": 0, "strided_share": 0.4, "scalar_loop_share": 0.4},
            "c-stride c-scalar",
        ),
        ({"strided_share": 0.9, "scalar_loop_share": 0.9}, "c-stride"),
        (PARALLEL | {"worker_balance": 0.5}, "t-imbalance"),
        (EVEN | {"interpreter_lock_share": 0.5}, "t-gil"),
        (EVEN | {"work_inflation": 1.5}, "t-inflation"),
        (EVEN | {"work_inflation": 1.5, "remote_traffic_share": 0.5}, "t-numa"),
        (
            EVEN | {"worker_balance": 0.6, "loss_beside_imbalance": 0.2, "thread_wait_share": 0.2},
            "t-imbalance t-sync",
        ),
        (IO, "d-time"),
        (IO | {"slowest_io_share": 0.1}, ""),
        (IO | {"meta_share_of_io": 0.8}, "d-metadata"),
        (IO | {"meta_share_of_io": 0, "text_share_of_io": 0.8}, "d-stdio"),
        (IO | {"meta_share_of_io": 0, "small_write_share": 1, "small_writes": 5000}, "d-small"),
    ],
)
def test_findings(figures, expected):
    assert found(**figures) == set(expected.split())


def test_a_generic_build_is_a_note():
    assert list(gains(diagnosis(**GENERIC, unoptimised_share=0).notes)) == ["c-build"]


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ({"loss_among_ranks": "yes", "is_python": "yes"}, "Change the decomposition"),
        ({"loss_among_ranks": "no", "is_python": "yes"}, "chunksize"),
        ({"loss_among_ranks": "no"}, "schedule(dynamic)"),
        ({}, "For MPI ranks"),
    ],
)
def test_the_remedy_fits_the_kind_of_worker(figures, words):
    (finding,) = diagnosis(**PARALLEL, worker_balance=0.5, **figures).findings
    assert words in finding.remedy


def ranks(balance=1.0, communication=0.5, **layout):
    figures = {"load_balance": balance, "communication_efficiency": communication}
    return run(
        {"elapsed": 10, "mpi_efficiency": balance * communication, **figures}, ranks=2, threads=1, **layout
    )


@pytest.mark.parametrize(("size", "outcome"), [("8 B", "n-small"), ("1 MB", "n-copy")])
def test_ranks_on_one_node_reach_the_mpi_causes_and_finish(size, outcome):
    figures = {"wait_share_of_mpi": 0, "collective_share_of_transfer": 0, "median_message_size": size}
    result = diagnosis(ranks(nodes=1), **figures)
    assert (gains(result.findings), result.leads, result.measurements) == ({outcome: 2}, (), ())
    assert (result.state_of("intra_node"), result.state_of("inter_node")) == ("Finished", "Finished")


def test_waiting_ranks_are_a_finding_while_the_finer_cause_is_asked_for():
    result = diagnosis(ranks(nodes=1))
    assert (gains(result.findings), result.state_of("intra_node")) == ({"t-sync": 2}, "In progress")
    assert [each.question.id for each in result.measurements] == ["N9"]


def test_uneven_ranks_on_one_node_are_named_once():
    result = diagnosis(ranks(0.6, 1, nodes=1), one_worker_serial_share=0)
    assert (list(gains(result.findings)), result.leads) == (["t-imbalance"], ())


@pytest.mark.parametrize(("nodes", "words"), [(1, "on one node only"), (None, "assumed to span several")])
def test_a_profile_without_a_node_count_is_on_the_node_of_the_other_runs(nodes, words):
    result = diagnosis(ranks(), run({"elapsed": 10}, "scaling", cores=2, nodes=nodes))
    assert words in result.support["inter_node/N3"][0].text


@pytest.mark.parametrize(
    ("after", "fate"),
    [
        (IO | {"slowest_io_share": 0.1}, "gone"),
        (IO | {"meta_share_of_io": 0.8}, "not_measured_again"),
        ({"io_is_sampled": "yes"}, "not_measured_again"),
    ],
)
def test_a_coarse_finding_is_gone_only_if_its_cost_is(after, fate):
    changes = finding_changes(diagnosis(**IO), diagnosis(**after))
    assert [change.fate for change in changes if change.finding.outcome.id == "d-time"] == [fate]


def test_a_note_without_a_gain_is_printed():
    page = render_html(walked({"fully_optimised": "no", "unoptimised_share": "0"}), Edition())
    assert "no loss of time was shown" in page
