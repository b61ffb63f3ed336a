"""One case of a benchmark over commits, with its levels and steps."""

from collections.abc import Iterator, Sequence
from html import escape

from perfclinic.model.formatting import counted
from perfclinic.model.history import Benchmark, Commit, Series, Step
from perfclinic.model.verdicts import Verdict
from reports.charts import svg
from reports.charts.axes import Scale
from reports.charts.history_scales import ValueAxis, change_text, in_unit, quantity_of
from reports.charts.legend import Entry, legend, shortened, text_width
from reports.charts.plot import Pen
from reports.charts.svg import Svg

MOST_TIPS = 200  # More points than this are one path, without tooltips.
LANE = 14  # The height of the strip beneath the axis for commits without a value.


def commits_chart(
    commits: Sequence[Commit], benchmark: Benchmark, series: Series, steps: Sequence[Step], width: int = 360
) -> Svg:
    """`steps` are those of this series."""
    plot = _Plot(commits, benchmark, series, steps, width, top=44, bottom=290 if width > 500 else 210)
    below = plot.bottom + (LANE if plot.gaps else 0)
    parts = [
        svg.text((1, 13), plot.y.title(quantity_of(benchmark.unit), width - 30), font_weight="bold"),
        *plot.y.grid(plot.right),
        *plot.commit_labels(below),
        *plot.marks(radius=3 if len(series.points) < width / 8 else 1.8, detailed=True),
    ]
    key, height = legend(plot.entries(), 2, width, below + 42)
    return svg.picture("commits", (width, height), plot.description(), [*parts, *key])


def thumbnail(commits: Sequence[Commit], benchmark: Benchmark, series: Series, steps: Sequence[Step]) -> Svg:
    plot = _Plot(commits, benchmark, series, steps, 250, top=26, bottom=92)
    parts = [
        svg.muted((1, 11), plot.y.title("", 200)),
        *plot.y.grid(plot.right, only_ends=True),
        *plot.marks(radius=1.8, detailed=False),
    ]
    return svg.picture("commits", (250, plot.bottom + LANE + 2), plot.description(), parts)


