"""Who sends to whom. Cells differ in lightness alone, and each shade is one path, so it stays light."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import groupby

from reports.charts import svg
from reports.charts.axes import Scale
from reports.charts.frame import bottom_axis
from reports.charts.legend import Entry, legend
from reports.charts.plot import Pen
from reports.charts.svg import Svg
from reports.charts.trace_time import rank_ticks

WIDTH, LEFT, TOP, SIDE = 360, 62, 24, 272
SHADES = 5
PALEST = 0.25

Cells = Mapping[tuple[int, int], float]  # By row and column.


def matrix_chart(
    cells: Cells,
    ranks: int,
    block: int,
    title: str,
    written: Callable[[float], str],
    corner: tuple[int, int] = (0, 0),
) -> Svg:
    """`ranks` senders down and as many receivers across, from `corner` on, `block` of them to a cell."""
    size, step = math.ceil(ranks / block), SIDE / math.ceil(ranks / block)
    senders, receivers = (
        Scale(first - 0.5, first + size * block - 0.5, start, start + SIDE)
        for first, start in zip(corner, (TOP, LEFT), strict=True)
    )
    shades = _shades({place: value for place, value in cells.items() if value})
    parts = [svg.text((1, 13), title, font_weight="bold")]
    entries = []
    for shade, held in sorted(shades.items()):
        parts.append(_shaded(shade, "".join(_strips(held, step))))
        ends = dict.fromkeys(written(end(held.values())) for end in (min, max))
        entries.append(Entry(" to ".join(ends), partial(_swatch, shade)))
    if size <= 32:
        lines = "".join(
            f"M{LEFT + n * step:.1f} {TOP}v{SIDE}M{LEFT} {TOP + n * step:.1f}h{SIDE}" for n in range(1, size)
        )
        parts.append(svg.element("path", d=lines, stroke=svg.GRID, stroke_width=0.8, class_="chart-grid"))
    border = f"M{LEFT} {TOP}h{SIDE}v{SIDE}h-{SIDE}Z"
    parts.append(svg.element("path", d=border, fill="none", stroke=svg.AXIS, class_="chart-axis"))
    parts += (
        svg.muted((LEFT - 6, senders(t) + 4), str(t), "end") for t in rank_ticks(corner[0], corner[0] + ranks)
    )
    parts += bottom_axis(receivers, rank_ticks(corner[1], corner[1] + ranks), TOP + SIDE)
    parts.append(svg.muted((LEFT + SIDE / 2, TOP + SIDE + 33), "Receiving rank", "middle"))
    parts.append(
        svg.muted((0, 0), "Sending rank", "middle", transform=f"translate(12 {TOP + SIDE / 2}) rotate(-90)")
    )
    key, height = legend(entries, 1, WIDTH, TOP + SIDE + 40)
    name = f"{title}, by sender and receiver. The largest cell has {written(max(cells.values(), default=0))}."
    return svg.picture("matrix", (WIDTH, height), name, parts + key)


def _shades(cells: Cells) -> dict[int, dict[tuple[int, int], float]]:
    """On a log scale that spans at least a factor of four, so that near-equal traffic looks equal."""
    most = max(cells.values(), default=1)
    span = math.log(max(4, most / min(cells.values(), default=1)))
    shades: dict[int, dict[tuple[int, int], float]] = defaultdict(dict)
    for place, value in cells.items():
        shades[max(0, SHADES - 1 - int(SHADES * math.log(most / value) / span))][place] = value
    return shades


def _strips(cells: Cells, step: float) -> Iterator[str]:
    """Neighbours in a row are drawn as one."""
    for _, strip in groupby(enumerate(sorted(cells)), lambda each: (each[1][0], each[1][1] - each[0])):
        (_, (row, column)), *rest = strip
        width = round(step * (1 + len(rest)), 2)
        yield f"M{LEFT + column * step:.5g} {TOP + row * step:.5g}h{width:g}v{step:.4g}h-{width:g}Z"


def _shaded(shade: int, outline: str) -> str:
    strength = PALEST + (1 - PALEST) * shade / (SHADES - 1)
    return Pen(0).group(svg.element("path", d=outline, fill="currentColor", fill_opacity=strength))


def _swatch(shade: int, start: svg.XY, end: svg.XY) -> str:
    return _shaded(shade, f"M{start[0]:.1f} {start[1] - 6:.1f}H{end[0]:.1f}v12H{start[0]:.1f}Z")
