"""A file's figures, run by run."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import figure
from perfclinic.readers.reading import Cell, Cells, Reading

PAGE_FACTS = 200


def in_order(reading: Reading, search: str = "") -> list[Fact]:
    """By run, with the figures of the whole run before those of its kernels, regions or ranks."""
    places = {run.id: place for place, run in enumerate(reading.runs)}
    found = (fact for fact in reading.facts if not search or search.casefold() in fact.meaning.casefold())
    return sorted(found, key=lambda fact: (places.get(fact.run, -1), bool(fact.scope)))


def by_run(reading: Reading, facts: Iterable[Fact]) -> Iterator[tuple[Run | None, list[tuple[Fact, str]]]]:
    runs = {run.id: run for run in reading.runs}
    for run_id, group in groupby(facts, lambda fact: fact.run):
        yield runs.get(run_id), [(fact, figure(fact)) for fact in group]


class Cited(NamedTuple):
    fact: Fact
    figure: str
    cells: Cells


def cited(reading: Reading, fact_id: str | None, line: int | None) -> list[Cited]:
    """The figure that was clicked. An address with only a line gets the first few that lead there."""
    facts = [fact for fact in reading.facts if fact.id == fact_id and fact.source.line]
    facts = facts or [fact for fact in reading.facts if line and fact.source.line == line][:4]
    return [Cited(fact, figure(fact), cells_of(reading, fact)) for fact in facts]


def cells_of(reading: Reading, fact: Fact) -> Cells:
    if fact.id in reading.cells:
        return reading.cells[fact.id]
    line, text = fact.source.line, fact.source.text
    # A table's figure may be the product or quotient of several cells in its row.
    return Cells(tuple(Cell(line, "", part) for part in re.split(" [×÷] ", text) if part) if line else ())
