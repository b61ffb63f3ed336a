"""What Nsight Compute calls the figures that are kept, and the scale of its units."""

import re
from functools import lru_cache
from typing import NamedTuple

from perfclinic.readers.gpu.cells import SECONDS

_ELAPSED, _ACTIVE = ".avg.pct_of_peak_sustained_elapsed", ".avg.pct_of_peak_sustained_active"
_SHARED = "l1tex__data_{}_mem_shared_op_{}.sum"
_STALLED = "smsp__average_warps_issue_stalled_{}_per_issue_active.ratio"
# Raw names, then section labels from the newest to the oldest. Keys without "gpu_" are ingredients.
_SHARES = {
    "gpu_occupancy": (f"sm__warps_active{_ACTIVE}", "Achieved Occupancy"),
    "gpu_theoretical_occupancy": ("sm__maximum_warps_per_active_cycle_pct", "Theoretical Occupancy"),
    "gpu_compute_throughput": (
        f"sm__throughput{_ELAPSED}",
        "Compute (SM) Throughput",
        "Compute (SM) [%]",
        "SM [%]",
    ),
    "gpu_memory_throughput": (f"gpu__compute_memory_throughput{_ELAPSED}", "Memory Throughput", "Memory [%]"),
    "gpu_dram_throughput": (
        f"gpu__dram_throughput{_ELAPSED}",
        f"dram__throughput{_ELAPSED}",
        "DRAM Throughput",
        "SOL DRAM",
    ),
    "gpu_double_activity": (f"sm__pipe_fp64_cycles_active{_ACTIVE}",),
}
_AMOUNTS = {
    "gpu_waves": ("launch__waves_per_multiprocessor", "Waves Per SM"),
    "active_threads": (
        "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio",
        "Avg. Not Predicated Off Threads Per Warp",
    ),
    "latency": ("smsp__average_warp_latency_per_inst_issued.ratio", "Warp Cycles Per Issued Instruction"),
    "memory_stalls": (_STALLED.format("long_scoreboard"),),
    "local_stalls": (_STALLED.format("lg_throttle"),),
    "dram_rate": ("dram__bytes.sum.per_second", "Memory Throughput"),
    "cycles": ("smsp__cycles_elapsed.avg",),
    "cycle_rate": ("smsp__cycles_elapsed.avg.per_second",),
}
_COUNTS = {
    "gpu_dram_bytes": ("dram__bytes.sum",),
    "dram_read": ("dram__bytes_read.sum",),
    "dram_written": ("dram__bytes_write.sum",),
    "gpu_sectors": ("memory_l2_theoretical_sectors_global",),
    "gpu_ideal_sectors": ("memory_l2_theoretical_sectors_global_ideal",),
    "gpu_load_conflicts": (_SHARED.format("bank_conflicts_pipe_lsu", "ld"),),
    "gpu_store_conflicts": (_SHARED.format("bank_conflicts_pipe_lsu", "st"),),
    "gpu_load_wavefronts": (_SHARED.format("pipe_lsu_wavefronts", "ld"),),
    "gpu_store_wavefronts": (_SHARED.format("pipe_lsu_wavefronts", "st"),),
    "gpu_local_loads": ("smsp__sass_inst_executed_op_local_ld.sum",),
    "gpu_local_stores": ("smsp__sass_inst_executed_op_local_st.sum",),
    "gpu_instructions": (
        "inst_executed",
        "smsp__inst_executed.sum",
        "sm__inst_executed.sum",
        "Executed Instructions",
    ),
    "clock_khz": ("device__attribute_clock_rate",),
    "multiprocessors": ("device__attribute_multiprocessor_count",),
    "major": ("device__attribute_compute_capability_major",),
    "minor": ("device__attribute_compute_capability_minor",),
    "fma_per_cycle": ("sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained",),
}
_SHARE_KEYS, _AMOUNT_KEYS, _COUNT_KEYS = (
    {name: key for key, names in group.items() for name in names} for group in (_SHARES, _AMOUNTS, _COUNTS)
)
LABELS = sorted({"Duration", *(n for n in (*_SHARE_KEYS, *_AMOUNT_KEYS, *_COUNT_KEYS) if " " in n)})
DEVICE_NAME = "device__attribute_display_name"

_OPERATION = re.compile(
    r"sm(?:sp)?__sass_thread_inst_executed_op_([dfh](?:add|mul|fma)2?)_pred_on\.sum(\.per_cycle_elapsed)?"
)
_TENSOR_COUNT = re.compile(r"sm(?:sp)?__inst_executed_pipe_tensor\w*\.sum")
_TENSOR_SHARE = re.compile(
    r"sm(?:sp)?__(?:inst_executed_)?pipe_(?:tensor\w*|tc(?:_cycles_active)?)\.avg\.pct_of_peak_sustained_\w+"
)
_UNIT = re.compile(r"([KMGTP]?)(|byte|inst|cycle|sector|thread|warp|hz)s?(?:/(\w+))?")
_PREFIXES = {"": 1.0, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}


class Column(NamedTuple):
    key: str
    scale: float | None  # To base units; None where the unit is not known.
    whole: bool = False


@lru_cache(maxsize=8192)
def column(name: str, unit: str) -> Column | None:
    """None for a metric that is not kept."""
    if name in ("gpu__time_duration.sum", "gpu__time_duration.avg", "Duration"):
        return Column("time", SECONDS.get(unit), SECONDS.get(unit) == SECONDS["ns"])
    if unit == "%":
        key = "gpu_tensor_activity" if _TENSOR_SHARE.fullmatch(name) else _SHARE_KEYS.get(name)
        return Column(key, 0.01) if key else None
    scale = _scale(unit)
    if operation := _OPERATION.fullmatch(name):
        name = f"{operation[1]}_rate" if operation[2] else operation[1]
        return Column(name, scale, scale == 1 and not operation[2])
    if key := "gpu_tensor_instructions" if _TENSOR_COUNT.fullmatch(name) else _COUNT_KEYS.get(name):
        return Column(key, scale, scale == 1)
    if name in _AMOUNT_KEYS:
        return Column(_AMOUNT_KEYS[name], scale)
    return Column(_SHARE_KEYS[name], None) if name in _SHARE_KEYS else None


def _scale(unit: str) -> float | None:
    match = _UNIT.fullmatch(unit)
    return _PREFIXES[match[1]] / SECONDS.get(match[3], 1.0) if match else None