class _Plot:
    def __init__(
        self,
        commits: Sequence[Commit],
        benchmark: Benchmark,
        series: Series,
        steps: Sequence[Step],
        width: int,
        top: int,
        bottom: int,
    ) -> None:
        self.commits, self.benchmark, self.series, self.steps = commits, benchmark, series, steps
        self.top, self.bottom, self.right = top, bottom, width - 4
        self.values = [(point.commit, point.value) for point in series.points if point.value is not None]
        self.gaps = [point for point in series.points if point.value is None]
        self.positions = [point.commit for point in series.points] or [0]
        self.y = ValueAxis([value for _, value in self.values], benchmark.unit, bottom, top)
        self.x = Scale(self.positions[0], self.positions[-1], self.y.left + 8, self.right - 8)

    def commit_labels(self, at: float) -> Iterator[str]:
        free = 0.0
        for position in self.positions if self.series.points else ():
            commit, x = self.commits[position], self.x(position)
            middle = min(max(x, 38), self.right - 34)
            if middle - 38 >= free:
                free = middle + 46
                yield svg.line([(x, at), (x, at + 4)], stroke=svg.AXIS, class_="chart-axis")
                yield svg.muted((middle, at + 17), shortened(commit.hash[:8], 76), "middle")
                yield svg.muted((middle, at + 31), (commit.date or "")[:10], "middle")

    def marks(self, radius: float, detailed: bool) -> Iterator[str]:
        if not self.values:
            yield svg.muted((self.right / 2, (self.top + self.bottom) / 2), "No value", "middle")
        yield from self._steps(labelled=detailed)
        for level in self.series.levels:
            height = self.y(level.value)
            yield _level((self.x(level.first) - 5, height), (self.x(level.last) + 5, height))
        yield Pen(0).group(*self._dots(radius, tips=detailed and len(self.values) <= MOST_TIPS))
        for x, status in dict.fromkeys((round(self.x(point.commit)), point.status) for point in self.gaps):
            yield _gap((x, self.bottom + LANE / 2 + 1), status)

    def _dots(self, radius: float, tips: bool) -> Iterator[str]:
        if not tips:
            dots = dict.fromkeys(f"M{self.x(at):.0f} {self.y(value):.1f}h0" for at, value in self.values)
            style = {"stroke": "currentColor", "stroke_linecap": "round"}
            yield svg.element("path", d="".join(dots), stroke_width=2 * radius, **style)
            return
        for at, value in self.values:
            words = f"{self.commits[at].hash[:8]}: {in_unit(value, self.benchmark.unit)}"
            tip = svg.element("title", escape(words))
            yield svg.element("circle", tip, cx=self.x(at), cy=self.y(value), r=radius, fill="currentColor")

    def _steps(self, labelled: bool) -> Iterator[str]:
        """Each lies midway between its two commits, since any commit between them may have caused it."""
        places = {self.commits[position].hash: self.x(position) for position in self.positions}
        placed = [((places[step.previous_commit] + places[step.commit]) / 2, step) for step in self.steps]
        free = 0.0
        for x, step in sorted(placed, key=lambda pair: pair[0]):
            yield svg.threshold([(x, self.top - 5), (x, self.bottom)], _verdict(step.regression))
            yield _flag((x, self.top - 8), step.regression)
            words = " to ".join(map(change_text, step.sizes))
            half = text_width(words) / 2
            middle = min(x, self.right - half)
            if labelled and middle - half >= free:
                free = middle + half + 4
                yield svg.text((middle, self.top - 16), words, "middle")

    def entries(self) -> Iterator[Entry]:
        yield Entry("Measured", lambda a, b: Pen(0).group(Pen(0, 3).marker(_middle(a, b))))
        if self.series.levels:
            yield Entry("Level (median)", _level)
        if any(step.regression for step in self.steps):
            yield Entry("Regression", lambda a, b: _flag(_middle(a, b), True))
        if not all(step.regression for step in self.steps):
            yield Entry("Improvement", lambda a, b: _flag(_middle(a, b), False))
        if any(point.status == "failed" for point in self.gaps):
            yield Entry("Failed", lambda a, b: _gap(_middle(a, b), "failed"))
        if any(point.status == "skipped" for point in self.gaps):
            yield Entry("Skipped", lambda a, b: _gap(_middle(a, b), "skipped"))

    def description(self) -> str:
        ends = [in_unit(value, self.benchmark.unit) for _, value in self.values[:1] + self.values[1:][-1:]]
        statuses = [point.status for point in self.gaps]
        gaps = [f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses)]
        facts = ", ".join([" to ".join(ends) or "no value", counted(len(self.steps), "step"), *gaps])
        return f"{self.benchmark.name} over {counted(len(self.series.points), 'commit')}: {facts}."


def _middle(start: svg.XY, end: svg.XY) -> svg.XY:
    return (start[0] + end[0]) / 2, start[1]


def _verdict(regression: bool) -> Verdict:
    return Verdict.POTENTIAL_FLAW if regression else Verdict.GOOD


def _level(*ends: svg.XY) -> str:
    return svg.line(ends, stroke=svg.AXIS, stroke_width=2, class_="chart-ideal")


def _flag(at: svg.XY, regression: bool) -> str:
    verdict, shape = _verdict(regression), "triangle" if regression else "circle"
    return svg.marker(at, shape, 4.2, fill=svg.VERDICT_COLOURS[verdict], class_=f"chart-{verdict}")


def _gap(at: svg.XY, status: str) -> str:
    if status == "skipped":
        return svg.marker(at, "square", 3, fill="none", stroke=svg.AXIS, class_="chart-axis")
    cross, colour = f"M{at[0] - 3} {at[1] - 3}l6 6m0 -6l-6 6", svg.VERDICT_COLOURS[Verdict.SERIOUS_FLAW]
    return svg.element("path", d=cross, stroke=colour, stroke_width=1.5, class_="chart-failed")
