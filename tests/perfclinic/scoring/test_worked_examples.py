"""Expected figures are worked by hand from each example's own numbers."""

import pytest

import perfclinic
from perfclinic.files.stored_result import from_stored, to_stored
from tests.cases import CASES

SERIOUS, POTENTIAL, GOOD = "serious_flaw", "potential_flaw", "good"
EXAMPLES = sorted(path.name for path in CASES.iterdir())


@pytest.mark.parametrize(
    ("case", "method", "rubric", "score", "verdict"),
    [
        ("lammps", "standard", "core", 1652.9897 / 8808.70, SERIOUS),
        ("lammps", "standard", "intra_node", 27 / 128, SERIOUS),
        ("lammps", "workbook", "intra_node", 24 / 128, SERIOUS),
        ("lammps", "standard", "inter_node", None, "not_assessed"),
        ("lammps", "standard", "gpu", 0.3, SERIOUS),
        ("lammps", "workbook", "gpu", 0.3, SERIOUS),
        ("lammps", "standard", "io", 0.999, GOOD),
        ("hemelb", "standard", "intra_node", 8 / 128, SERIOUS),
        ("hemelb", "standard", "gpu", None, "not_applicable"),
        ("exagrype", "standard", "core", 7028.03 / 8883.75, POTENTIAL),
        ("exagrype", "standard", "intra_node", 16 / 128, SERIOUS),
        ("x3d2", "standard", "intra_node", 2 / 128, SERIOUS),
        ("x3d2", "standard", "inter_node", 1, GOOD),
        ("x3d2", "workbook", "inter_node", 1, GOOD),
        ("x3d2", "standard", "io", 1 - 0.001781 / 7093.95, GOOD),
        ("stencil", "standard", "intra_node", 4 / 64, SERIOUS),
        ("zigzag", "standard", "inter_node", 1, GOOD),
        ("zigzag", "workbook", "inter_node", 1 / 3, POTENTIAL),
        ("unsettled", "standard", "intra_node", 64 / 128, SERIOUS),
        ("gpu-classify", "workbook", "gpu", 2 * 2 * 2_218_782_720 / 0.005278 / 66.9e12, SERIOUS),
    ],
)
def test_score_and_verdict(case, method, rubric, score, verdict):
    scored = perfclinic.assess(CASES / case, method).rubrics[rubric]
    assert (scored.score, scored.verdict) == (score and pytest.approx(score, rel=1e-9), verdict)
    assert scored.rule.startswith(scored.verdict.label)


@pytest.mark.parametrize(
    ("case", "checks"),
    [
        ("lammps", {"node-not-filled", "runtime-length"}),
        ("hemelb", {"no-serial-baseline", "unfrozen-revision", "memory-footprint", "runtime-length"}),
        ("exagrype", {"near-threshold", "runtime-length", "memory-footprint"}),
        ("x3d2", set()),
        ("unsettled", {"unsettled-verdict", "noisy-runs", "failed-runs"}),
    ],
)
def test_checks(case, checks):
    assert {check.id for check in perfclinic.assess(CASES / case).checks} == checks


@pytest.mark.parametrize("method", ["standard", "workbook"])
@pytest.mark.parametrize("case", EXAMPLES)
def test_every_number_leads_back_to_a_file_or_an_entry(case, method):
    result = perfclinic.assess(CASES / case, method)
    waiting = [working.result.fact for rubric in result.ordered_rubrics for working in rubric.workings]
    assert waiting
    while waiting:
        source = result.facts[waiting.pop()].source
        waiting += source.parents
        assert source.parents or source.kind == "entry" or (source.sha256 and source.line)


def test_the_formula_holds_this_assessments_numbers():
    workings = perfclinic.assess(CASES / "lammps").rubrics["intra_node"].workings
    lines = {w.label: "".join(term.text for term in w.terms) + " = " + w.result.text for w in workings}
    assert lines["E(27)"] == "170 s ÷ (27 × 8.52 s) = 0.740"
    assert lines["C60"] == "27 ÷ 128 = 0.211"


@pytest.mark.parametrize("case", EXAMPLES)
def test_a_stored_result_comes_back_whole(case):
    result = perfclinic.assess(CASES / case)
    assert from_stored(to_stored(result)) == result
