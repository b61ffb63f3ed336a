"""lscpu, as text or JSON."""

import re
from collections.abc import Iterator

from perfclinic.readers.cpu.labelled import Entry, entry_in, stripped_lines
from perfclinic.readers.cpu.node import Node, collect
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader

JSON_PAIR = re.compile(r'"(field|data)": ?"([^"]*)"')
CACHE = re.compile(r"L([2-4])( cache)?")
DOMAIN = re.compile(r"NUMA node\d+ CPU\(s\)")
SOCKETS = ("Socket(s)", "CPU socket(s)")


def read(document: Document, collector: Collector) -> None:
    reports: list[list[Entry]] = [[]]
    for entry in _entries(document, collector):
        if entry.label == "Architecture":
            reports.append([])
        reports[-1].append(entry)
    collect([node for report in reports if (node := _node(report, collector))], collector)


def _entries(document: Document, collector: Collector) -> Iterator[Entry]:
    """JSON is read by line too, so that it can be cited and may stand in a job's log."""
    label, depth = "", 0
    for number, line in stripped_lines(document):
        if depth or '"lscpu"' in line:
            depth = max(0, depth + line.count("[") - line.count("]"))
        pairs = JSON_PAIR.findall(line)
        for key, text in pairs:
            if key == "field":
                label = text.rstrip(":")
            else:
                yield Entry(number, label, text)
        if not pairs and (entry := entry_in(number, line)):
            label = entry.label
            yield entry
        elif not pairs and label == "Flags":  # On a terminal, they run over many lines.
            yield Entry(number, label, line)
    if depth:
        collector.warn("lscpu's JSON stops early, so figures may be missing.")


def _node(report: list[Entry], collector: Collector) -> Node | None:
    cores = _counts(report, "Core(s) per socket", "Core(s) per cluster")
    if not cores:
        return None
    start = report[0] if report[0].label == "Architecture" else cores[0]
    names = dict.fromkeys(entry.text for entry in report if entry.label == "Model name")
    node = Node(start.line, " and ".join(names))
    if not _cores(report, cores, node):
        doubt = "lscpu's cores, sockets and CPUs are incomplete or do not add up"
        collector.warn(f"{doubt}. Add its whole output, or type the node's cores.", cores[0].line)
    _cache(report, node)
    _domains(report, node)
    if flags := [entry for entry in report if entry.label == "Flags" and "avx" in entry.text]:
        widest = next((each for each in flags if "avx512" in each.text), None)
        flag = widest._replace(text="avx512") if widest else flags[0]._replace(text="avx")
        node.note("vector_width", 512 if widest else 256, [flag])
    return node


def _counts(report: list[Entry], *labels: str) -> list[Entry]:
    return [entry for entry in report if entry.label in labels and entry.number]


def _cores(report: list[Entry], cores: list[Entry], node: Node) -> bool:
    """A chip with several kinds of core has these rows once for each kind."""
    sockets, threads = _counts(report, *SOCKETS), _counts(report, "Thread(s) per core")
    groups = (_counts(report, "Cluster(s)") if "cluster" in cores[0].label else []) or sockets
    cpus = _counts(report, "CPU(s)")
    if len(groups) != len(cores) or (len(cores) > 1 and not cpus):
        return False
    total = sum((each.number or 0) * (group.number or 0) for each, group in zip(cores, groups, strict=True))
    most_threads = max((entry.number or 1 for entry in threads), default=0)
    all_online = not any(entry.label.startswith("Off-line") for entry in report)
    if cpus and threads and all_online and not total <= (cpus[0].number or 0) <= total * most_threads:
        return False
    node.note("cores_per_node", total, [*cores, *groups], f"{cores[0].label} × {groups[0].label}")
    for metric, found in (("sockets", sockets), ("threads_per_core", threads)):
        if found:
            node.note(metric, max(entry.number or 0 for entry in found), found)
    return True


def _cache(report: list[Entry], node: Node) -> None:
    caches = {int(match[1]): entry for entry in report if (match := CACHE.fullmatch(entry.label))}
    if not caches:
        return
    last = caches[level := max(caches)]
    # Before util-linux 2.34 the size is of one instance (8192K), and their number is not given.
    # If the output stops at L2, it may have been cut above L3.
    in_bytes = re.match(r"(\d{1,15}) \(\d+ instance", last.text)  # With -B.
    if ("iB" in last.text or in_bytes) and (level > 2 or last is not report[-1]):
        node.cache_level = level
        node.note("last_level_cache", int(in_bytes[1]) if in_bytes else last.size, [last])


def _domains(report: list[Entry], node: Node) -> None:
    """Domains without CPUs hold the memory of accelerators, and do not count."""
    listed = [entry for entry in report if DOMAIN.fullmatch(entry.label)]
    for stated in _counts(report, "NUMA node(s)")[:1]:
        empty = sum(not entry.text for entry in listed)
        place = "those with CPUs" if empty else ""
        node.note("numa_domains", (stated.number or 0) - empty, [stated], place)


READER = Reader(
    "lscpu",
    "lscpu",
    "LC_ALL=C lscpu",
    "the node's cores, NUMA domains and cache",
    read,
    ("Core(s) per ",),
    is_brief=True,
)
