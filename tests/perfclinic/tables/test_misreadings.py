"""Columns that look like something they are not."""

import pytest

from perfclinic.model.facts import Trait
from tests.perfclinic.tables import read, times, values


@pytest.mark.parametrize(
    "header",
    ["Loop Time", "Wall time (s)", "t [s]", "elapsed", "seconds", "runtime_ms", "Total time", "mean",
     "MPI_Wtime (s)", "Time per time step", "Time to solution", "total_s", "looptime"],
)  # fmt: skip
def test_ordinary_names_for_the_runtime(header):
    reading = read(f"cores,{header}\n1,9\n2,5\n")
    assert (len(times(reading)), reading.warnings) == (2, ())


@pytest.mark.parametrize(
    "headers",
    ["Runtime (s),Total compute time (s)", "Run time,Total halo time", "Runtime,Total time steps",
     "MPI_Wtime (s),Barrier time (s)", "Elapsed,Flux time", "time,gflop_s", "time,cells_s", "Wall,Time step"],
)  # fmt: skip
def test_the_whole_run_outranks_parts_and_rates(headers):
    reading = read(f"cores,{headers}\n1,9,4\n2,5,4\n")
    assert (times(reading), reading.warnings) == ([(1, 9), (2, 5)], ())


@pytest.mark.parametrize(
    "headers",
    ["Max time (s),Halo time (s)", "Max time,Flux time", "Total,Solver time", "Time,Total compute time",
     "Runtime,Runtime tuned", "Runtime,Total time", "gflop_s,x", "Triad MB_s,x", "ns/day per node,x",
     "Time steps,x", "katom-step/s,x",
     "Ideal steps/s,x", "Time x cores,x", "Performance (ns),x"],
)  # fmt: skip
def test_a_doubtful_runtime_is_refused_until_chosen(headers):
    content = f"cores,{headers}\n1,9,4\n2,5,4\n"
    assert "runtime" in read(content).error
    assert times(read(content, roles={2: "time"}, time_unit="s")) == [(1, 9), (2, 5)]


def test_a_serial_row_keeps_its_size():
    reading = read("Cores,Size,Time\nserial,1000,10\nserial,8000,OOM\nserial,,7\n1,1000,11\n")
    serial = [(run.serial, run.cores, run.size, run.failure) for run in reading.runs[:3]]
    assert serial == [
        (True, None, 1000, ""),
        (True, None, 8000, "marked OOM"),
        (True, None, None, ""),
    ]
    tied = [(fact.run, fact.value) for fact in reading.facts if fact.metric == "serial_time"]
    assert tied == [(reading.runs[0].id, 10), (reading.runs[2].id, 7)]
    assert times(reading) == [(1, 11)]


@pytest.mark.parametrize(("header", "serial"), [("Build", [6]), ("Partition", [])])
def test_a_serial_build_named_in_another_column(header, serial):
    assert values(read(f"{header},Cores,Time\nserial,1,6\nomp,1,9\nomp,2,5\n"), "serial_time") == serial


@pytest.mark.parametrize(
    ("headers", "cells", "nodes", "cores"),
    [
        ("Ranks,Ranks per node", "32,16", 2, 32),
        ("Ranks,Ranks per node", "40,16", 3, 40),
        ("Cores,Cores per node", "8,128", 1, 8),
        ("Ranks,Threads,Cores per node", "64,4,128", 2, 256),
        ("Threads,Cores per node", "4,128", 1, 4),
        ("Cores,ppn,Threads", "256,16,4", 4, 256),
    ],
)
def test_nodes_follow_from_counts_per_node(headers, cells, nodes, cores):
    reading = read(f"{headers},Time\n{cells},9\n")
    assert (reading.runs[0].nodes, values(reading, "nodes"), times(reading)) == (nodes, [nodes], [(cores, 9)])
    assert any("÷" in fact.source.place for fact in reading.facts)


