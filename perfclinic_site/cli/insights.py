"""What the evidence shows, as a terminal prints it."""

from collections.abc import Iterator

from perfclinic.model.insights import Table
from perfclinic.model.names import shortened
from perfclinic.model.result import Result
from perfclinic_site.cli.terminal import wrapped

WIDEST_LABEL = 44


def insights(result: Result) -> Iterator[str]:
    for insight in result.insights:
        yield f"\n{insight.title}"
        yield from (wrapped("  ", f"{each.title}. {each.text}", indent=4) for each in insight.statements)
        for table in insight.tables:
            yield f"\n  {table.title}"
            yield from _lines(table)
            yield wrapped("    ", table.note)


def _lines(table: Table) -> Iterator[str]:
    rows = [[table.corner, *table.columns]]
    for row in table.rows:
        rows.append([shortened(row.label, WIDEST_LABEL), *(cell.text if cell else "-" for cell in row.cells)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *cells in rows:
        figures = "".join(cell.rjust(width + 2) for cell, width in zip(cells, widths, strict=True))
        yield f"    {label:<{first}}{figures}"
