from datetime import UTC, date, datetime
from io import BytesIO

import openpyxl
import pytest

from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.histories.dates import parse_date
from perfclinic.readers.histories.quantities import bytes_among, is_rate
from perfclinic.studies.history.analysing import analyse

HEADER = "commit,date,benchmark,value"
ROWS = [f"c{day},2026-03-{day:02},solve,{1.5 if day < 14 else 4.5}" for day in range(9, 19)]
PLAIN = "\n".join([HEADER, *ROWS])


def history_of(content):
    data = content.encode() if isinstance(content, str) else content
    return analyse([EvidenceFile("table", "", len(data), lambda: BytesIO(data))])


def workbook():
    book, stream = openpyxl.Workbook(), BytesIO()
    book.active.append(HEADER.split(","))
    for day in range(9, 19):
        book.active.append([f"c{day}", date(2026, 3, day), "solve", 1.5 if day < 14 else 4.5])
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", "  "),
        PLAIN.replace(",", " | "),
        PLAIN.replace("2026-03-", "03/").replace(",solve", "/2026,solve"),
        PLAIN.replace("value", "Time (ms)").replace(".5", "500"),
        PLAIN.replace(".5", "500 ms"),
        "\r\n".join(["Nightly results", "", HEADER, *reversed(ROWS), "", "Exported on Friday"]),
        f"{PLAIN}\nc19,2026-03-19,solve,#DIV/0!\nTotal,,,30",
        workbook(),
    ],
    ids=range(11),
)
def test_a_table_as_people_save_it(content):
    (step,) = history_of(content).steps
    assert (step.bisect, step.before, step.after, step.regression) == ("c13..c14", 1.5, 4.5, True)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (
            "c,03/04/2026,solve,1",
            "line 2: “03/04/2026” may have its day or its month first. Write dates year",
        ),
        ("c,soon,solve,1", "line 2: “soon” is not a date"),
        ("c,2026-03-04,solve,quick", "line 2: “quick” is not a number"),
        ('c,2026-03-04,solve,"1,234"', "line 2: “1,234” may be a decimal"),
        ("c,2026-03-04,solve,1,5", "line 2: it has more cells"),
        (",2026-03-04,solve,1", "line 2: it has no commit"),
    ],
)
def test_a_doubtful_cell_is_refused(row, message):
    with pytest.raises(InputError, match=f"table: {message}"):
        history_of(f"{HEADER}\n{row}")


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="no column is headed “value”"):
        history_of(PLAIN.replace("value", "figure"))


def test_parameters_repeats_and_failures():
    rows = [
        f"c{day},2026-03-0{day},copy,{value},author {day},{method},8,4,{run}"
        for day in (1, 2)
        for method, values in (("fast", ["1 ms", "2 ms", "9 ms"]), ("slow", ["failed"]))
        for run, value in enumerate(values)
    ]
    history = history_of("\n".join([f"{HEADER},who,method,size_MB,threads,run", *rows]))
    (benchmark,) = history.benchmarks
    fast, slow = benchmark.series
    assert benchmark.param_names == ("method", "size_MB", "threads")
    assert (fast.latest, fast.throughput, fast.throughput_per_thread) == (0.002, 4e9, 1e9)
    assert [point.status for point in slow.points] == ["failed", "failed"]
    assert "“who” and “run”" in history.warnings[0]


def test_a_regression_that_was_made_good_is_undone():
    rows = [f"c{day},2026-03-{day:02},solve,{3 if 8 < day < 16 else 1}" for day in range(1, 25)]
    steps = history_of("\n".join([HEADER, *rows])).steps
    assert [(s.commit, s.regression, s.undone) for s in steps] == [("c9", True, True), ("c16", False, False)]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-04T15:30:00+01:00",
        "2026-03-04 15:30:00 +0100",
        "Wed Mar 4 09:30:00 2026 -0500",
        "Wed, 4 Mar 2026 14:30:00 GMT",
        "March 4th, 2026 2:30 PM",
        "04.03.2026 14:30",
        "2026/3/4 14:30",
        "1772634600",
    ],
)
def test_dates(text):
    assert parse_date(text) == datetime(2026, 3, 4, 14, 30, tzinfo=UTC)


def test_rates():
    assert all(map(is_rate, ["bytes/s", "ops/sec", "items per second", "ns/day", "MLUPS", "fps"]))
    assert not any(map(is_rate, ["seconds", "ns/op", "s/step", "steps", "iterations", ""]))


@pytest.mark.parametrize(
    ("name", "param", "size"),
    [("size", "1000", None), ("size", "'4 KiB'", 4096), ("MiB", "2", 2**21), ("bytes_per_thread", "8", None)],
)
def test_bytes_must_be_stated(name, param, size):
    assert bytes_among([name], [param]) == size


def test_a_table_with_the_newest_first_is_so_within_a_day_too():
    rows = [f"c{at},2026-03-{1 + at // 4:02},solve,{1.5 if at < 10 else 4.5}" for at in range(20)]
    (step,) = history_of("\n".join([HEADER, *reversed(rows)])).steps
    assert (step.bisect, step.regression, step.sizes) == ("c9..c10", True, (2,))


def test_a_step_on_a_machine_with_two_speeds_is_given_as_a_range():
    values = [1, 1, 2] * 5 + [10, 5, 10] * 5  # Fivefold, but the medians are 1 and 10.
    rows = [f"c{at},2026-03-{at + 1:02},solve,{value}" for at, value in enumerate(values)]
    (step,) = history_of("\n".join([HEADER, *rows])).steps
    assert step.sizes == pytest.approx((4, 9))


def test_a_benchmark_that_now_fails_is_named():
    assert "Failed when last run" in history_of(PLAIN + "\nc19,2026-03-19,solve,failed").warnings[0]
