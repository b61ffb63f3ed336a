import pytest

from perfclinic.studies.comparison.result import Change
from reports.charts.comparison_forest import LEFT, RIGHT, Forest, signed


def change(size, interval=None):
    return Change(1, 1 + size, size, interval, "inconclusive")


def test_halving_and_doubling_are_equally_far_from_no_change():
    forest = Forest([change(-0.5), change(1)], 0.02)
    assert forest.x(0) - forest.x(-0.5) == pytest.approx(forest.x(1) - forest.x(0))
    assert LEFT < forest.x(-0.5) < forest.x(1) < RIGHT


def test_a_very_wide_interval_is_cut_short_but_told_in_full():
    wide = change(0.1, (-0.99, 50))
    forest = Forest([wide], 0.02)
    assert (forest.x(-0.99), forest.x(50)) == (LEFT, RIGHT)
    assert "+10%, 95% interval −99% to +5000%" in forest.row(wide)


@pytest.mark.parametrize(("size", "text"), [(-0.4586, "−45.9%"), (0.02, "+2%"), (-1e-9, "0%")])
def test_a_change_has_its_sign(size, text):
    assert signed(size) == text
