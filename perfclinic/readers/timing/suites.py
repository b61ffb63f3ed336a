"""pytest-benchmark and Google Benchmark. A function that was timed on several counts is a scaling series."""

from collections import defaultdict
from typing import TYPE_CHECKING

from perfclinic.model.facts import Trait
from perfclinic.readers.commands import Statement, add_counts, count_named, whole
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader

if TYPE_CHECKING:
    from perfclinic.readers.timing.suite_export import Benchmark

MARKS = ('"machine_info"', '"mhz_per_cpu"')
MOST_CHARACTERS = 100 * 10**6
FEEDS = "A scaling series, where a parameter is a count of threads or ranks"
UNSCANNED = "No scaling point: it times one function, and no parameter varies its threads or ranks."
COPIED = "No scaling point: under Threads(), the file does not say whether the work is shared or repeated."


def read(document: Document, out: Collector) -> None:
    from perfclinic.readers.timing.suite_export import suites_in

    with document.stream() as stream:
        suites = [suite for suite in suites_in(stream.read(MOST_CHARACTERS)) if suite.format == out.format]
    if not suites:
        return
    if not (benchmarks := [benchmark for suite in suites for benchmark in suite.benchmarks]):
        raise out.fault("it lists no benchmark. Check the filter, and run them again.")
    out.version = suites[0].version[:40]
    settings, copied = defaultdict(set), {each.family for each in benchmarks if each.copies > 1}
    for each in benchmarks:
        settings[each.family].add(tuple(_counts(each).values()))
    for index, each in enumerate(benchmarks, start=1):
        remark = COPIED if each.family in copied else "" if len(settings[each.family]) > 1 else UNSCANNED
        _collect(each, f"benchmark {index}", remark, out)
    timed = [each for each in benchmarks if not each.failure]
    out.values["benchmarks"] = len(timed)
    if timed and len(benchmarks) == 1:
        out.values |= {"elapsed": timed[0].mean, "runs": timed[0].rounds}
    elif timed:
        slowest = max(timed, key=lambda each: each.mean)
        out.values |= {"top_function": slowest.name, "top_function_time": slowest.mean}


def _counts(benchmark: "Benchmark") -> dict[str, Statement]:
    """By parameter. Its "nodes" are more likely those of a graph or a mesh."""
    return {
        name: Statement(count, whole(value))
        for name, value in benchmark.params.items()
        if (count := count_named(name)) and count != "nodes" and whole(value)
    }


def _collect(benchmark: "Benchmark", place: str, remark: str, out: Collector) -> None:
    counts = _counts(benchmark)
    others = (Trait("setting", name, value) for name, value in benchmark.params.items() if name not in counts)
    run = out.run(
        "profile" if remark else "scaling",
        None,
        place,
        label=benchmark.name[:120],
        failure=benchmark.failure,
        # A function that gives no series must not vie to be the benchmark.
        traits=() if remark else (Trait("input", "benchmark", benchmark.family), *others),
        region=benchmark.name if remark else "",
        remark=remark,
    )
    if not remark:
        add_counts(out, run, list(counts.values()), place)
    if not benchmark.failure:
        # One stall moves the mean of short calls severalfold.
        out.add(run, "elapsed", benchmark.median, place=f"{place}, median time of a call")
    elif not benchmark.is_skipped:
        out.warn(f"{run.label} gives no result: {benchmark.failure}.")


PYTEST = Reader(
    "pytest-benchmark",
    "pytest-benchmark",
    "pytest --benchmark-json=results.json",
    FEEDS,
    read,
    MARKS[:1],
    "json",
)
GOOGLE = Reader(
    "google-benchmark",
    "Google Benchmark",
    "./bench --benchmark_repetitions=10 --benchmark_out=results.json",
    FEEDS,
    read,
    MARKS[1:],
    "json",
)
