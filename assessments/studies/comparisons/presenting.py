"""A comparison in the page's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from perfclinic.model.formatting import counted, listed, number, percent, quantity
from perfclinic.studies.comparison import GB_HOUR, Comparison, verdict_word
from perfclinic.studies.comparison.result import Change, Task
from reports.charts.comparison_forest import Forest, signed
from reports.charts.comparison_runs import distribution_chart, duration
from reports.charts.svg import Svg

# The shape and the style of each verdict's tag.
LOOKS = {
    "faster": ("▼", "success"),
    "slower": ("▲", "error"),
    "no_change": ("●", ""),
    "inconclusive": ("◆", "warning"),
}


@dataclass(frozen=True)
class Shown:
    change: Change
    measure: Literal["time", "memory", "memory_time"] = "time"

    @property
    def word(self) -> str:
        return verdict_word(self.change.verdict, of_time=self.measure == "time").capitalize()

    @property
    def shape(self) -> str:
        return LOOKS[self.change.verdict][0]

    @property
    def style(self) -> str:
        return LOOKS[self.change.verdict][1]

    @property
    def size(self) -> str:
        return signed(self.change.change)

    @property
    def interval(self) -> str:
        return " to ".join(map(signed, self.change.interval)) if self.change.interval else "no interval"

    @property
    def values(self) -> str:
        return f"{self._value(self.change.before)} → {self._value(self.change.after)}"

    def _value(self, value: float) -> str:
        if self.measure == "memory_time":
            return f"{number(value / GB_HOUR)} GB·h"
        if self.measure == "memory":
            return quantity(value, "B", 4)
        return duration(value, beside=self.change.before)


class Row(NamedTuple):
    rank: int
    task: Task
    time: Shown
    memory: Shown | None
    memory_time: Shown | None
    share: str
    forest: Svg
    distribution: Svg
    notes: list[str]


def of_memory(memory: Change | None, memory_time: Change | None) -> tuple[Shown | None, Shown | None]:
    return (
        Shown(memory, "memory") if memory else None,
        Shown(memory_time, "memory_time") if memory_time else None,
    )


def rows(comparison: Comparison, ranked: Sequence[tuple[int, Task]], forest: Forest) -> Iterator[Row]:
    for rank, task in ranked:
        yield Row(
            rank,
            task,
            Shown(task.time),
            *of_memory(task.memory, task.memory_time),
            f"{percent(task.share_before)} → {percent(task.share_after)}",
            forest.row(task.time),
            distribution_chart(task),
            [note.message for note in comparison.notes if note.task == task.name],
        )


def headline(comparison: Comparison) -> str:
    total = comparison.total.time
    size, way = signed(total.change).lstrip("+−"), "less" if total.change < 0 else "more"
    uneven = {note.task for note in comparison.notes if note.id == "uneven-inputs"}
    if not comparison.confounders and sum(t.share_before for t in comparison.tasks if t.name in uneven) > 0.5:
        return f"A typical input took {size} {way} time, but the inputs did not change alike."
    if total.verdict in ("faster", "slower"):
        return f"In total, the runs take {size} {way} time than before."
    if total.verdict == "no_change":
        return f"The total time is within {percent(comparison.tolerance)} of what it was."
    seen = "the same time" if size == "0%" else f"{size} {way} time"
    if comparison.confounders:
        columns = listed([each.column for each in comparison.confounders])
        return f"The runs took {seen}, but {columns} changed too."
    if total.interval is None:
        return f"The runs took {seen}, but they are too few to rule out noise."
    return f"The runs took {seen}, but the evidence does not settle it."


def noise(comparison: Comparison) -> str:
    """Whether noise could explain the total change."""
    total = comparison.total.time
    if total.interval is None:
        return "Not known: an interval takes three runs a side of every task."
    figures = f"The 95% interval of the total change is {Shown(total).interval}"
    if total.interval[0] <= 0 <= total.interval[1]:
        return f"Yes. {figures}, which includes zero."
    return f"{figures}, which excludes zero."


def exceptions(comparison: Comparison) -> Iterator[str]:
    """What the total hides."""
    total = comparison.total
    for verdict in ("slower", "faster") if len(comparison.tasks) > 1 else ():
        tasks = [task for task in comparison.tasks if task.time.verdict == verdict]
        if names := [f"{task.name} ({signed(task.time.change)})" for task in tasks]:
            yield f"{counted(len(names), 'task')} got {verdict}: {listed(names, 4)}."
    if total.memory and total.memory.verdict == "slower":
        yield f"Peak memory rose by {percent(total.memory.change)}."
    if comparison.unmatched:
        yield f"The total leaves out {counted(len(comparison.unmatched), 'task')} that ran on one side only."
