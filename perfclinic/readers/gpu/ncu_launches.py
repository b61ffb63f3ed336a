"""From the metrics of each launch, in whichever shape they were printed, to a run's facts."""

import re

from perfclinic.readers.gpu.cells import number
from perfclinic.readers.gpu.kernels import LAUNCHES, TIME, Kernels, Stream
from perfclinic.readers.gpu.ncu_metrics import DEVICE_NAME, column
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell

Launch = dict[str, float]

WARP = 32
# The operations of one thread's instruction, as in ncu's rooflines. Half precision works on pairs.
OPERATIONS = {
    "gpu_flops_double": {"dadd": 1, "dmul": 1, "dfma": 2},
    "gpu_flops_single": {"fadd": 1, "fmul": 1, "ffma": 2, "fadd2": 2, "fmul2": 2, "ffma2": 4},
    "gpu_flops_half": {"hadd": 2, "hmul": 2, "hfma": 4},
}
COUNTERS = frozenset(name for names in OPERATIONS.values() for name in names)
UNPACKED = frozenset(name for name in COUNTERS if not name.endswith("2"))
PACKED_MAJOR = 10  # The compute capability that has fadd2, fmul2 and ffma2.
# Single-precision lanes of a multiprocessor, by compute capability (CUDA C++ Programming Guide).
LANES = dict.fromkeys([(6, 0), (7, 0), (7, 2), (7, 5), (8, 0)], 64)
LANES |= dict.fromkeys([(6, 1), (6, 2), (8, 6), (8, 7), (8, 9), (9, 0), (10, 0), (12, 0)], 128)
# What `_derive` works each figure out from, in the order of its preference.
DERIVED: dict[str, list[tuple[str, ...]]] = {
    "gpu_active_threads": [("active_threads",)],
    "gpu_memory_stalls": [("memory_stalls", "latency")],
    "gpu_local_stalls": [("local_stalls", "latency")],
    "gpu_dram_bytes": [("dram_read", "dram_written"), ("dram_rate", "time")],
}
# The details page gives these two only in its advice.
ADVICE = (
    (
        "gpu_tensor_activity",
        0.01,
        re.compile(r"Tensor[^.]{0,30} is the highest-utilized pipeline \(([\d.]+)%"),
    ),
    (
        "memory_stalls",
        1,
        re.compile(r"spends ([\d.]+) cycles being stalled waiting for a scoreboard dependency on a L1"),
    ),
)


