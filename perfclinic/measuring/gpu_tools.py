"""The tools that watch a program use an NVIDIA GPU."""

import re
from collections.abc import Sequence
from pathlib import Path

from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.processes import Launch
from perfclinic.measuring.tools import LARGEST_EVIDENCE, ObstacleError, Trial, around, need, printed

NCU_METRICS = (
    "gpu__time_duration.sum",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
    "sm__inst_executed_pipe_tensor.sum",
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    # A pattern, because only some GPUs have the packed fadd2, fmul2 and ffma2.
    r"regex:sm__sass_thread_inst_executed_op_[dfh](add|mul|fma)2?_pred_on\.sum$",
)
MOST_LAUNCHES = 2000  # ncu replays each several times, and writes some 2 kB of it.
NSYS_SUMMARIES, NSYS_TRACE = "cuda_gpu_kern_sum,cuda_gpu_mem_time_sum,cuda_api_sum", "cuda_gpu_trace"
LARGEST_DATABASE = 100 * 10**6  # Beyond this, the list of launches is sure to be too long.
AMD_DRIVER = Path("/dev/kfd")
GET_NSIGHT = "it comes with NVIDIA's CUDA toolkit"


def gpus_present() -> bool:
    return _has_nvidia_gpu() or AMD_DRIVER.exists()


def ncu_words(log: str, launches: int = MOST_LAUNCHES) -> list[str]:
    taken = ["--target-processes", "all", "--launch-count", str(launches), "--metrics", ",".join(NCU_METRICS)]
    return ["ncu", *taken, "--csv", "--page", "raw", "--log-file", log]


def nsys_words(report: str) -> list[str]:
    """Without the graphs' nodes, the kernels of CUDA graphs would be missing."""
    no_cpu = ["--sample=none", "--cpuctxsw=none"]
    return ["nsys", "profile", "--trace=cuda", "--cuda-graph-trace=node", *no_cpu, "-o", report]


def nsys_export_words(source: str, reports: str = f"{NSYS_SUMMARIES},{NSYS_TRACE}") -> list[str]:
    return ["nsys", "stats", "-f", "csv", "-r", reports, source]


def ncu(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    _need_gpu("ncu")
    most = max(1, MOST_LAUNCHES // benchmark.layout(len(cpus)).ranks)  # Each process counts its own.

    def launch(folder: Path) -> Launch:
        return around(benchmark, cpus, ncu_words(str(folder / "ncu.log"), most))

    def profile(folder: Path) -> str:
        text = "".join(path.read_text(errors="replace") for path in folder.glob("ncu.log"))
        # The reader takes a launch count, in a command or in these lines, to mean that launches are missing.
        text = re.sub(r"(?m)^==PROF== Profiling .*\n", "", text)
        is_cut = len(re.findall(r'(?m)^"\d', text)) >= most
        return f"+ ncu --launch-count {most}\n{text}" if is_cut else text

    return [Trial("ncu", "ncu.csv", ("gpu_occupancy", "gpu_flops"), launch, digest=profile)]


def nsys(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    _need_gpu("nsys")

    def launch(folder: Path) -> Launch:
        return around(benchmark, cpus, nsys_words(str(folder / "run")))

    def export(folder: Path) -> str:
        limit, database = benchmark.time_limit, folder / "run.sqlite"
        if not (summaries := printed(nsys_export_words(str(folder / "run.nsys-rep"), NSYS_SUMMARIES), limit)):
            raise ObstacleError("nsys stats failed; it needs Nsight Systems 2023 or later")
        if not database.exists() or database.stat().st_size > LARGEST_DATABASE:
            return summaries
        whole = printed(nsys_export_words(str(database)), limit)
        return whole if 0 < len(whole) <= LARGEST_EVIDENCE else summaries

    return [Trial("nsys", "nsys.csv", ("kernel_launches",), launch, digest=export)]


def _need_gpu(tool: str) -> None:
    if not _has_nvidia_gpu():
        raise ObstacleError("nvidia-smi is missing or finds no GPU")
    need(tool, GET_NSIGHT)


def _has_nvidia_gpu() -> bool:
    return "GPU " in printed(["nvidia-smi", "-L"])
