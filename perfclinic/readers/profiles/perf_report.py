"""perf report --stdio: a table of symbols for each event, with or without call graphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from perfclinic.readers.cpu.labelled import model_named
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import number_in
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

SAMPLES = re.compile(r"# (?:Samples|Events): (\d{1,12})([KMG]?) +(?:of events? '(.*)'|(\S+))")
COUNT = re.compile(r"# Event count \(approx\.\): (\d{1,20})")
LOST = re.compile(r"# Total Lost Samples: ([1-9]\d*)|Processed \d+ \w+ and lost ([\d.]+%?)")
HEADER = re.compile(r"#.{0,300}?\b(?:Overhead|Self)(?:([^\w\s]|\t)| {2}|$)")
SHARE_COLUMNS = re.compile(r"\b(?:Children|Self|Overhead|Latency|sys|usr)\b")
SHARE = re.compile(r"(?<![\d.])(\d{1,3}[.,]\d\d)%")
SYMBOL = re.compile(r"\[[.kguH]\] (?=\S)")
TIME_EVENTS = re.compile(r"cycles(?![-_])|cpu-clock|task-clock|cpu_clk_unhalted", re.IGNORECASE)
ADDRESS = re.compile(r"0x[0-9a-f]+|[0-9a-f]{16}")
CORE_KIND = re.compile(r"\bcpu_(?:core|atom|lowpower)/")
# With --header. Any other option may watch more than the program, or take the next word as its value.
RECORDED = re.compile(
    r"# cmdline : \S*perf\S* record(?: (?:-[gsdTPNBqvWiRn]+|-[eFcomrDjk] ?\S+"
    r"|--(?:call-graph|event|freq|count|output|mmap-pages)[ =]\S+))* (?:-- )?([^-\s].*)"
)
FEW_SAMPLES = 100


@dataclass
class Table:
    line: int
    events: list[str] = field(default_factory=list)  # Those of a group share a table; the first is read.
    samples: int | None = None
    count: int | None = None
    command: str = ""
    processor: str = ""
    header: str = ""
    separator: str = ""  # As given to -t.
    column: int = 0  # Which of a row's percentages is the symbol's own.
    functions: dict[tuple[str, str], Function] = field(default_factory=dict)

    @property
    def event(self) -> str:
        return self.events[0] if self.events else ""

    @property
    def is_time(self) -> bool:
        return measures_time(self.event)


def measures_time(event: str) -> bool:
    return not event or (bool(TIME_EVENTS.search(event)) and "stall" not in event.lower())


def read(document: Document, collector: Collector) -> None:
    tables = [table for table in _tables(document, collector) if table.header and table.samples != 0]
    tables = [_merged(alike) for alike in _by_event(tables)]
    for table in sorted(tables, key=lambda table: (not table.is_time, -(table.samples or 0))):
        _add_profile(collector, table)
    if tables and not any(table.is_time for table in tables):
        collector.warn(f"Samples of {tables[0].event} do not show where time goes. Record cycles as well.")


def _by_event(tables: list[Table]) -> list[list[Table]]:
    """A hybrid processor gives a table for each kind of core. An event that comes again is another run's."""
    groups: list[list[Table]] = []
    latest: dict[tuple[str, str], list[Table]] = {}
    for table in tables:
        key = (table.command, CORE_KIND.sub("", table.event))
        alike = latest.get(key, []) if CORE_KIND.search(table.event) else []
        if not alike or any(table.event == other.event for other in alike):
            groups.append(alike := [])
        alike.append(table)
        latest[key] = alike
    return groups


def _merged(tables: list[Table]) -> Table:
    """Each table's shares are of its own kind of core."""
    if len(tables) == 1:
        return tables[0]
    counted = all(table.count for table in tables)
    weights = [(table.count if counted else table.samples) or 0 for table in tables]
    events, samples = " and ".join(t.event for t in tables), sum(table.samples or 0 for table in tables)
    whole = replace(tables[0], events=[events], samples=samples, functions={})
    for table, weight in zip(tables, weights, strict=True):
        for key, part in table.functions.items():
            function = whole.functions.setdefault(key, Function(part.name, part.line, 0, rows=0))
            function.share += part.share * weight / sum(weights)
            function.rows += part.rows
            function.cells += part.cells
    return whole


