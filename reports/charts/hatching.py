"""Fills for stacked charts, which differ without their colours too."""

from collections.abc import Iterable

from perfclinic.model.facts import short_id
from reports.charts import svg
from reports.charts.legend import Entry
from reports.charts.plot import COLOURS, Pen

# Each repeats in a tile of 6 by 6.
HATCHES = ("", "M0 6L6 0", "M0 3H6", "M0 0L6 6", "M0 6L6 0M0 0L6 6", "M3 0V6", "M2 3h2")


class Hatching:
    def __init__(self, chart: str) -> None:
        self._key = "hatch-" + short_id(chart)  # A page may hold several charts.

    def definitions(self, indices: Iterable[int]) -> str:
        return svg.element("defs", "".join(self._pattern(index) for index in indices if _hatch(index)))

    def filled(self, index: int, outline: str) -> str:
        """Once the colours run out, they come again, paler."""
        opacity = 0.9 if index < len(COLOURS) else 0.4
        tint = svg.element("path", d=outline, fill="currentColor", fill_opacity=opacity)
        hatch = svg.element("path", d=outline, fill=f"url(#{self._key}-{index})") if _hatch(index) else ""
        return Pen(index).group(tint, hatch)

    def entry(self, name: str, index: int) -> Entry:
        return Entry(name, lambda start, end: self.filled(index, box(start[0], end[0], start[1] - 6, 12)))

    def _pattern(self, index: int) -> str:
        lines = svg.element("path", d=_hatch(index), stroke=svg.PAPER, stroke_width=1.1, class_="chart-gap")
        return svg.element(
            "pattern", lines, id=f"{self._key}-{index}", width=6, height=6, patternUnits="userSpaceOnUse"
        )


def box(left: float, right: float, top: float, height: float) -> str:
    return f"M{left:.1f} {top:.1f}H{right:.1f}v{height:g}H{left:.1f}Z"


def _hatch(index: int) -> str:
    return HATCHES[index % len(HATCHES)]
