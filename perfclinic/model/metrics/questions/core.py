"""The figures of the core graph."""

from perfclinic.model.metrics.metric import Metric

# Readers' metrics that are compared as they are.
AS_READ = (
    "zero_cpi_share",
    "backend_bound",
    "memory_bound",
    "dtlb_load",
    "bad_speculation",
    "frontend_bound",
    "divider",
    "fp_assists",
    "vector_ratio",
    "core_bound",
    "ports_utilization",
)
METRICS = {
    "counter_error": Metric("Error of the counted operations of a known kernel", "ratio"),
    "fully_optimised": Metric("Every hot file is compiled with -O3", "flag"),
    "built_for_node": Metric("Every hot file is compiled for the node's instruction set", "flag"),
    "user_share": Metric("Share of a core's time spent in user code", "ratio"),
    "core_io_share": Metric("Share of the runtime in file access, with metadata", "ratio"),
    "science_share": Metric("Share of the samples in routines that do the science", "ratio"),
    "core_stream_share": Metric("Bandwidth on one core, as a share of its streaming rate", "ratio"),
    "traffic_excess": Metric("Measured memory traffic over the bytes needed", "number", positive=True),
}
