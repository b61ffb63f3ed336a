"""Each target's range of speed-up as a bar, against the two thresholds. Empty where none has a range."""

from collections.abc import Iterator

from perfclinic.model.formatting import number
from perfclinic.model.porting import Outlook, Porting, Target
from perfclinic.model.verdicts import Verdict
from reports.charts import svg
from reports.charts.axes import Scale, log_ticks
from reports.charts.frame import bottom_axis
from reports.charts.legend import Entry, legend, shortened, text_width
from reports.charts.spider_diagram import MARKERS, paint
from reports.charts.svg import Svg

WIDTH, LEFT, RIGHT, TOP, ROW = 400, 22, 378, 22, 40
# An outlook takes the colour and shape of the verdict that it resembles.
LIKE = {
    Outlook.WORTH_PORTING: Verdict.GOOD,
    Outlook.MARGINAL: Verdict.POTENTIAL_FLAW,
    Outlook.NOT_WORTH_IT: Verdict.SERIOUS_FLAW,
    Outlook.NOT_ENOUGH_EVIDENCE: Verdict.NOT_ASSESSED,
}
MOST_ROWS = 12


def speed_up_chart(porting: Porting) -> Svg:
    estimated = [target for target in porting.targets if target.high]
    if not (targets := estimated[:MOST_ROWS]):
        return Svg("")
    ends = [end for target in targets for end in (target.low, target.high) if end]
    ticks = log_ticks(min(0.9, *ends) / 1.1, max(porting.worthwhile, *ends) * 1.1)
    x, bottom = Scale(ticks[0], ticks[-1], LEFT, RIGHT, log=True), TOP + ROW * len(targets) + 4
    entries = [*_entries(porting, open_ended=not all(target.low for target in targets))]
    if left_out := len(estimated[MOST_ROWS:]):
        entries.append(Entry(f"and {left_out} more, not drawn", lambda *ends: ""))
    key, height = legend(entries, 2, WIDTH, bottom + 26)
    parts = [svg.text((1, 13), "Estimated speed-up, log scale", font_weight="bold")]
    for row, target in enumerate(targets):
        top = TOP + ROW * row
        parts += [*_caption(target, top + 14), *_rules(porting, x, top + 20), *_bar(target, x, top + 30)]
    said = " ".join(f"{t.name}: {t.range_text}, {t.verdict.label.lower()}." for t in targets)
    parts += [*bottom_axis(x, ticks, bottom, "×"), *key]
    return svg.picture("speed-up", (WIDTH, height), f"Estimated speed-up. {said}", parts)


def _caption(target: Target, y: float) -> Iterator[str]:
    figures = f"{target.verdict.shape} {target.range_text}"
    yield svg.text((1, y), shortened(target.name, WIDTH - 20 - text_width(figures)))
    yield svg.text((WIDTH - 1, y), figures, "end", font_weight="bold", **paint(LIKE[target.verdict]))


def _rules(porting: Porting, x: Scale, top: float) -> Iterator[str]:
    """Broken between the rows, so that they run through no name."""

    def upright(value: float) -> list[svg.XY]:
        return [(x(value), top), (x(value), top + 20)]

    yield svg.line([(LEFT, top + 10), (RIGHT, top + 10)], stroke=svg.GRID, class_="chart-grid")
    yield _no_change(*upright(1))
    yield svg.threshold(upright(porting.marginal), Verdict.POTENTIAL_FLAW)
    yield svg.threshold(upright(porting.worthwhile), Verdict.GOOD)


def _bar(target: Target, x: Scale, y: float) -> Iterator[str]:
    verdict = LIKE[target.verdict]
    start, end = x(target.low or x.low), x(target.high or x.high)
    corners = [(start, y - 4), (end, y - 4), (end, y + 4), (start, y + 4)]
    if not target.low:
        corners = _tapered((start, y), (end, y))
    outline = svg.path_data(corners, closed=True)
    yield svg.element("path", d=outline, fill_opacity=0.4, data_target=target.name, **paint(verdict))
    for at in (start, end) if target.low else (end,):
        yield svg.marker((at, y), MARKERS.get(verdict, "diamond"), 4.6, **paint(verdict))


def _tapered(start: svg.XY, end: svg.XY) -> list[svg.XY]:
    return [start, (end[0], end[1] - 4), (end[0], end[1] + 4)]


def _no_change(*ends: svg.XY) -> str:
    return svg.line(ends, stroke=svg.AXIS, stroke_width=1.2, class_="chart-ideal")


def _entries(porting: Porting, open_ended: bool) -> Iterator[Entry]:
    yield Entry("No change", _no_change)
    yield Entry(
        f"Marginal: {number(porting.marginal)}×", lambda *at: svg.threshold(at, Verdict.POTENTIAL_FLAW)
    )
    yield Entry(f"Worth porting: {number(porting.worthwhile)}×", lambda *at: svg.threshold(at, Verdict.GOOD))
    if open_ended:
        yield Entry("Lower end not known", _open_sample)


def _open_sample(start: svg.XY, end: svg.XY) -> str:
    outline = svg.path_data(_tapered(start, end), closed=True)
    return svg.element("path", d=outline, fill_opacity=0.4, **paint(Verdict.NOT_ASSESSED))
