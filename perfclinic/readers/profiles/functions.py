"""A profile's rows, as the facts from which a hotspot table is made."""

from collections import Counter
from dataclasses import dataclass, field

from perfclinic.model.facts import Bound, Run
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell

MOST_FUNCTIONS = 200


@dataclass
class Function:
    name: str
    line: int | None
    share: float
    seconds: float | None = None
    calls: float | None = None
    rows: int = 1  # How many of the tool's rows were added up.
    cells: list[Cell] = field(default_factory=list)  # Of its share.
    own_cells: dict[str, list[Cell]] = field(default_factory=dict)  # Where the tool prints these figures too.


def add_functions(
    collector: Collector,
    run: Run,
    functions: list[Function],
    *,
    metric: str = "time_share",
    bound: Bound = "exact",
) -> None:
    leading = sorted(functions, key=lambda function: -function.share)[:MOST_FUNCTIONS]
    leading = [function for function in leading if function.share > 0 or function.calls]
    seen: Counter[str] = Counter()
    for function in leading:
        seen[function.name] += 1
        # Overloads, and static functions of different files, share a name.
        scope = function.name + (f" ({seen[function.name]})" if seen[function.name] > 1 else "")
        place = f"sum of {function.rows} rows" if function.rows > 1 else ""
        line, cells, own = function.line, function.cells, function.own_cells
        collector.add(run, metric, function.share, line, place=place, scope=scope, bound=bound, cells=cells)
        cells = own.get("self_time", cells)
        collector.add(run, "self_time", function.seconds, line, place=place, scope=scope, cells=cells)
        collector.add(run, "calls", function.calls, line, scope=scope, cells=own.get("calls", ()))
    if leading and metric != "event_share" and "top_function" not in collector.values:
        collector.values["top_function"] = leading[0].name
        if bound == "exact":
            collector.values["top_function_fraction"] = leading[0].share
