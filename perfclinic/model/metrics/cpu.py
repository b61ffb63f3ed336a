"""Hardware counters, and what a core can do at best."""

from perfclinic.model.metrics.metric import Metric

# Scopes of memory traffic that add up to all of it.
OTHER_HALF = {
    "channels 0-3": "channels 4-7",
    "channels 4-7": "channels 0-3",
    "read": "write",
    "write": "read",
}
METRICS = {
    # What benchmarks reach.
    "core_peak": Metric("Peak rate of one core", "FLOP/s", positive=True),
    "loaded_core_peak": Metric("Scalar peak per core, with several cores busy", "FLOP/s", positive=True),
    "single_peak": Metric("Scalar single-precision peak per core", "FLOP/s", positive=True),
    "vector_peak": Metric("Vector peak per core", "FLOP/s", positive=True),
    "single_vector_peak": Metric("Vector single-precision peak per core", "FLOP/s", positive=True),
    "stream_bandwidth": Metric("Memory bandwidth of a streaming benchmark", "B/s", positive=True),
    "least_stream_bandwidth": Metric("Streaming bandwidth without write-allocate", "B/s", positive=True),
    "sockets_streamed": Metric("Sockets whose memory the benchmark used", "count", positive=True),
    "domains_streamed": Metric("NUMA domains whose memory the benchmark used", "count", positive=True),
    "working_set": Metric("Working set of the benchmark", "B", positive=True),
    "reported_flops": Metric("Operations that the benchmark reports", "FLOP", positive=True),
    "nominal_clock": Metric("Nominal clock", "Hz", positive=True),
    # What counters see. A rate of one precision exists only where the counters tell them apart.
    "counted_flops": Metric("Counted operations", "FLOP"),
    "flop_rate": Metric("Observed rate of all cores", "FLOP/s"),
    "flop_rate_per_core": Metric("Observed rate per core", "FLOP/s"),
    "busiest_flop_rate": Metric("Observed rate of the busiest core", "FLOP/s"),
    "counted_width": Metric("Bits in the widest vectors whose operations were counted", "count"),
    "double_flop_rate": Metric("Double-precision rate of all cores", "FLOP/s"),
    "single_flop_rate": Metric("Single-precision rate of all cores", "FLOP/s"),
    "vector_ratio": Metric("Share of floating-point instructions that are packed", "ratio"),
    "silent_share": Metric("Share of the measured cores that report 0 FLOP/s", "ratio"),
    "zero_cpi_share": Metric("Share of the measured cores that report no CPI", "ratio"),
    "instructions": Metric("Instructions", "count", positive=True),
    "cycles": Metric("Cycles", "count", positive=True),
    "cpi": Metric("Cycles per instruction", "number", positive=True),
    "clock": Metric("Clock while running", "Hz", positive=True),
    "memory_bandwidth": Metric("Memory bandwidth", "B/s", positive=True),
    "memory_volume": Metric("Memory traffic", "B", positive=True),
    "remote_share": Metric("Share of memory traffic from another NUMA domain", "ratio"),
    "branch_miss_ratio": Metric("Share of branches that are mispredicted", "ratio"),
    # Top-down analysis.
    "retiring": Metric("Share of slots that retire work", "ratio"),
    "bad_speculation": Metric("Share of slots lost to bad speculation", "ratio"),
    "frontend_bound": Metric("Share of slots starved of instructions", "ratio"),
    "backend_bound": Metric("Share of slots stalled in the back end", "ratio"),
    "memory_bound": Metric("Share of slots stalled on memory", "ratio"),
    "core_bound": Metric("Share of slots stalled on execution units", "ratio"),
    "dtlb_load": Metric("Share of cycles spent translating addresses of loads", "ratio"),
    "divider": Metric("Share of cycles with the divider busy", "ratio"),
    "fp_assists": Metric("Share of slots spent on floating-point assists", "ratio"),
    "ports_utilization": Metric("Share of cycles limited by execution ports", "ratio"),
    "contested_accesses": Metric("Share of cycles spent on contested cache lines", "ratio"),
    "false_sharing": Metric("Share of cycles spent on false sharing", "ratio"),
}
