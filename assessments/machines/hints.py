"""How an assessor finds each figure of the register."""

from assessments.common.forms import Hint

MACHINE = {
    "name": Hint("The cluster, and the kind of node if it has several.", "Hamilton, standard node"),
    "processor": Hint("“Model name” in `lscpu`.", "AMD EPYC 7702"),
    "sockets": Hint("“Socket(s)” in `lscpu`.", "2"),
    "cores_per_node": Hint(
        "“Socket(s)” times “Core(s) per socket” in `lscpu`. Not “CPU(s)” or `nproc`, which count hardware "
        "threads. The intra-node score is divided by this.",
        "128",
    ),
    "numa_domains": Hint("“NUMA node(s)” in `lscpu`, or the first line of `numactl --hardware`.", "8"),
    "caches": Hint(
        "Each level and what shares it, from `likwid-topology` or `lscpu --caches`.",
        "L1d 32 KiB and L2 512 KiB per core; L3 16 MiB per 4 cores",
    ),
    "last_level_cache": Hint(
        "All instances together: ALL-SIZE in the last row of `lscpu --caches`, where M means MiB.", "512 MiB"
    ),
    "memory_per_node": Hint("The total in `free -h`, where Gi means GiB.", "251 GiB"),
    "accelerators": Hint(
        "Number, model and memory, from `nvidia-smi -L` or `rocm-smi --showproductname`.",
        "4 × NVIDIA A100 80 GB",
    ),
    "interconnect": Hint("From `ibstat` or the cluster's documentation.", "InfiniBand HDR, 200 Gbit/s"),
    "queue": Hint("The partition that the jobs ran in: `echo $SLURM_JOB_PARTITION` in a job.", "multi"),
    "exclusive": Hint(
        "Other jobs on a node disturb every timing. With Slurm, ask with `sbatch --exclusive`."
    ),
}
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
