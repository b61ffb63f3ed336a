"""What a node is made of."""

from perfclinic.model.metrics.metric import Metric

METRICS = {
    "cores_per_node": Metric("Physical cores of a node", "count", positive=True),
    "sockets": Metric("Sockets of a node", "count", positive=True),
    "threads_per_core": Metric("Hardware threads of a core", "count", positive=True),
    "vector_width": Metric("Bits in a core's widest vectors", "count", positive=True),
    "numa_domains": Metric("NUMA domains of a node", "count", positive=True),
    "last_level_cache": Metric("Last-level cache of a node", "B", positive=True),
    "memory_per_node": Metric("Memory of a node", "B", positive=True),
}
