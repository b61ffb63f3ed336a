"""The figures that questions compare and gains use. Graph files name them, so a name never changes."""

from perfclinic.model.metrics.metric import Metric

# Readers' metrics that are compared as they are.
CORE_AS_READ = (
    "zero_cpi_share", "backend_bound", "memory_bound", "dtlb_load", "bad_speculation", "frontend_bound",
    "divider", "fp_assists", "vector_ratio", "core_bound", "ports_utilization",
)  # fmt: skip
GPU_AS_READ = (
    "median_kernel_time", "gpu_launch_calls", "gpu_waves", "gpu_compute_throughput",
    "gpu_memory_throughput", "gpu_dram_throughput", "gpu_active_threads", "gpu_occupancy",
    "gpu_theoretical_occupancy", "gpu_memory_stalls", "gpu_local_stalls",
)  # fmt: skip
IO_AS_READ = (
    "incomplete_layers", "negative_byte_counts", "largest_meta_time", "meta_share_of_io", "files_used",
    "shared_bytes_imbalance", "shared_time_imbalance", "read_imbalance", "write_imbalance",
    "io_time_imbalance", "small_reads", "small_writes", "independent_reads", "independent_writes",
    "collective_reads", "collective_writes", "small_shared_reads", "small_shared_writes", "random_reads",
    "random_writes", "large_shared_files", "narrowest_stripe_count",
)  # fmt: skip
METRICS = {
    # The core graph.
    "counter_error": Metric("Error of the counted operations of a known kernel", "ratio", unbounded=True),
    "fully_optimised": Metric("Every hot file is compiled with -O3", "flag"),
    "built_for_node": Metric("Every hot file is compiled for the node's instruction set", "flag"),
    "user_share": Metric("Share of a core's time spent in user code", "ratio"),
    "sleep_share_of_outside": Metric("Share of the time outside the program that is spent asleep", "ratio"),
    "core_io_share": Metric("Share of the runtime in file access, with metadata", "ratio"),
    "science_share": Metric("Share of the samples in routines that do the science", "ratio"),
    "core_stream_share": Metric(
        "Bandwidth on one core, as a share of its streaming rate", "ratio", unbounded=True
    ),
    "traffic_excess": Metric("Measured memory traffic over the bytes needed", "number", positive=True),
    # The core graph, from samples. Shares are of the time on the fewest workers.
    "unoptimised_share": Metric("Share of the time in code built without optimisation", "ratio"),
    "interpreter_share": Metric("Share of the time in interpreted loops", "ratio"),
    "mathlib_share": Metric("Share of the time in calls such as pow and sin", "ratio"),
    "strided_share": Metric("Share of the time in loops with large strides", "ratio"),
    "scattered_share": Metric("Share of the time in loops whose scattered reads miss the cache", "ratio"),
    "slow_operation_share": Metric("Share of the time at divisions and square roots", "ratio"),
    "scalar_loop_share": Metric("Share of the time in scalar loops that could use vectors", "ratio"),
    "vector_lanes": Metric("Numbers that a vector could hold in those loops", "count", positive=True),
    "mispredicted_share": Metric("Share of the time in code whose branches are often mispredicted", "ratio"),
    "is_python": Metric("The code is Python", "flag"),
    # The intra_node graph.
    "interpreter_lock_share": Metric("Share of the threads' time spent waiting for Python's lock", "ratio"),
    "work_inflation": Metric(
        "Processor time of the work, as a multiple of that on the fewest cores", "number"
    ),
    "loss_beside_serial": Metric("Share of the workers' time lost other than to serial work", "ratio"),
    "loss_beside_imbalance": Metric("Share lost other than to serial work and imbalance", "ratio"),
    "loss_beside_waiting": Metric("Share lost to managing threads, Python's lock and inflation", "ratio"),
    "serial_loss": Metric(
        "Share of the workers' time that parallelising the serial work could save", "ratio"
    ),
    "imbalance_loss": Metric("Share of the workers' time that even work could save", "ratio"),
    "waiting_loss": Metric("Share of the workers' time that an end to waiting could save", "ratio"),
    "management_loss": Metric("Share of the workers' time that larger tasks could save", "ratio"),
    "turn_taking_loss": Metric("Share of the workers' time that an end to taking turns could save", "ratio"),
    "inflation_loss": Metric("Share of the workers' time that goes to more or slower work", "ratio"),
    "sampled_mpi_efficiency": Metric("Share of the ranks' time not lost in MPI, imbalance aside", "ratio"),
    "loss_among_ranks": Metric("The time is lost among MPI ranks, not among threads", "flag"),
    "mpi_profile_on_one_node": Metric("The widest MPI profile is of one node", "flag"),
    "first_inefficient_count": Metric("Fewest workers at which efficiency is lost", "count", positive=True),
    "one_worker_serial_share": Metric("Share of the work that runs on one core only", "ratio"),
    "file_share_of_serial": Metric("Share of the serial work that is file access", "ratio"),
    "thread_serialisation_efficiency": Metric(
        "Share of the cores' time not lost to waiting for serial work", "ratio"
    ),
    "worker_balance": Metric("Load balance of the workers on a node", "ratio"),
    "thread_wait_share": Metric("Share of the threads' time at locks and barriers", "ratio"),
    "rank_communication_efficiency": Metric("Communication efficiency of the ranks on a node", "ratio"),
    "tasks_per_worker": Metric("Tasks per worker in a parallel phase", "number", positive=True),
    "has_threads": Metric("The run uses threads", "flag"),
    "mean_task_time": Metric("Mean duration of a task, chunk or parallel region", "s", positive=True),
    "management_share": Metric("Share of the workers' time spent managing threads", "ratio"),
    "chain_parallelism": Metric("Total work over the longest chain, per worker", "number", positive=True),
    "idle_beside_tasks": Metric("Workers idle while tasks wait to start", "flag"),
    "task_time_spread": Metric("Standard deviation of the task durations over their mean", "number"),
    "longest_task_excess": Metric("Longest task over a worker's fair share", "number", positive=True),
    "has_inner_parallelism": Metric("The tasks contain parallel work", "flag"),
    "inner_active_share": Metric("Share of the workers active in that inner work", "ratio"),
    "strong_instruction_scaling": Metric("Baseline's instructions over those under load", "number"),
    "remote_traffic_share": Metric("Share of the workers' memory traffic that is remote", "ratio"),
    "interleave_saving": Metric("Share of the runtime saved by interleaving pages", "ratio", signed=True),
    "parallel_stream_share": Metric(
        "Bandwidth as a share of the same cores' streaming rate", "ratio", unbounded=True
    ),
    "contested_share": Metric("Share of the workers' cycles lost to contested accesses", "ratio"),
    "false_sharing_share": Metric("Share of the workers' cycles lost to false sharing", "ratio"),
    "strong_clock_scaling": Metric("Clock under load over the baseline's", "number", positive=True),
    "strong_ipc_scaling": Metric("Instructions per cycle under load over the baseline's", "number"),
    # The inter_node graph. "At scale" is the profiled run on most nodes.
    "node_repeats": Metric("Repeats at each end of the series over nodes", "count"),
    "node_repeat_spread": Metric("Widest gap between repeats, over their median", "ratio", unbounded=True),
    "io_share_at_scale": Metric("I/O as a share of the runtime at scale", "ratio"),
    "mpi_efficiency_at_scale": Metric("MPI parallel efficiency at scale", "ratio"),
    "load_balance_at_scale": Metric("MPI load balance at scale", "ratio"),
    "communication_efficiency_at_scale": Metric("MPI communication efficiency at scale", "ratio"),
    "node_instruction_scaling": Metric("Instructions per unit of work, one node over many", "number"),
    "gpus_at_scale": Metric("The run at scale uses GPUs", "flag"),
    "node_device_scaling": Metric("Device parallel efficiency, many nodes over one", "number"),
    "threads_at_scale": Metric("The run at scale uses OpenMP", "flag"),
    "node_omp_scaling": Metric("OpenMP parallel efficiency, many nodes over one", "number"),
    "node_ipc_scaling": Metric("Instructions per cycle, many nodes over one", "number"),
    "node_clock_scaling": Metric("Clock rate, many nodes over one", "number"),
    "host_slowdown": Metric(
        "Slowdown that stays with the same hosts in three placements", "ratio", unbounded=True
    ),
    "wait_share_of_mpi": Metric("Share of the MPI time that is waiting", "ratio"),
    "collective_share_of_waits": Metric("Share of the waiting that is in collectives", "ratio"),
    "late_sender_share": Metric("Share of the point-to-point waiting that is for late senders", "ratio"),
    "collective_share_of_transfer": Metric("Collectives' share of the MPI time that is not waiting", "ratio"),
    "median_message_size": Metric("Median size of a point-to-point message", "B"),
    "link_rate_share": Metric(
        "A node's transfer rate as a share of the benchmark's", "ratio", unbounded=True
    ),
    # The gpu graph: the whole run.
    "gpu_running_share": Metric("Share of the wall time with a kernel running", "ratio"),
    "gpu_exposed_copy_share": Metric("Share of the wall time in copies with no kernel running", "ratio"),
    "gpu_migration_share": Metric("Share of the copy time spent migrating managed memory", "ratio"),
    "gpu_migration_wall_share": Metric("Share of the wall time spent migrating managed memory", "ratio"),
    "gpu_waits_per_launch": Metric("Calls that wait for the GPU, per launch", "number"),
    "gpu_host_io_share": Metric("Share of the wall time that the host spends in file access", "ratio"),
    # The gpu graph: one kernel.
    "gpu_kernel_weight": Metric("The kernel's share of the time in kernels", "ratio"),
    "gpu_memory_lead": Metric("Memory throughput minus compute throughput", "ratio", signed=True),
    "gpu_sector_factor": Metric("Global memory sectors requested, as a multiple of the ideal", "number"),
    "gpu_conflict_share": Metric("Share of shared-memory work that is due to bank conflicts", "ratio"),
    "gpu_occupancy_gap": Metric("Theoretical minus achieved occupancy", "ratio", signed=True),
    "gpu_local_share": Metric("Share of the instructions that load or store local memory", "ratio"),
    # The io graph.
    "io_is_sampled": Metric("The I/O time comes from samples, and no log", "flag"),
    "text_share_of_io": Metric("Share of the I/O time spent formatting and parsing text", "ratio"),
    "slowest_io_share": Metric("Slowest rank's I/O as a share of the runtime", "ratio"),
    "slowest_meta_share": Metric("Slowest rank's metadata time as a share of the runtime", "ratio"),
    "read_weight": Metric("Reading's part of the time spent reading and writing", "ratio"),
    "write_weight": Metric("Writing's part of the time spent reading and writing", "ratio"),
    "read_rate_share": Metric("Read rate as a share of the benchmark's", "ratio", unbounded=True),
    "write_rate_share": Metric("Write rate as a share of the benchmark's", "ratio", unbounded=True),
    "read_repeat_factor": Metric("Data read over the extent of the files read", "number"),
    "write_repeat_factor": Metric("Data written over the extent of the files written", "number"),
    "stdio_read_share": Metric("Share of the data read that goes through stdio", "ratio"),
    "stdio_write_share": Metric("Share of the data written that goes through stdio", "ratio"),
    "balance_without_output": Metric("MPI load balance with output switched off", "ratio"),
    "small_read_share": Metric("Share of the reads that are of up to 1 MiB", "ratio"),
    "small_write_share": Metric("Share of the writes that are of up to 1 MiB", "ratio"),
    "random_read_share": Metric("Share of the reads that are not sequential", "ratio"),
    "random_write_share": Metric("Share of the writes that are not sequential", "ratio"),
    "misaligned_share": Metric("Share of the requests not aligned in the file", "ratio"),
    "on_lustre": Metric("The files are on Lustre", "flag"),
    "io_time_spread": Metric("Longest over shortest I/O time of three or more identical runs", "number"),
    "typical_io_slowdown": Metric("Median over shortest I/O time of identical runs", "number"),
}
NAMES = frozenset((*METRICS, *CORE_AS_READ, *GPU_AS_READ, *IO_AS_READ))
