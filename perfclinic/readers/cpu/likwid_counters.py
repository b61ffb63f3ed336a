"""likwid-perfctr and likwid-mpirun: each region and group is a run of its own."""

import re
from collections import Counter

from perfclinic.model.facts import Run
from perfclinic.readers.collector import Collector
from perfclinic.readers.cpu.likwid_figures import (
    Figure,
    Statistic,
    busy_mean,
    figure,
    name_among,
    thread_count,
    zero_share,
)
from perfclinic.readers.cpu.likwid_tables import THREAD, Header, Scan, Section
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Reader

RUNTIME = ("rdtsc runtime s", "runtime (rdtsc) s")  # The first has more digits.
RATE = re.compile(r"(dp |sp )?mflops?/s")
# metric: (statistic over threads, factor to the base unit, the row's names)
ROWS: dict[str, tuple[Statistic, float, tuple[str, ...]]] = {
    "elapsed": ("Max", 1, RUNTIME),
    "instructions": ("Sum", 1, ("instr_retired_any", "retired_instructions", "inst_retired")),
    "cycles": ("Sum", 1, ("cpu_clk_unhalted_core", "cpu_clocks_unhalted", "cpu_cycles")),
    "memory_bandwidth": ("Sum", 1e6, ("memory bandwidth mbytes/s", "memory bandwidth mbyte/s")),
    "memory_volume": ("Sum", 1e9, ("memory data volume gbytes", "memory data volume gbyte")),
    "branch_miss_ratio": ("Avg", 1, ("branch misprediction ratio",)),
    "frontend_bound": ("Avg", 0.01, ("front end %",)),
    "bad_speculation": ("Avg", 0.01, ("speculation %",)),
    "retiring": ("Avg", 0.01, ("retiring %",)),
    "backend_bound": ("Avg", 0.01, ("back end %",)),
}  # fmt: skip
LOCAL, REMOTE = (
    [f"{where}{dram} bandwidth mbyte{s}/s" for dram in ("", " dram") for s in ("", "s")]
    for where in ("local", "remote")
)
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
    if counts := [run.cores for run in runs if run.cores]:
        collector.values["cores"] = max(counts)


def _section(section: Section, collector: Collector) -> Run:
    run = _run(section, collector)

    def add(metric: str, found: Figure | None, factor: float = 1) -> None:
        if found:
            collector.add(run, metric, found.value * factor, found.line, place=found.place, bound=found.bound)

    for metric, (statistic, factor, names) in ROWS.items():
        add(metric, figure(section, statistic, *names), factor)
    add("clock", busy_mean(section, "clock mhz"), 1e6)
    add("cpi", busy_mean(section, "cpi"))
    add("zero_cpi_share", zero_share(section, "cpi"))
    add("vector_ratio", _vector_ratio(section))
    add("remote_share", _share(figure(section, "Sum", *REMOTE), figure(section, "Sum", *LOCAL)))
    if rate := _rate_row(section):
        add("flop_rate", figure(section, "Sum", rate), 1e6)
        add("flop_rate_per_core", figure(section, "Avg", rate), 1e6)
        add("counted_flops", _operations(section, rate), 1e6)
        add("silent_share", zero_share(section, rate))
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
        remark="The counters watched likwid-bench, not the code." * wraps_bench,
    )
    collector.add(run, "cores", cores, section.line, place="threads measured")
    return run


def _header(header: Header, run: Run, collector: Collector) -> None:
    if (clock := header.clock) and clock.number and clock.text.endswith("GHz"):
        collector.add(run, "nominal_clock", clock.number * 1e9, clock.line, scope=header.processor[:100])
    if flops := header.reported_flops:
        collector.add(run, "reported_flops", flops.number, flops.line, text=flops.text)


def _rate_row(section: Section) -> str:
    """Whole names only: “AVX DP” is a part of “DP”."""
    return next((name for name in (*section.rows, *section.statistics) if RATE.fullmatch(name)), "")


def _precision(section: Section, rate: str) -> str:
    if name_among(section, "retired_sse_avx_flops_all"):  # Zen counts both, whatever the group's name.
        return ""
    return {"dp": "double", "sp": "single"}.get(
        section.group[-2:].lower() if rate[0] == "m" else rate[:2], ""
    )


def _operations(section: Section, rate: str) -> Figure | None:
    """In millions. Each thread has its own runtime."""
    rates, times = section.rows.get(rate), section.rows.get(name_among(section, *RUNTIME))
    if not (rates and times) or None in rates.cells.values():
        return None
    total = sum((value or 0) * (times.cells.get(thread) or 0) for thread, value in rates.cells.items())
    return Figure(total, rates.line, f"“{rates.label}” × runtime")


def _vector_ratio(section: Section) -> Figure | None:
    packed, scalar = figure(section, "Sum", "packed muops/s"), figure(section, "Sum", "scalar muops/s")
    printed = figure(section, "Avg", "vectorization ratio", "vectorization ratio %")
    if printed and len(section.threads) == 1 and (printed.value or (scalar and scalar.value)):
        return printed._replace(value=printed.value / 100)
    return _share(packed, scalar)  # A mean of the threads' ratios would give idle threads a say.


def _share(part: Figure | None, rest: Figure | None) -> Figure | None:
    if not (part and rest and part.value + rest.value):
        return None
    return Figure(part.value / (part.value + rest.value), part.line, f"{part.place} against {rest.place}")


def _doubts(section: Section, rate: str, run: Run, collector: Collector) -> list[str]:
    names = [*section.rows, *section.statistics]
    rates, traffic = section.rows.get(rate), figure(section, "Sum", *ROWS["memory_bandwidth"][2])
    has_metrics = any(kind == "Metric" for kind, _ in section.tables)
    doubts = {
        "the output stops within its tables, so figures may be missing.": section.is_cut,
        "there is no table of metrics. Measure with a group such as FLOPS_DP, and keep all of the output.": (
            not has_metrics
        ),
        "no row gives the whole floating-point rate. Use FLOPS_DP or FLOPS_SP, or type the rate.": (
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
)
MPIRUN = Reader(
    "likwid-mpirun",
    "likwid-mpirun",
    "likwid-mpirun -np 16 -g FLOPS_DP ./app",
    "the core rubric's observed rate, as the mean over all ranks' cores",
    read_mpirun,
    marks=("%ile 25", "Runtime (RDTSC)", "Region calls", "Group: 1"),
)
