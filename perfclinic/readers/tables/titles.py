"""What the titles and comments say about two columns without a header."""

import re
from collections.abc import Iterator

from perfclinic.model.units.numbers import quoted
from perfclinic.readers.tables.layout import Layout
from perfclinic.readers.tables.time_headers import TIME_WORDS
from perfclinic.readers.tables.words import words_of

_OTHER_QUANTITY = re.compile(
    r"\b(?:speed ?ups?|efficienc(?:y|ies)|[kmgtp]?flops?|[mg]?lups?|bandwidth|throughput|rates?|fom|percent"
    r"|per (?:s|sec|second|day|hour)|(?:ns|[kmg]i?b) (?:day|s)|(?:core|cpu|node) (?:hours|time))\b"
)
# In a longer title these are as likely to describe the machine or the problem.
_ALONE = re.compile(
    r"(?:peak |max |total )?(?:memory|rss|energy|power|residual|error|iterations)(?: \w+){0,2}"
)
_OTHER_COUNT = re.compile(
    r"(?:^|\b(?:vs|versus|against|over|by|of) )(?:nodes|gpus|(?:problem )?size)\b(?! \d)"
)


def title_of_another_quantity(layout: Layout) -> str | None:
    """A line that names a speed-up, a rate or the like, where none names a time."""
    lines = _lines(layout)
    if any(
        TIME_WORDS.intersection(_OTHER_QUANTITY.sub("", words).replace("time step", "").split())
        for words in lines.values()
    ):
        return None
    return next((line for line, words in lines.items() if _names_another(words)), None)


def title_doubts(layout: Layout) -> Iterator[str]:
    for line, words in _lines(layout).items():
        if _names_another(words) or _OTHER_COUNT.search(words):
            yield f"It was read as cores and times, despite {quoted(line)}. Add a header to be sure."
            return


def _names_another(words: str) -> bool:
    return bool(_OTHER_QUANTITY.search(words) or _ALONE.fullmatch(words))


def _lines(layout: Layout) -> dict[str, str]:
    """Each line, with its words in lower case."""
    rows = [*layout.above, *(row for row in layout.body if row.comment)]
    return {(line := " ".join(row.filled)): " ".join(words_of(line.lower())) for row in rows}
