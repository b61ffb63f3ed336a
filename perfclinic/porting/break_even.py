"""From what size a fixed overhead is repaid by a lower cost per unit of work."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from perfclinic.model import units
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import number, percent, plain, times
from perfclinic.model.verdicts import exceeds

ESTIMATE = "This is an estimate: it assumes that the overhead is fixed and that every unit costs the same."
PARSERS: dict[str, Callable[[str], float]] = {
    "time": units.parse_duration,
    "count": units.parse_count,
    "share": units.parse_ratio,
}
SMALLEST, LARGEST = 1e-15, 1e15  # Within these, no result can overflow.
# Things that come whole, and whose plural adds an s. Any other unit, such as MB, is printed as it was given.
COUNTABLE = (
    "atom", "byte", "call", "cell", "element", "file", "frame", "item", "iteration", "particle", "point",
    "row", "run", "sample", "step", "task",
)  # fmt: skip


class Parameter(NamedTuple):
    key: str
    label: str
    example: str
    kind: Literal["time", "count", "share"] = "time"
    required: bool = True
    may_be_zero: bool = False


class Kind(NamedTuple):
    title: str
    unit: str  # What work is counted in, unless the user says otherwise.
    without: str  # The names of the chart's two lines.
    with_it: str
    formula: str
    parameters: tuple[Parameter, ...]


EFFICIENCY = Parameter("efficiency", "Parallel efficiency (100 % if left out)", "80 %", "share", False)
KINDS = {
    "threads": Kind(
        "Threads", "iterations", "One thread", "With threads",
        "overhead ÷ (cost − cost ÷ (threads × efficiency))",
        (
            Parameter("overhead", "Time to start and join the threads", "50 us", may_be_zero=True),
            Parameter("cost", "Time per unit of work on one thread", "10 ns"),
            Parameter("threads", "Threads", "8", "count"),
            EFFICIENCY,
        ),
    ),
    "compilation": Kind(
        "Compilation", "calls", "Not compiled", "Compiled",
        "overhead ÷ saving",
        (
            Parameter("overhead", "Time to compile", "100 ms", may_be_zero=True),
            Parameter("saving", "Time saved per unit of work", "0.1 ms", may_be_zero=True),
            Parameter("cost", "Time per unit of work before compiling", "0.15 ms", required=False),
        ),
    ),
    "processes": Kind(
        "More processes", "tasks", "One process", "With more processes",
        "overhead ÷ (cost − cost ÷ (processes × efficiency) − transfer)",
        (
            Parameter("overhead", "Time to start the processes", "500 ms", may_be_zero=True),
            Parameter("cost", "Time per unit of work in one process", "4 ms"),
            Parameter("processes", "Processes", "4", "count"),
            Parameter("transfer", "Time to send a unit of work and its result", "1 ms", may_be_zero=True),
            EFFICIENCY,
        ),
    ),
    "gpu": Kind(
        "GPU offload", "MB", "On the CPU", "On the GPU",
        "overhead ÷ (cost − transfer − compute)",
        (
            Parameter("overhead", "Time to start the GPU", "200 ms", may_be_zero=True),
            Parameter("cost", "Time per unit of work on the CPU", "10 ms"),
            Parameter("transfer", "Time to transfer a unit, there and back", "5 ms", may_be_zero=True),
            Parameter("compute", "Time per unit of work on the GPU", "0.5 ms", may_be_zero=True),
        ),
    ),
}  # fmt: skip


class Times(NamedTuple):
    size: float
    without: float
    with_it: float


@dataclass(frozen=True)
class BreakEven:
    kind: str
    unit: str
    overhead: float
    before: float  # Seconds per unit of work.
    after: float
    size: float | None  # At which both take equally long; None if it never pays.
    best_speed_up: float | None  # Approached as the size grows; None if not known or without limit.
    sentence: str
    working: str
    assumptions: tuple[str, ...]

    @property
    def points(self) -> tuple[Times, ...]:
        """Of two straight lines, from no work to well past their crossing."""
        middle = self.size or self.overhead / (self.before or 1) or 1
        sizes = (0, middle, 2.5 * middle)
        return tuple(Times(n, n * self.before, self.overhead + n * self.after) for n in sizes)


def parse(parameter: Parameter, text: str) -> float:
    """The error says what is wrong; the caller adds where."""
    value = PARSERS[parameter.kind](text)
    if parameter.kind == "time" and value and ":" not in text and not text.strip(" .")[-1].isalpha():
        raise InputError(f"“{text}” has no unit. Add one, as in {parameter.example}.")
    if value < 0 or not (value or parameter.may_be_zero):
        least = "zero or more" if parameter.may_be_zero else "more than zero"
        raise InputError(f"“{text}” must be {least}, such as {parameter.example}.")
    if parameter.kind == "share" and value > 1:
        raise InputError(f"“{text}” is more than the whole. Write a share as 0.8 or as 80 %.")
    if value and not SMALLEST <= value <= LARGEST:
        raise InputError(f"“{text}” is out of range. Give a figure such as {parameter.example}.")
    return value


def break_even(kind: str, values: Mapping[str, float], unit: str = "") -> BreakEven:
    """`values` holds each parameter of KINDS[kind] as `parse` gives it; optional ones may be absent."""
    unit, overhead = unit.strip() or KINDS[kind].unit, values["overhead"]
    before, after, saving, shown = _costs(kind, values)
    size = overhead / saving if saving > 0 else None
    known = "cost" in values
    best = before / after if known and after and size is not None else None
    if size is None:
        sentence = (
            f"It never pays: {_why_not(values, before, after)}, so more work cannot repay the overhead."
        )
        working = f"Saving per unit = {shown} = {'−' if saving < 0 else ''}{_time(abs(saving))}"
    else:
        sentence = (
            f"It pays from {_size(size, unit)}." if size else "It pays at any size: there is no overhead."
        )
        sentence += f" With much more work the speed-up approaches {times(best)}." if best else ""
        divisor = f"({shown})" if "−" in shown else shown
        working = f"{_time(overhead)} ÷ {divisor} = {_amount(number(size), unit)}"
    assumptions = [ESTIMATE]
    if kind in ("threads", "processes") and "efficiency" not in values:
        assumptions.append("No parallel efficiency was given, so the work is taken to divide perfectly.")
    if "transfer" in values:
        assumptions.append("Transfers do not overlap with computing.")
    if not known:
        assumptions.append("The times leave out the part of each unit's cost that compiling does not change.")
    return BreakEven(kind, unit, overhead, before, after, size, best, sentence, working, tuple(assumptions))


def _costs(kind: str, values: Mapping[str, float]) -> tuple[float, float, float, str]:
    """Per unit of work: the cost before and after, the saving, and its arithmetic."""
    if kind == "compilation":
        saving = values["saving"]
        if exceeds(saving, before := values.get("cost", saving)):
            raise InputError("The saving is more than the cost before compiling. Give both per unit of work.")
        return before, max(before - saving, 0), saving, _time(saving)
    before = values["cost"]
    if kind == "gpu":
        parts = [(values[key], _time(values[key])) for key in ("transfer", "compute")]
    else:
        workers, efficiency = values[kind], values.get("efficiency", 1)
        parts = [
            (before / (workers * efficiency), f"{_time(before)} ÷ ({workers:.0f} × {percent(efficiency)})")
        ]
        parts += [(values["transfer"], _time(values["transfer"]))] if kind == "processes" else []
    after = sum(value for value, _ in parts)
    # A tie must not become a saving of 1e-19 s through rounding.
    saving = 0 if math.isclose(before, after, rel_tol=1e-12) else before - after
    return before, after, saving, " − ".join([_time(before), *(text for _, text in parts)])


def _why_not(values: Mapping[str, float], before: float, after: float) -> str:
    if "saving" in values:
        return "nothing is saved on a unit of work"
    if values.get("transfer", 0) >= before:
        return (
            f"transferring a unit ({_time(values['transfer'])}) is no quicker than doing it ({_time(before)})"
        )
    return f"a unit of work would take {_time(after)} against {_time(before)} now"


def _size(size: float, unit: str) -> str:
    if unit.removesuffix("s") in COUNTABLE or size >= 1000:
        return _amount(f"{math.ceil(size * (1 - 1e-12)):,}", unit)
    return _amount(number(size, 3), unit)


def _amount(figure: str, unit: str) -> str:
    if (noun := unit.removesuffix("s")) in COUNTABLE:
        unit = noun if figure == "1" else f"{noun}s"
    return f"{figure} {unit}"


def _time(seconds: float) -> str:
    return f"{number(seconds * 1e9)} ns" if 0 < seconds < 1e-6 else plain(seconds, "s", 4)