class Profile:
    """One output of ncu. Its parser calls `start` for each launch, then `put` for each metric."""

    def __init__(self, collector: Collector, line: int) -> None:
        self.collector, self.line = collector, line
        self.kernels, self.launches = Kernels(), 0
        self._processes: dict[str, str] = {}
        self._models: set[str] = set()
        self._peaks: set[float] = set()
        self._uncounted: set[str] = set()
        self._launch: Launch = {}
        self._cells: dict[str, Cell] = {}  # Of the launch's values.
        self._cites = False
        self._peak_cells: list[Cell] = []
        self._kernel, self._launch_line = "", 0
        self._rows = self._rows_before = 0
        self._packs = False
        self._stream: Stream | None = None
        self.filter: Cell | None = None  # Where the file says that only some launches were taken.

    def start(
        self, kernel: str, line: int, process: str, program: str, device: object, capability: str, stream: str
    ) -> None:
        self._finish()
        self._stream = Stream(device, process, f"stream {stream[:20]}") if stream else None
        self.launches += 1
        self._kernel, self._launch_line = kernel, line
        self._cites = self.kernels.cites(kernel)
        self._processes[process] = program
        self._packs = capability.startswith(f"{PACKED_MAJOR}.")
        self.kernels.ran_on(device, [Cell(line, "Launch of", kernel[:60])])

    def put(self, name: str, unit: str, text: str, line: int, at: int | None = None) -> None:
        """`at` is the column, in CSV."""
        kept = column(name, unit)
        if kept is None:
            if name == DEVICE_NAME:
                self._models.add(text)
            return
        self._rows += 1
        key, scale, whole = kept
        value = number(text, whole)
        if value is None:
            self.collector.warn(f"Some launches have no usable value for {name}, and are left out of it.")
        elif scale is None:
            self.collector.warn(f"{name} is left out: “{unit[:20]}” is not a known unit for it.")
        elif key == "gpu_occupancy" and value > 110:  # Replayed counters can overshoot a little.
            self.collector.warn(f"An occupancy of {text}% is impossible, so it is left out.", line)
        elif key not in self._launch or value * scale > self._launch[key]:  # Of tensor pipes, the busiest.
            self._launch[key] = value * scale
            if self._cites:
                self._cells[key] = Cell(line, f"{name} ({unit})" if unit else name, text[:60], at)

    def advise(self, text: str, line: int) -> None:
        for key, scale, pattern in ADVICE:
            found = None if key in self._launch else pattern.search(text)
            if found and (value := number(found[1])) is not None:
                self._launch[key] = value * scale
                self._cells[key] = Cell(line, "In ncu's advice", found[1])

    def damaged(self, line: int) -> None:
        self.kernels.cut = True
        self.collector.warn("The row is cut short or damaged, so the totals are lower bounds.", line)

    def close(self, announced: int = 0) -> None:
        """`announced` is the number of launches that ncu said it was profiling."""
        if announced > self.launches:
            self.kernels.cut = True
            self.collector.warn(f"Only {self.launches} of {announced} profiled launches are in the file.")
        if self._launch_line and self._rows < self._rows_before:
            self.kernels.cut = True
            text = "The last launch is incomplete and is left out, so the totals are lower bounds."
            self.collector.warn(text, self._launch_line)
        else:
            self._finish()
        if self.kernels.tallies:
            self._report()

    def _finish(self) -> None:
        if not self._launch_line:
            return
        launch = self._launch
        figures = {key: value for key, value in launch.items() if key[:4] == "gpu_"}
        self._count_operations(launch, figures)
        _derive(launch, figures)
        if "clock_khz" in launch:
            self._peaks.add(_peak(launch))
            self._peak_cells = self._peak_cells or self._among(*_peak_keys(launch))
        cited = {metric: self._behind(metric) for metric in (TIME, *figures)} if self._cites else {}
        cited[LAUNCHES] = [Cell(self._launch_line, "Launch of", self._kernel[:60])]
        self.kernels.launched(
            self._kernel, self._launch_line, launch.get("time"), figures, cited, stream=self._stream
        )
        self._cells = {}
        self._launch, self._launch_line, self._rows_before, self._rows = {}, 0, self._rows, 0

    def _among(self, *keys: str) -> list[Cell]:
        return [self._cells[key] for key in keys if key in self._cells]

    def _behind(self, metric: str) -> list[Cell]:
        """The cells that one of the launch's figures was worked out from."""
        if metric in OPERATIONS:
            counts = self._among(*OPERATIONS[metric])
            rates = self._among(*(f"{name}_rate" for name in OPERATIONS[metric] if name not in self._cells))
            cycles = self._among("cycles") or self._among("cycle_rate", "time")
            return counts + rates + cycles if rates else counts
        ways: list[tuple[str, ...]] = [(metric,), *DERIVED.get(metric, [])]
        return next((self._among(*keys) for keys in ways if self._cells.keys() >= set(keys)), [])

    def _count_operations(self, launch: Launch, figures: Launch) -> None:
        if cycles := launch.get("cycles") or launch.get("cycle_rate", 0) * launch.get("time", 0):
            for name in COUNTERS:
                if name not in launch and f"{name}_rate" in launch:
                    launch[name] = launch[f"{name}_rate"] * cycles
        for metric, weights in OPERATIONS.items():
            if counts := [launch[name] * weight for name, weight in weights.items() if name in launch]:
                figures[metric] = sum(counts)
        if not COUNTERS.isdisjoint(launch):
            packs = self._packs or launch.get("major") == PACKED_MAJOR
            self._uncounted |= (COUNTERS if packs else UNPACKED).difference(launch)

    def _report(self) -> None:
        collector, programs = self.collector, sorted(set(self._processes.values()))
        model = " and ".join(sorted(self._models))[:200]
        device = model if len(self._models) == 1 else ""
        command = programs[0] if len(programs) == 1 else ""
        label = self.kernels.label(command, model)
        run = collector.run(
            "profile", self.line, label=label, command=command, device=device, gpu_maker="nvidia"
        )
        if len(self._peaks) == 1:
            place = "2 × single-precision lanes × clock rate, from the device's attributes"
            collector.add(run, "gpu_peak", min(self._peaks), self.line, place=place, cells=self._peak_cells)
        if self.filter:
            collector.add(run, "gpu_filtered", True, cells=[self.filter])
        if self._uncounted:
            self.kernels.flops_bound = "lower"
            lacking = ", ".join(sorted(self._uncounted))
            collector.warn(f"{lacking} were not counted, so the operations are a lower bound.")
        if len(self._processes) > len(self.kernels.devices):
            self.kernels.count_bound = "lower"  # A process that sees only its own GPU calls it device 0.
            collector.warn(
                f"{len(self._processes)} processes name fewer devices, so the number of GPUs is not known. "
                "Profile one of the processes."
            )
        self.kernels.report(collector, run)
        if model:
            collector.values.setdefault("device", model)


def _derive(launch: Launch, figures: Launch) -> None:
    if "active_threads" in launch:
        figures["gpu_active_threads"] = launch["active_threads"] / WARP
    if launch.get("latency"):
        for stall in ("memory_stalls", "local_stalls"):
            if stall in launch:
                figures[f"gpu_{stall}"] = launch[stall] / launch["latency"]
    if "dram_read" in launch and "dram_written" in launch:
        figures.setdefault("gpu_dram_bytes", launch["dram_read"] + launch["dram_written"])
    elif "dram_rate" in launch and "time" in launch:
        figures.setdefault("gpu_dram_bytes", launch["dram_rate"] * launch["time"])


def _peak_keys(launch: Launch) -> tuple[str, ...]:
    lanes = ("fma_per_cycle",) if launch.get("fma_per_cycle") else ("multiprocessors", "major", "minor")
    return ("clock_khz", *lanes)


def _peak(launch: Launch) -> float:
    """0 where the attributes do not give it."""
    lanes = LANES.get((round(launch.get("major", 0)), round(launch.get("minor", -1))), 0)
    per_cycle = launch.get("fma_per_cycle") or lanes * launch.get("multiprocessors", 0)
    return 2 * per_cycle * launch["clock_khz"] * 1e3
