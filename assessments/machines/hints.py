"""How an assessor finds each figure of the register."""

from assessments.casework.hints import MACHINE
from assessments.forms import Hint

NODE = MACHINE | {
    "scalar_peak": Hint(
        "From `likwid-bench -t peakflops -W N:16kB:1`. The core score is divided by this, so do not take it "
        "from a data sheet.",
        "8.8 GFLOP/s",
    ),
    "vector_peak": Hint(
        "In double precision, from the widest of `likwid-bench -a | grep peakflops` that runs.", "52 GFLOP/s"
    ),
    "memory_bandwidth": Hint(
        "With every core streaming: `likwid-bench -t stream_mem_avx -W N:8GB`. "
        "One core reaches only a part of it.",
        "290 GB/s",
    ),
    "core_bandwidth": Hint("From `likwid-bench -t stream_mem_avx -W N:2GB:1`.", "21 GB/s"),
}
ACCELERATOR = {
    "name": Hint("The model, as `nvidia-smi -L` or `rocm-smi --showproductname` gives it."),
    "count": Hint("The other figures are those of one device."),
    "single_peak": Hint("Without tensor or matrix cores.", "66.9 TFLOP/s"),
    "double_peak": Hint("Without tensor or matrix cores.", "33.5 TFLOP/s"),
    "memory": Hint(example="80 GB"),
    "bandwidth": Hint(example="3.35 TB/s"),
    "host_link": Hint("Data sheets often add both directions: halve such a figure.", "64 GB/s"),
}
