"""The figures of the inter_node graph. "At scale" is the profiled run on most nodes."""

from perfclinic.model.metrics.metric import Metric

AS_READ: tuple[str, ...] = ()  # Readers' metrics that are compared as they are.
METRICS: dict[str, Metric] = {
    "node_repeats": Metric("Repeats at each end of the series over nodes", "count"),
    "node_repeat_spread": Metric("Widest gap between repeats, over their median", "ratio"),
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
    "host_slowdown": Metric("Slowdown that stays with the same hosts in three placements", "ratio"),
    "wait_share_of_mpi": Metric("Share of the MPI time that is waiting", "ratio"),
    "collective_share_of_waits": Metric("Share of the waiting that is in collectives", "ratio"),
    "late_sender_share": Metric("Share of the point-to-point waiting that is for late senders", "ratio"),
    "collective_share_of_transfer": Metric("Collectives' share of the MPI time that is not waiting", "ratio"),
    "median_message_size": Metric("Median size of a point-to-point message", "B"),
    "link_rate_share": Metric("A node's transfer rate as a share of the benchmark's", "ratio"),
}
