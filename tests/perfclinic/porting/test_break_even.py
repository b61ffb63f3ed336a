import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perfclinic.model.errors import InputError
from perfclinic.porting.break_even import KINDS, break_even, parse


def solve(kind, **typed):
    return break_even(kind, {p.key: parse(p, typed[p.key]) for p in KINDS[kind].parameters if p.key in typed})


def test_compilation_pays_from_a_thousand_calls():
    found = solve("compilation", overhead="100 ms", saving="0.1 ms")
    assert (found.size, found.best_speed_up) == (pytest.approx(1000), None)
    assert found.sentence == "It pays from 1,000 calls."


def test_a_gpu_pays_from_44_megabytes():
    found = solve("gpu", overhead="200 ms", cost="10 ms", transfer="5 ms", compute="0.5 ms")
    assert (found.size, found.best_speed_up) == pytest.approx((200 / 4.5, 10 / 5.5))
    assert found.sentence.startswith("It pays from 44.4 MB.")


def test_workers_divide_the_cost_by_their_number_and_efficiency():
    threads = solve("threads", overhead="60 us", cost="8 ns", threads="8", efficiency="50 %")
    processes = solve("processes", overhead="1 s", cost="4 ms", processes="4", transfer="1 ms")
    assert (threads.size, processes.size) == pytest.approx((10_000, 500))
    assert "divide perfectly" in " ".join(processes.assumptions)


@pytest.mark.parametrize(
    ("kind", "typed", "reason"),
    [
        ("gpu", {"cost": "4 ms", "transfer": "5 ms", "compute": "1 us"}, "transferring a unit (5 ms)"),
        ("gpu", {"cost": "0.8 s", "transfer": "0.7 s", "compute": "0.1 s"}, "0.8 s against 0.8 s"),
        ("threads", {"cost": "1 ms", "threads": "1"}, "1 ms against 1 ms"),
        ("compilation", {"saving": "0"}, "nothing is saved"),
    ],
)
def test_a_case_that_never_pays_says_why(kind, typed, reason):
    found = solve(kind, overhead="1 s", **typed)
    assert found.size is None
    assert found.sentence.startswith("It never pays")
    assert reason in found.sentence


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ({"overhead": "100", "saving": "1 ms"}, "no unit"),
        ({"overhead": "-1 s", "saving": "1 ms"}, "zero or more"),
        ({"overhead": "1 s", "saving": "2 ms", "cost": "1 ms"}, "more than the cost"),
    ],
)
def test_figures_that_cannot_be_meant_are_refused(typed, fault):
    with pytest.raises(InputError, match=fault):
        solve("compilation", **typed)


@pytest.mark.parametrize(
    ("unit", "overhead", "size"),
    [("call", 1000, "1,000 calls"), ("cells", 1, "1 cell"), ("step", 2.5, "3 steps"), ("MB", 2.5, "2.5 MB")],
)
def test_a_unit_agrees_with_its_number(unit, overhead, size):
    found = break_even("compilation", {"overhead": overhead, "saving": 1}, unit)
    assert found.sentence == f"It pays from {size}."


@settings(derandomize=True, max_examples=60)
@given(*[st.floats(1e-9, 1e4)] * 4)
def test_the_lines_cross_at_the_size_and_nowhere_else(overhead, cost, transfer, compute):
    found = break_even("gpu", {"overhead": overhead, "cost": cost, "transfer": transfer, "compute": compute})
    start, crossing, end = found.points
    assert start.with_it > start.without
    if found.size is None:
        assert transfer + compute >= cost * (1 - 1e-9)
    else:
        assert crossing.with_it == pytest.approx(crossing.without)
        assert end.with_it < end.without
