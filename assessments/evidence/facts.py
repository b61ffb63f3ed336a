"""A file's figures, run by run."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import figure
from perfclinic.readers.reading import Reading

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


def on_line(reading: Reading, line: int | None) -> list[tuple[Fact, str]]:
    """The first few. A total over many lines cites the first of them, and its place says so."""
    return [(fact, figure(fact)) for fact in reading.facts if line and fact.source.line == line][:4]
