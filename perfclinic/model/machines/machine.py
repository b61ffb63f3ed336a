"""A machine's figures in base units. What is not known is None."""

from typing import Literal, NamedTuple

from msgspec import Struct


class Accelerator(Struct, frozen=True):
    """Figures are those of one device."""

    name: str
    count: int | None = None  # In a node.
    single_peak: float | None = None
    double_peak: float | None = None
    memory: float | None = None
    bandwidth: float | None = None
    host_link: float | None = None  # In one direction.
    sources: dict[str, str] = {}  # By figure: "ncu.csv, line 7", or what a person stated.


class Machine(Struct, frozen=True):
    name: str
    processor: str = ""
    sockets: int | None = None
    cores_per_node: int | None = None
    numa_domains: int | None = None
    caches: str = ""
    last_level_cache: float | None = None
    memory_per_node: float | None = None
    scalar_peak: float | None = None  # Of one core in double precision, as is the next.
    vector_peak: float | None = None
    memory_bandwidth: float | None = None  # With every core of the node streaming.
    core_bandwidth: float | None = None  # With one core streaming.
    interconnect: str = ""
    accelerators: tuple[Accelerator, ...] = ()
    sources: dict[str, str] = {}


class Figure(NamedTuple):
    label: str
    unit: Literal["text", "count", "B", "B/s", "FLOP/s"]


NODE = {
    "processor": Figure("Processor", "text"),
    "sockets": Figure("Sockets per node", "count"),
    "cores_per_node": Figure("Physical cores per node", "count"),
    "numa_domains": Figure("NUMA domains per node", "count"),
    "caches": Figure("Caches", "text"),
    "last_level_cache": Figure("Last-level cache per node", "B"),
    "memory_per_node": Figure("Memory per node", "B"),
    "scalar_peak": Figure("Scalar peak of one core", "FLOP/s"),
    "vector_peak": Figure("Vector peak of one core", "FLOP/s"),
    "memory_bandwidth": Figure("Memory bandwidth of the node", "B/s"),
    "core_bandwidth": Figure("Memory bandwidth of one core", "B/s"),
    "interconnect": Figure("Interconnect", "text"),
}
ACCELERATOR = {
    "count": Figure("Devices per node", "count"),
    "single_peak": Figure("Single-precision peak", "FLOP/s"),
    "double_peak": Figure("Double-precision peak", "FLOP/s"),
    "memory": Figure("Memory", "B"),
    "bandwidth": Figure("Memory bandwidth", "B/s"),
    "host_link": Figure("Host link, one way", "B/s"),
}


# Accelerators as their makers state them. Peaks leave out the tensor cores.
_A100 = {
    "single_peak": "19.5 TFLOP/s",
    "double_peak": "9.7 TFLOP/s",
    "host_link": "32 GB/s",  # PCIe 4.0 x16. The sheet adds both directions, here and below.
    "source": "NVIDIA's A100 data sheet",
}
PRESETS = {
    "NVIDIA A100 SXM 40 GB": {**_A100, "memory": "40 GB", "bandwidth": "1555 GB/s"},
    "NVIDIA A100 SXM 80 GB": {**_A100, "memory": "80 GB", "bandwidth": "2039 GB/s"},
    "NVIDIA H100 SXM": {
        "single_peak": "66.9 TFLOP/s",
        "double_peak": "33.5 TFLOP/s",
        "memory": "80 GB",
        "bandwidth": "3.35 TB/s",
        "host_link": "64 GB/s",  # PCIe 5.0 x16.
        "source": "NVIDIA's H100 data sheet and architecture white paper",
    },
}
