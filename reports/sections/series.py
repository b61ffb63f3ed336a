"""A scaling series as one table, with only the columns that it fills."""

from collections.abc import Iterator

from perfclinic.model import insights
from perfclinic.model.formatting import number, percent, plain
from perfclinic.model.method import Method
from perfclinic.model.result import Point, Series
from reports.blocks import Column, Row, Table, Text


def series_table(series: Series, method: Method, title: str, cost: insights.Table | None) -> Table:
    points, has_repeats = series.points, any(point.times[1:] for point in series.points)
    figures: dict[str, list[Text]] = {
        f"{series.unit.capitalize()}s": [point.count_term for point in points],
        "Ranks × threads": [point.layout for point in points],
        "Problem size": [None if point.size is None else number(point.size, 6) for point in points],
        "Median runtime" if has_repeats else "Runtime": [point.time_term for point in points],
        "Efficiency": [point.efficiency_term for point in points],
        **(_further_columns(series, cost) if cost else {}),
    }
    words: dict[str, list[Text]] = {
        "Repeats": [_repeats(point.times) for point in points],
        "Remark": ["; ".join(_remarks(point, series, method)) for point in points],
    }
    filled = {name: cells for name, cells in (figures | words).items() if any(cells)}
    keys = {series.p80, series.p60, min(points, key=lambda point: point.time).count}
    rows = [Row(cells, point.count in keys) for point, *cells in zip(points, *filled.values(), strict=True)]
    return Table(title, [Column(name, name in figures) for name in filled], rows)


def _further_columns(series: Series, cost: insights.Table) -> dict[str, list[Text]]:
    """Its rows are told by the figures that both tables cite, and those columns are not printed twice."""
    rows = {cell.fact: row for row in cost.rows for cell in row.cells if cell}
    matched = [rows.get(point.efficiency_term.fact) for point in series.points]
    shared = {term.fact for point in series.points for term in (point.time_term, point.efficiency_term)}
    return {
        name: [row.cells[index] if row else None for row in matched]
        for index, name in enumerate(cost.columns)
        if not any(cell and cell.fact in shared for cell in (row.cells[index] for row in cost.rows))
    }


def _repeats(times: tuple[float, ...]) -> str:
    if not times[1:]:
        return ""
    span = " to ".join(dict.fromkeys(plain(each, "s") for each in (min(times), max(times))))
    return f"{len(times):,}: {span}"


def _remarks(point: Point, series: Series, method: Method) -> Iterator[str]:
    if not point.counts:
        yield "smaller size, not scored"
        return
    if point.jump:
        yield "jump in size"
    if series.scored and point is not series.points[-1]:
        limits = ((series.p60, method.efficiency_low), (series.p80, method.efficiency_high))
        if held := [percent(limit) for count, limit in limits if point.count == count]:
            yield f"last to hold {held[0]}"
