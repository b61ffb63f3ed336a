"""The expected numbers follow from the plan in pallas_writer.ring."""

import zipfile

import pytest

from perfclinic.files.bundles import bundle_of
from perfclinic.files.pallas_files import check_header
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.trace import Matrix
from perfclinic.readers.traces.opening import summary_of
from tests.cases import SAMPLES
from tests.traces.pallas_writer import UNDEFINED, call, ring, send, write

pytest.importorskip("pallas_trace")

from perfclinic.readers.traces.pallas.reading import read

RING = SAMPLES / "pallas" / "ring.zip"


def profile(trace, location):
    rows = location.profile
    names = (trace.regions[region].name for region in rows.regions)
    return dict(zip(names, zip(rows.calls, rows.inclusive, rows.exclusive, strict=True), strict=True))


@pytest.fixture
def unpacked(tmp_path):
    with zipfile.ZipFile(RING) as archive:
        archive.extractall(tmp_path)
    return tmp_path / "ring"


def test_the_sample_gives_its_planned_totals():
    trace = summary_of(RING)
    assert (trace.format, trace.ranks, trace.seconds(trace.duration)) == ("pallas", 3, 41e-6)
    # Each rank makes 34 calls: main, MPI_Init, ten times three, a last one and MPI_Finalize.
    counts = {kind: count for kind, count in trace.event_counts.items() if count}
    assert (trace.events, counts) == (265, {"enter": 102, "leave": 102, "send": 31, "receive": 30})
    assert profile(trace, trace.locations[1]) == {
        "main": (1, 41_000, 0),
        "MPI_Init": (1, 500, 500),
        "solve": (10, 20_000, 20_000),
        "MPI_Send": (10, 1000, 1000),
        "MPI_Recv": (10, 19_000, 19_000),
        "fwrite": (1, 100, 100),
        "MPI_Finalize": (1, 400, 400),
    }
    assert [location.window.time for location in trace.locations] == [
        {"computation": 10_000, "mpi": 30_100},
        {"computation": 20_000, "mpi": 20_000, "io": 100},
        {"computation": 30_000, "mpi": 10_000, "io": 100},
    ]
    assert [location.loop.iterations for location in trace.locations] == [10, 10, 10]
    assert trace.matrix == Matrix((0, 0, 1, 2), (1, 2, 2, 0), (10, 1, 10, 10), (8000, 64, 8000, 8000))
    assert "told by their names" in trace.warnings[0]


def test_threads_nested_loops_and_a_receiver_that_is_not_known(tmp_path):
    # Pallas stores times in pieces of 1,000.
    sweeps = [event for length in (700, 900, 700) for event in call("sweep", 5, *length * call("cell", 3))]
    trace = read(write(tmp_path, [[send(0, 16, UNDEFINED), sweeps]], compression="None"))
    assert [(location.rank, location.thread) for location in trace.locations] == [(0, 0), (0, 1)]
    assert profile(trace, trace.locations[1]) == {"sweep": (3, 6915, 15), "cell": (2300, 6900, 6900)}
    assert (trace.message_bytes, trace.matrix) == (16, Matrix())
    assert "not in the matrix" in trace.warnings[1]


def test_a_cut_file_is_reported(unpacked):
    cut = unpacked / "archive_2/thread_200/event_durations.dat"
    cut.write_bytes(cut.read_bytes()[:300])
    with pytest.raises(InputError, match=r"trace\.pallas: .* truncated or inconsistent"):
        summary_of(unpacked)


def test_a_missing_thread_is_reported(unpacked):
    (unpacked / "archive_1/thread_100/thread.pallas").unlink()
    with pytest.raises(InputError, match=r"archive_1/thread_100/thread\.pallas is missing"):
        read(unpacked / "trace.pallas")


def test_approximate_times_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not keep the exact times"):
        check_header(write(tmp_path, ring(), compression="Histogram"))


def test_another_version_is_refused(unpacked):
    anchor = unpacked / "trace.pallas"
    anchor.write_bytes(b"\x16" + anchor.read_bytes()[1:])
    with pytest.raises(InputError, match="gives the version as 22"):
        check_header(anchor)


def test_an_archive_is_one_piece_of_evidence_unless_it_holds_more(tmp_path):
    assert bundle_of(evidence(RING)).format == "pallas"
    mixed = tmp_path / "mixed.zip"
    mixed.write_bytes(RING.read_bytes())
    with zipfile.ZipFile(mixed, "a") as archive:
        archive.writestr("runs.csv", "cores,time\n1,10\n")
    assert bundle_of(evidence(mixed)) is None


def evidence(path):
    return EvidenceFile(path.name, "", path.stat().st_size, lambda: path.open("rb"))
