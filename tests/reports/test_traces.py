import re
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import pytest

from perfclinic.model.result import Trace
from perfclinic.readers.traces import analyses
from reports import traces
from reports.charts.trace_histogram import Bar, histogram_chart
from reports.charts.trace_matrix import matrix_chart
from reports.charts.trace_time import ranks_chart
from reports.document import Edition
from reports.markdown import render_markdown_report
from tests.traces.rings import ring
from tests.traces.summaries import summary, thread


def filled(chart):
    return [path for path in fromstring(chart).iterfind(".//{*}path") if path.get("fill") == "currentColor"]


def report(result, trace):
    return render_markdown_report(replace(result, traces=(Trace("run.tar", "0" * 64, trace),)), Edition())


def test_the_report_gives_each_analysis(lammps):
    text = report(lammps, ring(name="<b>solve"))
    assert "| Load balance | **62.5%** | Mean useful time ÷ the most" in text  # 50 s / 80 s.
    assert "| `<b>solve` | 50% | 200 s | 200 s | 8 | 40 s / 50 s / 80 s |" in text
    assert "| `<b>solve` | 0.100 | 0.400 | 1, 0 |" in text
    assert "| 2 | 3 | 1 | 3 kB |" in text
    for picture in (
        "Time per rank",
        "Time over the run",
        "Calls by duration",
        "Bytes sent",
        "Messages by size",
    ):
        assert f"*Picture: {picture}" in text


def test_the_report_leaves_out_what_a_trace_lacks(lammps):
    text = report(lammps, summary(thread(0, solve=[10]), thread(1, solve=[20])))
    assert "the trace has no MPI calls" in text
    assert "#### Messages" not in text


def test_kinds_are_stacked_and_hatched():
    chart = ranks_chart({"Computation": [0.5, 1], "MPI": [0.5, 0], "I/O": [0, 0]}, 2, 1)
    # The plot runs from 34 to 346 across, and from 170 up to 26.
    assert filled(chart)[0].get("d").startswith("M34.0 98.0L190.0 98.0L190.0 26.0L346.0 26.0")
    assert chart.count("<pattern") == 1
    assert "I/O" not in chart


def test_a_sender_is_a_row_and_more_is_darker():
    pale, dark, *_ = filled(matrix_chart({(0, 1): 1, (1, 0): 1000, (1, 1): 1000}, 2, 1, "Bytes", str))
    # The square of 272 starts at (62, 24).
    assert (pale.get("d"), dark.get("d")) == ("M198 24h136v136h-136Z", "M62 160h272v136h-272Z")
    assert float(pale.get("fill-opacity")) < float(dark.get("fill-opacity"))


def test_a_full_matrix_stays_light():
    cells = {(row, column): 10 ** ((row + column) % 5) for row in range(64) for column in range(64)}
    assert len(matrix_chart(cells, 4096, 64, "Bytes", str)) < 150_000
    assert "in blocks of 64 ranks" in traces.traffic_chart(analyses.matrix(ring(4096), traces.SIDE))


def test_a_histogram_shows_zeros_and_a_single_outlier():
    (bars,) = filled(histogram_chart([Bar(0, 1, 10**6), Bar(512, 1024, 1)], "Messages", "Size", traces.size))
    assert re.findall(r"170V([\d.]+)", bars.get("d")) == ["168.5", "28.0"]


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0 s"), (2e-9, "2 ns"), (1.234e-5, "12.3 µs"), (0.99999, "1 s"), (4321.4, "4321 s")],
)
def test_a_duration_has_its_own_unit(seconds, text):
    assert traces.duration(seconds) == text
