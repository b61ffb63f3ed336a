"""What a finding, a lead and a gain may rest on."""

import pytest

from decision_trees.graph import GraphError
from decision_trees.loading import installed_texts, load_graph
from tests.darshan_logs import MIB, as_text, record
from tests.folders import assess_files
from tests.typed_walks import Walked

BUSY = {"gpu_running_share": "90 %", "gpu_waves": "5"}
IDLE = {"gpu_compute_throughput": "20 %", "gpu_memory_throughput": "10 %"}
WRITES = {"WRITES": 2000, "SEQ_WRITES": 2000, "SIZE_WRITE_100K_1M": 2000, "BYTES_WRITTEN": 1000 * MIB}
WRITES |= {"MAX_BYTE_WRITTEN": 1000 * MIB - 1, "F_WRITE_TIME": 40.0}
LOG = as_text([record("POSIX", rank, f"/scratch/out.{rank}", **WRITES) for rank in range(4)])


def diagnosed(subject, answer, **figures):
    rows = [("answer", subject, answer), *(("figure", name, f'"{text}"') for name, text in figures.items())]
    text = "".join(f'[[decision]]\nkind = "{k}"\nsubject = "{s}"\nvalue = {v}\n' for k, s, v in rows)
    return assess_files({"assessment.toml": '[code]\nname = "Flow"\n', "decisions.toml": text}).diagnosis


@pytest.mark.parametrize("answer", ['"no"', '{ answer = "no", suggested = "yes" }'])
def test_an_overruled_figure_gives_no_gain_and_does_not_turn_the_finding_into_a_note(answer):
    diagnosis = diagnosed("gpu/G6", answer, **BUSY)
    (found,) = diagnosis.findings
    assert (found.outcome.id, found.gain, diagnosis.notes) == ("g-grid", None, ())
    assert "overrules" in found.remark


def test_a_gain_keeps_the_figures_that_were_not_overruled():
    (found,) = diagnosed("gpu/G1", '"yes"', gpu_running_share="10 %", gpu_waves="0.25", **IDLE).findings
    assert found.gain == pytest.approx(4)


def test_small_requests_are_shown_by_their_number():
    (found,) = Walked("io", {"log": LOG}).diagnosis.findings
    assert found.outcome.id == "d-small"
    assert [(each.name, each.figure.number) for each in found.evidence[:2]] == [
        ("small_write_share", 1),
        ("small_writes", 8000),
    ]


def test_the_absence_of_bank_conflicts_is_no_lead_to_the_memory_limit():
    assert not Walked("gpu", gpu_conflict_share="0 %").gains("leads")
    figures = {"gpu_memory_throughput": "90 %", "gpu_memory_lead": "50 %"}
    assert list(Walked("gpu", gpu_conflict_share="0 %", **figures).gains("leads")) == ["g-memory"]


def test_an_io_log_alone_asks_for_no_runs_on_many_nodes():
    found = Walked("inter_node", {"log": LOG})
    assert (found.side("N2"), found.asks) == ("yes", [])


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ('rests_on = ["D4"]', 'rests_on = ["D9"]', "outcome d-volume: D9 is not on the way"),
        ("version = 3", "version = " + "9" * 5000, "too many digits"),
    ],
    ids=["ground", "digits"],
)
def test_a_faulty_graph_is_refused(before, after, message):
    with pytest.raises(GraphError, match=message):
        load_graph(installed_texts()["io"].replace(before, after))
