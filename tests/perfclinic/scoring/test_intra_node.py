import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.folders import assess, cores, node, raised, table


def intra(*args, **files):
    return assess(*args, **files).rubrics["intra_node"]


def test_an_efficiency_exactly_on_a_threshold_holds_it():
    # 0.48 / (2 × 0.3) is 0.8, though not in floating point.
    assert intra(node(2), runs=cores((1, 0.48), (2, 0.3))).p80 == 2


def test_the_share_is_of_the_node_and_at_most_one():
    ideal = cores((1, 80), (4, 20), (8, 10))
    assert intra(node(32), runs=ideal + "16,10\n").score == 0.25
    assert intra(node(4), runs=ideal).score == 1


def test_no_count_holds_against_a_much_faster_serial_build():
    rubric = intra(node(4) + '[intra_node]\nserial_time = "10 s"', runs=cores((1, 20), (2, 11)))
    assert (rubric.p80, rubric.p60, rubric.score, rubric.verdict) == (0, 0, 0, "serious_flaw")


def test_a_single_count_needs_a_serial_time():
    runs = cores((8, 10), (8, 11))
    assert intra(node(8), runs=runs).verdict == "not_assessed"
    assert intra(node(8) + '[intra_node]\nserial_time = "84 s"', runs=runs).score == 1


def test_repeats_enter_by_their_median():
    (series,) = intra(node(2), runs=cores((1, 100), (2, 50), (2, 500), (2, 60))).series
    assert (series.points[1].time, series.points[1].efficiency) == (60, pytest.approx(100 / 120))


@pytest.mark.parametrize(
    ("time_on_8", "time_on_10", "verdict"),
    [(15.625, 50, "good"), (16, 16, "potential_flaw"), (21, 50, "serious_flaw")],
)
def test_the_workbook_judges_good_by_c80_and_the_rest_by_c60(time_on_8, time_on_10, verdict):
    rubric = intra(node(10), "workbook", runs=cores((1, 100), (8, time_on_8), (10, time_on_10)))
    assert rubric.verdict == verdict
    assert rubric.score == (0.8 if verdict == "good" else 0.1)


def test_series_of_one_workload_share_the_fastest_baseline_and_the_best_is_scored():
    rubric = intra(node(4), mpi=cores((1, 108), (4, 50)), openmp=cores((1, 100), (4, 40)))
    assert [(s.name, s.scored, s.points[-1].efficiency) for s in rubric.series] == [
        ("openmp.csv", True, 0.625),
        ("mpi.csv", False, 0.5),
    ]


def test_the_assessor_may_choose_another_series():
    files = {"mpi": cores((1, 108), (4, 50)), "openmp": cores((1, 100), (4, 40))}
    (choice,) = intra(node(4), **files).choices
    chosen = f'[[decision]]\nkind = "choice"\nsubject = "{choice.key}"\nvalue = "{choice.options[1].id}"'
    assert intra(node(4), **files, decisions=chosen).score == 0.25


def test_two_layouts_of_one_count_are_series_not_repeats():
    runs = table("ranks,threads,time", (1, 1, 100), (1, 4, 90), (4, 1, 25), (1, 2, 95), (2, 1, 50))
    result = assess(node(4), runs=runs)
    series = result.rubrics["intra_node"].series
    assert [[point.time for point in each.points] for each in series] == [[100, 50, 25], [100, 95, 90]]
    assert not raised(result, "noisy-runs")


def test_problem_sizes_are_never_mixed():
    runs = table("cores,problem size,time", (1, 10, 100), (2, 10, 50), (4, 10, 25), (4, 40, 100))
    rubric = intra(node(4), runs=runs)
    assert [point.time for point in rubric.series[0].points] == [100, 50, 25]
    assert [option.id for option in rubric.choices[0].options] == ["10", "40"]


def test_a_growing_problem_is_not_taken_for_strong_scaling():
    runs = table("cores,problem size,time", (1, 1, 100), (2, 2, 100), (4, 4, 100))
    assert intra(node(4), runs=runs).verdict == "not_assessed"


def test_one_table_can_feed_both_rubrics():
    runs = table("nodes,cores,time", (1, 1, 800), (1, 4, 200), (1, 8, 160), (2, 16, 80), (4, 32, 80))
    rubrics = assess(node(8) + '[inter_node]\nscaling = "strong"', runs=runs).rubrics
    assert [point.count for point in rubrics["intra_node"].series[0].points] == [1, 4, 8]
    assert [point.efficiency for point in rubrics["inter_node"].series[0].points] == [1, 1, 0.5]


series = st.dictionaries(st.integers(1, 128), st.integers(1, 10**5), min_size=2, max_size=8)


@given(series, st.randoms(), st.sampled_from([2, 64]))
def test_row_order_and_a_slower_clock_change_nothing(times, random, factor):
    rows = list(times.items())
    before = intra(node(128), runs=cores(*rows))
    random.shuffle(rows)
    after = intra(node(128), runs=cores(*[(count, time * factor) for count, time in rows]))
    assert (after.p80, after.p60, after.score) == (before.p80, before.p60, before.score)


@given(series)
def test_p60_agrees_with_whole_number_arithmetic(times):
    total = min(times) * times[min(times)]
    p60 = max(count for count, time in times.items() if 10 * total >= 6 * count * time)
    rubric = intra(node(128), runs=cores(*times.items()))
    assert rubric.p80 <= rubric.p60 == p60
    is_open = p60 == max(times) and p60 < 103  # No drop was seen, and 103 of 128 cores would be good.
    assert rubric.score == (None if is_open else p60 / 128)


def test_files_of_different_sizes_do_not_share_a_baseline():
    small = table("cores,size,time", (1, 10, 10), (4, 10, 8))
    big = table("cores,size,time", (1, 1000, 1000), (4, 1000, 260))
    answers = intra(node(4), small=small, big=big).question.answers
    assert [(each.id, each.score) for each in answers] == [("big.csv", 1), ("small.csv", 0.25)]


def test_the_serial_time_is_that_of_the_size_in_use():
    rows = [("serial", 1, 10), (1, 1, 10), (4, 1, 3), ("serial", 8, 80), (1, 8, 80), (4, 8, 25)]
    assert intra(node(4), runs=table("cores,size,time", *rows)).series[0].points[-1].efficiency == 0.8


def test_a_stray_file_of_figures_does_not_win():
    rubric = intra(node(4), runs=cores((1, 100), (4, 90)), residuals="1 1.0\n2 0.01\n4 0.00001\n")
    assert rubric.score == 0.25
    assert "residuals.csv is left out" in rubric.remarks[0]
