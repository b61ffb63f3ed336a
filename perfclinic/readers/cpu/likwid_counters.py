"""likwid-perfctr and likwid-mpirun: each region and group is a run of its own."""

import re
from collections import Counter
from math import isclose

from perfclinic.model.facts import Run
from perfclinic.model.metrics.cpu import OTHER_HALF
from perfclinic.readers.cpu.labelled import model_named
from perfclinic.readers.cpu.likwid_figures import (
    Figure,
    Statistic,
    busy_mean,
    figure,
    name_among,
    thread_count,
    zero_share,
)
from perfclinic.readers.cpu.likwid_tables import THREAD, Header, Row, Scan, Section
from perfclinic.readers.cpu.perf_flops import AMD, INTEL, operations
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader

RUNTIME = ("rdtsc runtime s", "runtime (rdtsc) s")  # The first has more digits.
# Whole names only: “AVX DP” is a part of “DP”. Only A64FX has rows by SVE width, and its width is 512.
RATE = re.compile(r"(fp rate |[ds]p |[ds]p \(fp\+sve512\) )?mflops?/s")
IDLE = 0.001  # Of the busiest thread's rate: the operating system does a few operations on any core.
# metric: (statistic over threads, factor to the base unit, the row's names)
ROWS: dict[str, tuple[Statistic, float, tuple[str, ...]]] = {
    "elapsed": ("Max", 1, RUNTIME),
    "instructions": ("Sum", 1, ("instr_retired_any", "retired_instructions", "inst_retired")),
    "cycles": ("Sum", 1, ("cpu_clk_unhalted_core", "cpu_clocks_unhalted", "cpu_cycles")),
    "memory_bandwidth": ("Sum", 1e6, ("memory bandwidth mbytes/s",)),
    "memory_volume": ("Sum", 1e9, ("memory data volume gbytes",)),
    "branch_miss_ratio": ("Avg", 1, ("branch misprediction ratio",)),
    "frontend_bound": ("Avg", 0.01, ("front end %",)),
    "bad_speculation": ("Avg", 0.01, ("speculation %", "bad speculation %")),
    "retiring": ("Avg", 0.01, ("retiring %",)),
    "backend_bound": ("Avg", 0.01, ("back end %",)),
    "memory_bound": ("Avg", 0.01, ("l2 memory bound",)),  # The second level of the analysis, not the cache.
}  # fmt: skip
AS_RATIOS = ("frontend_bound", "bad_speculation", "retiring", "backend_bound")  # On Zen 5, by these names.
# Zen 3 and 4 need two groups for all of the traffic: MEM1 and MEM2, or MEMREAD and MEMWRITE.
HALVES = {
    "channels 0-3": "memory {} (channels 0-3)",
    "channels 4-7": "memory {} (channels 4-7)",
    "read": "memory read {}",
    "write": "memory write {}",
}
LOCAL, REMOTE = (
    [f"{where}{dram} bandwidth mbyte{s}/s" for dram in ("", " dram") for s in ("", "s")]
    for where in ("local", "remote")
)
BANDWIDTH = "memory_bandwidth"
HEADLINES = (
    "elapsed", "flop_rate", "flop_rate_per_core", "vector_ratio", "instructions", "cycles", "cpi", "clock",
    "memory_bandwidth", "memory_volume",
)  # fmt: skip


def read_perfctr(document: Document, collector: Collector) -> None:
    scan = Scan(document)
    for header in scan.headers:
        if header.line and not header.has_tables:
            said = f" It says: “{header.complaint[1]}”" if header.complaint else ""
            cure = "Check access to the counters, and that the run ended."
            collector.warn(f"likwid-perfctr started but printed no counts. {cure}{said}", header.line)
    _read([section for section in scan.sections if not section.is_mpi], collector)


def read_mpirun(document: Document, collector: Collector) -> None:
    _read([section for section in Scan(document).sections if section.is_mpi], collector)


def _read(sections: list[Section], collector: Collector) -> None:
    runs = [_section(section, collector) for section in sections]
    holders = Counter(
        metric for run in runs for metric in HEADLINES if collector.value(run, metric) is not None
    )
    for run in runs:
        collector.headline(run, *(metric for metric in HEADLINES if holders[metric] == 1))
    halves = [
        (half, rate) for run in runs for half in HALVES if (rate := collector.value(run, BANDWIDTH, half))
    ]
    if (
        len(halves) == 2
        and OTHER_HALF[halves[0][0]] == halves[1][0]
        and len({run.region for run in runs}) == 1
    ):
        collector.values.setdefault(BANDWIDTH, halves[0][1] + halves[1][1])
    if counts := [run.cores for run in runs if run.cores]:
        collector.values["cores"] = max(counts)


