import json
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from perfclinic.model.errors import InputError
from perfclinic.readers.comparisons.gathering import read_runs
from perfclinic.studies.comparison.result_json import json_document
from tests.perfclinic.comparison import compared, files

SACCT = """JobID|JobName|State|Elapsed|MaxRSS|NodeList
1|solve|COMPLETED|00:01:40||n1
1.batch|batch|COMPLETED|00:01:40|1024K|n1
1.0|app|COMPLETED|00:01:39|2G|n1
2|solve|TIMEOUT|01:00:00||n1
3|solve|COMPLETED|00:00:02||n1
3.0|app|FAILED|00:00:01|1K|n1
"""


@pytest.mark.parametrize(
    "text",
    [
        "task,time (s)\nsolve,90\nsolve,1234.5\n",
        "Timings of Monday\n\nTask;Runtime [s]\r\nsolve;90\r\nsolve;1.234,5\r\nTotal;1324,5\r\n",
        "| task | time |\n|---|---|\n| solve | 1:30 |\n| solve | 20m 34.5s |\n",
        "task   elapsed_ms\nsolve  90000\nsolve  1234500\n",
        "task,time,Max Rss (Gb),status\n,ms,,\nsolve,90000,1,ok.\nsolve,1234500,1,OK\n",
        "Benchmark timings\ndate|task|time\n2026-01-02 |solve|90 ± 1\n2026-01-02 |solve|1234.5 ± 2\n",
        "date         task   time  notes\n1 May 10:00  solve  90\n1 May 10:05  solve  1234.5\n",
        "task,time\nsolve,FAILED\nsolve,90\ntask,time\nsolve,1234.5\n",
        "task,run 1,run 2\nsolve,90,1234.5\n",
        "task,cpu time,wall time\nsolve,1,90\ntask,cpu time,wall time\nsolve,2,1234.5\n",
        "task\ttime\nsolve\t90\nsolve\t1234.5\n".encode("utf-16"),
    ],
)
def test_tables_as_people_save_them(text):
    assert [(r.task, r.time.value) for r in read_runs(files(text)).usable] == [
        ("solve", 90),
        ("solve", 1234.5),
    ]


def test_a_workbook():
    book, saved = Workbook(), BytesIO()
    for row in (["Timings"], ["task", "time (min)", "MaxRSS (MiB)"], ["solve", 1.125, 2]):
        book.active.append(row)
    book.save(saved)
    (run,) = read_runs(files(saved.getvalue())).usable
    assert (run.time.value, run.memory.value) == (67.5, 2 * 2**20)


def test_failed_runs_are_counted():
    runs = read_runs(files("task,time,status\na,5,ok\na,0,FAILED\na,,ok\nb,timeout,\n"))
    assert (len(runs.usable), runs.failed) == (1, {"a": 2, "b": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,time\na,1\na,soon\n", "runs.csv: line 3, column “time”: “soon” is not a number"),
        ("task,time\na,-1\n", "line 2, column “time”: “-1” must be more than zero"),
        ("task,time\na,1,5\n", "line 2: it has 3 cells"),
        ('task,time\na,"1,234"\n', "could mean 1234 or 1.234"),
        ("task,time\n", "no runs"),
        ("task,speed\na,1\n", "not a table of runs"),
        ("", "empty"),
    ],
)
def test_faults_name_their_place(text, message):
    with pytest.raises(InputError, match=message):
        read_runs(files(text))


def test_sacct():
    runs = read_runs(files(SACCT))
    (run,) = runs.usable
    assert (run.task, run.time, run.memory.value) == ("solve", (100, 1), 2**31)
    assert (run.labels, runs.failed) == ({"nodelist": "n1"}, {"solve": 2})


def test_hyperfine_commands_may_differ():
    def export(command, times):
        result = {"command": command, "mean": 1, "times": times, "exit_codes": [0, 0, 0, 1]}
        return json.dumps({"results": [result]})

    found = compared(export("./old", [2.0, 2.01, 1.99, 9]), export("./new", [1.0, 1.01, 0.99, 9]))
    assert [(task.name, task.time.verdict) for task in found.tasks] == [("./old → ./new", "faster")]
    assert found.after.failed == 1


CELLS = st.sampled_from(["1", "2.5", "1e-20", "9e20", "1:30", "0", "", "1,234", "3 GB", "7 ms", "ok"])
ROWS = st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xyz"), CELLS, CELLS), max_size=8)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(ROWS, ROWS)
def test_any_table_gives_strict_json_or_a_message(before, after):
    texts = ("task;input;time;mem (GB)\n" + "\n".join(map(";".join, rows)) for rows in (before, after))
    try:
        outcome = json.dumps(json_document(compared(*texts)), allow_nan=False)
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(("{", "before.csv", "after.csv"))
