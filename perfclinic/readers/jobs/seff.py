"""Slurm's seff."""

import re
from collections.abc import Iterator

from perfclinic.readers.cpu.labelled import Entry, entries
from perfclinic.readers.document import Document
from perfclinic.readers.jobs.summaries import Summary, clock, size
from perfclinic.readers.reading import Cell

LABELS = {
    *("Job ID", "Cluster", "State", "Nodes", "Cores", "Cores per node"),
    *("CPU Utilized", "CPU Efficiency", "Job Wall-clock time", "Memory Utilized"),
}
SPREAD = 6  # Lines between two of these, of which a site may add some.


def summaries(document: Document) -> Iterator[Summary]:
    for block in _blocks(document):
        if "CPU Efficiency" in block and block.keys() & {"CPU Utilized", "Job Wall-clock time"}:
            yield _summary(block)


def _blocks(document: Document) -> Iterator[dict[str, Entry]]:
    block: dict[str, Entry] = {}
    last = 0
    for entry in entries(document):
        if entry.label in LABELS:
            if entry.label == "Job ID" or entry.label in block or entry.line > last + SPREAD:
                yield block
                block = {}
            block[entry.label], last = entry, entry.line
    yield block


def _summary(block: dict[str, Entry]) -> Summary:
    job = Summary(min(entry.line for entry in block.values()))
    job.id = block["Job ID"].text if "Job ID" in block else ""
    job.cluster = block["Cluster"].text if "Cluster" in block else ""
    for name, label, parse in (
        ("elapsed", "Job Wall-clock time", clock),
        ("cpu_time", "CPU Utilized", clock),
        ("memory", "Memory Utilized", size),  # Not an “(estimated maximum)”, which is one task's times all.
    ):
        if (entry := block.get(label)) and ((value := parse(entry.text)) or name == "elapsed"):
            job.note(name, value, entry.cell)
    _note_counts(job, block)
    # A job that ran out of memory or time shows exit code 0.
    state = re.match(
        r"([A-Z_]+)(?: \(exit code (\d{1,3})\))?", block["State"].text if "State" in block else ""
    )
    if not state:
        job.failure = "its summary gives no state"
    elif state[1] != "COMPLETED":
        job.failure = f"marked {state[1][:40]}"
    if state and state[2] and (int(state[2]) or not job.failure):
        job.ended_with(int(state[2]))
    return job


def _note_counts(job: Summary, block: dict[str, Entry]) -> None:
    nodes, each, cores = (block.get(label) for label in ("Nodes", "Cores per node", "Cores"))
    if nodes:
        job.note("nodes", nodes.number, nodes.cell)
    if cores:
        job.note("cores", cores.number, cores.cell)
        if cores.number == 1:
            job.note("nodes", 1, cores.cell)
    elif nodes and each:
        job.note("cores", (nodes.number or 0) * (each.number or 0), each.cell, nodes.cell)
    # Cores per node are rounded down where the nodes' shares differ; the core-walltime is exact.
    efficiency = block["CPU Efficiency"]
    if (found := re.search(r"of (\S+) core-walltime", efficiency.text)) and job.get("elapsed"):
        total = (clock(found[1]) or 0) / job.get("elapsed")
        if total.is_integer() and total != job.get("cores"):
            cells = (Cell(efficiency.line, "core-walltime", found[1]), *job.figures["elapsed"][1])
            job.note("cores", total, *cells)
