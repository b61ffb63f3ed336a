"""Time by kind, stacked: a column for each rank, or for each slice of the run."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from reports.charts import svg
from reports.charts.axes import Scale, linear_ticks
from reports.charts.frame import bottom_axis, frame
from reports.charts.hatching import Hatching
from reports.charts.legend import legend
from reports.charts.svg import Svg

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 360, 34, 346, 26, 170

Kinds = Mapping[str, Sequence[float]]  # Each kind's share of every column. Its place sets its look.


def ranks_chart(kinds: Kinds, ranks: int, block: int) -> Svg:
    """Each column stands for `block` neighbouring ranks."""
    columns = len(next(iter(kinds.values())))
    x = Scale(-0.5, columns * block - 0.5, LEFT, RIGHT)
    gaps = [_rule(x(column * block - 0.5)) for column in range(1, columns) if columns <= 32]
    across = "Rank" + (f", in blocks of {block}" if block > 1 else "")
    return _chart("Time per rank (% of the longest)", across, kinds, x, rank_ticks(0, ranks), gaps)


def run_chart(kinds: Kinds, duration: float) -> Svg:
    unit, size = ("s", 1) if duration >= 1 else ("ms", 1e-3) if duration >= 1e-3 else ("µs", 1e-6)
    ticks = [tick for tick in linear_ticks(duration / size) if tick <= duration / size]
    x = Scale(0, duration / size, LEFT, RIGHT)
    return _chart(
        "Time over the run (% of all threads)", f"Time since the start ({unit})", kinds, x, ticks, []
    )


def rank_ticks(first: int, end: int) -> list[float]:
    """At most eight, a power of two apart."""
    step = 1 << ((end - first - 1) // 8).bit_length()
    return list(range(-(-first // step) * step, end, step))


def _chart(
    title: str,
    across: str,
    kinds: Kinds,
    x: Scale,
    ticks: Sequence[float],
    overlays: Sequence[str],
) -> Svg:
    hatching = Hatching(title + repr(kinds))
    y = Scale(0, 100, BOTTOM, TOP)
    shown = [(index, name) for index, (name, shares) in enumerate(kinds.items()) if any(shares)]
    entries = [hatching.entry(name, index) for index, name in shown]
    key_parts, height = legend(entries, 1, WIDTH, BOTTOM + 40)
    parts = [
        hatching.definitions(index for index, _ in shown),
        svg.text((1, 13), title, font_weight="bold"),
        *frame(x, y, [], [0, 25, 50, 75, 100]),
        *(hatching.filled(index, outline) for index, outline in _bands(kinds, y)),
        *overlays,
        *bottom_axis(x, ticks, BOTTOM),
        svg.muted(((LEFT + RIGHT) / 2, BOTTOM + 33), across, "middle"),
        *key_parts,
    ]
    means = ", ".join(f"{name} {sum(kinds[name]) / len(kinds[name]):.0%}" for _, name in shown)
    return svg.picture("kinds", (WIDTH, height), f"{title}. On average: {means}.", parts)


def _bands(kinds: Kinds, y: Scale) -> Iterator[tuple[int, str]]:
    below = [0.0] * len(next(iter(kinds.values())))
    for index, shares in enumerate(kinds.values()):
        above = [base + share for base, share in zip(below, shares, strict=True)]
        if any(shares):
            yield index, svg.path_data([*_steps(above, y), *reversed(_steps(below, y))], closed=True)
        below = above


def _steps(levels: Sequence[float], y: Scale) -> list[svg.XY]:
    width, column, corners = (RIGHT - LEFT) / len(levels), 0, []
    for height, same in groupby(round(y(100 * level), 1) for level in levels):
        corners.append((LEFT + column * width, height))
        column += len(list(same))
        corners.append((LEFT + column * width, height))
    return corners


def _rule(x: float) -> str:
    return svg.line([(x, TOP), (x, BOTTOM)], stroke=svg.PAPER, stroke_width=2, class_="chart-gap")
