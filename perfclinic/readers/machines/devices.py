"""Accelerators, as ncu's device attributes and nvidia-smi describe them."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.machines.content import LONGEST_NAME
from perfclinic.readers.document import Document
from perfclinic.readers.gpu.cells import cells_of, number
from perfclinic.readers.gpu.ncu import LONGEST_ROW
from perfclinic.readers.gpu.ncu_metrics import DEVICE_NAME
from perfclinic.readers.reading import Reading

ATTRIBUTE = "device__attribute_"


class DeviceFigure(NamedTuple):
    device: str
    key: str
    value: float
    source: str


def devices_in(file: EvidenceFile, reading: Reading) -> Iterator[DeviceFigure]:
    if any(fact.metric in ("gpu_peak", "kernel_launches") for fact in reading.facts):
        yield from _from_ncu(file, reading)
    yield from _from_nvidia_smi(reading)


def _from_ncu(file: EvidenceFile, reading: Reading) -> Iterator[DeviceFigure]:
    line, attributes = _first_launch(file)
    if not (name := attributes.get(DEVICE_NAME, "").strip()[:LONGEST_NAME]):
        return

    def attribute(key: str) -> float:
        return number(attributes.get(ATTRIBUTE + key, ""), True) or 0

    peaks = {fact.value for fact in reading.facts if fact.metric == "gpu_peak"}
    single = peaks.pop() if len(peaks) == 1 else 0  # With several models, it is not known whose is which.
    ratio = attribute("single_to_double_precision_perf_ratio")
    figures = {
        "single_peak": (single, "2 × lanes × clock rate"),
        "double_peak": (ratio and single / ratio, "single-precision peak ÷ the device's ratio"),
        "memory": (attribute("total_memory"), "total memory"),
        # The clock is in kHz and the bus in bits; data moves on both edges of the clock.
        "bandwidth": (
            2e3 * attribute("memory_clock_rate") * attribute("global_memory_bus_width") / 8,
            "2 × memory clock × bus width",
        ),
    }
    for key, (value, how) in figures.items():
        if value > 0:
            yield DeviceFigure(name, key, value, f"{file.name}, line {line}, {how}")


def _first_launch(file: EvidenceFile) -> tuple[int, dict[str, str]]:
    """Its row of the raw page, which alone holds the device's attributes."""
    header: list[str] = []
    with Document(file).stream() as stream:
        for line, text in enumerate(iter(partial(stream.readline, LONGEST_ROW), ""), start=1):
            if DEVICE_NAME in text and "Kernel Name" in text:
                header = cells_of(text)
            elif header and len(cells := cells_of(text)) == len(header) and cells[0].isdigit():
                return line, dict(zip(header, cells, strict=True))
    return 0, {}


def _from_nvidia_smi(reading: Reading) -> Iterator[DeviceFigure]:
    for run in (run for run in reading.runs if run.device):
        memories = [fact for fact in reading.facts if fact.run == run.id and fact.metric == "gpu_memory"]
        each = [fact for fact in memories if fact.scope]
        if not memories:
            continue
        name, first = run.device[:LONGEST_NAME], (each or memories)[0]
        yield DeviceFigure(name, "memory", first.value, str(first.source))
        # One row may be all that a job was allowed to see, and unlike memories are of unlike models.
        if len({fact.value for fact in each}) == 1:
            yield DeviceFigure(name, "count", len(each), f"{run.source}, GPUs listed")
