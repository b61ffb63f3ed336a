"""hyperfine's JSON export. Every timed execution is a run, so that repeats count."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.model.facts import Bound, Run
from perfclinic.model.formatting import listed
from perfclinic.readers.collector import Collector
from perfclinic.readers.commands import Statement, add_counts, count_named, statements_in, whole
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Reader
from perfclinic.readers.timing.gnu_time import TOO_SHORT
from perfclinic.readers.timing.hyperfine_export import Benchmark, Execution, benchmarks_in

MOST_CHARACTERS, MOST_BENCHMARKS = 32 * 10**6, 1000
UNNAMED = (
    "The scan does not say what it varies ({}). If that is a count, name the parameter threads, ranks or "
    "nodes, or give each run's count."
)


class Setting(NamedTuple):
    """A benchmark, with what is a count told apart from what is not."""

    words: list[str]  # The command, split round its numbers.
    others: dict[str, str]
    statements: list[Statement]


def read(document: Document, out: Collector) -> None:
    with document.stream() as stream:
        benchmarks = list(benchmarks_in(stream.read(MOST_CHARACTERS)))
    if len(benchmarks) > MOST_BENCHMARKS:
        raise out.fault(f"it holds more than {MOST_BENCHMARKS:,} commands. Scan fewer values.")
    families: dict[str, Setting] = {}
    runs: list[Run] = []
    for index, benchmark in enumerate(benchmarks):
        setting = _setting(benchmark)
        family = next((name for name, first in families.items() if _alike(first, setting)), None)
        if family is None:
            others = ", ".join(f"{name} = {value}" for name, value in setting.others.items())
            families[family := benchmark.command + (f" ({others})" if others else "")] = setting
        if not setting.statements and any(map(whole, setting.others.values())):
            out.warn(UNNAMED.format(listed(list(setting.others))))
        runs += _collect(benchmark, index, family, setting.statements, out)
    if runs:
        _headline(benchmarks, runs, out)


def _setting(benchmark: Benchmark) -> Setting:
    statements, others = statements_in(benchmark.command, benchmark.line), {}
    in_command = {str(statement.value) for statement in statements if statement.name != "launched"}
    for name, value in benchmark.parameters.items():
        if (count := count_named(name)) and whole(value):
            statements.append(Statement(count, whole(value), benchmark.parameter_line))
        elif value not in in_command:  # Otherwise the command itself shows what the value is for.
            others[name] = value
    return Setting(re.split(r"(\d+)", benchmark.command), others, statements)


def _alike(first: Setting, second: Setting) -> bool:
    """Whether they differ in their counts alone."""
    shared = first.others.keys() & second.others.keys()
    if len(first.words) != len(second.words) or any(first.others[k] != second.others[k] for k in shared):
        return False
    values = {statement.name: str(statement.value) for statement in first.statements}
    counts = {(values.get(statement.name), str(statement.value)) for statement in second.statements}
    return all(a == b or (a, b) in counts for a, b in zip(first.words, second.words, strict=True))


def _collect(
    benchmark: Benchmark, index: int, family: str, statements: list[Statement], out: Collector
) -> Iterator[Run]:
    command, total = benchmark.command, len(benchmark.executions)
    for number, execution in enumerate(benchmark.executions, start=1):
        place, label = f"result {index + 1}, timing {number}", f"{command[:120]}, timing {number}"
        details = {"label": label, "command": command, "family": family, "failure": _failure(execution)}
        run = out.run("scaling", execution.line, place, **details)
        add_counts(out, run, statements, f"result {index + 1}")
        for metric, value in execution.figures.items():
            # Until schema 2, the memory is the most that any command has taken so far.
            bound: Bound = "upper" if metric == "peak_memory" and index and benchmark.means else "exact"
            line = execution.line if metric == "elapsed" else None
            out.add(run, metric, value, line, place=place, text=repr(value), bound=bound)
        line, place = None, f"result {index + 1}, mean of {total} timings" if benchmark.means else place
        for metric, (value, line) in benchmark.means.items():
            out.add(run, metric, value, line, place=place, text=repr(value))
        user, system = out.value(run, "user_time"), out.value(run, "system_time")
        if user is not None and system is not None:
            out.add(run, "cpu_time", user + system, line, place=f"{place}, user and system time")
        yield run
    if failures := [failure for failure in map(_failure, benchmark.executions) if failure]:
        out.warn(
            f"{len(failures)} of {total} timings of “{command[:120]}” failed: {failures[0]}.", benchmark.line
        )


def _failure(execution: Execution) -> str:
    if execution.exit_code is None:
        return "terminated by a signal"
    if execution.exit_code:
        return f"exited with non-zero status {execution.exit_code}"
    return "" if execution.figures["elapsed"] else TOO_SHORT


def _headline(benchmarks: list[Benchmark], runs: list[Run], out: Collector) -> None:
    out.values["runs"] = len(runs)
    for metric in ("elapsed", "cpu_time") if len(benchmarks) == 1 else ():
        if values := [value for run in runs if (value := out.value(run, metric)) is not None]:
            out.values[metric] = sum(values) / len(values)
    codes = {each.exit_code if b.has_exit_codes else None for b in benchmarks for each in b.executions}
    if len(codes) == 1 and None not in codes:
        out.values["exit_status"] = codes.pop()


READER = Reader(
    "hyperfine",
    "hyperfine",
    "hyperfine -L threads 1,2,4,8 'OMP_NUM_THREADS={threads} ./app' --export-json scan.json",
    "A scaling series with repeats",
    read,
    marks=('"command"',),
    kind="json",
)
