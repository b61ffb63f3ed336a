"""/proc/meminfo: the node's memory."""

from collections.abc import Iterator

from perfclinic.readers.cpu.labelled import entries
from perfclinic.readers.cpu.node import Node, collect
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader


def read(document: Document, collector: Collector) -> None:
    collect(_nodes(document), collector)


def _nodes(document: Document) -> Iterator[Node]:
    for entry in entries(document):
        if entry.label == "MemTotal" and entry.text.endswith(" kB"):
            node = Node(entry.line)
            node.note("memory_per_node", entry.size, [entry], "MemTotal")
            yield node


READER = Reader(
    "meminfo", "/proc/meminfo", "cat /proc/meminfo", "the node's memory", read, ("MemTotal:",), is_brief=True
)
