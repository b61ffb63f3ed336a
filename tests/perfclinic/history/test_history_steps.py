import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perfclinic.studies.history.steps import find_cuts


def noisy(levels, seed=1, spread=0.02):
    chance = random.Random(seed)
    return [level * chance.gauss(1, spread) for level in levels]


@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        ([], []),
        ([1, 9], []),
        ([4] * 9, []),
        ([4] * 9 + [9], [9]),
        ([0] * 6 + [3] * 6, [6]),
        ([-5] * 6 + [-1] * 6, [6]),
        ([1000] * 8 + [1002] * 8, []),
        (noisy([1] * 10 + [2] * 8 + [1] * 10), [10, 18]),
        (noisy([1] * 10 + [9] + [1] * 10), []),
        (noisy([1] * 10 + [30] + [3] * 10), [10]),
    ],
)
def test_cuts(values, cuts):
    assert find_cuts(values) == cuts


def test_a_fivefold_step_is_found_on_a_busy_machine():
    for seed in range(30):
        slow = random.Random(seed).sample(range(28), 7)
        levels = [(5 if index >= 16 else 1) * (2 if index in slow else 1) for index in range(28)]
        assert 16 in find_cuts(noisy(levels, seed))


def test_noise_alone_gives_no_steps():
    assert not any(find_cuts(noisy([1] * 28, seed, 0.05)) for seed in range(50))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e30, 1e30) | st.sampled_from([0.0, 1.0, 2.0]), max_size=30))
def test_cuts_lie_within_any_series_in_order(values):
    cuts = find_cuts(values)
    assert cuts == sorted(set(cuts))
    assert all(0 < cut < len(values) for cut in cuts)
