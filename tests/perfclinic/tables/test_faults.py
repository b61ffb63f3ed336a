"""Faults get a message with their place, and a correction settles them."""

import msgspec
import pytest

from perfclinic.readers.tables.correction import Correction
from perfclinic.readers.tables.preview import preview_table, source_rows
from perfclinic.readers.tables.runs import read_table
from tests.perfclinic.tables import evidence, read, times


@pytest.mark.parametrize("cell", ["0", "-3", "nan", "inf", "n/a", "fast", "1e999", "12 GB", "#DIV/0!"])
def test_a_bad_cell_makes_the_table_unusable(cell):
    for row, column in ((f"4,{cell}", "time"), (f"{cell},3", "cores")):
        for line, body in ((2, f"{row}\n1,9\n2,5"), (3, f"1,9\n{row}\n2,5"), (4, f"1,9\n2,5\n{row}")):
            reading = read(f"cores,time\n{body}\n")
            assert (reading.format, reading.runs, reading.facts) == ("table", (), ())
            assert reading.error.startswith(f"times.txt, line {line}, column “{column}”: ")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,9\n2,-5\n4,3\n", "line 2, column 2: “-5” must be more than zero"),
        ("1,abc\n2,5\n4,3\n8,2\n", "line 1, column 2: “abc” is not a number"),
        ("one,9\n2,5\n4,3\n8,2\n", "line 1, column 1"),
        ("cores,time\n2.5,9\n", "not a whole number"),
        ("cores,time\n1,9\n,5\n", "line 3, column “cores”: the cell is empty"),
        ("cores,time,state\n,2:08:00,OK\n2,1:00,OK\n", "line 2, column “cores”: the cell is empty"),
        ("cores,time\n1,9\n128 with SMT,5\n", "line 3, column “cores”"),
        ("cores,time\n1,9\n\ncores,speedup\n1,1\n", "line 4: “cores speedup” is not a run"),
        ("cores,time (10^3 s)\n1,9\n", "no known unit"),
        ("cores,time\n", "no runs"),
        ("cores,time\n1,9,5\n2,5,1\n", "line 2: it has 3 cells"),
        ("cores,time\n1,9\n2,5\n4 3\n", "line 4"),
        ("cores\ttime\n1\t9,255\n2\t5,420\n", "line 2, column “time”: “9,255” could mean 9255 or 9.255"),
        ("cores;time\n1;9.255\n2;744\n", "could mean"),
        ("1,9,1\n2,5,1.8\n", "3 columns have no header"),
        ("cores,speedup\n1,1\n2,1.8\n", "known as the runtime"),
        ("cores,CPU time (s)\n1,9\n2,9.5\n", "known as the runtime"),
        ("gpus,time\n1,9\n2,5\n", "known as a count"),
        ("cores,Time old,Time new\n1,9,8\n", "could each be the runtime"),
        ("cores,Time 2023,Time 2024\n1,9,8\n", "could each be the runtime"),
        ("cores,time (ticks)\n1,9\n", "no known unit"),
        ("cores,time,status\n1,9,hmm\n", "does not say whether the run succeeded"),
        ("cores,time,status\n1,9,1\n2,1,0\n", "does not say whether the run succeeded"),
        ("nodes,ranks,time\n16,8,9\n", "fewer ranks than nodes"),
        ("nodes,ranks,ppn,time\n4,16,16,9\n", "do not take up 4 nodes"),
        ("cores,1,2,4\ntime,9,5,3\n", "Transpose"),
        ("cores,time\n1,9\n\nWith Intel\ncores,time\n1,7\n", "line 5: a second table"),
        pytest.param("cores,time\n" + "1,9\n" * 10_001, "at most 10,000 runs", id="too long"),
    ],
)
def test_fault(content, message):
    reading = read(content)
    assert reading.format == "table"
    assert message in reading.error


@pytest.mark.parametrize(
    ("content", "correction"),
    [
        ("7,1,120\n8,2,60\n", {"roles": {"2": "cores", "3": "time"}}),
        ("step,y\n1,120\n2,60\n", {"roles": {1: "threads", 2: "time"}}),
        ("cores,Time old,Time new\n1,9,120\n2,9,60\n", {"roles": {"3": "time"}}),
        ("cores,time\n1,2\n2,1\n", {"time_unit": "min"}),
        ("cores\ttime\n1\t120,000\n2\t60,000\n", {"decimal_mark": ","}),
        ("cores,time\n1,120\n2,60\n4,-1\n", {"leave_out": [4]}),
        ("cores,time\n1,9\n\nWith Intel\ncores,time\n1,120\n2,60\n", {"header_row": 5}),
        ("Flow solver\n1 120\n2 60\n", {"header_row": 0}),
    ],
)
def test_a_correction_settles_it(content, correction):
    assert times(read(content, **correction)) == [(1, 120), (2, 60)]


@pytest.mark.parametrize(
    "correction",
    [{"role": {}}, {"roles": {"1": "speed"}}, {"roles": {"x": "time"}}, {"roles": {"9": "size"}},
     {"time_unit": "weeks"}, {"decimal_mark": ";"}, {"header_row": 40}],
)  # fmt: skip
def test_a_faulty_correction_is_named_and_leaves_the_preview(correction):
    file = evidence("cores,time\n1,9\n")
    assert "correction" in read_table(file, correction).error
    assert len(preview_table(file, correction).columns) == 2


def test_a_correction_is_stored_as_a_plain_dict():
    stored = {"roles": {"1": "nodes"}, "time_unit": "h"}
    assert msgspec.to_builtins(msgspec.convert(stored, Correction)) == stored


def test_the_preview_shows_a_faulty_table():
    file = evidence("Title\nnp,wall (min),host\n1,9,a\n2,-5,b\n4,3,c\n")
    preview = preview_table(file, {"leave_out": [5]})
    understood = [(column.header, column.role, column.unit) for column in preview.columns]
    assert understood == [("np", "ranks", ""), ("wall (min)", "time", "min"), ("host", "ignored", "")]
    assert [(row.line, row.left_out) for row in preview.rows] == [(3, False), (4, False), (5, True)]
    assert (preview.header_row, preview.rows[1].cells) == (2, ("2", "-5", "b"))
    assert "line 4" in preview.error
    assert source_rows(file)[3] == (4, "2,-5,b")


def test_only_figures_in_columns_have_a_preview():
    assert preview_table(evidence("Build it with make.\n")) is None
    assert not preview_table(evidence("step,y\n1,120\n2,60\n")).recognised