def _section(section: Section, collector: Collector) -> Run:
    run = _run(section, collector)

    def add(metric: str, found: Figure | None, factor: float = 1, scope: str = "") -> None:
        if found:
            value = found.value * factor
            collector.add(
                run, metric, value, place=found.place, scope=scope, bound=found.bound, cells=found.cells
            )

    for metric, (statistic, factor, names) in ROWS.items():
        add(metric, figure(section, statistic, *names), factor)
    for metric in AS_RATIOS:
        add(metric, figure(section, "Avg", metric.replace("_", " ")))
    if not name_among(section, *ROWS[BANDWIDTH][2]):
        for half, row in HALVES.items():
            add(BANDWIDTH, figure(section, "Sum", row.format("bandwidth") + " mbytes/s"), 1e6, half)
            add("memory_volume", figure(section, "Sum", row.format("data volume") + " gbytes"), 1e9, half)
        # Intel's NUMA group counts what the cores fetch, and not what is written back.
        add(BANDWIDTH, _at_least(figure(section, "Sum", "memory bandwidth mbyte/s")), 1e6)
    add("clock", busy_mean(section, "clock mhz"), 1e6)
    add("cpi", busy_mean(section, "cpi"))
    add("zero_cpi_share", zero_share(section, "cpi"))
    add("vector_ratio", _vector_ratio(section))
    add("remote_share", _remote_share(section))
    if rate := _rate_row(section):
        _check_against_events(section, rate, collector)
        add("flop_rate", figure(section, "Sum", rate), 1e6)
        add("flop_rate_per_core", figure(section, "Avg", rate), 1e6)
        add("busiest_flop_rate", figure(section, "Max", rate), 1e6)
        add("counted_flops", _operations(section, rate), 1e6)
        add("silent_share", zero_share(section, rate, IDLE))
        if precision := _precision(section, rate):
            add(f"{precision}_flop_rate", figure(section, "Sum", rate), 1e6)
    if not section.is_mpi:
        _header(section.header, run, collector)
    for doubt in _doubts(section, rate, run, collector):
        collector.warn(f"{run.label or 'The table'}: {doubt}", section.line)
    return run


def _run(section: Section, collector: Collector) -> Run:
    places = [match for column in section.threads if (match := THREAD.fullmatch(column)) and match[1]]
    cores, ranks = thread_count(section), len({place[2] for place in places})
    wraps_bench = section.header.wraps_bench and not section.is_mpi
    run = collector.run(
        "calibration" if wraps_bench else "counters",
        section.line,
        cores=cores,
        nodes=len({place[1] for place in places}) or (None if section.is_mpi else 1),
        ranks=ranks or None,
        threads=cores // ranks if cores and ranks and cores % ranks == 0 else None,
        label=", ".join(filter(None, [section.region and f"region {section.region}", section.group])),
        region=section.region,
        device="" if section.is_mpi else model_named(section.header.processor),
        remark="The counters watched likwid-bench, not the code." if wraps_bench else "",
    )
    collector.add(run, "cores", cores, section.line, place="threads measured")
    return run


def _header(header: Header, run: Run, collector: Collector) -> None:
    if (clock := header.clock) and clock.number and clock.text.endswith("GHz"):
        collector.add(run, "nominal_clock", clock.number * 1e9, clock.line, text=clock.text)
    if flops := header.reported_flops:
        collector.add(run, "reported_flops", flops.number, flops.line, text=flops.text)


def _rate_row(section: Section) -> str:
    return next((name for name in (*section.rows, *section.statistics) if RATE.fullmatch(name)), "")


def _precision(section: Section, rate: str) -> str:
    if name_among(section, "retired_sse_avx_flops_all"):  # Zen counts both, whatever the group's name.
        return ""
    return {"dp": "double", "sp": "single"}.get(
        section.group[-2:].lower() if rate[0] == "m" else rate[:2], ""
    )


