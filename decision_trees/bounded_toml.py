"""TOML that anybody may have sent. tomllib's work grows with the square of a key's parts."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

MOST_CHARACTERS = 10 * 10**6
MOST_ENTRIES = 200_000  # Each table costs tomllib most of a kilobyte.
MOST_KEY_PARTS = 32
LONGEST_WORD = 10_000  # Its pattern for numbers takes over 100 bytes for each digit.
TOO_LONG = f"it is over {MOST_CHARACTERS // 10**6} MB; shorten it"

_TOKEN = re.compile(r'''"""|\'\'\'|["'.=,\[{]|#.*|\n\s*|[^\s"'.=,\[{#]+''')
_STRING_ENDS = {
    '"""': re.compile(r'\\.|("{3,5})', re.DOTALL),
    '"': re.compile(r'\\.|(["\n])'),
    "'''": re.compile(r"('{3,5})"),
    "'": re.compile(r"(['\n])"),
}


class TooLargeError(ValueError):
    pass


def parse_toml(text: str) -> dict[str, Any]:
    """Raises TooLargeError, or whatever tomllib does."""
    if len(text) > MOST_CHARACTERS:
        raise TooLargeError(TOO_LONG)
    entries = dots = 0
    for token in _outside_strings(text):
        word, fault = token[0], ""
        if word in (".", "=", ",", "[", "{"):
            entries += 1
        if word == ".":
            dots += 1
        elif word[0] in "=,\n":
            dots = 0
        if entries > MOST_ENTRIES:
            fault = f"there are over {MOST_ENTRIES:,} keys and values; remove some"
        elif dots >= MOST_KEY_PARTS:
            fault = f"a key has over {MOST_KEY_PARTS} parts; put text with dots in quotes"
        elif len(word) > LONGEST_WORD and word[0] not in "#\n":
            fault = f"a key or number has over {LONGEST_WORD:,} characters; shorten it"
        if fault:
            line = text.count("\n", 0, token.start()) + 1
            raise TooLargeError(f"line {line}: {fault}")
    return tomllib.loads(text)


def _outside_strings(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while token := _TOKEN.search(text, position):
        yield token
        position = token.end()
        if ending := _STRING_ENDS.get(token[0]):
            position = next((end.end() for end in ending.finditer(text, position) if end[1]), len(text))
