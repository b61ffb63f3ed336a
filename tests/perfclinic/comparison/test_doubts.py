import pytest

from perfclinic.model.errors import InputError
from tests.perfclinic.comparison import NOISE, compared, table, times


def by_input(*times, repeats=1):
    rows = (
        f"mesh{at},{time * NOISE[(at + repeat + int(time)) % 10]:.4f}"
        for at, time in enumerate(times)
        for repeat in range(repeats)
    )
    return "input,time\n" + "\n".join(rows)


def notes(comparison):
    return {note.id: note.message for note in comparison.notes}


def test_small_inputs_do_not_outvote_the_one_that_takes_most_time():
    found = compared(by_input(1000, *[10] * 11), by_input(3000, *[9] * 11))
    assert found.tasks[0].time.verdict == found.total.time.verdict == "inconclusive"
    assert "+200.0%" in found.total.time.reason
    assert "+179.2%" in notes(found)["uneven-inputs"]  # 3099 / 1110.


def test_opposite_changes_are_not_no_change():
    found = compared(by_input(10, 1000, repeats=5), by_input(5, 2000, repeats=5))
    assert found.total.time.verdict == "inconclusive"


def test_one_stray_input_leaves_the_verdict():
    assert compared(by_input(*[10] * 12), by_input(20, *[9] * 11)).total.time.verdict == "faster"


@pytest.mark.parametrize(("time", "verdict"), [(5, "inconclusive"), (10, "inconclusive"), (20, "slower")])
def test_failures_cannot_flatter_a_side(time, verdict):
    after = table({"solve": time}, status=lambda at: "ok" if at < 5 else "TIMEOUT")
    found = compared(table({"solve": 10}, status="ok"), after)
    assert found.tasks[0].time.verdict == found.total.time.verdict == verdict


@pytest.mark.parametrize("typical", [100, 90])
@pytest.mark.parametrize(("slow", "runs"), [(1, 10), (2, 10), (3, 10), (1, 5), (3, 30), (10, 100)])
def test_a_fault_in_some_runs_is_neither_no_change_nor_faster(typical, slow, runs):
    before = [f"{100 + at / 10000:.4f}" for at in range(runs)]
    after = [f"{typical * (5 if at < slow else 1) + at / 10000:.4f}" for at in range(runs)]
    time = compared(times(*before), times(*after)).total.time
    assert time.verdict == "inconclusive"
    assert f"(0 before, {slow} after)" in time.reason
    assert f"{typical / 100 * (1 + 4 * slow / runs) - 1:+.1%}" in time.reason


def test_slow_runs_of_a_small_task_count_in_the_total():
    after = table({"large": 100}) + "".join(f"\nsmall,{40 if at < 2 else 4}.00{at}" for at in range(10))
    assert compared(table({"large": 100, "small": 4}), after).total.time.verdict == "inconclusive"


def test_a_task_that_no_longer_finishes_leaves_no_total():
    found = compared(table({"a": 10, "b": 90}), table({"a": 5}) + "\nb,TIMEOUT")
    assert (found.tasks[0].time.verdict, found.total.time.verdict) == ("faster", "inconclusive")


def test_both_sides_use_one_time_column_in_any_order():
    before = "elapsed,runtime\n" + "\n".join(f"{40 * noise:.4f},{10 * noise:.4f}" for noise in NOISE)
    after = "runtime,elapsed\n" + "\n".join(f"{10 * noise:.4f},{40 * noise:.4f}" for noise in NOISE)
    found = compared(before, after)
    assert found.total.time.verdict == "no_change"
    assert found.before.roles == found.after.roles == {"time": ("elapsed",)}


def test_seconds_are_not_assumed_beside_milliseconds():
    with pytest.raises(InputError, match=r"“time” in after\.csv has no unit"):
        compared("time (ms)\n900\n910", "time\n900\n910")
    assert compared("time (ms)\n900", "time\n1.8 s").total.time.change == pytest.approx(1)


def test_a_scan_is_told_to_pair_its_runs():
    def scan(work):
        rows = (f"{2 ** (at % 3)},{work / 2 ** (at % 3) * NOISE[at]:.4f}" for at in range(9))
        return "threads,time\n" + "\n".join(rows)

    assert "“threads”" in notes(compared(scan(80), scan(100)))["unpaired-setting"]


def test_plain_figures_keep_their_unit_whatever_their_decimals():
    runs = "time (min),memory (GiB)\n1.5,2\n2.5,3\n10,0\n0.25,4.5\n3.5,3"
    task = compared(runs, runs).tasks[0]
    assert task.before.quantiles == pytest.approx((15, 90, 150, 210, 600))
    assert task.memory.before == pytest.approx(3 * 2**30)
