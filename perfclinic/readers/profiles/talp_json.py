"""TALP's figures for one execution, under the names of the JSON that --talp-output-file writes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector

MARK = '"dlbVersion"'
LONGEST, MOST_ITEMS = 64 * 2**20, 3_000_000
TOKEN = re.compile(r'("[^"\n]{0,500}")(\s{0,9}:)?|-?\b(?:nan|inf)\b')
PROCESS_KEYS = {
    "useful": "usefulTime",
    "notUsefulMPI": "mpiTime",
    "notUsefulOMPLoadBalance": "ompLoadImbalanceTime",
    "notUsefulOMPScheduling": "ompSchedulingTime",
    "notUsefulOMPSerialization": "ompSerializationTime",
}
Members = dict[str, tuple[int, Any]]  # An object's values, each with its line.


class Figure(NamedTuple):
    value: float  # Times are in nanoseconds.
    line: int
    text: str = ""


Figures = dict[str, Figure]


@dataclass
class Region:
    line: int
    figures: Figures = field(default_factory=dict)
    processes: dict[str, Figures] = field(default_factory=dict)  # By scope, such as "rank 3".


Execution = dict[str, Region]


def executions_in_json(document: Document, collector: Collector) -> Iterator[Execution]:
    if not document.marks_among([MARK]):
        return
    with document.stream() as stream:
        text = stream.read(LONGEST + 1)
    if len(text) > LONGEST:
        raise collector.fault("TALP's JSON is over 64 MB. Write it with --talp-summary=pop-metrics.")
    if max(text.count("\n"), sum(map(text.count, ",[{"))) > MOST_ITEMS:
        cure = "Write it with --talp-summary=pop-metrics."
        raise collector.fault(f"TALP's JSON has over {MOST_ITEMS:,} items or lines. {cure}")
    text = "\n".join(_with_lines(number, line) for number, line in enumerate(text.split("\n"), start=1))
    end = 0
    for mark in re.finditer(r'"\d+ dlbVersion"', text):
        if mark.start() < end:
            continue
        try:
            report, end = json.JSONDecoder().raw_decode(text, max(0, text.rfind("{", end, mark.start())))
        except (ValueError, RecursionError) as error:
            fault = "TALP's JSON is cut short or damaged. Add the file as DLB wrote it."
            raise collector.fault(fault, getattr(error, "lineno", None)) from None
        members = _members(report)
        collector.version = str(members.get("dlbVersion", (0, ""))[1])[:40]
        yield _execution(members)


def _with_lines(number: int, line: str) -> str:
    """Put the line's number into each key, since the parser keeps no positions; and mend C's nan."""
    return TOKEN.sub(lambda token: f'"{number} {token[0][1:]}' if token[2] else token[1] or "null", line)


def _members(value: Any) -> Members:
    pairs = ((*key.partition(" "), item) for key, item in value.items()) if isinstance(value, dict) else ()
    return {name: (int(line), item) for line, _, name, item in pairs if re.fullmatch(r"[0-9]{1,9}", line)}


def _items(members: Members, key: str) -> Any:
    return members.get(key, (0, None))[1]


def _list(value: Any) -> list[Members]:
    return [_members(item) for item in value] if isinstance(value, list) else []


def _figures(members: Members) -> Figures:
    return {
        PROCESS_KEYS.get(key, key): Figure(value, line, str(value))
        for key, (line, value) in members.items()
        if isinstance(value, int | float) and abs(value) < 1e30
    }


def _execution(report: Members) -> Execution:
    resources = _figures(_members(_items(report, "resources")))
    execution = {
        name: Region(line, resources | _figures(_members(figures)))
        for name, (line, figures) in _members(_items(report, "Application")).items()
    }
    # Releases have an object of regions, and development versions before 3.5 a list.
    by_region = _members(_items(report, "Process"))
    for region in _list(_items(report, "region")):
        by_region[str(_items(region, "name"))] = region.get("process", (0, None))
    for name, (line, processes) in by_region.items():
        for index, figures in enumerate(map(_figures, _list(processes))):
            rank = figures["rank"].value if "rank" in figures else index
            execution.setdefault(name, Region(line, dict(resources))).processes[f"rank {rank:.0f}"] = figures
    return execution
