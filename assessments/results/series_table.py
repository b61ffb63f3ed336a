"""A scaling series as a table, with only the columns that it fills."""

from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.model.formatting import number, quantity
from perfclinic.model.method import Method
from perfclinic.model.result import Point, Series


class Row(NamedTuple):
    point: Point
    size: str
    repeats: str
    remark: str


class SeriesTable(NamedTuple):
    series: Series
    rows: list[Row]
    has_layouts: bool
    has_sizes: bool
    has_repeats: bool


def series_table(series: Series, method: Method) -> SeriesTable:
    rows = [
        Row(
            point,
            "" if point.size is None else number(point.size, 6),
            _repeats(point.times),
            "; ".join(_remarks(point, series, method)),
        )
        for point in series.points
    ]
    return SeriesTable(
        series,
        rows,
        has_layouts=any(row.point.layout for row in rows),
        has_sizes=any(row.size for row in rows),
        has_repeats=any(row.repeats for row in rows),
    )


def _repeats(times: tuple[float, ...]) -> str:
    if len(times) < 2:
        return ""
    return f"{len(times)} runs, {quantity(min(times), 's')} to {quantity(max(times), 's')}"


def _remarks(point: Point, series: Series, method: Method) -> Iterator[str]:
    if not point.counts:
        yield "smaller size, not scored"
        return
    if point.jump:
        yield "jump in size"
    for count, efficiency in ((series.p80, method.efficiency_high), (series.p60, method.efficiency_low)):
        if point.count == count:
            yield f"last with E ≥ {number(efficiency)}"
