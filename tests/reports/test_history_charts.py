from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfclinic.model.history import Benchmark, Commit, Point, Series
from reports.charts.history_commits import commits_chart
from reports.charts.history_parameters import parameter_charts
from reports.charts.history_scales import ValueAxis, change_text, in_unit

COMMITS = [Commit(f"c{index}") for index in range(4)]


def benchmark(*series, names=()):
    return Benchmark("solve", "", "", "seconds", False, names, series)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [(0.00125, "seconds", "1.25 ms"), (0, "seconds", "0 s"), (2.5e6, "bytes", "2.5 MB"), (-40, "", "-40")],
)
def test_a_value_is_written_in_a_unit_that_suits_it(value, unit, text):
    assert in_unit(value, unit) == text


def test_a_large_change_is_a_factor():
    assert [change_text(each) for each in (0.25, -0.2, 4, -0.75, -1)] == ["+25%", "−20%", "×5", "÷4", "−100%"]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=4))
def test_every_value_lies_within_the_axis(values):
    axis = ValueAxis(values, "seconds", bottom=100, top=0)
    assert all(-0.01 <= axis(value) <= 100.01 for value in values)


def test_failures_and_skips_are_not_drawn_as_values():
    series = Series((), (Point(0, 2.0), Point(1, None, "failed"), Point(2, None, "skipped"), Point(3, 3.0)))
    chart = ElementTree.fromstring(commits_chart(COMMITS, benchmark(series), series, []))
    assert [tip.text for tip in chart.findall(".//{*}circle/{*}title")] == ["c0: 2 s", "c3: 3 s"]
    assert chart.get("aria-label") == "solve over 4 commits: 2 s to 3 s, 0 steps, 1 failed, 1 skipped."


def test_parameters_are_compared_at_one_commit():
    cases = [
        Series((size,), (), latest=value, latest_commit=at)
        for size, value, at in [("1", 1.0, 3), ("10", 4.0, 3), ("100", 9.0, 1)]
    ]
    (chart,) = parameter_charts(benchmark(*cases, names=("n",)), 0, 0)
    assert "Time against n: 1 s at 1 and 4 s at 10." in chart
