"""What the porting model is given, and what it works out."""

from perfclinic.model.metrics.metric import Metric

METRICS = {
    "porting_runtime": Metric("Runtime of the run to be ported", "s"),
    "porting_cores": Metric("Cores that the run used", "count"),
    "porting_flops": Metric("Floating-point operations", "FLOP"),
    "porting_bytes": Metric("Data moved to and from memory", "B"),
    "porting_rate": Metric("Achieved rate", "FLOP/s"),
    "intensity": Metric("Arithmetic intensity in FLOP per byte", "number"),
    "offload_share": Metric("Share of the time that can be offloaded", "ratio"),
    "transferred": Metric("Data transferred to and from the device", "B"),
    "memory_needed": Metric("Memory needed", "B"),
    "target_peak": Metric("Peak rate", "FLOP/s"),
    "target_bandwidth": Metric("Memory bandwidth", "B/s"),
    "target_link": Metric("Bandwidth of the host link", "B/s"),
    "target_memory": Metric("Memory", "B"),
    "target_cores": Metric("Cores of a node", "count"),
    "roof_share": Metric("Share of the roofs reached", "ratio"),
    "estimated_time": Metric("Estimated time", "s"),
    "speed_up": Metric("Estimated speed-up", "number"),
}
