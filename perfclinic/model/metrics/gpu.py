"""Kernels and the device that runs them."""

from perfclinic.model.metrics.metric import Metric

METRICS = {
    "gpu_peak": Metric("Single-precision peak of the GPU", "FLOP/s", positive=True),
    "gpu_runtime": Metric("Runtime without a profiler", "s", positive=True),
    "gpu_count": Metric("GPUs profiled", "count", positive=True),
    "gpu_capture": Metric("Share of the runtime that the profiled kernels cover", "ratio"),
    # A kernel's own time and launches are its self_time and calls.
    "kernel_time": Metric("Time in kernels", "s", positive=True),
    "kernel_launches": Metric("Kernel launches", "count", positive=True),
    # The scope names the stream. Of several GPUs, it is the sum over each one's busiest.
    "gpu_stream_time": Metric("Time in the kernels of the busiest stream", "s", positive=True),
    "gpu_filtered": Metric("The profiler was told to take only some launches", "flag"),
    "median_kernel_time": Metric("Median duration of a launch", "s", positive=True),
    "unseen_launches": Metric("Launches of graphs whose kernels were not recorded", "count", positive=True),
    # Sums over launches, for the run and for each kernel.
    "gpu_flops": Metric("GPU operations, weighted by precision", "FLOP"),
    "gpu_flops_double": Metric("GPU operations in double precision", "FLOP"),
    "gpu_flops_single": Metric("GPU operations in single precision", "FLOP"),
    "gpu_flops_half": Metric("GPU operations in half precision", "FLOP"),
    "gpu_flops_unbounded": Metric("Some operations are missing and others overcounted", "flag"),
    "gpu_dram_bytes": Metric("Traffic to and from the GPU's memory", "B"),
    "gpu_sectors": Metric("Global memory sectors requested", "count"),
    "gpu_ideal_sectors": Metric("Global memory sectors needed at best", "count"),
    "gpu_load_conflicts": Metric("Bank conflicts in shared loads", "count"),
    "gpu_store_conflicts": Metric("Bank conflicts in shared stores", "count"),
    "gpu_load_wavefronts": Metric("Wavefronts of shared loads", "count"),
    "gpu_store_wavefronts": Metric("Wavefronts of shared stores", "count"),
    "gpu_lds_conflict_cycles": Metric("Cycles lost to bank conflicts in the local data share", "count"),
    "gpu_lds_cycles": Metric("Cycles in which the local data share was busy", "count"),
    "gpu_local_loads": Metric("Loads from local memory", "count"),
    "gpu_local_stores": Metric("Stores to local memory", "count"),
    "gpu_instructions": Metric("Warp instructions executed", "count"),
    "gpu_tensor_instructions": Metric("Tensor instructions", "count"),
    "gpu_tensor_kernel": Metric("The name is that of a library's kernel for tensor cores", "flag"),
    # Means over launches, weighted by duration if the run has a kernel_time.
    "gpu_occupancy": Metric("Achieved occupancy", "ratio"),
    "least_gpu_occupancy": Metric("Least that the mean occupancy can be", "ratio"),
    "most_gpu_occupancy": Metric("Most that the mean occupancy can be", "ratio"),
    "gpu_theoretical_occupancy": Metric("Theoretical occupancy", "ratio"),
    "gpu_waves": Metric("Waves of blocks per multiprocessor", "number"),
    "gpu_compute_throughput": Metric("Compute throughput as a share of its peak", "ratio"),
    "gpu_memory_throughput": Metric("Memory throughput as a share of its peak", "ratio"),
    "gpu_dram_throughput": Metric("DRAM throughput as a share of its peak", "ratio"),
    "gpu_active_threads": Metric("Share of a warp's threads active per instruction", "ratio"),
    "gpu_memory_stalls": Metric("Share of the cycles between issues spent waiting for memory", "ratio"),
    "gpu_local_stalls": Metric(
        "Share of the cycles between issues spent queueing for local or global memory", "ratio"
    ),
    "gpu_tensor_activity": Metric("Share of cycles with the tensor pipe active", "ratio"),
    "gpu_double_activity": Metric("Share of cycles with the double-precision pipe active", "ratio"),
    # From a timeline. Those that count overlaps once are means per GPU.
    "gpu_busy_time": Metric("Time with a kernel running", "s"),
    "gpu_exposed_copy_time": Metric("Time in copies with no kernel running", "s"),
    "gpu_span": Metric("Time from the first to the last work on the GPU", "s", positive=True),
    "gpu_copy_time": Metric("Time in copies", "s"),
    "gpu_migration_time": Metric("Time in migrations of managed memory", "s"),
    "gpu_launch_calls": Metric("Calls that launch kernels", "count"),
    "gpu_sync_calls": Metric("Calls that wait for the GPU", "count"),
    "gpu_sync_time": Metric("Time in calls that wait for the GPU", "s"),
    # From a monitor. The scope is a GPU.
    "gpu_busy_fraction": Metric("GPU utilisation", "ratio"),
    "gpu_peak_memory": Metric("Peak memory in use on a GPU", "B"),
    "gpu_memory": Metric("Memory of a GPU", "B", positive=True),
}
