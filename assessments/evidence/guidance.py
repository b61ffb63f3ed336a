"""How to measure each typed figure."""

from typing import NamedTuple


class Guide(NamedTuple):
    text: str
    commands: str = ""


RUBRIC_GUIDES = {
    "core": Guide(
        "Measure both rates on one core of a compute node. LIKWID is one way; any counter tool will do.",
        "likwid-bench -t peakflops -W N:16kB:1\nlikwid-perfctr -C 0 -g FLOPS_DP ./program",
    ),
    "intra_node": Guide(
        "Time one problem on more and more cores, up to the whole node, and add the times as a table.",
        "for n in 1 2 4 8 16; do\n  OMP_NUM_THREADS=$n /usr/bin/time \\\n"
        '    -a -o times.csv -f "$n,%e" ./program\ndone',
    ),
    "inter_node": Guide(
        "Time the code on more and more full nodes, and add the times as a table. If the problem grew, "
        "give its relative size in a column of its own.",
        "nodes,size,time\n1,1,6:40\n2,2,6:55",
    ),
    "gpu": Guide(
        "Give the occupancy, or the other three figures for the FLOP ratio, or all four.",
        "ncu --section Occupancy \\\n  --section SpeedOfLight ./program",
    ),
    "io": Guide(
        "Give times with the runtime of the same run, or shares of the runtime. Take them from one layer: "
        "MPI-IO and HDF5 times already contain the POSIX times below them.",
        "darshan-parser --total run.darshan",
    ),
}

HELP = {
    "core.peak": "The scalar peak: the MFlops/s line of likwid-bench. For example, 8855 MFLOP/s.",
    "core.observed": "The DP [MFLOP/s] row of likwid-perfctr; for a parallel run, the mean over its cores. "
    "For example, 1.65 GFLOP/s.",
    "intra_node.serial_time": "Time a build without MPI or OpenMP on the same problem. If there is none, the "
    "smallest count run is the baseline. For example, 170.3 s or 2:50.",
    "inter_node.scaling": "For a table without a size column. Weak: the work per node stayed the same. "
    "Strong: the whole problem did.",
    "inter_node.complexity": "If twice the size is eight times the work, this is 3. Left empty, it is 1.",
    "gpu.occupancy": "Achieved Occupancy in Nsight Compute, as a mean over launches weighted by their "
    "duration. The utilisation in nvidia-smi is a different thing. For example, 62 %.",
    "gpu.operations": "Over every launch, count add and multiply as 1 and FMA as 2; double that for double "
    "precision and halve it for half. For example, 420 TFLOP.",
    "gpu.runtime": "Time the same case again without the profiler, which slows it. For example, 95 s.",
    "gpu.peak": "The FP32 figure on the maker's data sheet, without tensor cores. For example, 67 TFLOP/s.",
    "io.read_time": "The time that the slowest rank spent reading. For example, 1.2 s.",
    "io.write_time": "The time that the same rank spent writing. For example, 14 s.",
    "io.metadata_time": "That rank's time in opening and querying files. It is shown "
    "beside the score, not counted in it. For example, 300 ms.",
    "io.runtime": "The run time at the top of the same log. For example, 4:30.",
    "io.read_fraction": "In place of times, where a tool such as Linaro Performance Reports gives shares. "
    "It is a share of the whole run, not of the I/O time. For example, 2 %.",
    "io.write_fraction": "Likewise a share of the whole run. For example, 11 %.",
    "io.metadata_fraction": "Opening, closing and listing files, as a share of the run. For example, 0.5 %.",
}
