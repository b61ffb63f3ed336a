from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfclinic.model.facts import Term
from perfclinic.model.porting import Outlook, Porting, Roof, RooflinePoint, Target
from perfclinic.porting.break_even import break_even
from reports.charts import break_even_chart, roofline_chart, speed_up_chart
from tests.reports.test_charts import corners, drawn

NO_TERMS = Term(""), Term("")


def roofline(roofs, points=()):
    return roofline_chart(
        Porting(
            "",
            roofs=tuple(Roof(f"<Node {n}>", *roof, *NO_TERMS) for n, roof in enumerate(roofs)),
            points=tuple(RooflinePoint("kernel " * 40, *point, *NO_TERMS) for point in points),
        )
    )


def ranges(*ends):
    targets = (
        Target(
            f"GPU {n}",
            "",
            "gpu",
            Outlook.MARGINAL,
            "",
            "",
            low,
            high,
            low and Term(f"{low}×"),
            Term(f"{high}×"),
        )
        for n, (low, high) in enumerate(ends)
    )
    return speed_up_chart(Porting("", targets=tuple(targets)))


def having(chart, attribute):
    return [each for each in ElementTree.fromstring(chart).iter() if each.get(attribute)]


def centre(circle):
    return float(circle.get("cx")), float(circle.get("cy"))


def test_a_code_at_the_ridge_lies_on_the_roofs_corner():
    chart = roofline([(4e12, 4e11)], [(10, 4e12), (1, 4e11)])
    start, ridge, end = corners(drawn(chart, "chart-series-0")[0][0])
    at_ridge, on_slope = map(centre, having(chart, "data-point"))
    assert at_ridge == pytest.approx(ridge, abs=0.1)
    assert end[1] == ridge[1]
    along = (on_slope[0] - start[0]) / (ridge[0] - start[0])
    assert on_slope[1] == pytest.approx(start[1] + along * (ridge[1] - start[1]), abs=0.2)


def test_roofs_differ_without_colour_and_a_long_name_keeps_its_figures():
    chart = roofline([(4e12, 4e11), (33.5e12, 3.35e12)], [(0.125, 2e10)])
    lines = [drawn(chart, f"chart-series-{n}")[0][0] for n in (0, 1)]
    assert lines[0].get("stroke-dasharray") != lines[1].get("stroke-dasharray")
    *_, first, _, point = (label.text for label in drawn(chart, "chart-text") if label.text)
    assert first == "A: <Node 1> (33.5 TFLOP/s, 3.35 TB/s)"
    assert point.endswith("(0.125 FLOP/B, 20 GFLOP/s)")


@given(
    st.lists(st.tuples(st.floats(1e8, 1e16), st.floats(1e8, 1e14)), min_size=1, max_size=12)
    | st.just([(4e12, 4e11)] * 12),
    st.lists(st.tuples(st.floats(1e-6, 1e6), st.floats(1, 1e16)), max_size=12),
)
def test_the_roofs_letters_never_collide_and_points_stay_in_the_plot(roofs, points):
    chart = roofline(roofs, points)
    heights = [float(letter.get("y")) for letter in having(chart, "data-roof")]
    assert all(below - above >= 12 for above, below in pairwise(heights))
    assert all(0 < x < 372 and 28 <= y <= 232 for x, y in map(centre, having(chart, "data-point")))
    assert ("more, not drawn" in chart) == (len(roofs) > 10 or len(points) > 9)


def test_a_range_from_one_threshold_to_the_other_ends_on_their_lines():
    chart = ranges((1.2, 2.0))
    start, end, *_ = corners(having(chart, "data-target")[0])
    lines = ("chart-threshold-potential_flaw", "chart-threshold-good")
    assert [start[0], end[0]] == [corners(drawn(chart, line)[0])[0][0] for line in lines]
    assert "GPU 0: 1.2× to 2.0×, marginal." in chart
    assert "Lower end not known" not in chart


def test_an_open_range_is_told_apart():
    chart = ranges((None, 8.0))
    assert "at most 8.0×" in chart
    assert "Lower end not known" in chart


def test_there_is_no_chart_without_a_roof_or_a_range():
    assert roofline([], [(1, 1e9)]) == ranges((None, None)) == ""


def test_the_lines_cross_at_the_break_even_size():
    chart = break_even_chart(break_even("compilation", {"overhead": 0.1, "saving": 1e-4, "cost": 1.5e-4}))
    x, y = centre(having(chart, "cx")[0])
    assert [float(t.get("x")) for t in drawn(chart, "chart-muted") if t.text == "1000"] == [x]
    for pen in (0, 1):
        start, end = corners(drawn(chart, f"chart-series-{pen}")[0][0])
        assert y == pytest.approx(
            start[1] + (end[1] - start[1]) * (x - start[0]) / (end[0] - start[0]), abs=0.2
        )


@given(*[st.just(0) | st.floats(1e-15, 1e15)] * 3, st.floats(1e-15, 1e15))
def test_any_accepted_figures_can_be_drawn(overhead, transfer, compute, cost):
    answer = break_even("gpu", {"overhead": overhead, "cost": cost, "transfer": transfer, "compute": compute})
    chart = break_even_chart(answer)
    assert ("Never pays" in chart) == (answer.size is None) != ("Pays from here" in chart)
    assert all(0 < x < 400 and 27 < y <= 212 for x, y in corners(drawn(chart, "chart-series-0")[0][0]))
