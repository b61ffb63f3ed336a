"""The text that darshan-parser prints, with any of --base, --total, --perf, --file and --all."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from perfclinic.readers.document import Document
from perfclinic.readers.io.darshan_facts import report
from perfclinic.readers.io.darshan_log import TIMED, TIMES, Log, Printed
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

START = "# darshan log version:"
PREFIXES = {**TIMED, "LUSTRE": "LUSTRE"}
MODULES = {prefix: module for module, prefix in TIMED.items()}
JOB = re.compile(r"# (?:metadata: )?(darshan log version|exe|jobid|nprocs|run time|lib_ver)(?::| =) (.*)")
LISTED = re.compile(r"# (\S+) module: \d+ bytes")
SECTION = re.compile(r"# (\S+) module data")
PARTIAL = re.compile(r"\*(?:WARNING|ERROR)\*: The (\S+) module contains incomplete data")
SUMMARY = re.compile(r"# (total_bytes|agg_time_by_slowest|total|shared): (-?\d{1,20}(?:\.\d+)?)(?:\s|$)")
TOTAL = re.compile(r"total_([A-Z0-9]+)_(\w+): (\S+)")


@dataclass
class Block:
    """The lines of one record, or of one module's totals (which have no rank)."""

    key: tuple[str, ...]  # Module, rank and record id.
    name: str
    counters: dict[str, float] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)


class Parser:
    def __init__(self, line: int) -> None:
        self.log = Log(line)
        self._sections: list[str] = []
        self._block: Block | None = None
        self._lengths: dict[tuple[str, int], int] = {}
        self._places: dict[tuple[str, ...], dict[str, int]] = {}

    def take(self, number: int, line: str) -> None:
        if line.startswith("#"):
            self._comment(number, line)
        elif line.startswith("total_"):
            if (total := TOTAL.match(line)) and total[1] in MODULES:
                self._counter((MODULES[total[1]],), "", total[2], total[3], number)
        elif len(cells := line.split(None, 5)) == 6 and cells[0] in PREFIXES:
            prefix, _, counter = cells[3].partition("_")
            if prefix == PREFIXES[cells[0]]:
                name = cells[5].partition("\t" if "\t" in cells[5] else " ")[0]
                self._counter(tuple(cells[:3]), name, counter, cells[4], number)

    def finish(self) -> Log:
        self._close()
        log = self.log
        with_data = [name for name in TIMED if log.has(name) or log.modules[name].summary]
        has_records = any(log.modules[name].has_records for name in TIMED)
        for name in log.listed & TIMED.keys():
            summarised = has_records or name not in ("H5F", "H5D")  # HDF5 has records or nothing.
            if summarised and name not in with_data:
                log.cut.add(name)
        return log

    def _comment(self, number: int, line: str) -> None:
        log = self.log
        if (job := JOB.match(line)) and job[1] not in log.job:
            log.job[job[1]], log.job_lines[job[1]] = job[2].strip(), number
        elif listed := LISTED.match(line):
            log.listed.add(listed[1])
            log.module_cells.setdefault(listed[1], Cell(number, "Module", listed[1]))
        elif section := SECTION.match(line):
            self._sections.append(section[1])
        elif partial := PARTIAL.search(line):
            log.partial.add(partial[1])
            log.module_cells[partial[1]] = Cell(number, "Incomplete module", partial[1])
        elif self._sections and (summary := SUMMARY.match(line)):
            log.modules[self._sections[-1]].summary[summary[1]] = Cell(number, summary[1], summary[2])

    def _counter(self, key: tuple[str, ...], name: str, counter: str, text: str, number: int) -> None:
        if not self._block or self._block.key != key or counter in self._block.counters:
            self._close()
            self._block = Block(key, name)
        with suppress(ValueError):  # Lustre has words among its counters.
            # A record id has more digits than a float keeps.
            self._block.counters[counter] = int(text[:30]) if counter == "FILE_REC_ID" else float(text)
            self._block.lines.append(number)
            self._block.texts.append(text)

    def _printed(self, block: Block) -> Printed:
        names, lines = tuple(block.counters), block.lines
        if names not in self._places:
            self._places[names] = {name: place for place, name in enumerate(names)}
        is_unbroken = lines and lines[-1] - lines[0] < len(lines)
        return Printed(
            PREFIXES[block.key[0]],
            self._places[names],
            range(lines[0], lines[-1] + 1) if is_unbroken else lines,
            " ".join(block.texts),
            sum(block.counters.get(counter, 0) for counter in TIMES),
        )

    def _close(self) -> None:
        block, self._block = self._block, None
        if not block:
            return
        module, *record = block.key
        if module in TIMED:
            needed = {"F_META_TIME"} if module == "H5F" else set(TIMES)
            if not needed <= block.counters.keys():
                self.log.cut.add(module)
                return
            if len(block.counters) < self._lengths.setdefault((module, len(record)), len(block.counters)):
                self.log.cut.add(module)
        if not record:
            self.log.add_totals(module, block.counters, self._printed(block))
        elif all(re.fullmatch(r"-?[0-9]{1,20}", cell) for cell in record):
            rank, file = map(int, record)
            self.log.add_record(module, rank, file, block.name, block.counters, self._printed(block))
        else:
            self.log.cut.add(module)


def read(document: Document, out: Collector) -> None:
    parser: Parser | None = None
    held: tuple[int, str] | None = None
    for number, line in document.lines():
        if parser and held:
            parser.take(*held)
        if line.startswith(START):
            if parser:
                report(parser.finish(), out)
            parser = Parser(number)
        held = number, line
    if parser:
        # A last line without its end may have lost digits.
        if held and not document.ends_in_mid_line:
            parser.take(*held)
        report(parser.finish(), out)


READER = Reader(
    "darshan-text",
    "darshan-parser",
    "darshan-parser --show-incomplete LOG > darshan.txt",
    "The I/O score, and access patterns",
    read,
    marks=(START,),
    kind="bulk",
)
