import math
import re
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfclinic.files.method_file import load_method
from perfclinic.model.facts import Term
from perfclinic.model.result import Point, Result, Rubric, Series, Signature
from perfclinic.model.verdicts import RUBRICS, Verdict
from reports.charts import efficiency_chart, runtime_chart, spider

METHOD = load_method("standard")


def drawn(chart, name):
    return [e for e in ElementTree.fromstring(chart).iter() if name in e.get("class", "").split()]


def corners(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML](\S+) ([-\d.]+)", path.get("d"))]


def result_with(**scores):
    rubrics = {name: Rubric(name, Verdict.NOT_ASSESSED, "") for name in RUBRICS}
    for name, score in scores.items():
        rubrics[name] = Rubric(name, Verdict.GOOD, "", score=score, score_text=f"{score:.3f}")
    return Result(METHOD, {}, rubrics)


def markers(chart):
    found = [e for e in ElementTree.fromstring(chart).iter() if e.get("data-rubric")]
    return {e.get("data-rubric"): (float(e.get("cx")), float(e.get("cy"))) for e in found}


def point(count, time, efficiency=1.0, times=(), **more):
    terms = Term(str(count)), Term(f"{time} s"), Term(f"{efficiency:.3f}")
    return Point(count, time, times or (time,), efficiency, *terms, **more)


def scaling(*series, names="ab"):
    named = (Series(n, n, "core", tuple(points), 0, 0) for n, points in zip(names, series, strict=False))
    return Rubric("intra_node", Verdict.GOOD, "", series=tuple(named))


def test_the_compact_diagram_names_only_the_spokes():
    texts = [e.text for e in ElementTree.fromstring(spider(result_with(core=0.9), compact=True)).iter()]
    assert [t for t in texts[2:] if t] == ["Core", "Intra-", "node", "Inter-node", "GPU", "I/O"]


def test_a_thousand_counts_give_a_small_chart_that_keeps_its_one_dip():
    points = [point(p, 1e3 / p, 0.05 if p == 700 else 1, (990 / p, 1010 / p)) for p in range(1, 1001)]
    chart = efficiency_chart(scaling(points), METHOD)
    assert max(len(chart), len(runtime_chart(scaling(points)))) < 60_000
    line = corners(drawn(chart, "chart-series-0")[0][0])
    assert len({y for _, y in line}) == 2


def test_a_rubric_without_a_score_has_no_marker_and_is_not_joined():
    chart = spider(result_with(core=0.9, intra_node=0.0, gpu=0.8))
    places = markers(chart)
    assert set(places) == {"core", "intra_node", "gpu"}
    [edge] = drawn(chart, "chart-outline")
    for corner, name in zip(corners(edge), ("core", "intra_node"), strict=True):
        assert math.dist(corner, places[name]) < 0.1
    assert not drawn(chart, "chart-area")
    assert "Inter-node: not assessed." in ElementTree.fromstring(chart).get("aria-label")


def test_a_score_above_one_is_clipped_in_the_drawing_only():
    chart = spider(result_with(core=3.5))
    assert markers(chart) == markers(spider(result_with(core=1.0))) != markers(spider(result_with(core=0.9)))
    assert "Core 3.500" in chart


def test_the_ring_passes_through_each_rubrics_own_threshold():
    result = result_with(core=0.8, gpu=0.5)
    result.rubrics["gpu"] = replace(result.rubrics["gpu"], good=0.5, potential_flaw=0.3)
    chart = spider(result)
    ring = corners(drawn(chart, "chart-threshold-good")[0])
    assert math.dist(ring[0], markers(chart)["core"]) < 0.1
    assert math.dist(ring[3], markers(chart)["gpu"]) < 0.1
    assert "Good from 0.8" not in chart


def test_an_override_is_evident():
    result = result_with(core=0.1)
    assert "overridden" not in spider(result)
    result.rubrics["core"] = replace(result.rubrics["core"], override=Signature("Why", "Assessor", ""))
    assert "(overridden)" in spider(result)


def test_a_point_at_the_threshold_lies_on_its_line():
    chart = efficiency_chart(scaling([point(1, 48), point(2, 30, 0.8), point(4, 20, 0.6)]), METHOD)
    heights = [y for _, y in corners(drawn(chart, "chart-series-0")[0][0])]
    lines = ("chart-ideal", "chart-threshold-good", "chart-threshold-potential_flaw")
    assert heights == [corners(drawn(chart, line)[0])[0][1] for line in lines]


def test_the_ideal_runtime_halves_as_the_cores_double():
    chart = runtime_chart(scaling([point(1, 100), point(2, 100, 0.5), point(4, 50, 0.5)]))
    ideal, measured = corners(drawn(chart, "chart-ideal")[0]), corners(drawn(chart, "chart-series-0")[0][0])
    assert (ideal[0][1], ideal[1][1]) == (measured[0][1], measured[2][1])
    assert ideal[2][1] - ideal[1][1] == pytest.approx(ideal[1][1] - ideal[0][1], abs=0.2)


def test_series_repeats_and_jumps_show_without_colour():
    first = [point(1, 10, times=(9, 10, 12)), point(2, 6, 0.83, jump=True)]
    chart = runtime_chart(scaling(first, [point(1, 11), point(2, 7)], names=["<b>&", "b"]))
    one, other = drawn(chart, "chart-series-0")[0], drawn(chart, "chart-series-1")[0]
    assert one[0].get("stroke-dasharray") != other[0].get("stroke-dasharray")
    assert len(drawn(chart, "chart-spread")) == len(drawn(chart, "chart-jump")) == 2  # Plot and legend.
    assert "<b>&" in [label.text for label in drawn(chart, "chart-text")]


def test_there_is_no_chart_without_runs():
    assert runtime_chart(scaling()) == efficiency_chart(scaling(), METHOD) == ""


@given(
    st.sets(st.integers(1, 200_000), min_size=1, max_size=30)
    | st.just({2, 4, 16, 24, 25, 26, 27, 28, 32, 64}),
    st.floats(1e-6, 1e7),
    st.floats(1e-4, 1e3),
)
def test_labels_never_collide_and_points_stay_in_the_picture(counts, time, efficiency):
    rubric = scaling([point(count, time / count**0.5, efficiency) for count in sorted(counts)])
    for chart in runtime_chart(rubric), efficiency_chart(rubric, METHOD):
        ticks = [
            e for e in drawn(chart, "chart-muted") if e.get("text-anchor") == "middle" and e.text.isdigit()
        ]
        assert ticks[-1].text == str(max(counts))
        for left, right in pairwise(ticks):
            # No common font has digits wider than 0.64 em.
            assert float(right.get("x")) - float(left.get("x")) > 0.64 * 12 * len(left.text + right.text) / 2
        assert all(0 < x < 360 and 20 < y < 200 for x, y in corners(drawn(chart, "chart-series-0")[0][0]))
