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
        ("host", "n0{}".format, "n1{}".format),
        ("system size", 1000, 500),
        ("end time", 10, 5),
        ("t_final", 2.5, 1.5),
        ("energy cutoff (eV)", 520, 400),
        ("cpu time", 99, 79),
        ("date", "2026-01-01", "2026-01-02"),
        ("atoms", lambda n: 1000 + n, lambda n: 500 + n),
        ("atoms", lambda n: 1000 + 10 * n, lambda n: 925 + 10 * n),
        ("mesh", "fine{}".format, "coarse{}".format),
    ],
)
def test_a_systematic_difference_confounds_unless_it_was_meant(column, before, after):
    found = differing(column, before, after)
    assert [each.column for each in found.confounders] == [column]
    assert found.tasks[0].time.verdict == found.total.time.verdict == "inconclusive"
    assert differing(column, before, after, changed=[column.upper()]).total.time.verdict == "faster"
    marked = differing(column, before, after, results=[column])
    assert (marked.total.time.verdict, marked.changed, len(marked.results)) == ("faster", (), 1)


@pytest.mark.parametrize("column", ["size", "system size", "end time", "t_final", "bytes", "grid"])
@pytest.mark.parametrize("inputs", [10, 5])
def test_a_setting_that_changed_for_each_paired_input_confounds(column, inputs):
    def side(time, size):  # Halved, most sizes are still on both sides.
        return table({"a": time}, input=lambda n: n % inputs, **{column: lambda n: size << n % inputs})

    found = compared(side(100, 64), side(50, 32))
    assert ([each.column for each in found.confounders], found.total.time.verdict) == (
        [column],
        "inconclusive",
    )
    assert compared(side(100, 64), side(50, 64)).total.time.verdict == "faster"


def test_paired_runs_have_their_own_ids_moments_hosts_and_results():
    def side(time, first):
        own = {"job id": lambda n: first + n, "end time": lambda n: f"{first}:0{n}:00"}
        own |= {"cpu time (s)": lambda n: time + n / 9, "host": lambda n: (first + n) % 2}
        return table({"a": time}, input=str, **own)

    found = compared(side(100, 10), side(50, 21))
    assert (found.confounders, found.total.time.verdict) == ((), "faster")
    assert [note.id for note in found.notes] == ["result-differs"]


def test_jobs_on_other_hosts_are_confounded():
    def listing(first, minutes):
        rows = (f"{n}|solve|COMPLETED|00:{minutes}:0{n % 10}|cn{n}" for n in range(first, first + 10))
        return "JobID|JobName|State|Elapsed|NodeList\n" + "\n".join(rows) + "\n"

    found = compared(listing(100, 20), listing(200, 10))
    assert ([each.column for each in found.confounders], found.total.time.verdict) == (
        ["NodeList"],
        "inconclusive",
    )


@pytest.mark.parametrize(
    ("column", "before", "after"),
    [
        ("run_id", "a{}".format, "b{}".format),
        ("repeat", str, lambda n: n + 10),
        ("recorded", "2026-01-01 10:0{}".format, "2026-01-02 10:0{}".format),
        ("cpu time", lambda n: 99 + n / 10, lambda n: 79 + n / 10),
        ("atoms", lambda n: 1000 + 2 * n, lambda n: 1001 + 2 * n),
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
