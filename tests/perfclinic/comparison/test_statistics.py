import msgspec
import numpy as np
import pytest
from scipy import stats

from benchmarks.compare_simulation import Setting, rates
from perfclinic.studies.comparison import GB_HOUR, Comparison, shifts
from perfclinic.studies.comparison.verdicts import verdict_of
from tests.perfclinic.comparison import NOISE, compared, table, times


@pytest.mark.parametrize(("count", "outside"), [(4, 0), (10, 23), (20, 127)])  # Mann-Whitney tables, 5%.
def test_the_rank_interval_ends_at_the_tabulated_difference(count, outside):
    before, after = np.random.default_rng(1).normal(size=(2, count))
    ordered = sorted(b - a for a in before for b in after)
    assert shifts.unpaired(before, after, 0.05) == pytest.approx(
        (np.median(ordered), ordered[outside], ordered[-1 - outside])
    )


def test_the_paired_interval_ends_at_the_tabulated_average():
    values = np.random.default_rng(1).normal(size=10)
    ordered = sorted((a + b) / 2 for at, a in enumerate(values) for b in values[at:])
    assert shifts.paired(values, 0.05) == pytest.approx(
        (ordered[27], ordered[8], ordered[-9])
    )  # Wilcoxon's T is 8.


def test_counting_pairs_gives_what_listing_them_gives(monkeypatch):
    before, after = np.random.default_rng(1).normal(size=(2, 60)).round(2)
    listed = [*shifts.unpaired(before, after, 0.05), *shifts.paired(after, 0.05)]
    monkeypatch.setattr(shifts, "_MOST_LISTED", 0)
    assert [*shifts.unpaired(before, after, 0.05), *shifts.paired(after, 0.05)] == pytest.approx(
        listed, abs=1e-9
    )


def test_three_runs_get_welchs_interval():
    before, after = np.array([1.0, 1.2, 1.1]), np.array([2.0, 2.5, 2.1])
    expected = stats.ttest_ind(after, before, equal_var=False).confidence_interval()
    assert shifts.unpaired(before, after, 0.05)[1:] == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("change", "interval", "verdict"),
    [
        (-0.03, (-0.05, -0.01), "faster"),
        (0.03, (0.01, 0.05), "slower"),
        (0.01, (0.005, 0.02), "no_change"),
        (0.015, (0.005, 0.025), "inconclusive"),
        (-0.1, (-0.2, 0.0), "inconclusive"),
    ],
)
def test_verdicts(change, interval, verdict):
    assert verdict_of(change, interval, 0.02) == verdict


def test_the_total_sums_typical_times_and_leaves_out_one_sided_tasks():
    found = compared(table({"a": 100, "b": 300, "old": 50}), table({"a": 100, "b": 240, "new": 5}))
    assert [(task.name, task.time.verdict) for task in found.tasks] == [("b", "faster"), ("a", "no_change")]
    assert found.tasks[0].share_before == pytest.approx(0.75)
    assert (found.total.time.change, found.total.time.verdict) == (pytest.approx(-0.15), "faster")
    assert [(task.name, task.side) for task in found.unmatched] == [("old", "before"), ("new", "after")]
    assert msgspec.json.decode(msgspec.json.encode(found), type=Comparison) == found


def test_more_tasks_widen_the_interval():
    others = {f"t{n}": 1 for n in range(20)}
    alone = compared(table({"a": 100}), table({"a": 90})).tasks[0].time.interval
    among = compared(table({"a": 100} | others), table({"a": 90} | others)).tasks[0].time.interval
    assert among[0] < alone[0] < alone[1] < among[1]


def test_one_slow_run_is_named_and_leaves_the_verdict():
    before, after = ([f"{time * noise:.2f}" for noise in NOISE] for time in (100, 90))
    found = compared(times(*before), times(*after[:9], 200))
    assert found.total.time.verdict == "faster"
    assert "0 before, 1 after" in found.notes[0].message


def test_two_runs_give_no_interval():
    time = compared(times(100, 100), times(50, 50, 50)).total.time
    assert (time.change, time.interval, time.verdict) == (pytest.approx(-0.5), None, "inconclusive")
    assert time.runs_needed == 3


def test_the_runs_asked_for_do_settle_it():
    before, after = [100.01, 95.01, 105.01, 98.01], [96.01, 91.01, 101.01, 94.01]
    time = compared(times(*before), times(*after)).total.time
    assert time.verdict == "inconclusive"
    assert 15 < time.runs_needed < 60  # 16 (σ/δ)² is 18, for σ = 4.3% and δ = 4%.
    more = time.runs_needed // 4
    assert compared(times(*before * more), times(*after * more)).total.time.verdict == "faster"


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ("10", "10", "inconclusive"),
        ("10", "9", "inconclusive"),
        ("0:10", "0:09", "inconclusive"),
        ("2 h", "2 h", "inconclusive"),
        ("10", "5", "faster"),
        ("1000", "1000", "no_change"),
        ("10.12345", "9.12345", "inconclusive"),
    ],
)
def test_identical_times_give_no_false_certainty(before, after, verdict):
    assert compared(times(*[before] * 10), times(*[after] * 10)).total.time.verdict == verdict


@pytest.mark.parametrize(("inputs", "repeats"), [(10, 1), (2, 5)])
def test_pairing_finds_a_gain_among_unlike_inputs(inputs, repeats):
    def side(factor, noise):
        rows = (f"p{n % inputs},{100 * 3 ** (n % inputs) * factor * noise[n]:.2f}" for n in range(10))
        return "input,time\n" + "\n".join(rows)

    (task,) = compared(side(1, NOISE) + "\nextra,1", side(0.95, NOISE[::-1])).tasks
    assert (task.pairs * repeats, task.time.verdict) == (10, "faster")
    assert task.time.change == pytest.approx(-0.05, abs=0.003)


def test_memory_and_its_product_with_time():
    before = table({"a": 3600, "b": 1800}, mem_GB=lambda n: f"{2 * NOISE[n]:.4f}")
    after = table({"a": 1800, "b": 1800}, mem_GB=lambda n: f"{3 * NOISE[n]:.4f}")
    total = compared(before, after).total
    assert (total.memory.before, total.memory.after) == pytest.approx((2e9, 3e9), rel=0.002)
    assert total.memory_time.before / GB_HOUR == pytest.approx(3, rel=0.002)
    assert (total.memory.verdict, total.memory_time.verdict) == ("slower", "no_change")


def test_error_rates_with_skewed_noise_and_outliers():
    found = rates(Setting(tasks=1), 250)
    assert found.false <= 0.05
    assert found.detected >= 0.9
