import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfclinic.model.errors import InputError
from perfclinic.model.units import (
    parse_count,
    parse_duration,
    parse_number,
    parse_operations,
    parse_rate,
    parse_ratio,
    parse_size,
)

UNDERSTOOD = {
    parse_number: {
        "0,3": 0.3, "0,300": 0.3, "1 234,5": 1234.5, "1\u202f234.5": 1234.5, "1.234": 1.234,
        "1,234,567": 1234567, "1'234": 1234, "−2": -2, "1.5E+03": 1500, ".5": 0.5, "2 × 10^3": 2000,
        "1.234,5": 1234.5,
    },
    parse_count: {"128": 128, "1,024": 1024, "1 024": 1024, "64.0": 64},
    parse_ratio: {"30 %": 0.3, "0.3": 0.3, "12,5%": 0.125},
    parse_duration: {
        "90": 90, "1:40": 100, "1:03.30": 63.3, "2:08:00": 7680, "1-02:03:04": 93784, "1-02:03": 93780,
        "61m54s": 3714, "1m3,5s": 63.5, "1h 2m": 3720, "250 ms": 0.25, "1.5 min": 90, "1:30 h": 5400,
        "1 day, 0:00:01": 86401, "2 hours and 1 minute": 7260, "5 µs": 5e-6,
    },
    parse_size: {"17.6 GB": 17.6e9, "256 GiB": 2**38, "4K": 4096, "16 gb": 16e9, "12 bytes": 12, "0": 0},
    parse_rate: {"8.8 GFLOP/s": 8.8e9, "8855 MFLOPS": 8.855e9, "2 MFlops/s": 2e6, "1 teraflops": 1e12},
    parse_operations: {"3.2 TFLOP": 3.2e12, "3e9 FLOPs": 3e9, "0": 0},
}  # fmt: skip

REFUSED = {
    parse_number: {
        "1,234": "1234 or 1.234", "nan": "not a number", "inf": "not a number", "": "not a number",
        "1e999": "too large", "1e-999": "too small", "1,2,3": "not a number", "1 2": "not a number",
        "3 apples": "not a plain number",
    },
    parse_count: {"2.5": "whole", "2,000": "2000 or 2.000", "1e12": "too large"},
    parse_duration: dict.fromkeys(["1:75", "2m 1h", "5 GB", "1h 30", "-1:30", "1-25:00:00"], "not a time"),
    parse_size: {"256": "no unit", "16 Gb": "bits", "16 Gbit": "bits", "3 GB/s": "not a size"},
    parse_rate: {"8.8": "no unit", "8.8 GFLOP": "not a rate", "8.8 GB/s": "not a rate"},
    parse_operations: {"1e12": "no unit", "3 TFLOPS": "not a count", "3 TFLOP/s": "not a count"},
}  # fmt: skip


def flat(examples):
    return [(parse, *example) for parse, texts in examples.items() for example in texts.items()]


@pytest.mark.parametrize(("parse", "text", "value"), flat(UNDERSTOOD))
def test_it_gives_base_units(parse, text, value):
    assert parse(text) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(("parse", "text", "message"), flat(REFUSED))
def test_it_refuses_what_it_would_have_to_guess(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", " .", "'.", "\xa0,"]))
def test_separators_do_not_change_a_number(hundredths, signs):
    text = f"{hundredths / 100:,.2f}".translate(str.maketrans(",.", signs))
    assert parse_number(text) == hundredths / 100


@given(st.integers(0, 30), st.integers(0, 23), st.integers(0, 59), st.integers(0, 59))
def test_ways_to_write_a_time_agree(days, hours, minutes, seconds):
    total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    assert parse_duration(f"{days}-{hours:02}:{minutes:02}:{seconds:02}") == total
    assert parse_duration(f"{days}d {hours}h {minutes}m{seconds}s") == total


@given(st.sampled_from(list(UNDERSTOOD)), st.text() | st.text("0123456789.,:-+e %hmsGB\n²٣", max_size=12))
def test_any_text_gives_a_finite_number_or_one_line(parse, text):
    try:
        outcome = math.isfinite(parse(text))
    except InputError as error:
        outcome = len(str(error).splitlines()) == 1
    assert outcome
