"""nvidia-smi's CSV: a row for each sample of each GPU."""

import re

from perfclinic.readers.document import Document
from perfclinic.readers.gpu.cells import number
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import MOST_CELLS, Cell

MIB, MOST_GPUS = 2**20, 64
BUSY, USED, TOTAL = "utilization.gpu [%]", "memory.used [MiB]", "memory.total [MiB]"
FIELD = re.compile(r"[a-z][\w.]*(?: \[\S+\])?")
FIGURE = re.compile(
    r"\d+(?:\.\d+)?(?: ?%| ?MiB)?|\[?(?:N/A|Not Supported|Unknown Error|Insufficient Permissions)\]?"
)


class Samples:
    """Of one GPU."""

    def __init__(self, line: int, name: str) -> None:
        self.line, self.name, self.count, self.busy = line, name, 0, 0.0
        self.highest: dict[str, tuple[float, Cell]] = {}
        self.cells: list[Cell] = []  # Of the first samples of how busy it was.

    def add(self, row: dict[str, str], line: int, collector: Collector) -> None:
        for field in filter(row.__contains__, (BUSY, USED, TOTAL)):
            value = number(row[field].rstrip(" %MiB"))
            if value is None or (field == BUSY and value > 100):
                collector.warn(f"Some samples have no usable {field}, and are left out of it.")
            elif field == BUSY:
                self.count, self.busy = self.count + 1, self.busy + value / 100
                if len(self.cells) <= MOST_CELLS:
                    self.cells.append(_cell(row, field, line))
            elif value * MIB > self.highest.get(field, (-1, 0))[0]:
                self.highest[field] = value * MIB, _cell(row, field, line)


def _cell(row: dict[str, str], field: str, line: int) -> Cell:
    return Cell(line, field, row[field], list(row).index(field))


def read(document: Document, collector: Collector) -> None:
    header: list[str] = []
    gpus: dict[str, Samples] = {}
    for line_number, line in document.lines():
        cells = [cell.strip() for cell in line.split(",")]
        if (BUSY in cells or USED in cells or TOTAL in cells) and all(map(FIELD.fullmatch, cells)):
            header = cells  # A loop in the shell prints it before every sample.
        elif header and len(cells) == len(header):
            row = dict(zip(header, cells, strict=True))
            if all(FIGURE.fullmatch(row[field]) for field in (BUSY, USED, TOTAL) if field in row):
                gpu = row.get("index") or row.get("pci.bus_id") or row.get("uuid") or ""
                if gpu in gpus or len(gpus) < MOST_GPUS:
                    gpus.setdefault(gpu, Samples(line_number, row.get("name", ""))).add(
                        row, line_number, collector
                    )
    if gpus:
        _report(gpus, collector)
    elif header:
        raise collector.fault("nvidia-smi's output holds no samples. Let it run for as long as the program.")


def _report(gpus: dict[str, Samples], collector: Collector) -> None:
    first = next(iter(gpus.values()))
    device = first.name if all(samples.name == first.name for samples in gpus.values()) else ""
    run = collector.run("profile", first.line, label=first.name, device=device, gpu_maker="nvidia")
    # A node's other GPUs would water down the mean of those in use.
    used = [samples for samples in gpus.values() if samples.busy] or list(gpus.values())
    if len(used) < len(gpus):
        collector.warn(
            f"{len(gpus) - len(used)} of {len(gpus)} GPUs were never busy, and are left out of the mean."
        )
    scopes = {"": used} | {f"GPU {gpu}": [samples] for gpu, samples in gpus.items() if len(gpus) > 1}
    for scope, group in scopes.items():
        if count := sum(samples.count for samples in group):
            mean, place = sum(samples.busy for samples in group) / count, f"mean of {count} samples"
            cells = (cell for samples in group for cell in samples.cells)
            collector.add(run, "gpu_busy_fraction", mean, place=place, scope=scope, cells=cells)
        for field, metric in ((USED, "gpu_peak_memory"), (TOTAL, "gpu_memory")):
            if highest := [samples.highest[field] for samples in group if field in samples.highest]:
                value, cell = max(highest)
                collector.add(run, metric, value, place=field, scope=scope, cells=[cell])
    collector.headline(run, "gpu_busy_fraction", "gpu_peak_memory", "gpu_memory")
    if first.name:
        collector.values["device"] = first.name


READER = Reader(
    "nvidia-smi",
    "nvidia-smi",
    "nvidia-smi --query-gpu=timestamp,index,name,utilization.gpu,memory.used --format=csv -lms 250 > smi.csv",
    "GPU utilisation and memory, shown but not scored",
    read,
    marks=(BUSY, USED, TOTAL),
)
