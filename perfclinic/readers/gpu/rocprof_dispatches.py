"""From the dispatches in one of rocprof's tables to a run's facts."""

from perfclinic.model.formatting import listed
from perfclinic.readers.gpu.kernels import LAUNCHES, TIME, Kernels, Stream
from perfclinic.readers.gpu.timeline import Timeline
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell

LANES, NANOSECOND = 64, 1e-9
BITS = {"gpu_flops_double": 64, "gpu_flops_single": 32, "gpu_flops_half": 16}
OPERATIONS = {"ADD": 1, "MUL": 1, "FMA": 2}
PLAIN = {
    "OccupancyPercent": ("gpu_occupancy", 0.01),
    "VALUUtilization": ("gpu_active_threads", 0.01),
    "VALUBusy": ("gpu_compute_throughput", 0.01),
    "MemUnitBusy": ("gpu_memory_throughput", 0.01),
    "SQ_INSTS": ("gpu_instructions", 1),
    "SQ_LDS_BANK_CONFLICT": ("gpu_lds_conflict_cycles", 1),
    "SQ_LDS_IDX_ACTIVE": ("gpu_lds_cycles", 1),
}
ALIASES = {
    "BeginNs": "Start_Timestamp",
    "EndNs": "End_Timestamp",
    "FetchSize": "FETCH_SIZE",
    "WriteSize": "WRITE_SIZE",
}
OTHERS = {*ALIASES.values(), "DispatchNs", "SQ_INSTS_MFMA"}
FEEDS = {f"SQ_INSTS_VALU_{name}_F{bits}": metric for metric, bits in BITS.items() for name in OPERATIONS}
FEEDS |= dict.fromkeys(("FETCH_SIZE", "WRITE_SIZE"), "gpu_dram_bytes")
FEEDS |= dict.fromkeys(("Start_Timestamp", "End_Timestamp"), TIME)


def is_kept(name: str) -> bool:
    return name in PLAIN or name in OTHERS or name.startswith("SQ_INSTS_VALU_")


def _fed_by(name: str) -> str:
    """The figure that a counter goes into."""
    if name in PLAIN:
        return PLAIN[name][0]
    if "MFMA" in name:
        return "gpu_tensor_instructions"
    return FEEDS.get(name, "")


class Dispatches:
    def __init__(self, collector: Collector, line: int, *, is_trace: bool) -> None:
        self.collector, self.line = collector, line
        self.kernels = Kernels()
        # The counters count instructions of whole wavefronts, however many lanes were masked.
        self.kernels.flops_bound = "upper"
        self.is_trace = is_trace
        self._timeline = Timeline() if is_trace else None
        self._valu_flops: float | None = None
        self._origin: float | None = None
        self._disordered: int | None = None  # The first such line; 0 in a database.
        self._uncounted: set[str] = set()

    def add(
        self, kernel: str, stream: Stream, counters: dict[str, float], line: int, cells: dict[str, Cell]
    ) -> None:
        figures = {
            metric: counters[name] * scale for name, (metric, scale) in PLAIN.items() if name in counters
        }
        if figures.get("gpu_occupancy") == 0:
            del figures["gpu_occupancy"]
            self.collector.warn(
                "OccupancyPercent is 0 for some dispatches, which means that it was not measured."
            )
        if "FETCH_SIZE" in counters and "WRITE_SIZE" in counters:
            figures["gpu_dram_bytes"] = 1024 * (counters["FETCH_SIZE"] + counters["WRITE_SIZE"])
        if matrix := [value for name, value in counters.items() if "MFMA" in name]:
            figures["gpu_tensor_instructions"] = counters.get("SQ_INSTS_MFMA", max(matrix))
        self._count_operations(counters, figures)
        cited = {key: [cells[name] for name in cells if _fed_by(name) == key] for key in (TIME, *figures)}
        cited[LAUNCHES] = [Cell(line, "Dispatch of", kernel[:60])] if line else []
        time = self._duration(str(stream.device), counters, line, cells)
        self.kernels.launched(kernel, line, time, figures, cited, stream=stream if stream.name else None)
        self.kernels.ran_on(stream.device, cited[LAUNCHES])

    def _count_operations(self, counters: dict[str, float], figures: dict[str, float]) -> None:
        for metric, bits in BITS.items():
            counts = [
                counters[name] * weight
                for operation, weight in OPERATIONS.items()
                if (name := f"SQ_INSTS_VALU_{operation}_F{bits}") in counters
            ]
            if counts:
                figures[metric] = LANES * sum(counts)
                # AMD's own total counts transcendentals; the method does not.
                others = LANES * counters.get(f"SQ_INSTS_VALU_TRANS_F{bits}", 0)
                self._valu_flops = (self._valu_flops or 0) + figures[metric] + others
            if len(counts) < len(OPERATIONS):
                self._uncounted.add(f"F{bits}")

    def _duration(
        self, device: str, counters: dict[str, float], line: int, cells: dict[str, Cell]
    ) -> float | None:
        start, end = counters.get("Start_Timestamp"), counters.get("End_Timestamp")
        if start is None or end is None or start == end == 0:
            return None
        if end < start or start < counters.get("DispatchNs", 0):
            self._disordered = self._disordered or line
        elif self._timeline:
            self._origin = start if self._origin is None else self._origin
            since, until = (start - self._origin) * NANOSECOND, (end - self._origin) * NANOSECOND
            cited = [cells["Start_Timestamp"], cells["End_Timestamp"]] if cells else []
            self._timeline.add(device, since, until, cited)
        return (end - start) * NANOSECOND

    def report(self) -> None:
        collector, first = self.collector, not self.collector.values
        if not self.kernels.tallies:
            return
        if self._disordered is not None:
            self.kernels.forget_times()
            collector.warn(
                "The timestamps are out of order, so no time, share or rate is given.", self._disordered
            )
        run = collector.run("profile", self.line, label=self.kernels.label(), gpu_maker="amd")
        self.kernels.report(collector, run)
        if self._uncounted and self._valu_flops is not None:
            lacking = listed(sorted(self._uncounted))
            collector.warn(
                f"ADD, MUL and FMA were not all counted for {lacking}, so operations may be missing."
            )
            collector.add(run, "gpu_flops_unbounded", True, self.line, place=f"counters of {lacking}")
        if self._timeline and self._disordered is None and not self.kernels.cut:
            self._timeline.report(collector, run, with_copies=False)
        if first and self._valu_flops is not None:
            time = collector.value(run, "kernel_time")
            collector.values["valu_flops"] = self._valu_flops
            if time and all(tally.timed == tally.launches for tally in self.kernels.tallies.values()):
                collector.values["flop_rate"] = self._valu_flops / time
