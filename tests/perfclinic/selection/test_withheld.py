"""Scaling verdicts that the evidence does not carry."""

from hashlib import sha256

import pytest

from tests.cases import SAMPLES
from tests.folders import assess_files, raised
from tests.perfclinic.selection.evidence import GOOD, assessed, outcomes, record, table, timing

FLAT = {1: 100, 2: 101, 4: 103, 8: 110}


def intra(*args, **options):
    return assessed(*args, **options).rubrics["intra_node"]


@pytest.mark.parametrize(("cores", "score"), [(64, None), (12, None), (10, 0.8)])
def test_without_a_drop_the_score_is_a_lower_bound(cores, score):
    rubric = intra({"t.csv": table(GOOD)}, cores=cores)
    assert (rubric.score, rubric.p60) == (score, 8)
    assert {64: "at least 0.125", 12: "at least 0.667", 10: "≥ 0.800"}[cores] in rubric.rule


WEAK = {
    "name": ({"weak_scaling.csv": table(FLAT)}, ""),
    "title": ({"t.csv": "# weak scaling, 64^3 cells a rank\n" + table(FLAT)}, ""),
    "the count in an input's name": (
        {f"np{n}.txt": timing(t, f"./heat mesh_{n}.in") for n, t in FLAT.items()},
        "",
    ),
    "folder": ({"weak/t.csv": table(FLAT)}, ""),
    "request": ({"t.csv": table(FLAT)}, 'benchmark = "Weak scaling of the solver"'),
    "column": ({"t.csv": "cores,nx,time\n" + "".join(f"{n},{50 * n},{t}\n" for n, t in FLAT.items())}, ""),
    "share": ({"t.csv": "ranks,local size,time\n" + "".join(f"{n},64,{t}\n" for n, t in FLAT.items())}, ""),
    "arguments": ({f"np{n}.txt": timing(t, f"./heat {1000 * n}") for n, t in FLAT.items()}, ""),
    "input files": ({f"np{n}.txt": timing(t, f"./heat in.{'abcdefgh'[n - 1]}") for n, t in FLAT.items()}, ""),
}


@pytest.mark.parametrize(("files", "request_"), WEAK.values(), ids=WEAK)
def test_weak_scaling_is_shown_and_not_scored_unless_the_assessor_says_otherwise(files, request_):
    rubric = intra(files, request=request_)
    assert rubric.series[0].points[-1].efficiency == pytest.approx(100 / 110)
    assert outcomes(rubric) == {"weak": ("not_assessed", None), "strong": ("serious_flaw", 0.125)}
    assert intra(files, 'choose.intra_node.scaling = "strong"', request=request_).score == 0.125


def test_growing_sizes_are_weak_scaling_beyond_doubt():
    rubric = intra({"t.csv": "cores,size,time\n1,10,100\n8,40,100\n"})
    assert (rubric.score, rubric.question, rubric.series[0].points[-1].efficiency) == (None, None, 0.5)


def test_flat_times_with_no_sign_of_growth_are_a_flaw():
    assert intra({f"np{n}.txt": timing(t, f"./heat -t {n}") for n, t in FLAT.items()}).score == 0.125
    assert intra({"weak_form.csv": table(FLAT)}).score == 0.125
    assert intra({"t.csv": table(FLAT)}, 'choose.intra_node.scaling = "weak"').score is None


def test_a_strong_series_keeps_its_own_baseline_beside_a_weak_one():
    rubric = intra({"weak.csv": table(FLAT), "strong.csv": table(GOOD)})
    assert (rubric.score, [series.is_aside for series in rubric.series]) == (1, [False, True])


def test_more_cores_than_any_node_has_asks_for_its_size():
    files = {"strong.csv": table({1: 6400, 128: 60, 1024: 8, 4096: 7})}
    assert outcomes(intra(files, cores=None))["128"] == ("good", 1)
    rubrics = assessed(files, "choose.machine.cores_per_node = 128", cores=None).rubrics
    assert [point.count for point in rubrics["inter_node"].series[0].points] == [1, 8, 32]
    assert (rubrics["intra_node"].score, rubrics["inter_node"].score) == (1, 0.25)


@pytest.mark.parametrize(
    ("usable", "load", "counts"), [(2, 0.24, [1, 2]), (2, 0.25, []), (2, 1.7, []), (4, 1.7, [1, 2])]
)
def test_a_run_is_spoiled_where_others_took_cores_that_it_needed(usable, load, counts):
    result = assessed({"measure.jsonl": record((1, 100, load), (2, 90, load), usable=usable)}, cores=2)
    rubric = result.rubrics["intra_node"]
    assert [point.count for series in rubric.series for point in series.points] == counts
    assert rubric.score == (0.5 if counts else None)
    assert bool(raised(result, "not-exclusive")) == (load >= 0.25)
    assert bool(result.selected.left_out) == (not counts)


@pytest.mark.parametrize(("timings", "own", "counts"), [(0, 0.1, True), (0, 1.5, False), (1.5, None, False)])
def test_a_peak_from_a_busy_node_is_spoiled_too(timings, own, counts):
    peak = (SAMPLES / "likwid-bench" / "peakflops-scalar.txt").read_bytes()
    step = {"files": {"peak.txt": sha256(peak).hexdigest()}, "other_load": own}
    files = {"peak.txt": peak, "measure.jsonl": record((1, 100, timings), **step)}
    result = assess_files(files | {"assessment.toml": '[core]\nobserved = "1 GFLOP/s"'})
    assert (result.rubrics["core"].score is not None) == counts
