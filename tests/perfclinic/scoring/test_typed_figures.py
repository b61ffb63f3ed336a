import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfclinic.model.formatting import judged_percent, ratio
from tests.folders import assess, cores, raised

FLOP_RATIO = 'operations = "30 TFLOP"\nruntime = "2 s"\npeak = "60 TFLOP/s"\n'


def core(observed, peak="10 GFLOP/s"):
    return f'[core]\npeak = "{peak}"\nobserved = "{observed}"\n'


@pytest.mark.parametrize(
    ("observed", "verdict", "text"),
    [
        ("8000 MFLOPS", "good", "0.800"),
        ("7999.9 MFLOPS", "potential_flaw", "0.79999"),
        ("6 GFLOP/s", "potential_flaw", "0.600"),
        ("5.9996 GFLOP/s", "serious_flaw", "0.59996"),
        ("625 MFLOP/s", "serious_flaw", "0.063"),
        ("25 GFLOP/s", "good", "2.500"),
    ],
)
def test_the_unrounded_score_is_judged_and_printed_on_its_own_side(observed, verdict, text):
    rubric = assess(core(observed)).rubrics["core"]
    assert (rubric.verdict, rubric.score_text) == (verdict, text)


@given(st.sampled_from([0.6, 0.8]), st.floats(1e-9, 0.01), st.sampled_from([-1, 1]))
def test_no_printed_score_crosses_a_threshold(threshold, distance, side):
    score = threshold + side * distance
    assert (float(ratio(score, (0.8, 0.6))) >= threshold) == (side > 0)


def test_a_share_just_over_an_upper_limit_is_not_printed_as_the_limit():
    assert judged_percent(0.20004, [0.2], upper=True) == "20.004%"


def test_half_the_evidence_says_what_is_missing():
    rubric = assess('[core]\nobserved = "1 GFLOP/s"').rubrics["core"]
    assert (rubric.verdict, rubric.score) == ("not_assessed", None)
    assert "likwid-bench" in rubric.next_step
    assert "likwid-perfctr" not in rubric.next_step


@pytest.mark.parametrize(("method", "score"), [("standard", 0.9), ("workbook", 0.25)])
def test_each_method_scores_its_own_gpu_measure_and_shows_both(method, score):
    result = assess(f'[gpu]\noccupancy = "90 %"\n{FLOP_RATIO}', method)
    assert result.rubrics["gpu"].score == score
    assert [working.result.text for working in result.rubrics["gpu"].workings] == ["0.900", "0.250"]
    assert raised(result, "gpu-measures-disagree")


def test_the_other_gpu_measure_stands_in_and_says_so():
    rubric = assess(f"[gpu]\n{FLOP_RATIO}").rubrics["gpu"]
    assert rubric.score == 0.25
    assert "stands in" in rubric.remarks[0]


def test_metadata_time_is_beside_the_io_score_not_in_it():
    result = assess('[io]\nread_time = "5 s"\nwrite_time = "10 s"\nmetadata_time = "30 s"\nruntime = "1:40"')
    assert result.rubrics["io"].score == pytest.approx(0.85)
    assert "serious flaw" in raised(result, "io-metadata")[0].message


@pytest.mark.parametrize("typed", ["write_fraction = 0.1", 'read_time = "1 s"\nwrite_time = "1 s"'])
def test_missing_io_evidence_is_not_zero(typed):
    assert assess(f"[io]\n{typed}").rubrics["io"].verdict == "not_assessed"


@pytest.mark.parametrize(
    ("scope", "applicable"),
    [
        ('parallel_models = ["none"]', "core io"),
        ('parallel_models = ["openmp"]', "core intra_node io"),
        ('parallel_models = ["MPI", "HIP"]', "core intra_node inter_node gpu io"),
        ('parallel_models = ["MPI"]\nrubrics = ["gpu"]', "gpu"),
        ('name = "unstated"', "core intra_node inter_node gpu io"),
    ],
)
def test_which_rubrics_apply(scope, applicable):
    rubrics = assess(f"[code]\n{scope}").ordered_rubrics
    assert [rubric.name for rubric in rubrics if rubric.verdict != "not_applicable"] == applicable.split()


def test_evidence_brings_a_rubric_into_scope():
    result = assess('[code]\nparallel_models = ["none"]', runs=cores((1, 10), (2, 5)))
    assert result.rubrics["intra_node"].verdict == "good"
