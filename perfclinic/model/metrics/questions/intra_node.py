"""The figures of the intra_node graph."""

from perfclinic.model.metrics.metric import Metric

AS_READ: tuple[str, ...] = ()  # Readers' metrics that are compared as they are.
METRICS = {
    "first_inefficient_count": Metric("Fewest workers at which efficiency is lost", "count", positive=True),
    "one_worker_serial_share": Metric("Share of a one-worker run outside parallel work", "ratio"),
    "thread_serialisation_efficiency": Metric("Serialisation efficiency (100% without threads)", "ratio"),
    "worker_balance": Metric("Load balance of the workers on a node", "ratio"),
    "thread_wait_share": Metric("Share of time at locks and barriers (0% without threads)", "ratio"),
    "rank_communication_efficiency": Metric("Communication efficiency on a node (100% without MPI)", "ratio"),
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
    "parallel_stream_share": Metric("Bandwidth as a share of the same cores' streaming rate", "ratio"),
    "contested_share": Metric("Share of the workers' cycles lost to contested accesses", "ratio"),
    "false_sharing_share": Metric("Share of the workers' cycles lost to false sharing", "ratio"),
    "strong_clock_scaling": Metric("Clock under load over the baseline's", "number", positive=True),
    "strong_ipc_scaling": Metric("Instructions per cycle under load over the baseline's", "number"),
}