def _tables(document: Document, collector: Collector) -> Iterator[Table]:
    table, command, processor = Table(1), "", ""
    for number, line in document.lines():
        if line.startswith(("# captured on", "# cmdline : ")):
            command = recorded[1].strip() if (recorded := RECORDED.match(line[:4000])) else ""
        elif line.startswith("# cpudesc : "):
            processor = model_named(line.partition(":")[2].strip())
        elif lost := LOST.match(line):
            collector.warn(f"perf lost samples ({lost[1] or lost[2]}), so the shares may be skewed.", number)
        elif samples := SAMPLES.match(line):
            yield table
            events = re.sub(r".*\{ | \}", "", (samples[3] or samples[4] or "")[:500]).split(", ")
            table = Table(number, events, int(samples[1]) * 1000 ** " KMG".index(samples[2] or " "))
            table.command, table.processor = command, processor
        elif count := COUNT.match(line):
            table.count = int(count[1])
        elif (header := HEADER.match(line)) and (table.events or "Symbol" in line):
            if table.header or not table.events:
                yield table
                table = Table(number)
            columns = SHARE_COLUMNS.findall(line)
            own = columns.index("Self" if "Self" in columns else "Overhead") if len(columns) > 1 else 0
            table.header, table.separator = line, header[1] or ""
            table.column = own * max(1, len(table.events))
        elif table.header and not line.startswith("#"):
            _add_row(table, number, line)
    yield table


def _add_row(table: Table, number: int, line: str) -> None:
    """Lines of a call graph hold percentages too, but never the mark of user or kernel code."""
    symbol = SYMBOL.search(line)
    if not symbol or len(shares := SHARE.findall(line)) <= table.column:
        return
    gap = table.separator or "  "
    name = line[symbol.end() :].partition(gap)[0].strip()
    library = line[: symbol.start()].rstrip(gap + " ").rpartition(gap)[2].strip()
    if not re.search(r"Shared Object\W+Symbol", table.header):
        library = ""
    # A symbol has a row for each thread, CPU or source line that the report was sorted by.
    function = table.functions.setdefault((library, name), Function(name, number, 0, rows=0))
    function.share += (number_in(shares[table.column]) or 0) / 100
    function.rows += 1
    function.cells.append(Cell(number, "Share (%)", shares[table.column]))


def _add_profile(collector: Collector, table: Table) -> None:
    functions = list(table.functions.values())
    if not functions or "Target Symbol" in table.header:
        collector.warn("This table ranks no symbols. Use perf report --stdio --sort symbol.", table.line)
        return
    if table.count and len(table.events) == 1 and "-clock" in table.event:  # Counted in nanoseconds.
        for function in functions:
            function.seconds = function.share * table.count / 1e9
    run = collector.run(
        "profile", table.line, label=table.event, command=table.command, device=table.processor
    )
    add_functions(collector, run, functions, metric="time_share" if table.is_time else "event_share")
    for doubt in _doubts(table, functions):
        collector.warn(doubt, table.line)


def _doubts(table: Table, functions: list[Function]) -> Iterator[str]:
    covered = sum(function.share for function in functions)
    if covered + 0.00005 * sum(function.rows for function in functions) < 0.98:
        yield f"The rows cover only {covered:.0%} of the samples: the report is cut or filtered."
    unnamed = sum(function.share for function in functions if ADDRESS.fullmatch(function.name))
    if unnamed > 0.2:
        yield f"{unnamed:.0%} of the samples have no function's name. Build with -g and do not strip symbols."
    if table.samples and table.samples < FEW_SAMPLES:
        yield f"The shares rest on only {table.samples} samples. Profile a longer run."


READER = Reader(
    "perf-report",
    "perf report",
    "perf record ./app && perf report --stdio --sort symbol",
    "Hotspots",
    read,
    marks=("# Samples: ", "# Overhead", "# Children", "# Events: "),
)
