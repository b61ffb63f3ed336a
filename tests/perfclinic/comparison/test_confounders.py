import pytest

from perfclinic.model.errors import InputError
from tests.perfclinic.comparison import NOISE, compared, table, times


def differing(column, before, after, **options):
    return compared(table({"a": 100}, **{column: before}), table({"a": 80}, **{column: after}), **options)


@pytest.mark.parametrize(
    ("column", "before", "after"),
    [
        ("host", "n1", "n2"),
        ("host", lambda n: f"n{n % 2}", lambda n: f"n{2 + n % 2}"),
        ("host", lambda n: f"n{int(n > 0)}", lambda n: f"n{int(n == 0)}"),
        ("host", "cpu{}".format, "gpu{}".format),
        ("threads", 4, 8),
        ("version", "1.2", "1.3"),
        ("time step", "0.1", "0.2"),
        ("flags", "", "-O3"),
        ("input", "small", "large"),
    ],
)
def test_a_systematic_difference_confounds_unless_it_was_meant(column, before, after):
    found = differing(column, before, after)
    assert [each.column for each in found.confounders] == [column]
    assert found.tasks[0].time.verdict == found.total.time.verdict == "inconclusive"
    assert differing(column, before, after, changed=[column.upper()]).total.time.verdict == "faster"


@pytest.mark.parametrize(
    ("column", "before", "after"),
    [
        ("run_id", "r1", "r2"),
        ("repeat", str, lambda n: n + 10),
        ("date", "2026-01-01", "2026-01-02"),
        ("recorded", "2026-01-01 10:00", "2026-01-02 10:00"),
        ("cpu time", 99, 79),
        ("score", lambda n: 1 + n / 7, lambda n: 5 + n / 7),
        ("host", lambda n: f"n{n % 2}", lambda n: f"n{int(n < 6)}"),
    ],
)
def test_bookkeeping_results_and_chance_do_not_confound(column, before, after):
    found = differing(column, before, after)
    assert (found.confounders, found.total.time.verdict) == ((), "faster")


def test_fewer_iterations_may_be_less_work():
    assert differing("iterations", 100, 50).total.time.verdict == "inconclusive"


def test_only_the_task_that_moved_is_confounded():
    before = table({"a": 100, "b": 10}, host="n1")
    after = table({"a": 80}, host="n1") + "\n" + table({"b": 8}, host="n2")
    found = compared(before, after)
    assert [task.time.verdict for task in found.tasks] == ["faster", "inconclusive"]
    assert "earlier version with host = n2" in found.confounders[0].advice


def test_a_mistyped_column_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="Did you mean “commit”"):
        differing("commit", "a", "b", changed=["comit"])


def test_a_slow_host_and_its_cluster_are_pointed_out():
    rows = "".join(f"\n{100 * noise:.2f},n1\n{130 * noise:.2f},n2" for noise in NOISE)
    notes = {note.id: note.message for note in compared("time,host" + rows, times(1, 2, 3)).notes}
    assert "“n2” was 30% slower" in notes["slow-host"]
    assert "10 of 20 runs are 30% slower" in notes["two-clusters"]


def test_plain_noise_gets_no_note():
    assert differing("host", lambda n: n % 2, lambda n: n % 2).notes == ()
