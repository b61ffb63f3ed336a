import pytest

from tests.cases import SAMPLES
from tests.folders import assess_files, node, raised, read

TIMINGS = SAMPLES / "perfclinic-measure" / "measure.jsonl"
COPIES = SAMPLES / "perfclinic-copies" / "copies.jsonl"


def test_timings_are_scored_with_their_failures_and_obstacles():
    machine = node(2) + 'memory_per_node = "100 GB"'
    result = assess_files({"assessment.toml": machine, "measure.jsonl": TIMINGS})
    assert result.rubrics["intra_node"].series[0].points[1].efficiency == pytest.approx(100 / (2 * 62.5))
    assert "killed by signal 9" in raised(result, "failed-runs")[0].message
    assert not raised(result, "not-exclusive")
    assert "Peak memory is 3 GB" in raised(result, "memory-footprint")[0].message  # Two ranks of 1.5 GB.
    assert "ncu is not installed" in result.rubrics["gpu"].remarks[0]
    assert not result.rubrics["intra_node"].remarks


def test_copies_give_cited_figures_and_leave_the_score_alone():
    result = assess_files({"measure.jsonl": TIMINGS, "copies.jsonl": COPIES})
    rubric = result.rubrics["intra_node"]
    assert [(working.label, working.result.text) for working in rubric.workings[-4:]] == [
        ("Slow-down with 2 copies of 1 core each", "1.25"),
        ("Throughput with 2 copies of 1 core each", "1.6"),
        ("Slow-down with 4 copies of 1 core each", "2"),
        ("Throughput with 4 copies of 1 core each", "2"),
    ]
    assert (
        str(result.facts[rubric.workings[-2].terms[0].fact].source) == "copies.jsonl, line 3, mean of times"
    )
    assert rubric.series == assess_files({"measure.jsonl": TIMINGS}).rubrics["intra_node"].series


def test_a_later_format_is_refused():
    assert "Upgrade Perfclinic" in read(TIMINGS.read_text().replace('"format":1', '"format":2')).error
