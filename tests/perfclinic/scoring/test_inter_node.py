import pytest

from tests.folders import assess, raised, table


def efficiencies(result):
    return [point.efficiency for point in result.rubrics["inter_node"].series[0].points]


def sized(*rows):
    return table("nodes,problem size,time", *rows)


TIMES = table("nodes,time", (1, 100), (2, 100), (4, 200))


def test_one_verdict_as_weak_and_as_strong_scaling_needs_no_question():
    result = assess(runs=TIMES)
    rubric = result.rubrics["inter_node"]
    assert efficiencies(result) == [1, 1, 0.5]
    assert (rubric.verdict, rubric.score_text) == ("serious_flaw", "0.250–0.500")
    assert rubric.score is rubric.question is None
    assert raised(result, "scaling-kind")


def test_stated_scaling_needs_no_check():
    result = assess('[inter_node]\nscaling = "strong"', runs=TIMES)
    assert efficiencies(result) == [1, 0.5, 0.125]
    assert not raised(result, "scaling-kind")


def test_weak_or_strong_is_asked_where_it_decides_the_verdict():
    runs = table("nodes,time", (1, 100), (2, 101), (4, 104))
    rubric = assess(runs=runs).rubrics["inter_node"]
    assert (rubric.verdict, rubric.score) == ("not_assessed", None)
    assert [(each.id, each.score) for each in rubric.question.answers] == [("weak", 1), ("strong", 0.25)]
    assert assess(runs=runs, decisions='choose.inter_node.scaling = "weak"').rubrics["inter_node"].score == 1
    assert assess(weak_scaling=runs).rubrics["inter_node"].score == 1
    assert assess(strong_scaling=runs).rubrics["inter_node"].score == 0.25


def test_weak_scaling_with_a_size_that_never_grows_is_a_question():
    result = assess('[inter_node]\nscaling = "weak"', runs=sized((1, 50, 100), (4, 50, 105)))
    assert result.rubrics["inter_node"].verdict == "not_assessed"
    assert "never grows" in raised(result, "scaling-kind")[0].message


def test_work_grows_with_the_stated_exponent():
    # Twice the size is 8 times the work, on 8 times the nodes.
    assert efficiencies(assess("[inter_node]\ncomplexity = 3", runs=sized((1, 64, 100), (8, 128, 125)))) == [
        1,
        0.8,
    ]


def test_the_largest_size_of_a_node_count_counts():
    rubric = assess(runs=sized((1, 1, 100), (4, 1, 25), (4, 4, 200))).rubrics["inter_node"]
    assert (rubric.p60, [point.counts for point in rubric.series[0].points]) == (1, [True, False, True])


@pytest.mark.parametrize(
    ("times", "score", "verdict"),
    [
        ((100, 100, 100, 100, 160), 0.8, "good"),
        ((100, 100, 100, 100, 170), 0.8, "potential_flaw"),
        ((160, 160, 160, 170, 170), 0, "potential_flaw"),
        ((100, 100, 170, 170, 170), 0.4, "serious_flaw"),
    ],
)
def test_the_workbook_judges_by_jumps(times, score, verdict):
    rows = [(2**n, 2**n, time) for n, time in enumerate([100, *times])]
    rubric = assess("", "workbook", runs=sized(*rows)).rubrics["inter_node"]
    assert (rubric.score, rubric.verdict) == (score, verdict)


def test_a_half_empty_node_never_becomes_the_baseline():
    rows = [
        (1, 4, 400, "COMPLETED"),
        (1, 8, 9, "FAILED"),
        (2, 16, 100, "COMPLETED"),
        (4, 32, 100, "COMPLETED"),
    ]
    result = assess('[inter_node]\nscaling = "strong"', runs=table("nodes,cores,time,state", *rows))
    assert efficiencies(result) == [1, 0.5]


def test_a_short_series_does_not_outrank_a_long_one():
    short, long = table("nodes,time", (1, 100), (2, 100)), table("nodes,time", (1, 100), (2, 100), (64, 900))
    assert (
        assess('[inter_node]\nscaling = "weak"', short=short, long=long).rubrics["inter_node"].score == 2 / 64
    )


def test_a_sweep_that_goes_on_in_a_second_file_keeps_its_baseline():
    files = {"first": table("nodes,time", (1, 80), (2, 40)), "second": table("nodes,time", (4, 80), (8, 40))}
    strong = '[inter_node]\nscaling = "strong"'
    question = assess(strong, **files).rubrics["inter_node"].question
    assert [(each.id, each.verdict) for each in question.answers] == [
        ("apart", "good"),
        ("together", "serious_flaw"),
    ]
    joined = assess(strong, **files, decisions='choose.inter_node.joined = "together"')
    assert efficiencies(joined) == [1, 1, 0.25, 0.25]


def test_sizes_that_shrink_may_be_per_node():
    result = assess(runs=sized((1, 8000, 800), (8, 1000, 110)))
    assert result.rubrics["inter_node"].verdict == "not_assessed"
    assert "per node" in raised(result, "scaling-kind")[0].message
