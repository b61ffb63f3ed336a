"""likwid-topology, as text or CSV."""

from perfclinic.readers.cpu.labelled import Entry, entries
from perfclinic.readers.cpu.node import Node, collect
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader

COUNTS = ("Sockets", "Cores per socket", "Threads per core")


def read(document: Document, collector: Collector) -> None:
    reports: list[list[Entry]] = [[]]
    for entry in entries(document):
        if entry.label == "CPU name":
            reports.append([])
        reports[-1].append(entry)
    collect([node for report in reports if (node := _node(report, collector))], collector)


def _node(report: list[Entry], collector: Collector) -> Node | None:
    first = {entry.label: entry for entry in reversed(report)}
    if not all(label in first and first[label].number for label in COUNTS):
        return None
    sockets, cores, threads = (first[label] for label in COUNTS)
    name = first.get("CPU name")
    node = Node((name or sockets).line, name.text if name else "")
    total = (sockets.number or 0) * (cores.number or 0)
    node.note("cores_per_node", total, [cores, sockets], "sockets × cores per socket")
    node.note("sockets", sockets.number, [sockets])
    node.note("threads_per_core", threads.number, [threads])
    # The NUMA part follows the caches, so it shows that the last level is really the last.
    if domains := first.get("NUMA domains"):
        _cache([entry for entry in report if entry.line < domains.line], node)
    if not (domains and _domains(domains, report, node)):
        collector.warn("likwid-topology's output stops early, so caches or memory are not known.", node.line)
    return node


def _cache(report: list[Entry], node: Node) -> None:
    last = {entry.label: entry for entry in report}
    level, size, groups = last.get("Level"), last.get("Size"), last.get("Cache groups")
    if level and size and groups and level.line < size.line < groups.line:
        count = groups.text.count("(") or len(groups.text.split(","))
        node.cache_level = int(level.number or 0)
        node.note(
            "last_level_cache", (size.size or 0) * count, [size, groups], f"size × {count} cache groups"
        )


def _domains(domains: Entry, report: list[Entry], node: Node) -> bool:
    """Domains without processors hold the memory of accelerators, and do not count."""
    count = int(domains.number or 0)
    processors, memories = (
        [entry for entry in report if entry.label == label and entry.line > domains.line][:count]
        for label in ("Processors", "Total memory")
    )
    if not len(processors) == len(memories) == count:
        return False
    used = [memory for cpus, memory in zip(processors, memories, strict=True) if cpus.text.strip("( )")]
    sizes = [memory.size for memory in used]
    node.note("numa_domains", len(sizes), [domains])
    if sizes and None not in sizes:
        node.note("memory_per_node", sum(filter(None, sizes)), used, "sum of the NUMA domains")
    return True


READER = Reader(
    "likwid-topology",
    "likwid-topology",
    "likwid-topology",
    "the node's cores, NUMA domains, cache and memory",
    read,
    marks=("Hardware Thread Topology",),
    is_brief=True,
)
