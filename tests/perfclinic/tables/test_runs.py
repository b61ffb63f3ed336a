import pytest

from tests.perfclinic.tables import evidence, read, times, values


def test_a_figure_names_its_source():
    content = "Title\nRanks,Threads per rank,Time\n2,8,1:40\n"
    reading = read(content)
    cores, elapsed = reading.facts
    (run,) = reading.runs
    assert (run.cores, run.nodes, run.ranks, run.threads, run.purpose) == (None, None, 2, 8, "scaling")
    assert (cores.value, cores.source.place, cores.run) == (
        16,
        "columns “Ranks” × “Threads per rank”",
        run.id,
    )
    assert (elapsed.value, elapsed.source.text, elapsed.source.sha256) == (
        100,
        "1:40",
        evidence(content).sha256,
    )
    assert str(elapsed.source) == "times.txt, line 3, column “Time”"


def test_counts_per_node_are_multiplied_out():
    (run,) = read("nodes,ntasks-per-node,cpus-per-task,time\n4,8,16,10\n").runs
    assert (run.nodes, run.ranks, run.threads, run.cores) == (4, 32, 16, None)
    assert times(read("Nodes,Cores/node,Time\n4,128,10\n")) == [(512, 10)]


def test_threads_do_not_give_the_cores_of_several_nodes():
    assert values(read("nodes,threads,time\n1,8,10\n2,8,6\n"), "cores") == [8]


@pytest.mark.parametrize(
    "header",
    [
        "cores,Run 1 (min),Run 2 (min),Mean (min)",
        "cores,t1 [min],t2 [min],sd",
        ",Time (min),,\nCores,Run 1,Run 2,Mean",
    ],
)
def test_repeats_in_columns(header):
    reading = read(f"{header}\n1,2,3,2.5\n2,1,,1\n")
    assert times(reading) == [(1, 120), (1, 180), (2, 60)]
    assert len({fact.id for fact in reading.facts}) == 6
    assert len({run.id for run in reading.runs}) == 3


def test_failed_runs_are_kept_without_a_time():
    reading = read("cores,time,state\n1,9,OK\n2,0,TIMEOUT\n4,,OK\n8,OOM,\n16,3,CANCELLED by 12\n")
    assert times(reading) == [(1, 9)]
    failures = ["", "marked TIMEOUT", "no time given", "marked OOM", "marked CANCELLED by 12"]
    assert [run.failure for run in reading.runs] == failures


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("exit code", 0, 1),
        ("ExitCode", "0:0", "0:9"),
        ("success", 1, 0),
        ("failed", "no", "yes"),
        ("note", "", "crashed"),
    ],
)
def test_ways_to_mark_a_failure(header, good, bad):
    assert times(read(f"cores,time,{header}\n1,9,{good}\n2,1,{bad}\n")) == [(1, 9)]


def test_a_gap_in_aligned_columns_is_not_filled_from_the_right():
    reading = read(
        "cores   time   speedup\n    1   90.0       1.0\n    2              2.0\n    4   30.0       3.0\n"
    )
    assert times(reading) == [(1, 90), (4, 30)]


def test_a_serial_row_is_no_point_of_the_curve():
    reading = read("threads,time\nserial,95\n1,100\n")
    assert (values(reading, "serial_time"), times(reading), len(reading.runs)) == ([95], [(1, 100)], 2)


@pytest.mark.parametrize(("first", "second"), [("1.000", "0.9"), ("100", "90"), ("100 %", "90%")])
def test_stated_efficiency_is_a_ratio(first, second):
    reading = read(f"cores,time,Efficiency (%)\n1,9,{first}\n2,5,{second}\n4,3,-\n")
    assert values(reading, "stated_efficiency") == [1, 0.9]


def test_memory_needs_a_unit():
    assert values(read("cores,time,MaxRSS (GB)\n1,9,1.5\n2,5,2048K\n"), "peak_memory") == [1.5e9, 2**21]
    reading = read("cores,time,MaxRSS\n1,9,1500\n")
    assert values(reading, "peak_memory") == []
    assert "no unit" in reading.warnings[0]


def test_problem_sizes():
    reading = read("nodes,problem size,time\n1,10^3,9\n2,20x10x10,9\n4,4k,9\n8,8000,9\n")
    assert values(reading, "problem_size") == [run.size for run in reading.runs] == [1000, 2000, 4000, 8000]


@pytest.mark.parametrize(
    ("content", "seconds"),
    [
        ("cores,time\n1,9.255\n2,744\n", [9.255, 744]),
        ("cores\ttime\n1\t9.255\n2\t5.420\n", [9.255, 5.42]),
        ("cores;time\n1;9,255\n2;5,420\n", [9.255, 5.42]),
        ("cores;time\n1;9.255\n2;744,5\n", [9255, 744.5]),
        ('cores,time\n1,"9,255"\n2,744\n', [9255, 744]),
        ("cores|time|speedup\n1|9,255|1.0\n2|5,420|1.7\n", [9255, 5420]),
        ("cores|time|speedup\n1|9,255|1,0\n2|5,420|1,7\n", [9.255, 5.42]),
    ],
)
def test_the_table_decides_its_decimal_mark(content, seconds):
    assert values(read(content), "elapsed") == seconds


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("cores,ranks,threads,time\n128,2,4,9\n", "2 ranks × 4 threads is not 128 cores"),
        ("cores,time,note\n1,9,I think it crashed\n", "Leave it out if it failed"),
        ("N,time\n1,9\n2,5\n", "taken for cores"),
        ("cores,time\n1,9\nTotal,9\n", "line 3"),
    ],
)
def test_doubts_are_voiced(content, warning):
    assert warning in read(content).warnings[0]


def test_other_columns_describe_each_run():
    text = "host,compiler,algo,steps,tiling,run,notes,cores,time\n"
    text += "cn1,gcc,cg,50,on,1,ok,1,9\ncn2,gcc,cg,50,on,2,,2,5\n"
    assert [(trait.part, trait.name, trait.value) for trait in read(text).runs[1].traits] == [
        ("machine", "host", "cn2"),
        ("build", "compiler", "gcc"),
        ("input", "algo", "cg"),
        ("input", "steps", "50"),
        ("setting", "tiling", "on"),
    ]


def test_workers_with_threads_are_ranks():
    assert times(read("workers,threads,time\n3,1,90\n3,4,25\n")) == [(3, 90), (12, 25)]


def test_a_superlinear_efficiency_is_no_percentage():
    assert values(read("cores,time,efficiency\n1,90,1\n2,25,1.8\n"), "stated_efficiency") == [1, 1.8]
