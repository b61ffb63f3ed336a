"""Places in the code as they are printed: short names, and the source lines of the first."""

from collections.abc import Iterable, Iterator
from functools import cache
from textwrap import dedent
from typing import NamedTuple

from perfclinic.model.names import function_name, shortened
from perfclinic.model.result import Result
from perfclinic.model.time_spent import Spot

LONGEST_NAME, LONGEST_LINE = 70, 240


class Line(NamedTuple):
    margin: str  # Its number, after an arrow if it is the line itself.
    text: str
    is_marked: bool


class Place(NamedTuple):
    spot: Spot
    function: str
    file: str

    @property
    def position(self) -> str:
        """Empty without a line: the function stands alone then."""
        return f"{self.file}:{self.spot.line}" if self.file and self.spot.line else ""

    @property
    def scopes(self) -> list[str]:
        """The function's name, in the pieces between which a line may break."""
        return self.function.split("::")

    @property
    def in_words(self) -> str:
        return self.function + (f", at {self.position}" if self.position else "")

    @property
    def lines(self) -> list[Line]:
        source = self.spot.source
        texts = dedent("\n".join(line.text.expandtabs(4).replace("\n", " ") for line in source)).split("\n")
        digits = max((len(str(line.number)) for line in source), default=0)
        lines = []
        for line, text in zip(source, texts, strict=False):
            is_marked = line.number == self.spot.line
            margin = f"{'>' if is_marked else ' '} {line.number:>{digits}}"
            lines.append(Line(margin, shortened(text.rstrip(), LONGEST_LINE), is_marked))
        return lines


class Places:
    """A file goes by as little of its path as tells it apart, since folders may name people."""

    def __init__(self, result: Result) -> None:
        spots = list(_spots(result))
        functions = {spot.function for spot in spots}
        self._function = cache(lambda name: function_name(name, functions, LONGEST_NAME))
        self._files = {spot.file for spot in spots}

    def of(self, spots: Iterable[Spot]) -> list[Place]:
        return [Place(spot, self._function(spot.function), self._file(spot.file)) for spot in spots]

    def _file(self, path: str) -> str:
        others = [f"/{other}" for other in self._files if other != path]
        parts = path.split("/")
        ends = ("/".join(parts[-count:]) for count in range(1, len(parts)))
        unique = (end for end in ends if not any(other.endswith(f"/{end}") for other in others))
        return shortened(next(unique, path), LONGEST_NAME)


def _spots(result: Result) -> Iterator[Spot]:
    for found in (*result.diagnosis.findings, *result.diagnosis.leads):
        yield from found.where
    for budget in result.time_spent.budgets:
        yield from (spot for part in budget.parts for spot in part.where)
    yield from (growth.spot for growth in result.time_spent.growth)
