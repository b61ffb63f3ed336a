import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from perfclinic.rubrics.intra_node.amdahl import fit
from tests.folders import assess, cores
from tests.pools import diagnosis, suggestion, timings

TENTH_SERIAL = ((1, 100), (2, 55), (3, 40), (9, 20), (18, 15))


def sentence(*points):
    return "".join(term.text for term in diagnosis(*timings(*points)).support["intra_node/T1"])


@seed(1)
@settings(max_examples=30, deadline=None)
@given(st.floats(0.01, 1e4), st.floats(0.01, 1e4))
def test_the_parts_of_an_exact_curve_are_recovered(serial, parallel):
    law = fit([(count, serial + parallel / count) for count in (2, 4, 16, 64)])
    assert law == pytest.approx((serial, parallel), rel=1e-4)


def test_a_fit_gives_the_serial_share_and_its_bound_but_no_answer():
    text = sentence(*TENTH_SERIAL)
    assert "serial share of 10%" in text
    assert "more than 10× as fast" in text
    assert suggestion(diagnosis(*timings(*TENTH_SERIAL)), "T1").side is None


def test_its_numbers_are_cited():
    result = assess(runs=cores(*TENTH_SERIAL))
    cited = [result.facts[term.fact] for term in result.diagnosis.support["intra_node/T1"] if term.fact]
    assert [fact.value for fact in cited] == pytest.approx([0, 0.1, 10], abs=1e-9)
    assert all(parent in result.facts for parent in cited[1].source.parents)


@pytest.mark.parametrize(
    ("points", "words"),
    [
        (TENTH_SERIAL[:3], "was not fitted: that takes 4 core counts, and the series has 3"),
        (((1, 80), (2, 40), (4, 20), (8, 30)), "rises from 20 s on 4 cores to 30 s on 8 cores"),
        (((1, 64), (2, 32), (4, 32), (8, 16), (16, 8)), "does not fit: its best curve misses"),
        (((1, 80), (2, 30), (4, 10), (8, 4)), "does not fit: its best curve misses"),
        (((1, 80), (2, 40), (4, 20), (8, 10)), "a serial share too small for these runs to show"),
        (((1, 50), (2, 50), (4, 51), (8, 51)), "serial share of 100%"),
    ],
)
def test_it_says_when_the_law_tells_nothing(points, words):
    assert words in sentence(*points)


def test_without_a_series_nothing_is_said():
    assert "intra_node/T1" not in diagnosis().support
