import shutil
import sys
from collections import Counter

import pytest

from benchmarks.make_trace import make_trace
from perfclinic.model.errors import InputError
from perfclinic.model.trace import Bin, Loop, Matrix, Profile, Window
from perfclinic.readers.traces import supervising
from perfclinic.readers.traces.otf2 import native
from perfclinic.readers.traces.supervising import summarise
from tests.traces.otf2_writer import write_trace

MAIN = (
    "1000+main 1000+MPI_Init 1040-MPI_Init 1050+f 1060+f 1090-f 1100-f "
    "1200+MPI_Send 1200>0,100,pair 1200>1,8 1200>0,0,self 1200>1,5,bridge 1200>7,3 "
    "1200>4294967294,80 1300-MPI_Send 1360+MPI_Finalize 1400-MPI_Finalize 1400-main"
)
COMMUNICATORS = {"pair": [2, 0], "self": "self", "bridge": ([1, 2], [0])}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """The last process is world rank 0."""
    ranks = ["1000+f 1000>0,9,bridge 1010-f", "1000+f 1010-f", [MAIN, "1100+write 1120-write"]]
    return write_trace(tmp_path_factory.mktemp("mixed"), ranks, communicators=COMMUNICATORS, world=[2, 0, 1])


@pytest.fixture(scope="module")
def summary(mixed):
    return summarise(mixed)


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ring")
    return folder / "traces.otf2", make_trace(folder, rank_count=3, events=3600)


def test_recursion_is_counted_once(summary):
    names = [region.name for region in summary.regions]
    assert names == ["f", "main", "MPI_Init", "MPI_Send", "MPI_Finalize", "write"]
    assert summary.locations[0].profile == Profile(
        regions=(0, 1, 2, 3, 4),
        calls=(2, 1, 1, 1, 1),
        inclusive=(50, 400, 40, 100, 40),
        exclusive=(50, 170, 40, 100, 40),
        summed=(80, 400, 40, 100, 40),
        least=(30, 400, 40, 100, 40),
    )
    assert summary.regions[0].durations == (Bin(10, 12, 2, 20), Bin(28, 32, 1, 30), Bin(48, 56, 1, 50))


def test_locations_are_numbered_by_world_rank(summary):
    places = [(each.name, each.rank, each.thread) for each in summary.locations]
    assert places == [("Thread 2.0", 0, 0), ("Thread 2.1", 0, 1), ("Thread 0.0", 1, 0), ("Thread 1.0", 2, 0)]


def test_time_by_kind(summary):
    main, helper = summary.locations[:2]
    assert (summary.duration, main.time) == (400, {"computation": 220, "mpi": 180})
    assert main.window == Window(40, 360, {"computation": 220, "mpi": 100})
    assert main.slices["mpi"] == (10,) * 4 + (0,) * 16 + (10,) * 10 + (0,) * 6 + (10,) * 4
    assert (helper.window, helper.slices) == (None, {"io": (0,) * 10 + (10, 10) + (0,) * 28})


def test_receivers_are_translated_to_world_ranks(summary):
    assert summary.matrix == Matrix((0, 0, 0, 1), (0, 1, 2, 0), (1, 1, 2, 1), (0, 8, 105, 9))
    assert (summary.messages, summary.message_bytes) == (6, 125)
    assert "no rank of their communicator: 1." in summary.warnings[0]


def test_totals_equal_those_counted_while_writing(ring):
    anchor, totals = ring
    shares = []
    summary = summarise(anchor, shares.append)
    ticks = Counter()
    for each in summary.locations:
        ticks.update(dict(zip(each.profile.regions, each.profile.exclusive, strict=True)))
    assert {summary.regions[r].name: summary.seconds(t) for r, t in ticks.items()} == totals["exclusive_time"]
    for name in ("ranks", "events", "messages", "message_bytes"):
        assert getattr(summary, name) == totals[name]
    assert Counter(summary.event_counts) == Counter(enter=1503, leave=1503, send=300, receive=300)
    first = summary.locations[0]
    assert first.loop == Loop(parent=0, body=(1,), iterations=100, ticks=first.end - 100)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_machine_code_gives_the_same_summary(mixed, summary, ring):
    assert summarise(mixed, callbacks="native") == summary
    assert summarise(ring[0], callbacks="native") == summarise(ring[0], callbacks="plain")


