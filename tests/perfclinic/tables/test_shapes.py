"""The same three runs, as different people would write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.perfclinic.tables import read, times

RUNS = [(1, 3714), (2, 1860.5), (16, 240)]
CLEAN = "Cores,Time (s)\n1,3714\n2,1860.5\n16,240\n"

SHAPES = {
    "clean": CLEAN,
    "any order": "time,cores\n240,16\n3714,1\n1860.5,2",
    "bare": "1, 3714\n2, 1860.5\n16, 240\n",
    "bare with spaces": "1 3714\n2 1860,5\n16 240\n",
    "bare with a title": "Strong scaling\n1 3714\n2 1860.5\n16 240\n",
    "bare with a comment": "# measured on the large queue\n1\t3714\n2\t1860.5\n16\t240\n",
    "title": "Time against cores, in May\n\n" + CLEAN,
    "title that could be a header": "Cores vs time\ncores time\n1 3714\n2 1860.5\n16 240\n",
    "facts above": "Machine,Cluster\nCores per node,128\nYear,2024\n\n" + CLEAN,
    "semicolons": "Kerne;Laufzeit [s]\n1;3.714,0\n2;1.860,5\n16;240,0\n",
    "sep line": "sep=;\r\ncores;time\r\n1;3714\r\n2;1860,5\r\n16;240\r\n",
    "blank rows and columns": ",,\n,cores,time,\n,,\n,1,3714,\n\n,2,1860.5,\n,16,240,\n",
    "quoted": '"Cores","Wall\ntime"\n"1","3,714"\n"2","1,860.5"\n"16","240"\n',
    "fenced": f"```csv\n{CLEAN}```\n",
    "exponents": "1.0e+00 3.714e+03\n2.0e+00 1.8605e+03\n1.6e+01 2.4e+02\n",
    "long preamble": "Built with the default flags\n" * 12 + CLEAN,
    "hash header": "# nprocs  walltime\n1 3714\n2 1860.5\n# 4 999\n16 240\n",
    "hash for number": "#cores,t\n1,3714\n2,1860.5\n16,240\n",
    "aligned": "Core count   Loop time (s)   Note\n         1         3 714.0   first go\n"
    "         2         1 860.5\n        16           240.0   ok\n",
    "single spaces": "MPI ranks Wall time (s) Speedup\n1 3714 s 1\n2 1860.5 s 2\n16 4 min 15.5\n",
    "markdown": "## Runs\n\n| **Threads** | Time |\n|--:|:-:|\n"
    "| 1 | `3714` |\n| 2 | 1860.5 |\n| 16 | **240** |\n",
    "box": "┌───────┬────────┐\n│ cores │ time │\n├───┼───┤\n│ 1 │ 3714 │\n│ 2 │ 1860.5 │\n│ 16 │ 240 │\n",
    "sacct": "JobID|AllocCPUS|Elapsed|TotalCPU|State\n7|1|01:01:54|01:00:00|COMPLETED\n"
    "7.batch|1|01:01:54|01:00:00|COMPLETED\n"
    "8|2|31:00.5|01:00:00|COMPLETED\n9|16|00:04:00|01:00:00|COMPLETED\n",
    "latex": "\\begin{tabular}{rr}\n\\toprule\n"
    "\\# Cores & \\textbf{Time} (s) \\\\ \\midrule\n1 & 3\\,714 \\\\\n"
    "2 & $1860.5 \\pm 0.2$ \\\\\n16 & \\num{240} \\\\\n\\bottomrule\n\\end{tabular}\n",
    "units in cells": "cores,time\n1,61m54s\n2,31m0.5s\n16 cores,4 min\n",
    "milliseconds": "num_threads,time_ms\n1,3714000\n2,1860500\n16,240000\n",
    "unit in the title": "All times in ms\ncores,time\n1,3714000\n2,1860500\n16,240000\n",
    "unit column": "cores,time,unit\n1,61.9,min\n2,1860.5,s\n16,4,min\n",
    "units row": "cores,time,memory\n,ms,GB\n1,3714000,1\n2,1860500,1\n16,240000,1\n",
    "aligned units row": "cores      time\n           (ms)\n    1   3714000\n    2   1860500\n"
    "   16    240000\n",
    "two-line header": "Core,Wall,CPU\ncount,time,time\n1,3714,1\n2,1860.5,2\n16,240,3\n",
    "totals and notes": CLEAN + "Mean,1938.2\nTotal,5814.5\n\nRun on the cluster, 2024\n3 runs were lost\n",
    "appended files": "cores,time\n1,3714\ncores,time\n2,1860.5\n16,240\n",
    "other times": "CPU time,Speed-up,np,Min time,time_max,Std dev (s),Mean time (s),Core hours\n"
    "9,9,1,9,9,9,3714,9\n9,9,2,9,9,9,1860.5,9\n9,9,16,9,9,9,240,9\n",
    "min and max": "cores,time_min,time_mean,time_max\n1,9,3714,9\n2,9,1860.5,9\n16,9,240,9\n",
    "parts of the total": "cores,Solve time,I/O time,Total time\n1,9,9,3714\n2,9,9,1860.5\n16,9,9,240\n",
    "host names": "node,cores,time\nn01,1,3714\nn02,2,1860.5\nn01,16,240\n",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shape(shape):
    assert times(read(SHAPES[shape])) == RUNS


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, ending):
    reading = read(CLEAN.replace("Cores,Time", "Cœurs,Durée").replace("\n", ending).encode(encoding))
    assert times(reading) == RUNS
    assert (reading.runs[1].source.line, reading.runs[1].source.place) == (3, "column “Durée (s)”")


@pytest.mark.parametrize(
    "content",
    [
        "",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        "# Flow\n\nSet the cores and time the run.\n\n1. Build\n2. Run\n",
        "cores and time matter\n",
        "#!/bin/bash\n#SBATCH --nodes 2\n#SBATCH --time 10\nsrun ./flow 128 100\n",
        "Step Energy\n1 0.5\n2 0.25\n3 0.12\n",
        "0 1.5\n10 1.2\n20 1.1\n30 1.0\n",
        "0.1 1.5\n0.2 1.2\n0.3 1.1\n",
        "# Size  Latency (us)\n1 1.5\n2 1.6\n4 1.8\n",
        "Rank,Time\n0,12.1\n1,12.3\n2,12.2\n",
        "task,time (s)\nsolve,12.1\nmesh,3.0\n",
        "Report\n" + "Wait 1 0.5\n" * 9 + "Name Site Tasks Max Mean Min\nSend 1 1 8 8 8\nSend 2 1 8 8 8\n",
        "real 12.3\nuser 40.1\nsys 0.2\n",
        "Starting the solver\n" * 8 + "1 0.5\n2 0.3\n4 0.1\nDone\n",
        "Loop time of 13.5 on 64 procs for 100 steps\nPerformance: 1.2 ns/day\n",
        '{"cores": [1, 2], "time": [4, 2]}',
    ],
)
def test_other_files_are_not_tables(content):
    reading = read(content)
    assert (reading.format, reading.error, reading.runs) == (None, None, ())


@given(
    runs=st.lists(st.tuples(st.integers(1, 4096), st.integers(1, 10**7)), min_size=1, max_size=8),
    style=st.sampled_from(
        [(",", "."), (";", ","), (";", "."), ("\t", ","), (" | ", "."), (" ", ","), ("   ", ".")]
    ),
    title=st.sampled_from(["", "Results\n\n", "# cluster, 2024\n"]),
    backwards=st.booleans(),
)
def test_the_way_of_writing_does_not_change_the_runs(runs, style, title, backwards):
    delimiter, mark = style
    rows = [("Cores", "Time (s)"), *((str(cores), f"{t / 100:.2f}".replace(".", mark)) for cores, t in runs)]
    text = title + "\n".join(delimiter.join(row[::-1] if backwards else row) for row in rows)
    assert times(read(text)) == sorted((cores, t / 100) for cores, t in runs)


PIECES = [
    "cores",
    "time",
    "Run 1",
    "status",
    "size",
    "eff",
    "serial",
    "1",
    "2",
    "0",
    "1,234",
    "1:40",
    "²",
    "(s)",
]


@given(st.binary() | st.lists(st.sampled_from([*PIECES, *',,;\t|&"#- \n\n\n']), max_size=40).map("".join))
def test_any_content_gives_runs_or_one_line(content):
    for reading in (
        read(content),
        read(b"cores,time\n" + (content.encode() if isinstance(content, str) else content)),
    ):
        assert all(fact.value > 0 for fact in reading.facts)
        assert reading.error is None or (len(reading.error.splitlines()) == 1 and not reading.runs)


def test_rows_above_a_repeated_header_count_whatever_they_hold():
    reading = read("status,cores,time\nok,8,-\nstatus,cores,time\nok,1,9 ± 1\nok,2,5\n")
    assert (times(reading), reading.values["failed_runs"]) == ([(1, 9), (2, 5)], 1)
