"""Parses hyperfine's JSON export, in its first layout and in schema 2."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from perfclinic.model.errors import InputError

START = re.compile(r'\{\s*"(?:results|schema_version)"\s*:')
MEASURED = {
    "elapsed": ("time_wall_clock", "second"),
    "user_time": ("time_user", "second"),
    "system_time": ("time_system", "second"),
    "peak_memory": ("memory_peak_resident", "byte"),
}
MOST_ITEMS, MOST_TIMINGS = 3_000_000, 300_000
UNKNOWN = "hyperfine's results are not laid out as expected. Add the file from --export-json unchanged."


@dataclass
class Execution:
    figures: dict[str, float]
    line: int | None
    exit_code: int | None  # None after a signal.


@dataclass
class Benchmark:
    command: str
    parameters: dict[str, str]
    line: int | None
    executions: list[Execution] = field(default_factory=list)
    means: dict[str, tuple[float, int | None]] = field(default_factory=dict)  # Each with its line.
    parameter_line: int | None = None
    has_exit_codes: bool = True


def benchmarks_in(text: str) -> Iterator[Benchmark]:
    """Of every export in the text, which may be a job's log."""
    if START.search(text) and sum(map(text.count, ",[{")) > MOST_ITEMS:
        raise InputError(f"its JSON holds more than {MOST_ITEMS:,} items. Keep fewer runs.")
    end = timings = 0
    while start := START.search(text, end):
        try:
            export, end = json.JSONDecoder(parse_int=float).raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            if re.search(r'"command"\s*:.*\s*"(mean|measurements)"', text[start.end() : start.end() + 4000]):
                raise InputError("hyperfine's JSON is cut short or damaged. Export it again.") from error
            return
        results = export.get("results")
        if isinstance(results, list) and results and all(map(_is_benchmark, results)):
            lists = (result.get("times", result.get("measurements")) for result in results)
            timings += sum(len(_of_type(each, list)) for each in lists)
            if timings > MOST_TIMINGS:
                raise InputError(f"it holds more than {MOST_TIMINGS:,} timings. Keep fewer runs.")
            cursor = _Cursor(text, start.start(), end)
            yield from (_benchmark(result, cursor) for result in results)


def _is_benchmark(result: Any) -> bool:
    if not isinstance(result, dict) or not isinstance(result.get("command"), str):
        return False
    return {"mean", "times"} <= result.keys() or "time_wall_clock" in str(result.get("measurements"))


class _Cursor:
    """The json module keeps no positions, so keys are found again in the order hyperfine writes them."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.at, self.end, self.line = text, start, end, text.count("\n", 0, start) + 1

    def line_of(self, pattern: str) -> int | None:
        if not (found := re.compile(pattern).search(self.text, self.at, self.end)):
            self.at = self.end  # Another program has reordered the keys.
            return None
        self.line += self.text.count("\n", self.at, found.end())
        self.at = found.end()
        return self.line


def _benchmark(result: dict[str, Any], cursor: _Cursor) -> Benchmark:
    named = _of_type(result.get("parameters") or {}, dict)
    parameters = {k: str(v.get("value") if isinstance(v, dict) else v) for k, v in named.items()}
    benchmark = Benchmark(result["command"], parameters, cursor.line_of('"command"'))
    benchmark.parameter_line = benchmark.line
    if "times" not in result:
        benchmark.executions = [_measurement(each) for each in _of_type(result["measurements"], list)]
        return benchmark
    for key in ("user", "system"):
        if key in result:
            benchmark.means[f"{key}_time"] = (_of_type(result[key], float), cursor.line_of(f'"{key}"'))
    times = _of_type(result["times"], list)
    codes = _of_type(result.get("exit_codes", [0.0] * len(times)), list)
    memory = _of_type(result.get("memory_usage_byte") or [0.0] * len(times), list)
    if not len(times) == len(codes) == len(memory):
        raise InputError(UNKNOWN)
    benchmark.has_exit_codes = "exit_codes" in result
    cursor.line_of('"times"')
    for time, code, size in zip(times, codes, memory, strict=True):
        figures = {"elapsed": _of_type(time, float), "peak_memory": _of_type(size, float)}
        benchmark.executions.append(Execution(figures, cursor.line_of(r"\d[\d.eE+-]*"), _exit_code(code)))
    if parameters:
        benchmark.parameter_line = cursor.line_of(r'"parameters"\s*:\s*\{\s*')
    return benchmark


def _measurement(measurement: Any) -> Execution:
    figures = {}
    for metric, (key, unit) in MEASURED.items():
        quantity = _of_type(_of_type(measurement, dict).get(key) or {}, dict)
        if quantity.get("unit") == unit:
            figures[metric] = _of_type(quantity.get("value"), float)
    if "elapsed" not in figures:
        raise InputError(UNKNOWN)
    return Execution(figures, None, _exit_code(measurement.get("exit_code")))


def _exit_code(code: Any) -> int | None:
    return int(code) if isinstance(code, float) and code.is_integer() else None


def _of_type(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise InputError(UNKNOWN)
    return value
