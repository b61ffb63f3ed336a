"""Intel VTune: the summary of any analysis, and the hotspots report."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from perfclinic.model.facts import Run
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import (
    HERTZ,
    NUMBER,
    PERCENT,
    PLAIN,
    SECONDS,
    Entry,
    add_entries,
    add_entry,
    labelled,
    number_in,
)
from perfclinic.readers.profiles.vtune_functions import add_listing, add_shares, tables_in
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

# The progress text leaves its line unfinished, so the summary's first line may follow it.
START = re.compile(rf"(?:^|\s)Elapsed Time: +({NUMBER}s?)\s*$")
CSV_ROW = re.compile(r"\d([,;\t])([A-Z][^,;\t]*)\1(.*)")
DRAM = re.compile(rf"\s*DRAM, GB/sec +{NUMBER} +{NUMBER} +({NUMBER}) ")
WARNING = re.compile(r"(?:vtune|amplxe): (?:Warning|Error): (.+)")
OWN_LABELS = {"total thread count", "paused time", "x87 gflops", "clockticks", "effective time"}
TIME = {**SECONDS, **PLAIN}
FIGURES = {
    "elapsed time": ("elapsed", TIME),
    "cpu time": ("cpu_time", TIME),
    "spin time": ("spin_time", TIME),
    "overhead time": ("overhead_time", TIME),
    "spin and overhead time": ("spin_and_overhead_time", TIME),
    "lock contention": ("lock_time", TIME),
    "imbalance or serial spinning": ("imbalance_spin_time", TIME),
    "serial time (outside parallel regions)": ("serial_fraction", PERCENT),
    "serial time (outside any parallel region)": ("serial_fraction", PERCENT),
    "openmp potential gain": ("omp_potential_gain", PERCENT),
    "mpi imbalance": ("mpi_imbalance_fraction", PERCENT),
    "physical core utilization": ("core_utilisation", PERCENT),
    "effective physical core utilization": ("core_utilisation", PERCENT),
    "average cpu frequency": ("clock", HERTZ),
    "vectorization": ("vector_ratio", PERCENT),
    "numa % of remote accesses": ("remote_share", PERCENT),
    "retiring": ("retiring", PERCENT),
    "front-end bound": ("frontend_bound", PERCENT),
    "bad speculation": ("bad_speculation", PERCENT),
    "back-end bound": ("backend_bound", PERCENT),
    "memory bound": ("memory_bound", PERCENT),
    "core bound": ("core_bound", PERCENT),
    "dtlb overhead": ("dtlb_load", PERCENT),
    "divider": ("divider", PERCENT),
    "port utilization": ("ports_utilization", PERCENT),
    "contested accesses": ("contested_accesses", PERCENT),
    "false sharing": ("false_sharing", PERCENT),
}
HEADLINES = (
    "elapsed", "cpu_time", "spin_time", "overhead_time", "flop_rate", "vector_ratio", "serial_fraction",
)  # fmt: skip


@dataclass
class Summary:
    line: int
    entries: dict[str, Entry] = field(default_factory=dict)  # The first of each label.
    end: int = 0
    repeated: set[str] = field(default_factory=set)  # Labels that come again, with a share above 0.


def read(document: Document, collector: Collector) -> None:
    tables = list(tables_in(document))
    runs: list[Run | None] = []
    for summary in _summaries(document, collector):
        runs.append(run := _add_summary(collector, summary))
        total = collector.value(run, "cpu_time")
        for table in tables:
            if total and table.title == "Top Hotspots" and summary.line < table.line <= summary.end:
                add_shares(collector, run, table, total)
                break
    runs += [add_listing(collector, table) for table in tables if not table.title]
    if first := next(filter(None, runs), None):
        collector.headline(first, *HEADLINES)


def _summaries(document: Document, collector: Collector) -> Iterator[Summary]:
    summary = Summary(0)
    for number, line in document.lines():
        if warning := WARNING.match(line):
            collector.warn(f"VTune says: “{warning[1][:300]}”", number)
        if row := CSV_ROW.match(line):
            line = f"{row[2]}: {row[3]}"
        if start := START.search(line):
            if OWN_LABELS & summary.entries.keys():
                yield summary
            summary = Summary(number, {"elapsed time": Entry(number, start[1])})
        elif dram := DRAM.match(line):
            summary.entries.setdefault("dram average", Entry(number, dram[1]))
        elif summary.line and "logical cpu count" not in summary.entries:  # The last label that is read.
            label, text = labelled(line.replace("NUMA: %", "NUMA %"))
            if len(summary.entries) < 1000 and not label.startswith("|"):
                if label in summary.entries and Entry(number, text).figure(PERCENT)[0]:
                    summary.repeated.add(label)
                summary.entries.setdefault(label, Entry(number, text))
        summary.end = number
    if OWN_LABELS & summary.entries.keys():
        yield summary


def _add_summary(collector: Collector, summary: Summary) -> Run:
    entries = summary.entries
    if any("e-core" in label for label in entries) and (per_kind := summary.repeated & FIGURES.keys()):
        entries = {label: entry for label, entry in entries.items() if label not in per_kind}
        doubt = "Shares that are given for each kind of core are left out"
        collector.warn(f"{doubt}. Pin the run to the performance cores.", summary.line)
    threads, command = entries.get("total thread count"), entries.get("application command line")
    run = collector.run(
        "profile",
        summary.line,
        label="summary",
        command=command.text if command else "",
        # More threads than one say nothing of the cores: they may be helpers, or follow one another.
        cores=1 if threads and threads.leading_count == 1 else None,
    )
    add_entries(collector, run, entries, FIGURES)
    add_entry(collector, run, "spin_and_overhead_fraction", entries.get("spin and overhead time"), PERCENT)
    add_entry(collector, run, "memory_bandwidth", entries.get("dram average"), {"": 1e9})
    if threads:
        collector.add(run, "threads_started", threads.leading_count, threads.line, text=threads.text)
    _add_flop_rate(collector, run, entries)
    if "collection and platform info" not in entries:
        collector.warn("VTune's summary has no platform section, so it may be cut short.", summary.line)
    return run


def _add_flop_rate(collector: Collector, run: Run, entries: dict[str, Entry]) -> None:
    if not {"sp gflops", "dp gflops"} <= entries.keys():
        return
    labels = [label for label in ("SP GFLOPS", "DP GFLOPS", "x87 GFLOPS") if label.lower() in entries]
    parts = [Cell(entries[label.lower()].line, label, entries[label.lower()].text) for label in labels]
    rates = [number_in(part.text) for part in parts]
    rate = sum(filter(None, rates)) * 1e9
    if None in rates or not rate:
        collector.warn("VTune counted no floating-point operations, so there is no rate.", parts[0].line)
        return
    place = "SP, DP and x87 GFLOPS"
    collector.add(run, "flop_rate", rate, place=place, cells=parts)
    if run.cores == 1:
        collector.add(run, "flop_rate_per_core", rate, place=place, cells=parts)


READER = Reader(
    "vtune",
    "Intel VTune",
    "vtune -collect hpc-performance -r hpc -- ./app && vtune -report summary -r hpc",
    "Hotspots; serial, spin and overhead time",
    read,
    marks=("CPU Time", "Total Thread Count", "Paused Time", "x87 GFLOPS", "Clockticks"),
)
