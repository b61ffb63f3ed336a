"""Real traces of the programs in tests/programs/traced. Expected times were summed from otf2-print."""

import json
from dataclasses import replace
from functools import cache

import msgspec
import pytest

from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import file_at
from perfclinic.files.result_json import as_document
from perfclinic.model.inputs import Inputs
from perfclinic.model.trace import Bin
from perfclinic.readers.reading import Reading
from perfclinic.readers.recognising import read_file
from perfclinic.readers.traces.facts.summarising import reading_of
from tests.cases import SAMPLES
from tests.folders import read

TRACES = SAMPLES / "otf2"
EXPECTED = json.loads((TRACES / "expected.json").read_text())


@cache
def reading(name):
    return read_file(file_at(TRACES / name, name))


def assessed(name, **description):
    file = file_at(TRACES / f"{name}.tar.gz", f"{name}.tar.gz")
    return assess_inputs(Inputs(description, (file,)), read=lambda file, _: reading(file.name))


def answers(result):
    return {question["id"]: question["answer"] for question in as_document(result)["questions"]}


@pytest.mark.parametrize("name", EXPECTED)
def test_it_gives_the_expected_values_and_can_be_stored(name):
    found, expected = reading(name), EXPECTED[name]["values"]
    assert (found.format, found.error) == ("otf2", None)
    for key, value in expected.items():
        assert found.values[key] == (pytest.approx(value, rel=1e-3) if type(value) is float else value)
    assert msgspec.json.decode(msgspec.json.encode(found), type=Reading) == found


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mpi-healthy", {"N3": "yes", "N7": "yes", "N13": "no", "T2": "yes", "T3": "no", "T5": "no"}),
        ("mpi-imbalance", {"N3": "no", "N7": "no", "T2": "no", "T3": "no", "T7": "no"}),
        ("mpi-tiny-messages", {"N3": "no", "N7": "yes", "N13": "yes"}),
        ("threads-healthy", {"T2": "yes", "T3": "no", "T7": "yes", "T5": None, "N3": None}),
        ("threads-contention", {"T2": "yes", "T3": "yes", "N7": None}),
        ("file-io", {"T2": None, "T3": None, "N3": None}),
    ],
)
def test_a_planted_flaw_answers_its_questions(name, expected):
    found = answers(assessed(name))
    assert {question: found.get(question) for question in expected} == expected


def test_ranks_that_work_for_40_and_200_ms_have_a_balance_of_60_percent():
    assert reading("mpi-imbalance.tar.gz").values["load_balance"] == pytest.approx(120 / 200, abs=0.002)


def test_a_trace_of_mpi_alone_does_not_clear_the_threads_of_a_hybrid_code():
    found = answers(assessed("mpi-healthy", code={"parallel_models": ["MPI", "OpenMP"]}))
    assert found["N7"] == "yes"
    assert not found.keys() & {"T3", "T5", "T7"}


def test_the_io_score_leaves_out_metadata():
    assert assessed("file-io").rubrics["io"].score == pytest.approx(
        1 - (0.125240 + 0.187618) / 0.426851, 1e-4
    )
    assert reading("file-io.tar.gz").values["meta_time"] == pytest.approx(280.289e-6)


def test_a_trace_that_did_not_watch_io_gives_no_io_score():
    assert assessed("mpi-healthy").rubrics["io"].verdict == "not_assessed"


def test_the_hotspots_leave_out_a_thread_that_only_joins_the_others():
    result = assessed("threads-contention")
    assert {spot.name: spot.share for spot in result.profiles[0].hotspots} == pytest.approx(
        {"[code outside the traced calls]": 0.9042 / 1.5771, "pthread_mutex_lock": 0.6727 / 1.5771}, abs=1e-3
    )
    assert [(trace.file, trace.summary.events) for trace in result.traces] == [
        ("threads-contention.tar.gz", 110)
    ]


def test_a_cut_archive_gives_no_figure():
    found = read((TRACES / "mpi-tiny-messages.tar.gz").read_bytes()[:60_000])
    assert found.error.startswith("input")
    assert (found.facts, found.values, found.trace) == ((), {}, None)


def test_message_sizes_are_not_judged_where_the_tracer_missed_some():
    name = "mpi-tiny-messages.tar.gz"
    trace, file = reading(name).trace, file_at(TRACES / name, name)
    regions = [replace(r, name="MPI_Sendrecv") if r.name == "MPI_Recv" else r for r in trace.regions]
    partial = reading_of(replace(trace, regions=tuple(regions)), file)
    assert "N13" not in answers(assess_inputs(Inputs({}, (file,)), read=lambda *_: partial))


def test_the_middle_message_is_the_lower_of_two():
    name = "mpi-tiny-messages.tar.gz"
    sizes = (Bin(8, 9, 10, 80), Bin(65_536, 73_728, 10, 655_360))
    found = reading_of(replace(reading(name).trace, message_sizes=sizes), file_at(TRACES / name, name))
    assert [fact.value for fact in found.facts if fact.metric == "middle_message_size"] == [8]