@pytest.mark.parametrize("content", ["Cores,ppn,Time\n64,16,9\n", "Cores,Atoms per node,Time\n64,16,9\n"])
def test_nodes_are_not_guessed(content):
    assert "Add a column “Nodes”" in read(content).error


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [("Slurm state", "COMPLETED", "FAILED"), ("retcode", 0, 139), ("Error", "", "segfault"),
     ("Error", "none", "Segmentation fault"), ("Check", "PASS", "FAIL"), ("Converged", "yes", "no"),
     ("Timeout", "false", "true"), ("Error code", 0, 1)],
)  # fmt: skip
def test_status_columns_by_other_names(header, good, bad):
    assert times(read(f"cores,time,{header}\n1,9,{good}\n2,1,{bad}\n")) == [(1, 9)]


@pytest.mark.parametrize(
    ("content", "sizes"),
    [
        ("Nodes,Atoms per node,Time\n1,1000,9\n4,2000,9\n", [1000, 8000]),
        ("Ranks,Threads,Cells/core,Time\n1,2,10,9\n4,2,10,9\n", [20, 80]),
        ("Nodes,Atoms per node,Time\n1,1000,9\n3,333,4\n", [1000, 1000]),
        ("Nodes,Atoms,Atoms per node,Time\n1,80,80,9\n2,80,40,5\n", [80, 80]),
        ("Nodes,Grid,Time\n1,10^3,9\n2,20x10x10,9\n", [1000, 2000]),
        ("Ranks,Grid,Time\n4,2x2,9\n16,4x4,3\n", [None, None]),
    ],
)
def test_evident_sizes(content, sizes):
    assert [run.size for run in read(content).runs] == sizes


@pytest.mark.parametrize("header", ["Resolution", "Grid", "nx", "Steps", "Time steps"])
def test_a_column_that_may_be_the_size_describes_the_input(header):
    content = f"Nodes,{header},Time\n1,100,9\n2,400,9\n4,800,9\n"
    assert [run.traits for run in read(content).runs] == [
        (Trait("input", header, n),) for n in ("100", "400", "800")
    ]


@pytest.mark.parametrize(
    "header", ["Speed-up", "GFLOPS", "ns/day", "Memory (GB)", "Error", "JobID", "Timeout"]
)
def test_results_are_taken_for_neither_size_nor_status(header):
    reading = read(f"Cores,{header},Time\n1,1,9\n2,4,5\n4,8,3\n")
    assert (len(times(reading)), reading.warnings, reading.runs[0].traits) == (3, (), ())


@pytest.mark.parametrize(
    "title", ["# speedup", "Parallel efficiency", "# GFLOP/s", "# ns/day", "# memory (GB)"]
)
def test_a_title_stops_bare_columns_being_seconds(title):
    content = f"{title}\n1 1\n4 3.9\n16 15\n"
    assert "runtime" in read(content).error
    assert len(times(read(content, roles={1: "cores", 2: "time"}))) == 3


@pytest.mark.parametrize("title", ["", "# on the large memory queue", "Performance results", "# 1000 steps"])
def test_other_titles_leave_them_so(title):
    reading = read(f"{title}\n1 9\n4 3\n")
    assert (times(reading), reading.warnings) == ([(1, 9), (4, 3)], ())


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("# times for the speedup plot\n1 9\n4 3\n", "Add a header"),
        ("# scaling over nodes\n1 9\n4 3\n", "Add a header"),
        ("cores,time,Error\n1,9,1e-5\n2,1,nan\n", "Leave it out if it failed"),
        ("cores,time,Error\n1,9,1e-5\n2,1,diverged\n", "Leave it out if it failed"),
        ("cores,time,Check\n1,9,ok\n2,1,WRONG\n", "Leave it out if it failed"),
        ("cores,Solver time\n1,9\n", "taken for the runtime"),
        ("cores,time,x\n1,9,0\n2,1,139\n", "Leave it out if it failed"),
    ],
)
def test_doubts_are_voiced(content, warning):
    assert warning in read(content).warnings[0]
