"""What the evidence shows beside the scores, in the one form that every output prints."""

from collections.abc import Iterator
from dataclasses import dataclass

from perfclinic.model.facts import Term

# The ids of the statements that advise how to run.
IDLE_CORES, COUNT_TO_RUN_ON = "idle-cores", "count-to-run-on"


@dataclass(frozen=True)
class Statement:
    id: str  # Its kind, such as "plateau". Scripts rely on these.
    title: str
    terms: tuple[Term, ...]
    is_headline: bool = False  # It belongs on the report's first page.

    @property
    def text(self) -> str:
        return "".join(term.text for term in self.terms)


@dataclass(frozen=True)
class Row:
    label: str
    cells: tuple[Term | None, ...]  # None where the evidence does not give the figure.


@dataclass(frozen=True)
class Table:
    id: str
    title: str
    corner: str  # What the rows are.
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    note: str = ""


@dataclass(frozen=True)
class Insight:
    """All that is said of one series, or of one set of profiles."""

    id: str  # A scaling rubric's name, or "efficiencies".
    title: str
    statements: tuple[Statement, ...] = ()
    tables: tuple[Table, ...] = ()

    @property
    def terms(self) -> Iterator[Term]:
        yield from (term for statement in self.statements for term in statement.terms)
        yield from (cell for table in self.tables for row in table.rows for cell in row.cells if cell)
