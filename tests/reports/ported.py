"""A streaming code, and machines that it might move to."""

from perfclinic.assessing import assess_inputs
from perfclinic.model.decisions import Decision
from perfclinic.model.inputs import Inputs
from perfclinic.model.machines.machine import PRESETS

# An H100 moves 33.5 TB in 10 s, so with nothing left behind or transferred it is at best 10 times as fast.
FIGURES = {
    "runtime": "100 s",
    "cores": "128",
    "operations": "4 TFLOP",
    "bytes_moved": "33.5 TB",
    "precision": "double",
    "offload_share": "100 %",
    "transferred": "0 B",
    "memory": "30 GB",
}
NODE = {"cores_per_node": 128, "vector_peak": "36 GFLOP/s", "memory_per_node": "256 GB"}
MACHINES = {
    "Cluster": NODE | {"scalar_peak": "9 GFLOP/s", "memory_bandwidth": "350 GB/s", "assessed": True},
    "Booster": {"accelerator": [{"name": "H100", "count": 4, **PRESETS["NVIDIA H100 SXM"]}]},
}


def ported(figures=FIGURES, machines=MACHINES):
    description = {"code": {"name": "Flow"}, "machine": {"cores_per_node": 128}, "porting": figures}
    decisions = tuple(Decision("machine", name, content) for name, content in machines.items())
    return assess_inputs(Inputs(description, (), decisions))
