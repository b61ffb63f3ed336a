"""The time budget: for each profiled run, a bar whose parts add up to all its workers' time."""

from collections.abc import Iterator, Sequence

from perfclinic.model.formatting import plain
from perfclinic.model.time_spent import PARTS, Budget
from reports.charts import svg
from reports.charts.hatching import Hatching, box
from reports.charts.legend import legend, shortened, text_width
from reports.charts.svg import Svg

ROW, BAR, GAP, SIZE = 68, 22, 1, 11
LEAST_IN_KEY = 0.005  # A thinner part is too thin to be told by its look.
LOOKS = {name: index for index, name in enumerate(PARTS)}  # A part looks the same in every report.


def budget_chart(budgets: Sequence[Budget], width: float) -> Svg:
    hatching = Hatching(f"budget {width}")
    present = {part.name for budget in budgets for part in budget.parts}
    visible = {part.name for budget in budgets for part in budget.parts if part.share >= LEAST_IN_KEY}
    shown = [name for name in PARTS if name in present]
    entries = [hatching.entry(PARTS[name], LOOKS[name]) for name in shown if name in visible]
    key, height = legend(entries, 0, width, ROW * len(budgets) + 2)
    bars = (part for row, each in enumerate(budgets) for part in _bar(each, hatching, row * ROW, width))
    parts = [hatching.definitions(LOOKS[name] for name in shown), *bars, *key]
    return svg.picture("budget", (width, height), " ".join(["Time budget.", *map(_in_words, budgets)]), parts)


def _bar(budget: Budget, hatching: Hatching, top: float, width: float) -> Iterator[str]:
    runtime = f"runtime {plain(budget.wall_time, 's')}"
    yield svg.text((0, top + 12), shortened(budget.layout, width / 2), font_weight="bold")
    yield svg.muted((width - GAP, top + 12), runtime, "end")
    left = 0.0
    for part in sorted(budget.parts, key=lambda part: LOOKS[part.name]):
        room, share = part.share * width, part.share_term.text
        outline = box(left, left + max(room - GAP, room / 2), top + 18, BAR)
        tip = svg.tip(f"{part.title}: {share}")
        yield svg.element("g", tip + hatching.filled(LOOKS[part.name], outline))
        labels = (f"{part.title} {share}", share)
        if fitting := [label for label in labels if text_width(label) * SIZE / 12 < room - 5]:
            yield svg.text((left, top + BAR + 31), fitting[0], font_size=SIZE)
        left += room


def _in_words(budget: Budget) -> str:
    return f"{budget.layout}: {', '.join(f'{part.title} {part.share_term.text}' for part in budget.parts)}."