def _check_against_events(section: Section, rate: str, collector: Collector) -> None:
    """Some releases have a wrong formula in a group's file. Then the row is worked out again."""
    printed, times = section.rows.get(rate), section.rows.get(name_among(section, *RUNTIME))
    other = {"double": "single", "single": "double"}.get(_precision(section, rate), "none")
    events = {
        name.replace("fp_arith_inst_retired_", INTEL).replace("retired_sse_avx_flops_all", AMD[0]): row
        for name, row in section.rows.items()
        if not name.endswith(other)
    }
    if not (printed and times):
        return
    rates: dict[str, float | None] = {}
    for thread, shown in printed.cells.items():
        counts = {name: count for name, row in events.items() if (count := row.cells.get(thread)) is not None}
        counted, time = operations(counts, set(events) - set(counts)), times.cells.get(thread)
        if shown is None or time is None or not counted or counted.lacking:
            return
        # A time of a few digits' worth, as printed, cannot test the rate.
        rates[thread] = counted.total / time / 1e6 if time >= 0.01 else shown
    before, after = (sum(filter(None, cells.values())) for cells in (printed.cells, rates))
    if not isclose(before, after, rel_tol=0.02, abs_tol=0.01):
        section.rows[rate] = Row(printed.line, f"{printed.label}, from its events", rates, printed.texts)
        section.statistics.pop(rate, None)
        doubt = f"“{printed.label}” gives {before:,.0f}, but the events beside it give {after:,.0f}"
        collector.warn(f"{doubt}. The events count; check this release's group file.", printed.line)


def _operations(section: Section, rate: str) -> Figure | None:
    """In millions. Each thread has its own runtime."""
    rates, times = section.rows.get(rate), section.rows.get(name_among(section, *RUNTIME))
    if not (rates and times) or None in rates.cells.values():
        return None
    total = sum((value or 0) * (times.cells.get(thread) or 0) for thread, value in rates.cells.items())
    return Figure(total, rates.cited() + times.cited(), f"“{rates.label}” × runtime")


def _vector_ratio(section: Section) -> Figure | None:
    packed, scalar = figure(section, "Sum", "packed muops/s"), figure(section, "Sum", "scalar muops/s")
    printed = figure(section, "Avg", "vectorization ratio", "vectorization ratio %")
    if printed and len(section.threads) == 1 and (printed.value or (scalar and scalar.value)):
        return printed._replace(value=printed.value / 100)
    return _share(packed, scalar)  # A mean of the threads' ratios would give idle threads a say.


def _remote_share(section: Section) -> Figure | None:
    share = _share(figure(section, "Sum", *REMOTE), figure(section, "Sum", *LOCAL))
    # Zen's row, unlike Intel's, is in “MBytes/s”. It counts hits in the L2 and L3 caches as local traffic.
    return _at_least(share) if name_among(section, "local bandwidth mbytes/s") else share


def _at_least(found: Figure | None) -> Figure | None:
    return found._replace(bound="lower") if found else None


def _share(part: Figure | None, rest: Figure | None) -> Figure | None:
    if not (part and rest and part.value + rest.value):
        return None
    return Figure(
        part.value / (part.value + rest.value), part.cells + rest.cells, f"{part.place} against {rest.place}"
    )


def _doubts(section: Section, rate: str, run: Run, collector: Collector) -> list[str]:
    names = [*section.rows, *section.statistics]
    rates, traffic = section.rows.get(rate), figure(section, "Sum", *ROWS["memory_bandwidth"][2])
    has_metrics = any(kind == "Metric" for kind, _ in section.tables)
    doubts = {
        "the output stops within its tables, so figures may be missing.": section.is_cut,
        "there is no table of metrics. Measure with a group such as FLOPS_DP, and keep all of the output.": (
            not has_metrics
        ),
        "no row gives the whole floating-point rate. Use FLOPS_DP, FLOPS_SP or FLOPS, or type the rate.": (
            not rate and any("mflop" in name for name in names)
        ),
        "some threads have no floating-point rate, and are left out of the mean.": (
            rates is not None and None in rates.cells.values()
        ),
        "some threads report no CPI: they were idle, or their counters did not count.": bool(
            collector.value(run, "zero_cpi_share")
        ),
        "the memory counters report no traffic, so the bandwidth is not known.": (
            traffic is not None and not traffic.value
        ),
    }
    return [doubt for doubt, applies in doubts.items() if applies]


PERFCTR = Reader(
    "likwid-perfctr",
    "likwid-perfctr",
    "likwid-perfctr -C 0 -g FLOPS_DP ./app",
    "the core rubric's observed rate; bandwidth, clock, CPI and vectorisation",
    read_perfctr,
    marks=("CPU clock:", "Runtime (RDTSC)", "RDTSC Runtime", "MFLOP/s"),
    is_brief=True,
    cues=("Group ", "Region ", "TABLE,", "+-----"),
)
MPIRUN = Reader(
    "likwid-mpirun",
    "likwid-mpirun",
    "likwid-mpirun -np 16 -g FLOPS_DP ./app",
    "the core rubric's observed rate, as the mean over all ranks' cores",
    read_mpirun,
    marks=("%ile 25", "Runtime (RDTSC)", "Region calls", "Group: 1"),
)
