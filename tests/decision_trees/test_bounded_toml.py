import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from decision_trees.bounded_toml import TooLargeError, parse_toml

KEY = ".".join("a" * 33)
TEXTS = st.lists(st.sampled_from([KEY, '"', '"""', "'", "'''", "\\", "#", "\n", "="])).map("".join)
STRINGS = ["'a\\'", '"\\\\"', '"""a""""', "'''\n'a'''''", '"""\\\n"""', '""', "1 # it's"]


@pytest.mark.parametrize("before", STRINGS)
@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[{}]]", "t = {{{} = 1}}"])
def test_a_long_key_is_found_after_any_string(before, form):
    for key in (KEY, " . ".join(['"a"'] * 33), ".".join(["'='"] * 33)):
        with pytest.raises(TooLargeError, match="over 32 parts"):
            parse_toml(f"x = {before}\n{form.format(key)}")
    assert parse_toml(f"x = {before}\n{form.format(KEY[2:])}")


@given(st.dictionaries(TEXTS, TEXTS), st.booleans())
def test_strings_may_hold_anything_and_hide_nothing(content, multiline):
    text = tomli_w.dumps(content, multiline_strings=multiline)
    assert parse_toml(f"# {KEY}\n{text}") == content
    with pytest.raises(TooLargeError):
        parse_toml(f"{text}{KEY} = 1")


def test_the_other_limits():
    assert len(parse_toml(f"x = [{'1.5, ' * 100}]")["x"]) == 100
    for text, reason in [
        ("x = [" + "[]," * 100_000, "over 200,000 keys and values"),
        ("x = 1." + "1" * 10_001, "over 10,000 characters"),
        (" " * (10**7 + 1), "over 10 MB"),
    ]:
        with pytest.raises(TooLargeError, match=reason):
            parse_toml(text)
