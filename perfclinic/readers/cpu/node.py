"""What the descriptions of a node share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from perfclinic.readers.cpu.labelled import Entry, model_named
from perfclinic.readers.reader import Collector

HEADLINES = ("cores_per_node", "sockets", "threads_per_core", "numa_domains", "memory_per_node")


@dataclass
class Node:
    line: int
    processor: str = ""
    figures: dict[str, tuple[float, list[Entry], str]] = field(
        default_factory=dict
    )  # And from what, and how.
    cache_level: int = 0

    def note(self, metric: str, value: float | None, entries: list[Entry], place: str = "") -> None:
        if value:
            self.figures[metric] = (value, entries, place)


def collect(nodes: Iterable[Node], collector: Collector) -> None:
    """A job often prints the same description once for each node or rank, and that counts once."""
    distinct: dict[object, Node] = {}
    for node in nodes:
        if node.figures:
            distinct.setdefault((node.processor, *(figure[0] for figure in node.figures.values())), node)
    for position, node in enumerate(distinct.values()):
        model = model_named(node.processor)
        run = collector.run("machine", node.line, label=model, device=model)
        for metric, (value, entries, place) in node.figures.items():
            collector.add(run, metric, value, place=place, cells=(entry.cell for entry in entries))
        if position == 0:
            collector.headline(run, *HEADLINES)
            if node.cache_level == 3 and (cache := collector.value(run, "last_level_cache")):
                collector.values["l3_cache"] = round(cache)