def test_machine_code_is_kept_in_the_first_folder_that_takes_it(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    paths, compiled = [tmp_path / "file" / "code", tmp_path / "cache" / "code"], []
    monkeypatch.setattr(native, "_cache_paths", lambda: paths)
    monkeypatch.setattr(native, "_object_code", lambda: compiled.append(1) or b"machine code")
    monkeypatch.setattr(native, "Native", bytes)
    assert native.load(compile_if_needed=False) is None
    assert native.load(compile_if_needed=True) == native.load(compile_if_needed=True) == b"machine code"
    assert len(compiled) == 1
    paths[1].write_bytes(paths[1].read_bytes()[:-1])
    assert native.load(compile_if_needed=False) is None


def test_eztrace_may_end_its_threads_untidily(tmp_path):
    main = "0+Working 50+EZTrace~finalize 51-Working 52-EZTrace~finalize"
    summary = summarise(write_trace(tmp_path, [[main, "0+Working 10+sem_wait 50-Working"]], eztrace=True))
    assert [each.time for each in summary.locations] == [
        {"computation": 51, "overhead": 1},
        {"computation": 10, "threads": 40},
    ]
    assert (summary.creator, summary.regions[0].placeholder) == ("EZTrace", True)
    assert "still running when the program ended: 1." in summary.warnings[0]


def test_what_the_trace_leaves_out_is_said(tmp_path):
    summary = summarise(write_trace(tmp_path, ["0+MPI_Sendrecv 1-MPI_Sendrecv", ""], eztrace=True))
    assert "Ranks without any recorded call: 1 of 2." in summary.warnings[0]
    assert "does not record the messages of MPI_Sendrecv" in summary.warnings[1]


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("0+main 1+f 2-f", "ends inside 'main'"),
        ("0+f 1-f 2-f", "leaves a region that it never entered"),
        ("0+main 1+f 2-main 3-f", "leaves a region other than the one it entered last"),
    ],
)
def test_an_inconsistent_trace_is_refused(tmp_path, script, fault):
    with pytest.raises(InputError, match=rf"traces.otf2: .*1.evt \(rank 1, thread 0\) {fault}"):
        summarise(write_trace(tmp_path, ["0+f 1-f", script]))


@pytest.mark.parametrize(
    ("name", "change", "fault"),
    [
        ("traces/1.evt", lambda data: data[:5000], "traces/1.evt is cut short"),
        ("traces/1.evt", lambda data: data[:5000] + data[-2:], r"truncated or inconsistent: 1\.evt"),
        ("traces/1.evt", None, "traces/1.evt is missing"),
        ("traces.def", lambda data: data[:-9], "traces.def is cut short"),
        ("traces.otf2", lambda data: b"text", "the anchor file cannot be read"),
    ],
)
def test_a_damaged_file_is_named(ring, tmp_path, name, change, fault):
    path = shutil.copytree(ring[0].parent, tmp_path / "copy") / name
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(InputError, match=fault):
        summarise(tmp_path / "copy" / "traces.otf2")


def test_fewer_events_than_declared_are_refused(tmp_path):
    anchor = write_trace(tmp_path, ["0+f 1-f", "0+f 1-f 2+f 3-f"])
    shutil.copy(tmp_path / "traces" / "0.evt", tmp_path / "traces" / "1.evt")
    with pytest.raises(InputError, match="has 2 events, and declares 4"):
        summarise(anchor)


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("import os; os.kill(os.getpid(), 9)", "library stopped"),
        ("import time; time.sleep(60)", "took too long"),
    ],
)
def test_a_child_that_dies_or_hangs_is_reported(mixed, monkeypatch, code, fault):
    monkeypatch.setattr(supervising, "CHILD", (sys.executable, "-c", code))
    if "sleep" in code:
        monkeypatch.setattr(supervising, "MOST_SILENT_SECONDS", 0.05)
    with pytest.raises(InputError, match=fault):
        summarise(mixed)


def test_the_missing_extra_is_named(mixed, monkeypatch):
    monkeypatch.setattr(supervising, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"Install perfclinic\[traces\]"):
        summarise(mixed)
