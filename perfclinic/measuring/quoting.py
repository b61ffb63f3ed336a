"""Keeps the few lines of source that the findings quote, and no others."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from perfclinic.measuring.journal import Journal
from perfclinic.model.call_tree import Quote
from perfclinic.model.result import Result
from perfclinic.model.time_spent import Spot
from perfclinic.readers.samples.profile_file import source_text
from perfclinic.rubrics.spots import AROUND

NAME = "source-lines.jsonl"


def keep_source_lines(result: Result, journal: Journal) -> bool:
    """Whether any were new."""
    found = (*result.diagnosis.findings, *result.diagnosis.leads)
    spots = (each.where[0] for each in found if each.where and not each.where[0].source)
    if quotes := sorted({quote for spot in spots for quote in _around(spot)}):
        with (journal.folder / NAME).open("ab") as file:
            file.write(source_text(quotes))
    return bool(quotes)


def _around(spot: Spot) -> Iterator[Quote]:
    path, first = Path(spot.file), max(1, spot.line - AROUND)
    try:
        with path.open(errors="replace") as file:
            lines = list(islice(file, first - 1, spot.line + AROUND)) if spot.line else []
    except OSError:  # The source is on another machine, as a packaged program's is.
        return
    if first + len(lines) > spot.line:
        yield from (Quote(spot.file, number, text.rstrip()) for number, text in enumerate(lines, start=first))
