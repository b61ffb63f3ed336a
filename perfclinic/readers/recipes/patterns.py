"""A recipe's patterns: a line's own text, with {} for the number and * for a word that varies.

Nothing that a user writes becomes syntax, and every part of the expression made from it is possessive or
atomic. So matching takes time in proportion to a line's length, whatever the pattern.
"""

import re
from collections.abc import Iterator, Sequence

from perfclinic.model.recipes import fault_of
from perfclinic.model.units.durations import TIME_UNITS

Span = tuple[int, int]
LONGEST_LINE = 2000

# Groups are atomic rather than possessive, which early releases of Python 3.11 get wrong.
_START = r"(?<!\d)(?<!\d[.,:])"
_NUMBER = r"(?>(?:\d{1,30}(?:[.,]\d{1,30}){0,6}|(?<!\.)\.\d{1,30})(?:[eEdD][+-]?\d{1,3})?)(?!\d)"
_CLOCK = r"(?>(?:\d{1,5}(?:-| ?d(?:ays?)?,? ))?\d{1,9}:\d\d(?::\d\d)?(?:[.,]\d{1,9})?)"
_UNIT = rf" {{0,3}}+(?i:{'|'.join(TIME_UNITS)})(?![^\W\d_])"
_DURATION = rf"(?>{_CLOCK}(?:{_UNIT})?|{_NUMBER}{_UNIT}(?:,? {{0,3}}+{_NUMBER}{_UNIT}){{0,3}})"
_WORD = r"(?>\w(?:\w|[.+-](?=\w)){0,60})"
_FIGURE = rf"(?>{_CLOCK}|{_NUMBER})"

FIGURE = re.compile(_START + _FIGURE)
TIME = re.compile(f"{_DURATION}|{_NUMBER}")
_TOKEN = re.compile(r"\{\}|[^\W\d_]+|\d+|\S")
_PIECE = re.compile(rf"\s*+({_WORD}|\S)")

# What marking turns into stars: signs that mean something in a pattern, and what may differ in the next log.
# A word with a digit may be a host's name, but it is kept if the line has no other, as in "CP2K 1.0 244.1".
_WITH_A_DIGIT, _NUMERIC = r"[\d{}^]", r"^[\d{}^]"


class Pattern:
    def __init__(self, text: str, *, is_time: bool = False) -> None:
        text = text.strip()
        tokens = _TOKEN.findall(text.removeprefix("^"))
        figure = f"{_START}(?P<figure>{_DURATION}|{_FIGURE})" if is_time else f"{_START}(?P<figure>{_FIGURE})"
        parts = [figure if token == "{}" else _literal(token) for token in tokens]
        if text.startswith("^"):
            parts.insert(0, "^")
        elif tokens[0] == "*" or tokens[0].isalpha():
            parts[0] = rf"(?<!\w)(?<!\w[.+-]){parts[0]}"  # "time" is not the end of "cpu_time".
        self._expression = re.compile(r"\s*+".join(parts))
        self._is_time = is_time
        self._hint = max((_forms(token)[-1] for token in tokens if token.isalpha()), key=len, default="")

    def is_in(self, line: str) -> bool:
        return self._hint in line and bool(self._expression.search(line))

    def span_in(self, line: str) -> Span | None:
        """Of the line's last such figure. A time includes the unit that follows it."""
        if self._hint not in line or not (found := list(self._expression.finditer(line))):
            return None
        start, end = found[-1].span("figure")
        return whole.span() if self._is_time and (whole := TIME.match(line, start)) else (start, end)


def _literal(token: str) -> str:
    if token == "*":
        return rf"(?>{_WORD}|\S)"
    if token.isalpha():
        return rf"(?>{'|'.join(_forms(token))})(?![^\W\d_])"
    return re.escape(token) + (r"(?!\d)" if token.isdigit() else "")


def _forms(word: str) -> list[str]:
    """Longest first. A program that prints "8 ranks" may print "1 rank"."""
    if len(word) < 4:
        return [word]
    forms = {f"{word}es", f"{word}s", word, word.removesuffix("s"), word.removesuffix("es")}
    return sorted(forms, key=len, reverse=True)


def pattern_for(key: str, line: str, start: int, others: Sequence[str]) -> str:
    """A short pattern for the figure that starts here, which fits as few of the other lines as any does.

    Empty if the line has no word to know it by.
    """
    is_time = key == "time"
    if is_time:  # Either number of "1m 3.5s" stands for the whole.
        wholes = (TIME.match(line, found.start()) for found in FIGURE.finditer(line))
        start = next(
            (whole.start() for whole in wholes if whole and whole.start() <= start < whole.end()), start
        )
    if not (figure := (TIME if is_time else FIGURE).match(line, start)):
        return ""

    def finds_it(text: str) -> bool:
        span = None if fault_of(key, text) else Pattern(text, is_time=is_time).span_in(line)
        return span is not None and span[0] == start

    def lines_matched(text: str) -> int:
        return sum(map(Pattern(text, is_time=is_time).is_in, others))

    for varying in (_WITH_A_DIGIT, _NUMERIC):
        before, after = (_with_stars(text, varying) for text in (line[:start], line[figure.end() :]))
        if candidates := list(filter(finds_it, _candidates(before, after, is_time=is_time))):
            return min(candidates, key=lines_matched)
    return ""


def _candidates(before: str, after: str, *, is_time: bool) -> Iterator[str]:
    """From the figure's own label to the whole start of its line."""
    start = " ".join(before.split()) + (" " if before[-1:].isspace() else "")
    # A count's noun or a rate's unit follows it. What follows a time is seldom needed.
    noun = re.match(r"[^\w*]{0,3}[^\W\d_]+(?:/[^\W\d_]+)?", re.sub(r"\s+", " ", after))
    endings = [noun[0] if noun else "", ""]
    labels = [start[star.end() :] for star in re.finditer(r"\*[^\w*]*+", start)][::-1]
    for label in (*labels, *(() if labels else (start,)), f"^{start}"):
        for ending in endings[::-1] if is_time else endings:
            yield f"{label}{{}}{ending}".strip()


def _with_stars(text: str, varying: str) -> str:
    return _PIECE.sub(
        lambda piece: piece[0].removesuffix(piece[1]) + "*" if re.search(varying, piece[1]) else piece[0],
        text,
    )
