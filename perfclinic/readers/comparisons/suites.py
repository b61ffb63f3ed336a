"""The results of pytest-benchmark and Google Benchmark, as the runs of one side."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from perfclinic.readers.comparisons.runs import Figure, Run, Runs
from perfclinic.readers.timing.suite_export import GOOGLE, Benchmark, Suite

ENOUGH_PROCESSES, MOST_BATCHES = 3, 10
FEW_PROCESSES = (
    "{}: the repeats come from one or two processes, so they miss what varies from one start to the next. "
    "To trust a small change, give a folder of three or more result files for each side."
)


def add_suites(suites: Sequence[Suite], runs: Runs) -> None:
    by_task = defaultdict[str, list[tuple[Benchmark, dict[str, str]]]](list)
    for suite in suites:
        stated = {"host": suite.host, "processor": suite.hardware, "Python": suite.environment}
        if suite.format == GOOGLE:  # Since 1.9, it no longer divides a time by the threads.
            stated["library version"] = suite.version or "not stated"
        labels = {runs.describe(column): value for column, value in stated.items() if value}
        for benchmark in suite.benchmarks:
            if not benchmark.failure:
                by_task[benchmark.task].append((benchmark, labels))
            elif not benchmark.is_skipped:
                runs.fail(benchmark.task)
    is_split = False
    for task, results in by_task.items():
        for benchmark, labels in results:
            times = _batches(benchmark) if len(results) < ENOUGH_PROCESSES else [benchmark.median]
            runs.usable += (Run(task, Figure(time), None, "", labels) for time in times)
            is_split |= len(times) > 1
    if is_split:
        runs.warnings.append(FEW_PROCESSES.format(runs.files[0]))


def _batches(benchmark: Benchmark) -> list[float]:
    """Thousands of rounds in a row are not independent, and would make any difference look certain."""
    times, count = benchmark.times, min(MOST_BATCHES, len(benchmark.times))
    if not times:
        return [benchmark.median]
    edges = (len(times) * batch // count for batch in range(count + 1))
    return [median(times[start:end]) for start, end in pairwise(edges)]
