"""The three shapes in which ncu prints launches. Each parser passes over lines that are not its own."""

import re
from operator import itemgetter

from perfclinic.readers.gpu.cells import cells_of
from perfclinic.readers.gpu.ncu_launches import Profile
from perfclinic.readers.gpu.ncu_metrics import DEVICE_NAME, LABELS, column

MOST_METRICS = 20_000
ROW = re.compile(r'"?\d{1,12}"?,"?\d')
LAUNCH = re.compile(r", Context \d+, Stream (\d+)(?:, Device (\d+))?(?:, CC ([\d.]+))?")
SIZES_OR_DATE = re.compile(r" \(\d+, \d+, \d+\)x\(\d+, \d+, \d+\)$|, \d{4}-\w+-\d\d \d\d:\d\d:\d\d$")
PROCESS = re.compile(r"\[(\d+)\] (.{1,255})@(\S+)$")
METRIC = re.compile(
    rf"({'|'.join(map(re.escape, LABELS))}|[a-z]\w*_[\w.]+) ++"
    r"(?:(?!n/a|nan)([A-Za-z%][\w/]*+) ++)?(\(!\) n/a|n/a|nan|-?\d.*)"
)


class Table:
    def __init__(self, profile: Profile, header: list[str]) -> None:
        self.profile, self.header = profile, header
        # A column that this version lacks reads as the empty cell that `begin` appends.
        names = ("Kernel Name", "Process ID", "Process Name", "Host Name", "Device", "CC", "Stream")
        self._identity = itemgetter(*(header.index(name) if name in header else -1 for name in names))

    def begin(self, cells: list[str], number: int) -> None:
        kernel, process, program, host, device, capability, stream = self._identity([*cells, ""])
        self.profile.start(kernel, number, host + process, program, (host, device), capability, stream)

    def cells(self, line: str, number: int, least: int) -> list[str] | None:
        """None for a line that is no whole row."""
        if not ROW.match(line):
            return None
        quoted = line[0] == '"'
        # Splitting is several times faster than the csv module, and right unless a cell holds a quote.
        if quoted and line.endswith('"\n') and len(cells := line[1:-2].split('","')) == len(self.header):
            return cells
        cells = cells_of(line)
        if len(cells) >= least and not line.count('"') % 2:
            return cells
        if quoted:
            self.profile.damaged(number)
        return None


class MetricRows(Table):
    """--csv: a row for each metric of each launch."""

    def __init__(self, profile: Profile, header: list[str]) -> None:
        super().__init__(profile, header)
        self._name, self._unit, self._value = (header.index(f"Metric {w}") for w in ("Name", "Unit", "Value"))
        self._least = max(self._name, self._unit, self._value, header.index("Kernel Name")) + 1
        self._launch: list[str] = []
        # A launch's rows all start alike, and every launch repeats the same sections, names and units.
        self._shared = header.index("Section Name") if "Section Name" in header else self._name
        self._start = "\n\n"
        self._known: dict[str, tuple[str, str]] = {}

    def feed(self, line: str, number: int) -> None:
        """Only a launch's first row, and a metric's first row in the file, are split into cells."""
        front, _, value = line.rpartition('","')
        known = front.startswith(self._start) and self._known.get(front[len(self._start) :])
        # Where there are columns for advice, the rows of metrics end in a comma.
        if known and value.endswith(('"\n', '",\n')):
            self.profile.put(known[0], known[1], value.rstrip('",\n'), number, self._value)
        elif cells := self.cells(line, number, self._least):
            if cells[:2] != self._launch:
                self._launch, self._start = cells[:2], '"' + '","'.join(cells[: self._shared]) + '","'
                self.begin(cells, number)
            if not cells[self._name]:
                self.profile.advise(line, number)
                return
            if self._value == self._least - 1 and len(self._known) < MOST_METRICS:
                self._known['","'.join(cells[self._shared : self._value])] = (
                    cells[self._name],
                    cells[self._unit],
                )
            self.profile.put(cells[self._name], cells[self._unit], cells[self._value], number, self._value)


class LaunchRows(Table):
    """--csv --page raw: a row of units, then a row for each launch."""

    def __init__(self, profile: Profile, header: list[str]) -> None:
        super().__init__(profile, header)
        self._kept: list[tuple[int, str, str]] | None = None

    def feed(self, line: str, number: int) -> None:
        if line.startswith(('"",', ",")) and len(units := cells_of(line)) == len(self.header):
            columns = enumerate(zip(self.header, units, strict=True))
            self._kept = [
                (i, name, unit) for i, (name, unit) in columns if column(name, unit) or name == DEVICE_NAME
            ]
        elif cells := self.cells(line, number, len(self.header)):
            if self._kept is None:
                raise self.profile.collector.fault(
                    "the row of units is missing. Add ncu's output unchanged.", number
                )
            self.begin(cells, number)
            for index, name, unit in self._kept:
                self.profile.put(name, unit, cells[index], number, index)


class Text:
    """The details or raw page as ncu prints it for people."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._process = self._program = self._host = ""
        self._started = False

    def feed(self, line: str, number: int) -> None:
        text = line.strip()
        if heading := PROCESS.match(text):
            self._process, self._program, self._host = heading.groups()
        elif launch := LAUNCH.search(text):
            name = text[: launch.start()]
            kernel = name[:-80] + SIZES_OR_DATE.sub("", name[-80:])
            process, device = self._host + self._process, (self._host, launch[2])
            self.profile.start(kernel, number, process, self._program, device, launch[3] or "", launch[1])
            self._started = True
        elif not self._started:
            return
        elif text.startswith(DEVICE_NAME):
            self.profile.put(DEVICE_NAME, "", text.removeprefix(DEVICE_NAME).strip(), number)
        elif not (metric := METRIC.fullmatch(text)):
            self.profile.advise(text, number)
        elif line.endswith("\n"):
            self.profile.put(metric[1], metric[2] or "", metric[3], number)
        else:
            self.profile.damaged(number)
