"""A rubric with a flaw found never reads as plainly good."""

from perfclinic import assess
from perfclinic.files.result_json import as_document
from reports.charts import spider
from tests.cases import CASES

RECORDED = CASES.parents[2] / "tests" / "recorded"


def test_a_full_gpu_whose_warps_diverge_is_not_plainly_good():
    result = assess(CASES / "gpu-classify")
    gpu, title = result.rubrics["gpu"], result.diagnosis.findings[0].outcome.title
    assert (gpu.label, gpu.look) == ("Good score, flaw found", "potential_flaw")
    assert gpu.summary.endswith(f"Even so, a flaw was found: “{title}”.")
    document = as_document(result)["rubrics"]["gpu"]
    assert (document["verdict"], document["flaws"]) == ("good", [title])
    for picture in (spider(result), spider(result, compact=True)):
        assert "GPU: 0.969, good score, flaw found." in picture
        assert 'data-rubric="gpu" fill="#946000"' in picture


def test_a_flaw_among_ranks_on_one_node_belongs_to_that_score_and_goes_with_its_cure():
    before, after = (assess(RECORDED / name).rubrics for name in ("halo", "halo-fixed"))
    assert [name for name, rubric in before.items() if rubric.flaws] == ["intra_node"]
    assert "Even so" not in before["intra_node"].summary  # Its verdict says as much.
    assert not after["intra_node"].flaws
