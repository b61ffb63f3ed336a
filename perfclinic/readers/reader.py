"""What every tool's reader declares, and the collector that gathers what it finds in one file."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, NamedTuple

from perfclinic.model.call_tree import CallTree, Quote
from perfclinic.model.errors import InputError
from perfclinic.model.facts import Bound, Fact, Purpose, Run, Source, short_id
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.metrics import METRICS
from perfclinic.model.setup import Aspect, detail_of
from perfclinic.readers.document import Document
from perfclinic.readers.reading import MOST_CELLS, Cell, Cells, Output, Reading

MOST_FACTS, MOST_WARNINGS = 200_000, 20
ROOM_FOR_CELLS = 20_000  # In a file. Every page loads its reading, so later figures keep one cell each.
# No real figure lies outside, and within them no product or quotient of a few figures overflows.
SMALLEST, LARGEST = 1e-30, 1e30


class Collector:
    def __init__(self, file: EvidenceFile, format: str) -> None:
        self.file, self.format = file, format
        self.version = ""  # The tool's, where it prints one.
        self.values: dict[str, Any] = {}  # What `perfclinic read` prints. A name, once offered, stays.
        self.tree: CallTree | None = None
        self.quotes: list[Quote] = []
        self._runs: dict[str, Run] = {}
        self._facts: dict[tuple[str, str, str], Fact] = {}
        self._warnings: dict[str, None] = {}
        self._cells: dict[str, Cells] = {}
        self._room = ROOM_FOR_CELLS

    def run(self, purpose: Purpose, line: int | None, place: str = "", **details: Any) -> Run:
        """`details` are Run's fields. `place` tells apart runs that start on one line."""
        run_id = short_id(self.file.sha256, self.format, line, place)
        self._runs[run_id] = Run(run_id, purpose, self._source(line, place), format=self.format, **details)
        return self._runs[run_id]

    def amend(self, run: Run, **details: Any) -> Run:
        self._runs[run.id] = replace(self._runs[run.id], **details)
        return self._runs[run.id]

    def state(self, run: Run, aspect: Aspect, value: str, line: int | None = None) -> None:
        """Something that it takes to repeat the run. An empty value states nothing."""
        if detail := detail_of(aspect, value, line):
            self.amend(run, setup=(*self._runs[run.id].setup, detail))

    def add(
        self,
        run: Run,
        metric: str,
        value: float | None,
        line: int | None = None,
        *,
        place: str = "",
        text: str = "",
        scope: str = "",
        bound: Bound = "exact",
        cells: Iterable[Cell] = (),
        has_more: bool = False,
    ) -> Fact | None:
        """A figure in base units, with its `line` and `text`.

        One that is worked out gives its `cells` instead, the leading one first, and `place` says how.
        `has_more` says that it rests on further cells.
        """
        most = max(1, min(MOST_CELLS, self._room))
        if cited := tuple(islice(cells, most + 1)):
            line = cited[0].line
            text = cited[0].text if len(cited) == 1 and not has_more else ""
        if value is None or (value == 0 and METRICS[metric].positive):
            return None
        if not (value == 0 or SMALLEST <= value <= LARGEST):
            self.warn(f"{METRICS[metric].meaning} cannot be {text or value}, so it is left out.", line)
            return None
        if len(self._facts) >= MOST_FACTS:
            raise self.fault(
                f"it holds more than {MOST_FACTS:,} figures. Split it, or keep fewer runs.", line
            )
        source = replace(self._source(line, place), text=text.strip()[:200])
        fact = Fact(metric, float(value), source, run.id, scope, bound, short_id(run.id, metric, scope))
        self._facts[run.id, metric, scope] = fact
        self._cells.pop(fact.id, None)
        if cited:
            self._cells[fact.id] = Cells(cited[:most], has_more or len(cited) > most)
            self._room -= len(cited)
        return fact

    def value(self, run: Run, metric: str, scope: str = "") -> float | None:
        fact = self._facts.get((run.id, metric, scope))
        return fact.value if fact else None

    def cells(self, run: Run, metric: str) -> list[Cell]:
        """Those behind a figure of the whole run, for another that is worked out from it."""
        if not (fact := self._facts.get((run.id, metric, ""))) or not fact.source.line:
            return []
        if fact.id in self._cells:
            return list(self._cells[fact.id].kept)
        return [Cell(fact.source.line, fact.meaning, fact.source.text)] if fact.source.text else []

    def headline(self, run: Run, *metrics: str) -> None:
        """Offer these figures of the whole run as values, under their own names."""
        for metric in metrics:
            if (value := self.value(run, metric)) is not None:
                self.values[metric] = round(value) if METRICS[metric].unit == "count" else value

    def warn(self, text: str, line: int | None = None) -> None:
        """The report prints it, after the file's name."""
        if len(self._warnings) < MOST_WARNINGS:
            self._warnings[f"Line {line}: {text}" if line else text] = None

    def fault(self, text: str, line: int | None = None) -> InputError:
        """To raise. The text says what is wrong and the cure, and starts in lower case."""
        return InputError(f"{self._source(line, '')}: {text}")

    @property
    def is_empty(self) -> bool:
        return not (self._runs or self._warnings or self.values)

    def reading(self) -> Reading:
        values = {k: v for k, v in self.values.items() if not isinstance(v, float) or math.isfinite(v)}
        facts, runs = tuple(self._facts.values()), tuple(self._runs.values())
        outputs = (Output(self.format, self.version, values),)
        warnings = tuple(self._warnings)
        return Reading(
            self.format,
            facts,
            runs,
            values,
            warnings,
            outputs=outputs,
            tree=self.tree,
            quotes=tuple(self.quotes),
            cells=self._cells,
        )

    def _source(self, line: int | None, place: str) -> Source:
        return Source("file", self.file.name, self.file.sha256, line or None, place)


class Reader(NamedTuple):
    format: str  # As `perfclinic read` names it.
    title: str
    command: str  # The one that makes such a file.
    feeds: str  # What its figures are used for.
    # Reads every output of this tool in the document, among whatever else is there. If the marks
    # deceived, it collects nothing. It raises collector.fault(...) where nothing can be trusted.
    read: Callable[[Document, Collector], None]
    marks: tuple[str, ...] = ()  # Text of which the output holds at least one piece.
    # bulk: text that may run to gigabytes. json and binary show for themselves whether they are whole.
    kind: Literal["text", "bulk", "json", "binary"] = "text"
    claims: Callable[[bytes], bool] | None = None  # For a binary format: judges the file's first bytes.
    resembles: Callable[[str], bool] | None = None  # For text without any fixed words: judges its start.
    # Of a long log, a text reader gets the lines from 250 kB before its first mark, and those at the start.
    # If its output is brief, it gets only those within 250 kB of a mark, of a cue, or of either end.
    is_brief: bool = False
    cues: tuple[str, ...] = ()  # Text that matters to the reader, but does not show that its tool ran.
