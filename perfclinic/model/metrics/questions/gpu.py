"""The figures of the gpu graph."""

from perfclinic.model.metrics.metric import Metric

# Readers' metrics that are compared as they are.
AS_READ: tuple[str, ...] = (
    "median_kernel_time",
    "gpu_launch_calls",
    "gpu_waves",
    "gpu_compute_throughput",
    "gpu_memory_throughput",
    "gpu_dram_throughput",
    "gpu_active_threads",
    "gpu_occupancy",
    "gpu_theoretical_occupancy",
    "gpu_memory_stalls",
    "gpu_local_stalls",
)
METRICS: dict[str, Metric] = {
    # The whole run.
    "gpu_running_share": Metric("Share of the wall time with a kernel running", "ratio"),
    "gpu_exposed_copy_share": Metric("Share of the wall time in copies with no kernel running", "ratio"),
    "gpu_migration_share": Metric("Share of the copy time spent migrating managed memory", "ratio"),
    "gpu_migration_wall_share": Metric("Share of the wall time spent migrating managed memory", "ratio"),
    "gpu_waits_per_launch": Metric("Calls that wait for the GPU, per launch", "number"),
    "gpu_host_io_share": Metric("Share of the wall time that the host spends in file access", "ratio"),
    # One kernel.
    "gpu_kernel_weight": Metric("The kernel's share of the time in kernels", "ratio"),
    "gpu_memory_lead": Metric("Memory throughput minus compute throughput", "ratio", signed=True),
    "gpu_sector_factor": Metric("Global memory sectors requested, as a multiple of the ideal", "number"),
    "gpu_conflict_share": Metric("Share of shared-memory work that is due to bank conflicts", "ratio"),
    "gpu_occupancy_gap": Metric("Theoretical minus achieved occupancy", "ratio", signed=True),
    "gpu_local_share": Metric("Share of the instructions that load or store local memory", "ratio"),
}
