"""A profile's rows, as the facts from which a hotspot table is made."""

from collections import Counter
from dataclasses import dataclass

from perfclinic.model.facts import Bound, Run
from perfclinic.readers.reader import Collector

MOST_FUNCTIONS = 200


@dataclass
class Function:
    name: str
    line: int | None
    share: float
    seconds: float | None = None
    calls: float | None = None
    rows: int = 1  # How many of the tool's rows were added up.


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
        collector.add(run, metric, function.share, function.line, place=place, scope=scope, bound=bound)
        collector.add(run, "self_time", function.seconds, function.line, place=place, scope=scope)
        collector.add(run, "calls", function.calls, function.line, scope=scope)
    if leading and metric == "time_share" and "top_function" not in collector.values:
        collector.values["top_function"] = leading[0].name
        if bound == "exact":
            collector.values["top_function_fraction"] = leading[0].share
