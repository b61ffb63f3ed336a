"""likwid-bench: peak rates and streaming bandwidths."""

import re
from functools import partial

from perfclinic.model.facts import Bound, Run
from perfclinic.model.formatting import counted
from perfclinic.readers.cpu.labelled import Entry, entry_in, stripped_lines
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader

BANNER = "LIKWID MICRO BENCHMARK"
# The output does not give the cache's size. These are a few times that of current processors.
BEYOND_CACHE, BEYOND_CACHE_PER_THREAD = 250e6, 10e6
WITHIN_CACHE_PER_THREAD = 2**20
# These kernels store to an array that they do not read, so the cache first fetches it (write-allocate).
# Memory counters see that traffic, but MByte/s leaves it out. Each has: arrays moved ÷ arrays counted.
WRITE_ALLOCATE = {
    "store": 2, "clstore": 2, "copy": 3 / 2, "clcopy": 3 / 2,
    "stream": 4 / 3, "add": 4 / 3, "mul": 4 / 3, "triad": 5 / 4,
}  # fmt: skip
NON_TEMPORAL = {"mem", "nt"}  # Their stores bypass the cache.
ALLOCATION = re.compile(r"Allocate: .{0,80}\(Domain (\w+)\)")
Test = dict[str, Entry]


def read(document: Document, collector: Collector) -> None:
    tests = _tests(document)
    results = [_test(line, test, collector) for line, test in tests.items()]
    for name in dict.fromkeys(name for result in results for name in result):
        values = [result[name] for result in results if name in result]
        if len(set(values)) == 1:
            collector.values[name] = values[0]


def _tests(document: Document) -> dict[int, Test]:
    tests: dict[int, Test] = {}
    test: Test | None = None
    placing: Test = {}  # Where the arrays lie is printed before the banner.
    for number, line in stripped_lines(document):
        if allocation := ALLOCATION.match(line):
            placing[f"Domain {allocation[1]}"] = Entry(number, "Domain", allocation[1])
        elif line.startswith("Initialization: First thread"):
            placing["First thread"] = Entry(number, "Initialization", line)
        elif line == BANNER:
            test = tests[number] = placing
            placing = {}
        elif test is not None and line.startswith("Using ") and line.endswith(" threads"):
            test.setdefault("Threads", Entry(number, "Threads", line.removeprefix("Using ")))
        elif test is not None and (entry := entry_in(number, line)):
            test.setdefault(entry.label, entry)
            test = None if entry.label == "MByte/s" else test
    return tests


def _test(line: int, test: Test, collector: Collector) -> dict[str, float]:
    """Collects one test, and gives its headline figures."""
    if not all(label in test and test[label].number is not None for label in ("Threads", "Time", "MFlops/s")):
        collector.warn("likwid-bench started but printed no result. Run it again, and keep its output.", line)
        return {}
    name, threads = test["Test"].text[:80] if "Test" in test else "", int(test["Threads"].number or 1) or 1
    label = f"{name} on {counted(threads, 'thread')}"
    run = collector.run("calibration", line, cores=threads, nodes=1, label=label)
    for metric, key in (
        ("elapsed", "Time"),
        ("cores", "Threads"),
        ("nominal_clock", "CPU Clock"),
        ("working_set", "Size (Byte)"),
        ("reported_flops", "Number of Flops"),
    ):
        if entry := test.get(key):
            collector.add(run, metric, entry.number, entry.line, text=entry.text)
    values = {"elapsed": collector.value(run, "elapsed"), "cores": threads}
    if name.startswith("peakflops"):
        peak = _peak(name, threads, test["MFlops/s"], run, collector)
        values |= {"flop_rate": peak and peak * threads, "flop_rate_per_core": peak}
    elif not name.startswith("divide"):
        values["memory_bandwidth"] = _bandwidth(name, threads, test.get("MByte/s"), run, collector)
        _placement(test, run, collector)
    return {key: value for key, value in values.items() if value}


def _peak(name: str, threads: int, rate: Entry, run: Run, collector: Collector) -> float | None:
    scalar = {"peakflops": "core_peak" if threads == 1 else "loaded_core_peak", "peakflops_sp": "single_peak"}
    metric = scalar.get(name, "single_vector_peak" if "sp" in name.split("_") else "vector_peak")
    bound: Bound = "exact"
    if (collector.value(run, "working_set") or 0) / threads > WITHIN_CACHE_PER_THREAD:
        bound = "lower"
        doubt = "the working set is over 1 MiB a thread, so memory may have held the rate below the peak"
        collector.warn(f"{run.label}: {doubt}. Use 16kB a thread.", rate.line)
    place = f"MFlops/s ÷ {threads} threads" if threads > 1 else "MFlops/s"
    peak = (rate.number or 0) * 1e6 / threads
    collector.add(run, metric, peak, rate.line, place=place, text=rate.text, bound=bound)
    return collector.value(run, metric)


def _bandwidth(name: str, threads: int, rate: Entry | None, run: Run, collector: Collector) -> float | None:
    if not (rate and rate.number):
        collector.warn(f"{run.label}: the bandwidth is missing. Keep all of the output.", run.source.line)
    elif (collector.value(run, "working_set") or 0) < max(BEYOND_CACHE, threads * BEYOND_CACHE_PER_THREAD):
        doubt = "the working set may fit in the caches, so this is no memory bandwidth"
        collector.warn(f"{run.label}: {doubt}. Use 2GB or more, and at least 10MB a thread.", rate.line)
    else:
        kernel, *variant = name.split("_")
        printed, factor = rate.number * 1e6, WRITE_ALLOCATE.get(kernel)
        add = partial(collector.add, run, line=rate.line, text=rate.text)
        if factor and not NON_TEMPORAL.intersection(variant):  # Some processors avoid the fetch.
            place = f"MByte/s × {factor:.3g} for write-allocate"
            add("stream_bandwidth", printed * factor, place=place, bound="upper")
            add("least_stream_bandwidth", printed, place="MByte/s")
        else:
            add("stream_bandwidth", printed, place="MByte/s")
        return printed
    return None


def _placement(test: Test, run: Run, collector: Collector) -> None:
    """No figure where the arrays are spread over the whole node, or nothing says where they lie."""
    domains = [entry for entry in test.values() if entry.label == "Domain"]
    if "First thread" in test and domains:  # With -w, one thread writes each group's arrays first.
        collector.add(run, "domains_streamed", len(domains), test["First thread"].line)
    elif domains and "Domain N" not in test:
        metric = "sockets_streamed" if domains[0].text.startswith("S") else "domains_streamed"
        collector.add(run, metric, len(domains), domains[0].line)


READER = Reader(
    "likwid-bench",
    "likwid-bench",
    "likwid-bench -t peakflops -W N:16kB:1",
    "the core rubric's peak; vector peaks and streaming bandwidths",
    read,
    marks=(BANNER,),
    is_brief=True,
)
