"""Nsight Compute: finds each output in a file and hands its lines to the parser of its shape."""

import re
from functools import partial

from perfclinic.readers.document import Document
from perfclinic.readers.gpu.cells import cells_of
from perfclinic.readers.gpu.ncu_launches import Profile
from perfclinic.readers.gpu.ncu_shapes import LAUNCH, PROCESS, LaunchRows, MetricRows, Text
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

MAGIC = b"NVR\0"
LONGEST_ROW = 2**21  # The raw page of the full set has thousands of columns.
EXPORT = "ncu --import REPORT.ncu-rep --csv --page raw > ncu.csv"
# These say nothing against the figures that are kept.
HARMLESS = ("unmodified GPU clocks", "following 6 metrics: ctc__")
# With a launch count, the progress lines count up to it. A job's log may also echo the command.
COUNTED = re.compile(r'==PROF== Profiling ".*"[ \d-]* (\(\d+/\d+\)):')
COMMAND = re.compile(r"(?:^|[\s/])ncu\s(?=-)")
FILTER = re.compile(r"-[kcs]|--(?:kernel-(?:name|id|regex)|launch-(?:count|skip)|nvtx-(?:in|ex)clude)(?==|$)")
Parser = MetricRows | LaunchRows | Text


def read(document: Document, collector: Collector) -> None:
    if document.head.startswith(MAGIC):
        raise collector.fault(f"this is Nsight Compute's binary report. Export it with: {EXPORT}")
    parser: Parser | None = None
    seen, error, announced = False, "", 0
    stated: Cell | None = None  # A filter, which is of the output that follows.
    with document.stream() as stream:
        for number, line in enumerate(iter(partial(stream.readline, LONGEST_ROW), ""), start=1):
            if line[0] != '"' or not line[1:2].isdigit():  # Rows of figures skip these searches.
                if line.startswith(("==ERROR== ", "==WARNING== ")) and not any(h in line for h in HARMLESS):
                    collector.warn(f"ncu says: “{line.partition(' ')[2].strip()[:300]}”", number)
                    error = error or line.partition(" ")[2].strip()[:300]
                seen = seen or line.startswith("==PROF== ")
                announced += line.startswith("==PROF== Profiling") and "100%" in line
                stated = stated or _filter_in(line, number)
                if (following := _parser_from(line, number, parser, collector)) is not parser:
                    if parser:
                        parser.profile.close()
                        announced = max(0, announced - parser.profile.launches)
                    parser, seen = following, True
                    if parser:
                        parser.profile.filter, stated = stated, None
                    if not isinstance(parser, Text):
                        continue
            if parser:
                parser.feed(line, number)
    if parser:
        parser.profile.close(announced)
    if seen and not collector.values:
        cure = (
            f"ncu says “{error}” Mend that and profile again"
            if error
            else f"Export the report with: {EXPORT}"
        )
        raise collector.fault(f"Nsight Compute's output holds no whole kernel launch. {cure}")


def _filter_in(line: str, number: int) -> Cell | None:
    if counted := COUNTED.match(line):
        return Cell(number, "Launch count", counted[1])
    if "ncu" not in line or not (command := COMMAND.search(line)):
        return None
    words = line[command.end() :].split()
    for before, word in zip(["", *words], words, strict=False):
        if option := FILTER.match(word):
            return Cell(number, "Option", option[0])
        if not (word.startswith("-") or before.startswith("-")) or word.startswith("./"):
            break  # The program, whose own options follow.
    return None


def _parser_from(line: str, number: int, current: Parser | None, collector: Collector) -> Parser | None:
    """The parser in charge from this line on."""
    if "Invocations" in line and ("Kernel Name" in line or ", CC " in line):
        cure = "Run ncu without --print-summary."
        raise collector.fault(f"a summary cannot be weighted by each launch's duration. {cure}", number)
    if line.startswith(('"ID",', "ID,")) and "Kernel Name" in (header := cells_of(line)):
        if {"Metric Name", "Metric Unit", "Metric Value"} <= set(header):
            return MetricRows(Profile(collector, number), header)
        if any("__" in name for name in header):
            return LaunchRows(Profile(collector, number), header)
    if isinstance(current, Text):
        return None if line.startswith("==PROF== Connected") else current
    if LAUNCH.search(line) or PROCESS.match(line):
        return Text(Profile(collector, number))
    return current


READER = Reader(
    "ncu",
    "Nsight Compute",
    "ncu --set full --csv --page raw ./app > ncu.csv",
    "GPU occupancy, operations and peak; kernels",
    read,
    marks=('"Kernel Name"', ",Kernel Name,", "==PROF== ", ", Context "),
    kind="bulk",
    claims=lambda head: head.startswith(MAGIC),
)
