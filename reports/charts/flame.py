"""The flame graph of a report, which has no scripts and cannot zoom."""

from collections.abc import Iterator
from functools import partial

from perfclinic.model.names import tails
from reports.charts import svg
from reports.charts.hatching import box
from reports.charts.legend import Entry, legend, text_width
from reports.charts.svg import Svg
from reports.flames import Box, FlameGraph

WIDTH, ROW, SIZE, INSET, GAP = 680, 16, 10, 3, 1.5
# Pale, under dark text, and unlike in grey. results.css has the page's.
FILLS = {
    "own": "#f9cf9b",
    "library": "#e3e7ec",
    "threads": "#c9b0e8",
    "mpi": "#9cc7f0",
    "io": "#b5e3c2",
    "system": "#e9a3a0",
    "unknown": "#efe8d2",
}


def flame_chart(graph: FlameGraph) -> Svg:
    entries = [Entry(title, partial(_swatch, kind)) for kind, title in graph.kinds]
    key, height = legend(entries, 0, WIDTH, graph.rows * ROW + 4)
    boxes = (svg.element("g", "".join(_box(each))) for each in graph.boxes)
    return svg.picture("flame", (WIDTH, height), graph.title, [*boxes, *key])


def _box(each: Box) -> Iterator[str]:
    left, width, top = each.left * WIDTH, each.width * WIDTH, each.row * ROW
    yield svg.tip(each.about)
    yield svg.element(
        "path",
        d=box(left, left + width - min(GAP, width / 3), top, ROW - 1),
        fill=FILLS[each.kind],
    )
    room = (width - 2 * INSET) * 12 / SIZE
    if label := _label(each.flame.name, room):
        yield svg.text((left + INSET, top + 11), label, font_size=SIZE)


def _label(name: str, room: float) -> str:
    """Its namespaces go first, and then the end of its own name."""
    ends = tails(name)
    cuts = [f"{ends[-1][:length]}…" for length in range(min(len(ends[-1]), int(room / 4)), 2, -1)]
    return next((label for label in (*ends, *cuts) if text_width(label) <= room), "")


def _swatch(kind: str, start: svg.XY, end: svg.XY) -> str:
    return svg.element("path", d=box(start[0], end[0], start[1] - 6, 12), fill=FILLS[kind])
