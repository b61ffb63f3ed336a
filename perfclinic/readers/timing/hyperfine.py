"""hyperfine's JSON export. Every timed execution is a run, so that repeats count."""

from collections.abc import Iterator

from perfclinic.model.facts import Bound, Run, Trait
from perfclinic.model.formatting import listed
from perfclinic.model.metrics import METRICS
from perfclinic.readers.commands import Statement, add_counts, count_named, statements_in, whole
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell
from perfclinic.readers.timing.gnu_time import TOO_SHORT
from perfclinic.readers.timing.hyperfine_export import Benchmark, Execution, benchmarks_in

MOST_CHARACTERS, MOST_BENCHMARKS = 32 * 10**6, 1000
UNNAMED = (
    "The scan does not say what it varies ({}). If that is a count, name the parameter threads, ranks or "
    "nodes, or give each run's count."
)


def read(document: Document, out: Collector) -> None:
    with document.stream() as stream:
        benchmarks = list(benchmarks_in(stream.read(MOST_CHARACTERS)))
    if len(benchmarks) > MOST_BENCHMARKS:
        raise out.fault(f"it holds more than {MOST_BENCHMARKS:,} commands. Scan fewer values.")
    runs: list[Run] = []
    for index, benchmark in enumerate(benchmarks):
        statements, others = _setting(benchmark)
        if not statements and any(whole(trait.value) for trait in others):
            out.warn(UNNAMED.format(listed([trait.name for trait in others])))
        runs += _collect(benchmark, index, others, statements, out)
    if runs:
        _headline(benchmarks, runs, out)


def _setting(benchmark: Benchmark) -> tuple[list[Statement], tuple[Trait, ...]]:
    """What is a count, told apart from what is not."""
    statements, others = statements_in(benchmark.command, benchmark.line), {}
    in_command = {str(statement.value) for statement in statements if statement.name != "launched"}
    for name, value in benchmark.parameters.items():
        if (count := count_named(name)) and whole(value):
            statements.append(Statement(count, whole(value), benchmark.parameter_line))
        elif value not in in_command:  # Otherwise the command itself shows what the value is for.
            others[name] = value
    return statements, tuple(Trait("setting", name, value) for name, value in others.items())


def _collect(
    benchmark: Benchmark, index: int, traits: tuple[Trait, ...], statements: list[Statement], out: Collector
) -> Iterator[Run]:
    command, total = benchmark.command, len(benchmark.executions)
    for number, execution in enumerate(benchmark.executions, start=1):
        place, label = f"result {index + 1}, timing {number}", f"{command[:120]}, timing {number}"
        details = {"label": label, "command": command, "traits": traits, "failure": _failure(execution)}
        run = out.run("scaling", execution.line, place, **details)
        add_counts(out, run, statements, f"result {index + 1}")
        for metric, value in execution.figures.items():
            # Until schema 2, the memory is the most that any command has taken so far.
            bound: Bound = "upper" if metric == "peak_memory" and index and benchmark.means else "exact"
            line = execution.line if metric == "elapsed" else None
            out.add(run, metric, value, line, place=place, text=repr(value), bound=bound)
        place = f"result {index + 1}, mean of {total} timings" if benchmark.means else place
        for metric, (value, line) in benchmark.means.items():
            out.add(run, metric, value, line, place=place, text=repr(value))
        user, system = out.value(run, "user_time"), out.value(run, "system_time")
        if user is not None and system is not None:
            means = (
                (metric, *benchmark.means.get(metric, (0, None))) for metric in ("user_time", "system_time")
            )
            cells = [Cell(at, METRICS[metric].meaning, repr(mean)) for metric, mean, at in means if at]
            out.add(run, "cpu_time", user + system, place=f"{place}, user and system time", cells=cells)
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
