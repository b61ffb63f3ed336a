"""What a node is made of, and what any run has, whichever tool watched it."""

from perfclinic.model.metrics.metric import Metric

METRICS = {
    # The node.
    "cores_per_node": Metric("Physical cores of a node", "count", positive=True),
    "sockets": Metric("Sockets of a node", "count", positive=True),
    "threads_per_core": Metric("Hardware threads of a core", "count", positive=True),
    "vector_width": Metric("Bits in a core's widest vectors", "count", positive=True),
    "numa_domains": Metric("NUMA domains of a node", "count", positive=True),
    "last_level_cache": Metric("Last-level cache of a node", "B", positive=True),
    "memory_per_node": Metric("Memory of a node", "B", positive=True),
    "counters_work": Metric("Hardware counters can be read", "flag"),
    "gpus_present": Metric("The node has a GPU", "flag"),
    # The run.
    "elapsed": Metric("Runtime", "s", positive=True),
    "cpu_time": Metric("User and system time", "s"),
    "user_time": Metric("User time", "s"),
    "system_time": Metric("System time", "s"),
    "read_calls": Metric("System calls that read", "count"),
    "write_calls": Metric("System calls that write", "count"),
    "call_bytes_read": Metric("Data that system calls read", "B"),
    "call_bytes_written": Metric("Data that system calls wrote", "B"),
    "cores": Metric("Cores used", "count", positive=True),
    "nodes": Metric("Nodes used", "count", positive=True),
    "ranks": Metric("Ranks", "count", positive=True),
    "problem_size": Metric("Problem size", "number", positive=True),
    "peak_memory": Metric("Peak memory of the largest process", "B", positive=True),
    "node_peak_memory": Metric("Peak memory on a node", "B", positive=True),
    "usable_cores": Metric("Cores that the measurement could use", "count"),
    "other_load": Metric("Cores kept busy by other programs", "number"),
    "copies": Metric("Copies running at once", "count", positive=True),
    "copy_time": Metric("Mean runtime of a copy", "s", positive=True),
    "copy_slow_down": Metric("Slow-down beside other copies", "number"),
    "copy_throughput": Metric("Throughput relative to one copy", "number"),
    "serial_time": Metric("Runtime of the serial build", "s", positive=True),
    "complexity": Metric("Exponent of work in the problem size", "number"),
    "stated_efficiency": Metric("Efficiency stated in the table", "ratio"),
}
