"""Intel's Application Performance Snapshot: the text summary."""

from collections.abc import Iterator

from perfclinic.model.facts import Run
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import (
    HERTZ,
    PERCENT,
    SECONDS,
    Entry,
    add_entries,
    add_entry,
    labelled,
)
from perfclinic.readers.reader import Collector, Reader

# Its MB and GFLOPS are left out: it does not say how large the one is, or whether the other is per node.
FIGURES = {
    "elapsed time": ("elapsed", SECONDS),
    "average cpu frequency": ("clock", HERTZ),
    "physical core utilization": ("core_utilisation", PERCENT),
    "memory stalls": ("memory_bound", PERCENT),
    "vectorization": ("vector_ratio", PERCENT),
    "numa": ("remote_share", PERCENT),
}
TIMES = {
    "mpi time": "mpi_fraction",
    "mpi imbalance": "mpi_imbalance_fraction",
    "openmp imbalance": "omp_imbalance_fraction",
    "serial time": "serial_fraction",
    "disk i/o bound": "io_fraction",
    "i/o bound": "io_fraction",
}
LAST = "Graphical representation of this data"


def read(document: Document, collector: Collector) -> None:
    for start, entries in _summaries(document):
        if "elapsed time" in entries and "application" in entries:
            run = _add_summary(collector, start, entries)
            if not collector.values:
                collector.headline(run, "elapsed", "ranks", "mpi_fraction", "io_fraction", "vector_ratio")
        elif "used statistics" in entries:
            collector.warn("This APS summary ends before its figures. Add the whole report.", start)


def _summaries(document: Document) -> Iterator[tuple[int, dict[str, Entry]]]:
    start = 0
    entries: dict[str, Entry] = {}
    for number, line in document.lines():
        if line.strip("| \t") == "Summary information":
            yield start, entries
            start, entries = number, {}
        elif start and LAST not in entries and len(entries) < 1000 and not line.lstrip().startswith("|"):
            label, text = labelled(line)
            if label.startswith("mpi_"):
                label = line.partition(":")[0].strip()
            entries.setdefault(LAST if LAST in line else label, Entry(number, text))
    yield start, entries


def _add_summary(collector: Collector, start: int, entries: dict[str, Entry]) -> Run:
    ranks, per_node, threads = (
        entries[label].leading_count if label in entries else None
        for label in ("number of ranks", "ranks per node", "openmp threads number per rank")
    )
    nodes = -(-ranks // per_node) if ranks and per_node else None
    name = entries["application"].text
    run = collector.run("profile", start, label=name, command=name, ranks=ranks, threads=threads, nodes=nodes)
    if ranks:
        collector.add(run, "ranks", ranks, entries["number of ranks"].line)
    add_entries(collector, run, entries, FIGURES)
    for label, entry in entries.items():
        if label in TIMES:
            _add_share(collector, run, TIMES[label], entry)
        elif label.startswith("MPI_"):
            add_entry(collector, run, "mpi_fraction", entry, PERCENT, scope=label)
    if not {LAST, "memory footprint"} & entries.keys():
        collector.warn("The APS summary has no memory footprint, so it may be cut short.", start)
    return run


def _add_share(collector: Collector, run: Run, metric: str, entry: Entry) -> None:
    """APS leaves out the percentage beside a time too short to have one."""
    seconds, elapsed = entry.figure(SECONDS)[0], collector.value(run, "elapsed")
    if entry.figure(PERCENT)[0] is not None:
        add_entry(collector, run, metric, entry, PERCENT)
    elif seconds is not None and elapsed:
        collector.add(run, metric, seconds / elapsed, entry.line, place="÷ elapsed time", text=entry.text)


READER = Reader(
    "aps",
    "Intel APS",
    "mpirun -np 64 aps ./app && aps --report aps_result_*",
    "I/O score; MPI share and imbalance",
    read,
    marks=("Summary information",),
    is_brief=True,
)
