"""The text of Linaro Performance Reports, formerly Arm's and Allinea's."""

import re
from collections.abc import Iterator

from perfclinic.model.facts import Run
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import BYTES, PERCENT, RATES, SECONDS, Entry, add_entries, labelled
from perfclinic.readers.reader import Collector, Reader

SUMMARY = re.compile(r"\s*Summary: (.{1,300}) is .{1,40} in this configuration")
CORES = re.compile(r"\((\d{1,5}) physical")
THREADS = re.compile(r"OMP_NUM_THREADS was ([1-9]\d{0,4})")
FIGURES = {
    "total time": ("elapsed", SECONDS),
    "mpi": ("mpi_fraction", PERCENT),
    "i/o": ("io_fraction", PERCENT),
    "time in collective calls": ("collective_share", PERCENT),
    "effective process collective rate": ("collective_rate", RATES),
    "effective process point-to-point rate": ("point_to_point_rate", RATES),
    "synchronization": ("synchronisation_share", PERCENT),
    "physical core utilization": ("core_utilisation", PERCENT),
    "peak process memory usage": ("peak_memory", BYTES),
}
# A breakdown of no time at all prints 0.0% for each of its parts.
PARTS = {"time in collective calls": "time in point-to-point calls", "synchronization": "computation"}
HEADLINES = ("elapsed", "ranks", "mpi_fraction", "io_fraction", "peak_memory", "cores_per_node")


def read(document: Document, collector: Collector) -> None:
    for entries in _reports(document):
        run = _add_report(collector, entries)
        if not collector.values:
            collector.headline(run, *HEADLINES)


def _reports(document: Document) -> Iterator[dict[str, Entry]]:
    """The first entry of each label. Headings repeat the summary's labels, but with nothing after them."""
    entries: dict[str, Entry] = {}
    for number, line in document.lines():
        label, text = labelled(line)
        summary = SUMMARY.match(line)
        if label == "command" or (summary and "summary" in entries):
            if "summary" in entries:
                yield entries
            entries = {}
        if summary:
            entries = {label: entry for label, entry in entries.items() if label not in ("mpi", "i/o")}
            entries["summary"] = Entry(number, summary[1])
        elif text and label != "summary" and (0 < len(entries) < 1000 or label in ("command", "resources")):
            entries.setdefault(label, Entry(number, text))
    if "summary" in entries:
        yield entries


def _add_report(collector: Collector, entries: dict[str, Entry]) -> Run:
    summary = entries["summary"]
    command, resources, tasks = (
        entries.get(label, Entry(summary.line, "")) for label in ("command", "resources", "tasks")
    )
    threads = THREADS.search(tasks.text)
    run = collector.run(
        "profile",
        command.line,
        label=summary.text,
        command=command.text or summary.text,
        nodes=resources.leading_count,
        ranks=tasks.leading_count,
        threads=int(threads[1]) if threads else None,
    )
    collector.add(run, "ranks", tasks.leading_count, tasks.line, text=tasks.text)
    add_entries(collector, run, {k: v for k, v in entries.items() if _is_measured(entries, k)}, FIGURES)
    _add_node(collector, run, resources, entries)
    if not {"i/o", "peak process memory usage"} <= entries.keys():
        collector.warn("The report lacks its I/O share or its memory, so it may be cut short.", summary.line)
    return run


def _is_measured(entries: dict[str, Entry], label: str) -> bool:
    if label not in PARTS:
        return True
    return any(entries[part].figure(PERCENT)[0] for part in (label, PARTS[label]) if part in entries)


def _add_node(collector: Collector, run: Run, resources: Entry, entries: dict[str, Entry]) -> None:
    cores = CORES.search(resources.text)
    if cores and run.nodes != 1 and int(cores[1]) % 2:
        doubt = f"{cores[1]} cores per node looks like a mean over unlike nodes"
        collector.amend(run, remark=f"{doubt}, so the node's size is left out.")
        return
    if cores:
        collector.add(run, "cores_per_node", int(cores[1]), resources.line, text=resources.text)
    add_entries(collector, run, entries, {"memory": ("memory_per_node", BYTES)})


READER = Reader(
    "linaro-report",
    "Linaro Performance Reports",
    "perf-report --output=report.txt mpirun -np 64 ./app",
    "I/O score; MPI share; peak memory; the node's size",
    read,
    marks=(" in this configuration",),
    is_brief=True,
)
