"""Time against the amount of work, with and without an overhead, and where the two lines cross."""

from collections.abc import Iterator

from perfclinic.porting.break_even import KINDS, BreakEven
from reports.charts import svg
from reports.charts.axes import Scale, label, linear_ticks
from reports.charts.frame import frame, margin
from reports.charts.legend import Entry, legend, shortened, text_width
from reports.charts.plot import Pen
from reports.charts.svg import Svg

WIDTH, TOP, BOTTOM = 400, 28, 212
TIME_UNITS = {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}


def break_even_chart(answer: BreakEven) -> Svg:
    kind, most = KINDS[answer.kind], answer.points[-1].size
    lines = {kind.without: (0.0, answer.before), kind.with_it: (answer.overhead, answer.after)}
    x_ticks = linear_ticks(most)
    longest = max(fixed + x_ticks[-1] * each for fixed, each in lines.values()) or 1
    unit = next((name for name, seconds in TIME_UNITS.items() if longest >= 2 * seconds), "nanoseconds")
    y_ticks = linear_ticks(longest / TIME_UNITS[unit])
    x = Scale(0, x_ticks[-1], margin(y_ticks), WIDTH - 4 - text_width(label(x_ticks[-1])) / 2)
    y = Scale(0, y_ticks[-1], BOTTOM, TOP)

    def place(size: float, fixed: float, each: float) -> svg.XY:
        return x(size), y((fixed + size * each) / TIME_UNITS[unit])

    pens = dict(zip(lines, (Pen(1), Pen(0)), strict=True))
    parts = [
        svg.text((1, 13), f"Time in {unit}", font_weight="bold"),
        *frame(x, y, x_ticks, y_ticks),
        svg.muted(((x.start + x.end) / 2, BOTTOM + 33), shortened(f"Work in {answer.unit}", 300), "middle"),
        *(pens[name].sample(place(0, *line), place(x.high, *line)) for name, line in lines.items()),
    ]
    if answer.size is None:
        parts.append(svg.text((WIDTH - 1, 13), "Never pays", "end", font_weight="bold"))
    else:
        parts += _crossing(place(answer.size, 0, answer.before), x.end)
    key, height = legend((Entry(name, pen.sample) for name, pen in pens.items()), 2, WIDTH, BOTTOM + 42)
    name = f"Time against work: {kind.without}; {kind.with_it}. {answer.sentence}"
    return svg.picture("break-even", (WIDTH, height), name, [*parts, *key])


def _crossing(at: svg.XY, right: float) -> Iterator[str]:
    pays = svg.path_data([(at[0], TOP), (right, TOP), (right, BOTTOM), (at[0], BOTTOM)], closed=True)
    yield svg.element("path", d=pays, fill=svg.ACCENT, fill_opacity=0.08, class_="chart-area")
    yield svg.line([(at[0], TOP), (at[0], BOTTOM)], stroke=svg.AXIS, class_="chart-axis")
    yield svg.marker(at, "circle", 4.2, fill=svg.INK, class_="chart-text")
    yield svg.text((at[0] + 6, TOP + 15), "Pays from here", font_weight="bold")
