"""What the rubrics and the porting model make of the other metrics."""

from perfclinic.model.metrics.metric import Metric

METRICS = {
    "baseline_time": Metric("Baseline time T", "s"),
    "efficiency": Metric("Parallel efficiency", "ratio"),
    "efficient_count": Metric("Largest count that holds an efficiency", "count"),
    "jumps": Metric("Number of jumps", "count"),
    "amdahl_serial_share": Metric("Serial share in the fit of Amdahl's law", "ratio"),
    "amdahl_limit": Metric("Largest speed-up that the fit of Amdahl's law allows", "number"),
    "amdahl_misfit": Metric("Largest gap between a runtime and the fit of Amdahl's law", "ratio"),
    "gain": Metric("Best-case speed-up", "number"),
    "score": Metric("Score", "ratio"),
    # What the evidence shows beside the scores.
    "busy_cores": Metric("Cores kept busy", "number"),
    "measured_speed_up": Metric("Speed-up", "number"),
    "core_hours": Metric("Cost in core-hours", "number"),
    "node_hours": Metric("Cost in node-hours", "number"),
    "core_seconds": Metric("Cost in core-seconds", "number"),
    "node_seconds": Metric("Cost in node-seconds", "number"),
    "cost_factor": Metric("One cost as a multiple of another", "number"),
    "domain_cores": Metric("Cores of a socket or NUMA domain", "count"),
    "communication_share": Metric("Share of the run in the communication timers", "ratio"),
    "pop_efficiency": Metric("POP efficiency", "ratio", unbounded=True),
    # What the porting model is given, and what it works out.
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
