"""Figures have the digits that their error allows."""

import re
from math import prod

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from perfclinic.model.facts import Fact, Source
from perfclinic.model.formatting import (
    against_memory,
    beside,
    counted,
    number,
    percent,
    plain,
    printed,
    times,
    times_beside,
)
from tests.folders import assess, cores, raised

SOURCE = Source("entry", "test")
UNITS = {"µs": 1e-6, "ms": 1e-3, "s": 1, "h": 3600, "": 1}
SECONDS = st.floats(1e-5, 1e6)


def shown(metric, value, error=0):
    return printed(Fact(metric, value, SOURCE), error=error).text


def read(text):
    """The value, and what one in its last digit is worth."""
    digits, unit = re.fullmatch(r"([\d.]+) ?(\w*)", text).groups()
    return float(digits) * UNITS[unit], 10.0 ** -len(digits.partition(".")[2]) * UNITS[unit]


@pytest.mark.parametrize(
    ("metric", "value", "error", "text"),
    [
        ("elapsed", 5.669845, 0.85, "5.7 s"),
        ("elapsed", 4.02, 0.2, "4.0 s"),
        ("elapsed", 7093.95, 400, "7100 s"),
        ("elapsed", 7093.95, 0, "7094 s"),
        ("elapsed", 0.889536, 0, "0.89 s"),
        ("elapsed", 0.005278, 0, "5.28 ms"),
        ("last_level_cache", 2**25, 0, "32 MiB"),
        ("memory_per_node", 25_276_100_001, 0, "23.5 GiB"),
        ("memory_per_node", 256e9, 0, "256 GB"),
        ("bytes_written", 999_700_001, 0, "1 GB"),
        ("message_size", 65536, 0, "64 KiB"),
        ("budget_share", 0.509, 0.025, "51%"),
        ("budget_share", 0.000441, 0.0021, "under 0.3%"),
        ("gain", 14.19, 0, "14×"),
        ("gain", 1.084, 0, "1.08×"),
        ("efficiency", 0.4638, 0.02, "0.46"),
        ("problem_size", 1.5625, 0, "1.5625"),
    ],
)
def test_a_figure(metric, value, error, text):
    assert shown(metric, value, error) == text


def test_rounding_hides_no_difference_that_matters():
    assert times(1.97, [2]) == "1.97×"
    assert beside(0.5002, 0.5, "ratio", error=0.04) == "50.02%"
    assert against_memory(80.02e9, 80e9) == ("80.02 GB", "80 GB")
    assert percent(0.05, 0.055) == "under 11%"


@seed(1)
@given(SECONDS, st.floats(0, 0.5))
def test_a_runtime_is_true_to_its_error_and_has_no_digit_beyond_it(value, share):
    figure, step = read(shown("elapsed", value, share * value))
    assert abs(figure - value) <= max(share, 0.01) * value * 0.5001
    # Two digits are always given, and whole seconds.
    assert step > min(share * value / 10, value / 100, 0.5) * 0.999
    assert step > min(value / 1000, 0.5) * 0.999


@seed(2)
@given(st.floats(0.01, 0.99), st.floats(1e-9, 0.009), st.sampled_from([-1, 1]), st.floats(0, 0.1))
def test_a_share_stays_on_its_side_of_a_threshold(threshold, distance, side, error):
    text = beside(threshold + side * distance, threshold, "ratio", error)
    assert (float(text.removesuffix("%")) / 100 - threshold) * side > 0


@seed(3)
@given(st.floats(0.01, 1e4), st.floats(0.6, 1.2), st.floats(0, 0.3))
def test_a_working_adds_up_whatever_the_spread(time, efficiency, spread):
    runs = [(p, t * (1 + n * spread)) for p, t in ((1, time), (3, time / 3 / efficiency)) for n in (-1, 0, 1)]
    for working in assess(runs=cores(*runs)).rubrics["intra_node"].workings:
        if working.label.startswith("E("):
            total, *divisors = (read(term.text)[0] for term in working.terms if term.fact)
            result, step = read(working.result.text)
            assert abs(total / prod(divisors) - result) <= step * 1.001


def test_the_spread_of_repeats_reaches_the_efficiency_and_leaves_the_values_exact():
    runs = cores((1, 1.53), (2, 4.8), (2, 5.669845), (2, 6.5))
    point = assess(runs=runs).rubrics["intra_node"].series[0].points[1]
    assert (point.time, point.time_term.text, point.efficiency_term.text) == (5.669845, "5.7 s", "0.13")


def test_what_a_dismissal_saw_does_not_hang_on_printing():
    """The fingerprint is the one that release 0.1.0 gave."""
    (check,) = raised(assess(runs=cores((1, 1.53), (2, 0.889536))), "runtime-length")
    assert check.fingerprint == "48151a8da06f"


def test_long_times_are_in_hours_and_one_core_is_singular():
    assert [plain(time, "s") for time in (7000, 11_100, 72_030)] == ["7000 s", "3.08 h", "20 h"]
    assert counted(number(1.02, 2), "core") == "1 core"


def test_a_factor_agrees_with_the_figures_beside_it_or_says_about():
    assert times_beside(1.931, 88, 45.6, 3) == "1.93×"
    assert times_beside(3.718, 88, 23.7, 3) == "3.7×"  # A reader gets 3.71.
    assert times_beside(4.4, 473, 110) == "about 4.4×"  # A reader gets 4.3.
