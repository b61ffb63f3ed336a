"""The summaries that TALP prints when the program ends, or writes to a .txt file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import HERTZ, PLAIN, SECONDS, Entry, labelled
from perfclinic.readers.profiles.talp_json import Execution, Figure, Figures, Region
from perfclinic.readers.reader import Collector

PREFIX = re.compile(r"DLB( WARNING| PANIC)?\[([^\]]{0,200})\]: ")
TITLE = re.compile(r"#+ Monitoring Region (POP Metrics|App Summary|Summary) #")
COMMON = {
    "elapsed time": "elapsedTime",
    "useful time": "usefulTime",
    "mpi time": "mpiTime",
    "not useful mpi": "mpiTime",
    "not useful omp load balance": "ompLoadImbalanceTime",
    "not useful omp load imbalance": "ompLoadImbalanceTime",
    "not useful omp scheduling": "ompSchedulingTime",
    "not useful omp serialization": "ompSerializationTime",
    "openmp load imbalance time": "ompLoadImbalanceTime",
    "openmp scheduling time": "ompSchedulingTime",
    "openmp serialization time": "ompSerializationTime",
    "number of cpus": "numCpus",
    "number of mpi processes": "numMpiRanks",
    "number of nodes": "numNodes",
    "number of gpus": "numGpus",
    "number of mpi calls": "numMpiCalls",
    "number of openmp parallel regions": "numOmpParallels",
    "number of openmp explicit tasks": "numOmpTasks",
    "cycles": "cycles",
    "instructions": "instructions",
    "number of instructions": "instructions",
    "ipc": "IPC",
    "average useful ipc": "IPC",
    "average useful frequency": "frequency",
    "rank": "rank",
    "mpi parallel efficiency": "mpiParallelEfficiency",
    "openmp parallel efficiency": "ompParallelEfficiency",
    "device offload efficiency": "deviceOffloadEfficiency",
}
# The same label means something else under each of these headings.
SECTIONS = {
    "mpi": {
        "parallel efficiency": "parallelEfficiency",
        "communication efficiency": "mpiCommunicationEfficiency",
        "communication eff.": "mpiCommunicationEfficiency",
        "load balance": "mpiLoadBalance",
        **dict.fromkeys(("in", "lb_in", "load balance in"), "mpiLoadBalanceIn"),
        **dict.fromkeys(("out", "lb_out", "load balance out"), "mpiLoadBalanceOut"),
    },
    "openmp": {
        "load balance": "ompLoadBalance",
        "scheduling efficiency": "ompSchedulingEfficiency",
        "serialization efficiency": "ompSerializationEfficiency",
    },
    "device": {
        "parallel efficiency": "gpuParallelEfficiency",
        "load balance": "gpuLoadBalance",
        "communication efficiency": "gpuCommunicationEfficiency",
        "orchestration efficiency": "gpuOrchestrationEfficiency",
    },
}
NANOSECONDS = {unit: size * 1e9 for unit, size in SECONDS.items()}


@dataclass
class Block:
    line: int
    printer: str  # The host and process that printed it.
    is_process: bool
    name: str = ""
    section: str = "mpi"
    figures: Figures = field(default_factory=dict)


def executions_in_text(document: Document, collector: Collector) -> Iterator[Execution]:
    execution: Execution = {}
    printer = None
    for block in _blocks(document, collector):
        if not block.name:
            collector.warn("This TALP summary is cut short.", block.line)
            continue
        known = execution.get(block.name, Region(0))
        rank = block.figures.get("rank")
        scope = f"rank {rank.value:.0f}" if rank else f"process {block.printer}"
        if block.is_process:
            is_next = bool(rank) and scope in known.processes
        else:
            is_next = bool(known.figures) or printer not in (None, block.printer)
        if is_next:
            yield execution
            execution, printer = {}, None
        region = execution.setdefault(block.name, Region(block.line))
        if block.is_process:
            region.processes[scope] = block.figures
        else:
            region.figures, printer = block.figures, block.printer
    if execution:
        yield execution


def _blocks(document: Document, collector: Collector) -> list[Block]:
    blocks: list[Block] = []
    latest: dict[str, Block] = {}  # Processes print at once, so their lines interleave.
    for number, line in document.lines():
        prefix = PREFIX.search(line)
        printer, text = (prefix[2], line[prefix.end() :]) if prefix else ("", line.lstrip())
        if prefix and prefix[1]:
            collector.warn(f"DLB says: “{text[:300]}”")
        elif prefix and text.startswith("dlb "):
            collector.version = text[4:44].strip()
        elif title := TITLE.match(text):
            latest[printer] = Block(number, printer, is_process=title[1] == "Summary")
            blocks.append(latest[printer])
        elif text.startswith("###") and printer in latest:
            _add_line(latest[printer], number, text.lstrip("# -"))
    return blocks


def _add_line(block: Block, number: int, line: str) -> None:
    label, text = labelled(line)
    if label == "name":
        block.name = block.name or text
        return
    if label.endswith("device") and not text:
        block.section = "device"
    elif label.startswith(("mpi ", "openmp ", "device ", "gpu ")) and label.endswith("parallel efficiency"):
        block.section = label.split()[0].replace("gpu", "device")
    own = re.sub(r"^(mpi|openmp|device|gpu) ", "", label)
    key = COMMON.get(label.removesuffix(" (ns)")) or SECTIONS[block.section].get(own)
    if key:
        is_time = key.endswith("Time") and not label.endswith("(ns)")
        value, _ = Entry(number, text).figure(NANOSECONDS if is_time else {**PLAIN, **HERTZ})
        if value is not None and abs(value) < 1e30:
            block.figures.setdefault(key, Figure(value, number, text))
