import pytest

from perfclinic.model.errors import InputError
from tests.perfclinic.comparison import NOISE, compared, table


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
    assert compared(by_input(*[10] * 12), by_input(300, *[9] * 11)).total.time.verdict == "faster"


@pytest.mark.parametrize(("time", "verdict"), [(5, "inconclusive"), (10, "inconclusive"), (20, "slower")])
def test_failures_cannot_flatter_a_side(time, verdict):
    after = table({"solve": time}, status=lambda at: "ok" if at < 5 else "TIMEOUT")
    found = compared(table({"solve": 10}, status="ok"), after)
    assert found.tasks[0].time.verdict == found.total.time.verdict == verdict


@pytest.mark.parametrize(("slow", "verdict"), [(2, "no_change"), (3, "inconclusive")])
def test_a_fault_in_some_runs_is_not_no_change(slow, verdict):
    steady = [f"{100 + at / 100:.3f}" for at in range(10)]
    after = [*steady[slow:], *(f"{500 + at}.000" for at in range(slow))]
    found = compared("\n".join(["time", *steady]), "\n".join(["time", *after]))
    assert found.total.time.verdict == verdict
    assert ("0% of its runs were unusually slow before and 30% after" in found.total.time.reason) == (
        slow == 3
    )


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
